//! Undoes the escapes and encodings in which a server may echo a text, and keeps where each byte came from.

use std::ops::Range;

/// HTML's names for the characters of ASCII.
const ENTITIES: &str = "excl ! quot \" QUOT \" num # dollar $ percnt % amp & AMP & apos ' lpar ( rpar ) ast * midast * \
    plus + comma , hyphen - dash - minus - period . sol / colon : semi ; lt < LT < equals = gt > GT > quest ? commat @ \
    lsqb [ lbrack [ bsol \\ rsqb ] rbrack ] Hat ^ lowbar _ UnderBar _ grave ` DiacriticalGrave ` lcub { lbrace { \
    verbar | vert | VerticalLine | rcub } rbrace }";
/// How an escape with a number starts, its radix, its fewest and most digits, and what may close it.
const NUMBERED: [(&str, u32, usize, usize, &str); 11] = [
    ("\\u{", 16, 1, 6, "}"),
    ("\\u", 16, 4, 4, ""),
    ("\\U", 16, 8, 8, ""),
    ("\\x", 16, 2, 2, ""),
    ("\\", 8, 3, 3, ""),
    ("%u", 16, 4, 4, ""),
    ("%", 16, 2, 2, ""),
    ("&#x", 16, 1, 8, ";"),
    ("&#X", 16, 1, 8, ";"),
    ("&#", 10, 1, 8, ";"),
    ("=", 16, 2, 2, ""),
];

#[derive(Default)]
pub struct Decoded {
    pub bytes: Vec<u8>,
    /// The part of the original text that each byte came from.
    origins: Vec<Range<u32>>,
}

/// An encoding in which each character stands for some bits.
#[derive(Clone, Copy)]
pub enum Digits {
    Hex,
    Base64,
}

impl Digits {
    /// Each encoding, with every number of digits that may come before the first whole group of a run.
    pub const ALIGNED: [(Digits, usize); 6] = [
        (Digits::Hex, 0),
        (Digits::Hex, 1),
        (Digits::Base64, 0),
        (Digits::Base64, 1),
        (Digits::Base64, 2),
        (Digits::Base64, 3),
    ];

    fn bits(self) -> usize {
        match self {
            Digits::Hex => 4,
            Digits::Base64 => 6,
        }
    }

    fn value(self, digit: u8) -> Option<u8> {
        match (self, digit) {
            (Digits::Hex, _) => char::from(digit).to_digit(16).map(|value| value as u8),
            (_, b'A'..=b'Z') => Some(digit - b'A'),
            (_, b'a'..=b'z') => Some(digit - b'a' + 26),
            (_, b'0'..=b'9') => Some(digit - b'0' + 52),
            (_, b'+' | b'-') => Some(62),
            (_, b'/' | b'_') => Some(63),
            _ => None,
        }
    }

    fn is_spacing(self, byte: u8) -> bool {
        b"\r\n".contains(&byte) || matches!(self, Digits::Hex) && b" :".contains(&byte)
    }
}

impl Decoded {
    pub fn new(text: &str) -> Decoded {
        Decoded { bytes: text.into(), origins: (0..text.len() as u32).map(|at| at..at + 1).collect() }
    }

    /// The part of the original text that some of the bytes came from.
    pub fn origin(&self, bytes: Range<usize>) -> Range<usize> {
        self.origins[bytes.start].start as usize..self.origins[bytes.end - 1].end as usize
    }

    fn push(&mut self, byte: u8, origin: Range<usize>) {
        self.bytes.push(byte);
        self.origins.push(origin.start as u32..origin.end as u32);
    }

    /// The text with one layer of escapes undone and the zeros of UTF-16 removed, or `None` if that changes nothing.
    pub fn unescaped(&self) -> Option<Decoded> {
        let (mut plain, mut at) = (Decoded::default(), 0);
        while at < self.bytes.len() {
            let (byte, length) = escape(&self.bytes[at..]).unwrap_or((self.bytes[at], 1));
            if byte != 0 {
                plain.push(byte, self.origin(at..at + length));
            }
            at += length;
        }
        (plain.bytes.len() < self.bytes.len()).then_some(plain)
    }

