//! The words of a piece: its tokens as `sv-parser` gets them.

use std::borrow::Cow;
use std::ops::Range;

use cairn_model::syntax::Kind;
use cairn_sva::token::{Gap, Token, closing};

use crate::Draft;

/// The spelling of every name and of an expression that is folded, of every literal, and of every inner statement.
pub const NAME: &str = "a";
pub const LITERAL: &str = "1";
pub const STATEMENT: &str = "break;";

pub struct Word {
    pub tokens: Range<usize>,
    pub spelling: Cow<'static, str>,
    /// The expression or statement that the word stands for.
    pub hole: Option<Draft>,
}

pub struct Words<'w> {
    pub tokens: &'w [Token<'w>],
    pub words: Vec<Word>,
}

impl Word {
    pub fn nesting(&self) -> i32 {
        match &*self.spelling {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }

    /// Whether the word makes one symbol with the end of a text.
    pub fn clings_to(&self, text: &str) -> bool {
        matches!((text.as_bytes().last(), &*self.spelling), (Some(b'\''), "{") | (Some(b'.' | b'@'), "*"))
    }
}

/// The words of some tokens, without attributes. Each of `statements` is one word.
pub fn split(tokens: &[Token], range: Range<usize>, statements: &[Range<usize>]) -> Vec<Word> {
    let (mut words, mut at, mut statements) = (Vec::new(), range.start, statements.iter().peekable());
    while at < range.end {
        let rest = &tokens[at..range.end];
        let is_next = |text: &str| rest.get(1).is_some_and(|next| next.is(text) && next.gap == Gap::None);
        let (length, spelling) = if let Some(statement) = statements.next_if(|it| it.start <= at) {
            (statement.end.saturating_sub(at), STATEMENT.into())
        } else if rest[0].is("(") && is_next("*") && rest.get(2).is_some_and(|it| !it.is(")")) {
            at += closing(rest, 0).map_or(rest.len(), |close| close + 1);
            continue;
        } else if let Some(length) = literal(rest) {
            (length, LITERAL.into())
        } else if rest[0].is("^") && is_next("~") {
            (2, "^~".into())
        } else if rest[0].is_name() {
            (1, NAME.into())
        } else if rest[0].is("genvar") && at > range.start {
            // A generate loop is parsed as a statement.
            (1, "int".into())
        } else {
            (1, rest[0].text.to_string().into())
        };
        words.push(Word { tokens: at..at + length, spelling, hole: None });
        at += length;
    }
    words
}

/// The number of tokens of the literal that some tokens begin with.
fn literal(tokens: &[Token]) -> Option<usize> {
    let text = |at: usize| tokens.get(at).map_or("", |token| &token.text);
    let is_tight = |at: usize| tokens.get(at).is_some_and(|token| token.gap == Gap::None);
    let has_size = text(0).starts_with(|first: char| first.is_ascii_digit());
    let based = usize::from(has_size);
    let Some(rest) = text(based).strip_prefix('\'').filter(|rest| !rest.is_empty()) else {
        let is_real = has_size && text(1) == "." && is_tight(1) && is_tight(2);
        return (has_size || text(0).starts_with('"')).then_some(if is_real { 3 } else { 1 });
    };
    let rest = rest.trim_start_matches(['s', 'S']).to_ascii_lowercase();
    let has_digits_apart = ["b", "o", "d", "h"].contains(&&*rest);
    let mut end = (based + 1 + usize::from(has_digits_apart)).min(tokens.len());
    let is_digit = |c: char| c.is_ascii_hexdigit() || "?_xXzZ".contains(c);
    while rest.starts_with(['b', 'o', 'h']) && is_tight(end) && text(end).chars().all(is_digit) {
        end += 1;
    }
    Some(end)
}

impl Words<'_> {
    /// How `sv-parser` got a word. There is an empty one past the end.
    pub fn spelling(&self, word: usize) -> &str {
        self.words.get(word).map_or("", |word| &word.spelling)
    }

    /// How the sources have a word, but for spaces and the backslash of an escaped name.
    pub fn text(&self, word: usize) -> String {
        let tokens = self.words.get(word).map_or(&[][..], |word| &self.tokens[word.tokens.clone()]);
        tokens.iter().map(|token| token.text.strip_prefix('\\').unwrap_or(&token.text)).collect()
    }

    /// The word after the bracket that closes the one at `open`.
    pub fn past_bracket(&self, open: usize) -> usize {
        let mut depth = 0;
        let closes = |word: &Word| {
            depth += word.nesting();
            depth <= 0
        };
        self.words[open..].iter().position(closes).map_or(self.words.len(), |length| open + length + 1)
    }

    pub fn draft(&self, kind: Kind, text: &str, words: Range<usize>, children: Vec<Draft>) -> Draft {
        let tokens = self.words[words.start].tokens.start..self.words[words.end - 1].tokens.end;
        Draft { kind, text: text.into(), tokens, children }
    }
}
