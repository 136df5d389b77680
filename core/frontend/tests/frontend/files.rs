//! Files as users save them give the same design.

use crate::sources::{Folder, built, elaborate};

const TOP: &str = "`include \"width.svh\"
`define NEXT(value) \\
  ((value) + 1'b1)
module top(input clk, input rst); // caf\u{e9}
  logic [`WIDTH-1:0] count;
  always_ff @(posedge clk) count <= rst ? '0 : `NEXT(count);
  always @(posedge clk)
\ta_small: assert (count
      < 9);
endmodule
";
const BTOR: &str = "1 sort bitvec 1\n2 input 1 a\n3 bad 2 high ; a comment\n";

type Save = fn(&str) -> Vec<u8>;

const SAVES: [(&str, Save); 6] = [
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("CR", |text| text.replace('\n', "\r").into()),
    ("BOM", |text| format!("\u{feff}{text}").into()),
    ("no last line end", |text| text.trim_end().into()),
    ("Latin-1", |text| text.chars().map(|c| c as u8).collect()),
    ("UTF-16", |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
];

fn plain(text: &str) -> Vec<u8> {
    text.into()
}

/// The model and the symbols, with the source's name taken out of them.
fn texts(project: &str, folder: &str, file: &str, save: Save) -> (String, String) {
    let source = format!("{folder}/{file}");
    let settings = format!("[design]\nfiles = ['{source}']\nreset = {{ signal = 'rst', active = 'high' }}\n");
    let files = Folder::with(&[
        (project, save(&settings)),
        (&source, save(TOP)),
        (&format!("{folder}/width.svh"), save("`define WIDTH 4\n")),
    ]);
    let (model, symbols) = built(elaborate(&files.request(&[project]))).design.to_texts();
    (model, symbols.replace(&source, "SOURCE"))
}

#[test]
fn line_ends_and_encodings_make_no_difference() {
    let expected = texts("cairn.toml", "rtl", "top.sv", plain);
    assert!(expected.1.contains("assert (count < 9)"), "{}", expected.1);
    let btor = |save: Save| {
        built(elaborate(&Folder::with(&[("a.btor", save(BTOR))]).request(&["a.btor"]))).design.to_texts()
    };
    for (name, save) in SAVES {
        assert_eq!(texts("cairn.toml", "rtl", "top.sv", save), expected, "{name}");
        assert_eq!(btor(save), btor(plain), "{name}");
    }
}

#[test]
fn odd_paths_and_upper_case_extensions_make_no_difference() {
    let expected = texts("cairn.toml", "rtl", "top.sv", plain);
    for (project, folder, file) in [
        ("My Project.TOML", "my rtl", "the top.SV"),
        ("cairn.toml", "v1.2 (copy), 50%", "top[1];#$HOME.V"),
        ("cairn.toml", "-r\u{e9}vision...", "+top.sv"),
    ] {
        assert_eq!(texts(project, folder, file, plain), expected, "{folder}/{file}");
    }
}

#[test]
fn files_may_come_in_any_order_and_twice() {
    let folder = Folder::with(&[
        ("top.sv", "module top(input p::word_t a); leaf u(a); endmodule"),
        ("leaf.sv", "module leaf import p::*; (input word_t a); always_comb assert (a != 1); endmodule"),
        ("p.sv", "package p; typedef logic [3:0] word_t; endpackage"),
    ]);
    let model = |inputs: &[&str]| built(elaborate(&folder.request(inputs))).design.to_texts().0;
    assert_eq!(model(&["top.sv", "leaf.sv", "p.sv", "./leaf.sv"]), model(&["p.sv", "leaf.sv", "top.sv"]));
}
