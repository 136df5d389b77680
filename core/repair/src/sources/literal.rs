//! A number as it is written, and other numbers in the same form.

#[derive(Clone)]
pub struct Literal {
    pub size: Option<u32>,
    pub value: u64,
    /// All before the digits, such as `8'h`.
    prefix: String,
    radix: u32,
    digits: usize,
}

impl Literal {
    /// `None` for a string, a real, a fill such as `'1`, or a number with an `x` or over 64 bits.
    pub fn parse(text: &str) -> Option<Literal> {
        let base =
            text.find('\'').map(|mark| text.len() - text[mark + 1..].trim_start_matches(['s', 'S']).len());
        let (prefix, digits) = text.split_at_checked(base.map_or(0, |base| base + 1))?;
        let radix = match prefix.to_ascii_lowercase().pop() {
            None | Some('d') => 10,
            Some('b') => 2,
            Some('o') => 8,
            Some('h') => 16,
            _ => return None,
        };
        let (size, digits) = (prefix.split('\'').next()?.parse().ok(), digits.replace('_', ""));
        let value = u64::from_str_radix(&digits, radix).ok()?;
        Some(Literal { size, value, prefix: prefix.into(), radix, digits: digits.len() })
    }

    /// Another value in this form, if it fits.
    pub fn with(&self, value: u64) -> Option<String> {
        let Literal { prefix, digits, .. } = self;
        (value.checked_shr(self.size.unwrap_or(32)).unwrap_or(0) == 0).then(|| match self.radix {
            2 => format!("{prefix}{value:0digits$b}"),
            8 => format!("{prefix}{value:0digits$o}"),
            16 => format!("{prefix}{value:0digits$x}"),
            _ => format!("{prefix}{value}"),
        })
    }
}

#[test]
fn another_value_keeps_the_form() {
    let next = |text| Literal::parse(text).and_then(|it| it.with(it.value + 1));
    let texts = ["9", "8'h0f", "4'sb0_001", "'d3"].map(|text| next(text).unwrap());
    assert_eq!(texts, ["10", "8'h10", "4'sb0010", "'d4"]);
    assert!(["2'b11", "'1", "4'b1?00", "1.5", "\"it's\""].iter().all(|text| next(text).is_none()));
}
