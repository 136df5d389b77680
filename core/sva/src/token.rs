//! The tokens of any SystemVerilog text. Joined again with their gaps, they mean what the text does.

use std::borrow::Cow;

use crate::identifier::{continues_word, is_reserved, starts_word};

#[derive(Clone, Debug, PartialEq)]
pub struct Token<'t> {
    pub text: Cow<'t, str>,
    pub gap: Gap,
    pub place: Place,
}

/// The position of a token: which text it is from, and its first byte there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Place {
    pub file: u32,
    pub offset: u32,
}

/// What comes before a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    None,
    /// Nothing, but a macro's text begins or ends here, so the tokens stay apart.
    Seam,
    Space,
    /// A line end with a backslash before it.
    Continuation,
    Line,
}

/// The assignment operators. They are public for the front end alone.
#[doc(hidden)]
pub const ASSIGNMENTS: [&str; 14] =
    ["=", "<=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "<<<=", ">>>="];

/// The symbols of more than one character, the longer ones first.
const SYMBOLS: [&str; 45] = [
    "<<<=", ">>>=", "`\\`\"", "|->", "|=>", "#-#", "#=#", "<<<", ">>>", "===", "!==", "==?", "!=?", "<->",
    "<<=", ">>=", "##", "**", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "->", "::", "+=", "-=", "*=",
    "/=", "%=", "&=", "|=", "^=", "++", "--", "+:", "-:", "~&", "~|", "~^", "``", "`\"",
];

/// The tokens of a text. An unclosed comment or string ends with the text or the line, for a later reader to refuse.
pub fn tokens(text: &str, file: u32) -> impl Iterator<Item = Token<'_>> {
    let (mut rest, mut gap) = (text, Gap::Line);
    std::iter::from_fn(move || {
        while let Some((length, kind)) = blank(rest) {
            (rest, gap) = (&rest[length..], gap.max(kind));
        }
        let place = Place { file, offset: (text.len() - rest.len()) as u32 };
        let token;
        (token, rest) = rest.split_at(length(rest)?);
        Some(Token { text: token.into(), gap: std::mem::replace(&mut gap, Gap::None), place })
    })
}

fn blank(text: &str) -> Option<(usize, Gap)> {
    let first = text.chars().next()?;
    let line = || &text[..text.find('\n').unwrap_or(text.len())];
    Some(match first {
        '\n' => (1, Gap::Line),
        _ if first.is_whitespace() || first == '\u{feff}' => (first.len_utf8(), Gap::Space),
        '\\' if text[1..].trim_start_matches([' ', '\t', '\r']).starts_with('\n') => {
            (line().len() + 1, Gap::Continuation)
        }
        '/' if text.starts_with("//") => match line() {
            line if line.trim_end_matches('\r').ends_with('\\') && line.len() < text.len() => {
                (line.len() + 1, Gap::Continuation)
            }
            line => (line.len(), Gap::Space),
        },
        '/' if text.starts_with("/*") => (text[2..].find("*/")? + 4, Gap::Space),
        _ => return None,
    })
}

fn length(text: &str) -> Option<usize> {
    let first = text.chars().next()?;
    let run = |keeps: fn(char) -> bool| 1 + text[1..].find(|c| !keeps(c)).unwrap_or(text.len() - 1);
    Some(match first {
        _ if continues_word(first) => run(continues_word),
        '/' if text.starts_with("/*") => text.len(),
        '\\' => run(|c| !c.is_whitespace()),
        '"' => {
            let mut is_escaped = false;
            let ends = |c| {
                c != '\r' && !std::mem::replace(&mut is_escaped, false) && {
                    is_escaped = c == '\\';
                    c == '"' || c == '\n'
                }
            };
            text[1..].find(ends).map_or(text.len(), |end| end + 2)
        }
        _ if let Some(symbol) = SYMBOLS.iter().find(|symbol| text.starts_with(**symbol)) => symbol.len(),
        '`' | '\'' => run(continues_word),
        _ => first.len_utf8(),
    })
}

impl<'t> Token<'t> {
    /// A token that the sources do not have.
    pub fn new(text: impl Into<Cow<'t, str>>, place: Place) -> Token<'t> {
        Token { text: text.into(), gap: Gap::Space, place }
    }

    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.contains(&&*self.text)
    }

    pub fn is_name(&self) -> bool {
        self.text.starts_with('\\') || self.text.starts_with(starts_word) && !is_reserved(&self.text)
    }

    /// The change in bracket depth: 1 if the token opens a bracket, and -1 if it closes one.
    pub fn nesting(&self) -> i32 {
        match &*self.text {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }
}

/// The text of the tokens as one line.
pub fn join(tokens: &[Token]) -> String {
    let mut text = String::new();
    for (place, token) in tokens.iter().enumerate() {
        let is_tight = token.is_any(&[")", "]", ","]) || text.ends_with(['(', '[']) && !token.is("*");
        let is_spaced = token.gap > Gap::Seam || token.gap == Gap::Seam && !is_tight;
        text.extend((place > 0 && is_spaced && !text.ends_with(' ')).then_some(' '));
        text += &token.text;
        text.extend(token.text.starts_with('\\').then_some(' '));
    }
    text
}

/// The index of the bracket that closes the one at `open`.
pub fn closing(tokens: &[Token], open: usize) -> Option<usize> {
    let mut depth = 0;
    (open..tokens.len()).find(|&at| {
        depth += tokens[at].nesting();
        depth <= 0
    })
}

/// The stretches between separators that are outside all brackets. No tokens give no stretch.
pub fn split<'a, 't>(tokens: &'a [Token<'t>], separator: &str) -> Vec<&'a [Token<'t>]> {
    let mut depth = 0;
    let parts = tokens.split(|token| {
        depth += token.nesting();
        depth == 0 && token.is(separator)
    });
    parts.filter(|_| !tokens.is_empty()).collect()
}
