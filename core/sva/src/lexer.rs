//! Text to tokens. What is SystemVerilog but no predicate is refused here, by name.

use crate::MAX_WORK;
use crate::error::{Error, ErrorKind, Result, Span, clip};
use crate::identifier::{self, continues_word, starts_word};
use crate::literal::{self, Literal};
use crate::operator::Function;
use crate::token::ASSIGNMENTS;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Token<'t> {
    Word(&'t str),
    Escaped(String),
    Literal(Box<Literal>),
    Function(Function),
    Symbol(&'t str),
    End,
}

const SYMBOLS: &[&str] = &[
    "<<<", ">>>", "===", "!==", "==?", "!=?", "<->", "**", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
    "->", "~&", "~|", "~^", "^~", "+:", "-:", "::", "+", "-", "*", "/", "%", "<", ">", "&", "|", "^", "~",
    "!", "?", ":", "(", ")", "[", "]", "{", "}", ",", ".", "'", "$", ";",
];
const TEMPORAL_SYMBOLS: &[&str] = &["|->", "|=>", "##", "#-#", "#=#", "[*", "[=", "[->", "[+]"];

/// The tokens of `text`, the last of which is [`Token::End`].
pub(crate) fn tokens(text: &str) -> Result<Vec<(Token<'_>, Span)>> {
    let mut tokens: Vec<(Token, Span)> = Vec::new();
    let mut literal_bits = 0;
    let mut at = skip_blanks(text, 0)?;
    while at < text.len() {
        let is_member = matches!(tokens.last(), Some((Token::Symbol("." | "::"), _)));
        let (token, length) = token(&text[at..], at, is_member)?;
        let span = at..at + length;
        if let Token::Literal(literal) = &token {
            literal_bits += u64::from(literal.value.width());
            if literal_bits > MAX_WORK {
                let message = format!("the literals together are over the limit of {MAX_WORK} bits");
                return Err(ErrorKind::Malformed.at(&span, message));
            }
        }
        at = skip_blanks(text, span.end)?;
        tokens.push((token, span));
    }
    let end = text.trim_end().len();
    tokens.push((Token::End, end..end));
    Ok(tokens)
}

fn skip_blanks(text: &str, at: usize) -> Result<usize> {
    let mut rest = &text[at..];
    loop {
        rest = rest.trim_start();
        let at = text.len() - rest.len();
        rest = if let Some(comment) = rest.strip_prefix("//") {
            comment.split_once('\n').map_or("", |(_, after)| after)
        } else if let Some(comment) = rest.strip_prefix("/*") {
            let unclosed = || ErrorKind::Malformed.at(&(at..at + 2), "this comment is never closed");
            comment.split_once("*/").ok_or_else(unclosed)?.1
        } else {
            return Ok(at);
        };
    }
}

/// The token at the start of `rest`, which is byte `at` of the text, and its length.
fn token(rest: &str, at: usize, is_member: bool) -> Result<(Token<'_>, usize)> {
    let span = |length: usize| at..at + length;
    let word = &rest[..rest.find(|c| !continues_word(c)).unwrap_or(rest.len())];
    if let Some(escaped) = rest.strip_prefix('\\') {
        return match escaped.split(char::is_whitespace).next().unwrap_or_default() {
            "" => Err(ErrorKind::Malformed.at(&span(1), "expected a name after `\\`")),
            name => Ok((Token::Escaped(identifier::unescape(name)), 1 + name.len())),
        };
    }
    if word.starts_with(starts_word) {
        return match refuse_word(word, &span(word.len())) {
            Some(error) if !is_member => Err(error),
            _ => Ok((Token::Word(word), word.len())),
        };
    }
    if word.starts_with('$') && word.len() > 1 {
        let function = Function::from_text(word).ok_or_else(|| refuse_function(word, &span(word.len())))?;
        return Ok((Token::Function(function), word.len()));
    }
    let is_unsized = rest.strip_prefix('\'').is_some_and(|after| after.starts_with(continues_word));
    if is_unsized || rest.starts_with(|c: char| c.is_ascii_digit()) {
        let (literal, length) = literal::scan(rest);
        let literal = literal.map_err(|message| ErrorKind::Malformed.at(&span(length), message))?;
        return Ok((Token::Literal(Box::new(literal)), length));
    }
    // Where one symbol of a list starts another, the longer comes first.
    let longest = |symbols: &[&'static str]| symbols.iter().copied().find(|s| rest.starts_with(s));
    if let Some(symbol) = longest(TEMPORAL_SYMBOLS) {
        return Err(temporal(symbol, &span(symbol.len())));
    }
    let symbol = longest(SYMBOLS);
    let assignment = longest(&ASSIGNMENTS).or(longest(&["++", "--"]));
    if let Some(assignment) = assignment.filter(|a| a.len() > symbol.map_or(0, str::len)) {
        let message = format!("`{assignment}` assigns, and a predicate only observes; compare with `==`");
        return Err(ErrorKind::Assumption.at(&span(assignment.len()), message));
    }
    match symbol {
        Some("^~") => Ok((Token::Symbol("~^"), 2)),
        Some(symbol) => Ok((Token::Symbol(symbol), symbol.len())),
        None => Err(refuse_character(rest.chars().next().unwrap_or_default(), at)),
    }
}

fn refuse_word(word: &str, span: &Span) -> Option<Error> {
    Some(match word {
        "assume" | "restrict" | "assert" | "force" | "assign" => {
            let message = format!("`{word}` would change the problem; a predicate only describes a state");
            ErrorKind::Assumption.at(span, message)
        }
        "cover" | "property" | "sequence" => {
            ErrorKind::Malformed.at(span, format!("write the expression alone, without `{word}`"))
        }
        "posedge" | "negedge" => event(span),
        "and" | "or" | "not" => {
            let message = format!("`{word}` is not supported in a predicate; write `&&`, `||` or `!`");
            ErrorKind::Malformed.at(span, message)
        }
        "always" | "s_always" | "eventually" | "s_eventually" | "nexttime" | "s_nexttime" | "until"
        | "s_until" | "until_with" | "s_until_with" | "throughout" | "within" | "intersect"
        | "first_match" | "implies" | "iff" | "disable" | "accept_on" | "reject_on" | "sync_accept_on"
        | "sync_reject_on" | "strong" | "weak" => temporal(word, span),
        _ => return None,
    })
}

fn refuse_function(name: &str, span: &Span) -> Error {
    ErrorKind::Malformed.at(span, format!("`{}` is not supported in a predicate", clip(name)))
}

fn refuse_character(c: char, at: usize) -> Error {
    let span = at..at + c.len_utf8();
    match c {
        '@' => event(&span),
        '`' => ErrorKind::Malformed.at(&span, "macros are not supported in a predicate"),
        _ => ErrorKind::Malformed.at(&span, format!("unexpected character {c:?}")),
    }
}

fn event(span: &Span) -> Error {
    ErrorKind::Clock.at(span, "a clocking event may stand only at the start of a waypoint")
}

pub(crate) fn temporal(what: &str, span: &Span) -> Error {
    let message = format!("`{what}` is temporal, and cannot stand in an expression that describes one cycle");
    ErrorKind::Malformed.at(span, message)
}
