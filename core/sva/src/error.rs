//! Why a text is refused, and where.

use std::ops::Range;

pub(crate) type Span = Range<usize>;
pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    /// The bytes of the parsed text that the error is about.
    pub span: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ErrorKind {
    /// The text is no expression of the supported language.
    Malformed,
    /// A name that the design lacks, or has with several meanings.
    Unresolved,
    /// Operands that do not suit their operator.
    IllTyped,
    /// The text names the clock, or has an `@(...)` event.
    Clock,
    /// A statement or an assignment, which would change the problem and not describe a state.
    Assumption,
}

impl ErrorKind {
    pub(crate) fn at(self, span: &Span, message: impl Into<String>) -> Error {
        Error { kind: self, message: message.into(), span: span.clone() }
    }
}

impl Error {
    /// The message, then the line of `text` where the span starts, with carets under the span.
    pub fn render(&self, text: &str) -> String {
        let start = text.floor_char_boundary(self.span.start);
        let end = text.floor_char_boundary(self.span.end).max(start);
        let before = text[..start].rsplit('\n').next().unwrap_or_default();
        let rest = text[start..].lines().next().unwrap_or_default();
        let before = match before.char_indices().nth_back(EXCERPT) {
            Some((cut, _)) => format!("...{}", &before[cut..]),
            None => before.to_string(),
        };
        let carets = rest.char_indices().take_while(|(at, _)| start + at < end).take(EXCERPT).count();
        let underline = " ".repeat(before.chars().count()) + &"^".repeat(carets.max(1));
        format!("{}\n  {}{}\n  {underline}", self.message, plain(&before), clip(rest))
    }
}

/// The most characters of a text that a message repeats in one piece.
const EXCERPT: usize = 100;

/// The start of a text, fit for one line of a terminal.
pub(crate) fn clip(text: &str) -> String {
    match text.char_indices().nth(EXCERPT) {
        Some((cut, _)) => plain(&text[..cut]) + "...",
        None => plain(text),
    }
}

fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}
