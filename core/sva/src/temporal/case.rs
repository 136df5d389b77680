//! A `case` among properties, as a chain of `if`s (IEEE 1800, 16.12.16).

use super::parser::{MAX_TOKENS, Parser, Rest, bracketed, eat, expected, too_long};
use super::range::colon;
use super::tree::Tree;
use super::{Result, malformed};
use crate::token::{Token, split};

/// The items of a list. A comma inside brackets or among the labels of a `case` does not end one.
pub fn list<'a, 't>(tokens: Rest<'a, 't>) -> Vec<Rest<'a, 't>> {
    let mut depth = 0;
    let items = tokens.split(|token| {
        depth += token.nesting() + i32::from(token.is("case")) - i32::from(token.is("endcase"));
        depth == 0 && token.is(",")
    });
    items.filter(|_| !tokens.is_empty()).collect()
}

struct Arm<'a, 't> {
    labels: Vec<Rest<'a, 't>>,
    then: Tree,
}

impl<'t> Parser<'_, 't> {
    /// Parses what follows the word `case`.
    pub fn case(&mut self, rest: &mut Rest<'_, 't>) -> Result<Tree> {
        let (subject, mut arms, mut otherwise) = (bracketed(rest, "(")?, Vec::new(), None);
        while !eat(rest, "endcase") {
            if eat(rest, "default") {
                eat(rest, ":");
                if otherwise.replace(self.arm(rest)?).is_some() {
                    return malformed("a `case` has two defaults");
                }
                continue;
            }
            let Some(colon) = colon(rest) else { return expected("a label or `endcase`", rest) };
            let labels = split(&rest[..colon], ",");
            *rest = &rest[colon + 1..];
            arms.push(Arm { labels, then: self.arm(rest)? });
        }
        let labels = Vec::from_iter(arms.iter().flat_map(|arm| arm.labels.clone()));
        if subject.is_empty()
            || labels.iter().any(|it| it.is_empty())
            || arms.iter().any(|it| it.labels.is_empty())
        {
            return expected("an expression", &[]);
        }
        let subject = widened(subject, &labels);
        self.tokens = self.tokens.saturating_add(subject.len().saturating_mul(labels.len()));
        if self.tokens > MAX_TOKENS {
            return too_long();
        }
        for Arm { labels, then } in arms.into_iter().rev() {
            let condition = self.condition(&matches(&subject, &labels))?;
            otherwise = Some(Tree::If(condition, then.into(), otherwise.map(Box::new)));
        }
        otherwise.map_or_else(|| malformed("a `case` has no branch"), Ok)
    }

    fn arm(&mut self, rest: &mut Rest<'_, 't>) -> Result<Tree> {
        let then = self.branch(rest)?;
        if eat(rest, ";") { Ok(then) } else { expected("`;`", rest) }
    }
}

fn words<'t>(text: &'static str, at: &Token) -> impl Iterator<Item = Token<'t>> + use<'t> {
    let place = at.place;
    text.split(' ').map(move |word| Token::new(word, place))
}

/// The subject, with the width and the sign that it shares with all the labels.
fn widened<'t>(subject: Rest<'_, 't>, labels: &[Rest<'_, 't>]) -> Vec<Token<'t>> {
    let mut tokens = Vec::from_iter(words("( 1 ? (", &subject[0]).chain(subject.iter().cloned()));
    for (at, label) in labels.iter().enumerate() {
        tokens.extend(words(if at == 0 { ") : (" } else { ") | (" }, &label[0]).chain(label.iter().cloned()));
    }
    tokens.extend(words(") )", &subject[0]));
    tokens
}

/// The condition that the subject equals one of the labels.
fn matches<'t>(subject: Rest<'_, 't>, labels: &[Rest<'_, 't>]) -> Vec<Token<'t>> {
    let mut tokens = Vec::new();
    for label in labels {
        tokens.extend(subject.iter().cloned().chain(words("=== (", &label[0])));
        tokens.extend(label.iter().cloned().chain(words(") ||", &label[0])));
    }
    tokens.pop();
    tokens
}