    /// Decodes each run of digits, without its first `skipped` digits. Runs that stand for fewer than `shortest` bytes
    /// are left out.
    pub fn of_digits(&self, digits: Digits, skipped: usize, shortest: usize) -> Decoded {
        let (mut plain, bits) = (Decoded::default(), digits.bits());
        let places: Vec<_> = (0..self.bytes.len()).filter(|&at| !digits.is_spacing(self.bytes[at])).collect();
        let runs = places.split(|&at| digits.value(self.bytes[at]).is_none());
        for run in runs.filter_map(|run| run.get(skipped..)).filter(|run| run.len() * bits >= shortest * 8) {
            // Every byte lies in two digits.
            for bit in (0..run.len() * bits / 8).map(|byte| byte * 8) {
                let [first, second] = [run[bit / bits], run[bit / bits + 1]];
                let value = |at: usize| u16::from(digits.value(self.bytes[at]).unwrap_or_default());
                let both = (value(first) << bits) | value(second);
                plain.push((both >> (2 * bits - 8 - bit % bits)) as u8, self.origin(first..second + 1));
            }
        }
        plain
    }

    /// Decodes lists of numbers, such as `[65, 98]` or `0x41 0x62`. Lists of fewer than `shortest` numbers are left
    /// out.
    pub fn of_numbers(&self, radix: u32, shortest: usize) -> Decoded {
        let (mut plain, mut list, mut start) = (Decoded::default(), Vec::new(), 0);
        // The last word is no number, and so ends the last list.
        for word in self.bytes.split(|byte| !byte.is_ascii_alphanumeric()).chain([&b"z"[..]]) {
            let digits = word.strip_prefix(b"0x").filter(|_| radix == 16).unwrap_or(word);
            match str::from_utf8(digits).ok().and_then(|digits| u8::from_str_radix(digits, radix).ok()) {
                Some(byte) => list.push((byte, self.origin(start..start + word.len()))),
                None if word.is_empty() => {}
                None if list.len() < shortest => list.clear(),
                None => list.drain(..).for_each(|(byte, origin)| plain.push(byte, origin)),
            }
            start += word.len() + 1;
        }
        plain
    }
}

/// The character of ASCII that the start of the text is an escape for, and the escape's length.
fn escape(text: &[u8]) -> Option<(u8, usize)> {
    if !b"\\%&=".contains(&text[0]) {
        return None;
    }
    let numbered = |&(start, radix, fewest, most, end): &(&str, u32, usize, usize, &str)| {
        let rest = text.strip_prefix(start.as_bytes())?;
        let count = rest.iter().take(most).take_while(|&&byte| char::from(byte).is_digit(radix)).count();
        let code = u8::from_str_radix(str::from_utf8(&rest[..count]).ok()?, radix).ok()?;
        let closer = if rest[count..].starts_with(end.as_bytes()) { end.len() } else { 0 };
        (count >= fewest && code.is_ascii()).then_some((code, start.len() + count + closer))
    };
    NUMBERED.iter().find_map(numbered).or_else(|| match text {
        [b'\\', b'n', ..] => Some((b'\n', 2)),
        [b'\\', b'r', ..] => Some((b'\r', 2)),
        [b'\\', next, ..] if next.is_ascii_punctuation() => Some((*next, 2)),
        [b'&', rest @ ..] => {
            let name = &rest[..rest.iter().take(20).position(|&byte| byte == b';')?];
            let mut words = ENTITIES.split(' ').map(str::as_bytes);
            let mut pairs = std::iter::from_fn(|| words.next().zip(words.next()));
            pairs.find(|(known, _)| *known == name).map(|(_, character)| (character[0], name.len() + 2))
        }
        _ => None,
    })
}
