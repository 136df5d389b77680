//! Simple and escaped identifiers, and how any name at all is written as one.

/// The keywords of IEEE 1800, annex B. Most may be typed as names, because Verilog and BTOR2 designs use them; all are
/// printed escaped.
const RESERVED: &str = "accept_on alias always always_comb always_ff always_latch and assert assign assume \
    automatic before begin bind bins binsof bit break buf bufif0 bufif1 byte case casex casez cell chandle \
    checker class clocking cmos config const constraint context continue cover covergroup coverpoint cross \
    deassign default defparam design disable dist do edge else end endcase endchecker endclass endclocking \
    endconfig endfunction endgenerate endgroup endinterface endmodule endpackage endprimitive endprogram \
    endproperty endsequence endspecify endtable endtask enum event eventually expect export extends extern \
    final first_match for force foreach forever fork forkjoin function generate genvar global highz0 highz1 \
    if iff ifnone ignore_bins illegal_bins implements implies import incdir include initial inout input \
    inside instance int integer interconnect interface intersect join join_any join_none large let liblist \
    library local localparam logic longint macromodule matches medium modport module nand negedge nettype \
    new nexttime nmos nor noshowcancelled not notif0 notif1 null or output package packed parameter pmos \
    posedge primitive priority program property protected pull0 pull1 pulldown pullup pulsestyle_ondetect \
    pulsestyle_onevent pure rand randc randcase randsequence rcmos real realtime ref reg reject_on release \
    repeat restrict return rnmos rpmos rtran rtranif0 rtranif1 s_always s_eventually s_nexttime s_until \
    s_until_with scalared sequence shortint shortreal showcancelled signed small soft solve specify \
    specparam static string strong strong0 strong1 struct super supply0 supply1 sync_accept_on \
    sync_reject_on table tagged task this throughout time timeprecision timeunit tran tranif0 tranif1 tri \
    tri0 tri1 triand trior trireg type typedef union unique unique0 unsigned until until_with untyped use \
    uwire var vectored virtual void wait wait_order wand weak weak0 weak1 while wildcard wire with within \
    wor xnor xor";

/// Text that resolves to this key of `Symbols::signals` or `Symbols::constants`, whatever it holds.
pub fn spell(name: &str) -> String {
    let plain = name.split('.').enumerate().all(|(place, segment)| {
        let (word, indices) = segment.split_at(segment.find('[').unwrap_or(segment.len()));
        let word_is_plain = if place == 0 { is_scoped(word) } else { is_simple(word) };
        word_is_plain && indices.split_inclusive(']').all(is_index)
    });
    if plain { name.to_string() } else { escape(name) }
}

/// The first name of a path, which may have a package before it.
pub(crate) fn root(name: &str) -> String {
    if is_scoped(name) { name.to_string() } else { escape(name) }
}

/// A name after a dot.
pub(crate) fn member(name: &str) -> String {
    if is_simple(name) { name.to_string() } else { escape(name) }
}

pub(crate) fn starts_word(c: char) -> bool {
    c.is_ascii_alphabetic() || c == '_'
}

pub(crate) fn continues_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '$'
}

pub fn is_reserved(word: &str) -> bool {
    static SORTED: std::sync::LazyLock<Vec<&str>> =
        std::sync::LazyLock::new(|| RESERVED.split(' ').collect());
    SORTED.binary_search(&word).is_ok()
}

/// Whether a word has the form of a simple identifier, as a keyword has too.
pub fn is_identifier(word: &str) -> bool {
    word.starts_with(starts_word) && word.chars().all(continues_word)
}

fn is_simple(word: &str) -> bool {
    is_identifier(word) && !is_reserved(word)
}

fn is_scoped(word: &str) -> bool {
    word.split("::").all(is_simple)
}

/// Whether a text is an index written the way its value prints. Only such an index leads back to the same key.
fn is_index(text: &str) -> bool {
    let digits = text.strip_prefix('[').and_then(|text| text.strip_suffix(']'));
    digits.is_some_and(|digits| digits.parse::<i32>().is_ok_and(|value| value.to_string() == digits))
}

/// A name as an escaped identifier. The language allows only printable ASCII here, so any other character is written
/// `\u{hex}`, and the empty name `\u{}`.
fn escape(name: &str) -> String {
    let mut text = String::from(if name.is_empty() { "\\\\u{}" } else { "\\" });
    for (at, c) in name.char_indices() {
        if c.is_ascii_graphic() && !name[at..].starts_with("\\u{") {
            text.push(c);
        } else {
            text.extend(c.escape_unicode());
        }
    }
    text + " "
}

/// The name that an escaped identifier stands for, given what follows its backslash.
pub(crate) fn unescape(text: &str) -> String {
    let mut pieces = text.split("\\u{");
    let mut name = pieces.next().unwrap_or_default().to_string();
    for piece in pieces {
        let decoded = piece.split_once('}').and_then(|(hex, rest)| match hex {
            "" => Some(rest.to_string()),
            _ => Some(format!("{}{rest}", char::from_u32(u32::from_str_radix(hex, 16).ok()?)?)),
        });
        name += &decoded.unwrap_or_else(|| format!("\\u{{{piece}"));
    }
    name
}

#[test]
fn reserved_words_are_sorted_for_the_binary_search() {
    assert!(RESERVED.split(' ').is_sorted());
}
