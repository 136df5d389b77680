//! The counts and ranges of delays, repetitions and windows.

use super::parser::{Parser, Rest, bracketed, is_repetition};
use super::tree::{Count, Range, Tree, Unary};
use super::{Purpose, Result};
use crate::token::closing;

/// The index of the first colon outside all brackets that belongs to no `?`.
pub fn colon(tokens: Rest) -> Option<usize> {
    let (mut depth, mut questions) = (0, 0);
    tokens.iter().position(|token| {
        depth += token.nesting();
        questions += if depth == 0 { i32::from(token.is("?")) - i32::from(token.is(":")) } else { 0 };
        questions < 0
    })
}

impl<'t> Parser<'_, 't> {
    pub fn repetition(&mut self, rest: &mut Rest<'_, 't>, tree: Tree) -> Result<Tree> {
        if !is_repetition(rest) {
            return Ok(tree);
        }
        let inside = bracketed(rest, "[")?;
        let op = match inside {
            [mark, range @ ..] if mark.is("->") => Unary::Goto(self.range(range)?),
            [mark, range @ ..] if mark.is("=") => Unary::Scatter(self.range(range)?),
            [_] => Unary::Repeat(self.range(inside)?),
            _ => Unary::Repeat(self.range(&inside[1..])?),
        };
        Ok(Tree::Unary(op, tree.into()))
    }

    /// Parses the delay that follows `##`.
    pub fn delay(&mut self, rest: &mut Rest<'_, 't>) -> Result<Range> {
        let length = match rest {
            [open, ..] if open.is("[") => return self.range(bracketed(rest, "[")?),
            [open, ..] if open.is("(") => closing(rest, 0).map_or(rest.len(), |close| close + 1),
            [_, colons, _, ..] if colons.is("::") => 3,
            [_, base, ..] if base.text.starts_with('\'') && base.text.len() > 2 => 2,
            _ => rest.len().min(1),
        };
        let count;
        (count, *rest) = rest.split_at(length);
        self.count(count).map(Range::exactly)
    }

    pub fn window(&mut self, rest: &mut Rest<'_, 't>) -> Result<Range> {
        bracketed(rest, "[").map_or(Ok(Range::from(0)), |inside| self.range(inside))
    }

    fn range(&mut self, tokens: Rest<'_, 't>) -> Result<Range> {
        match (tokens, colon(tokens).map(|colon| (&tokens[..colon], &tokens[colon + 1..]))) {
            ([mark], _) if mark.is_any(&["*", "+"]) => Ok(Range::from(mark.is("+").into())),
            (_, Some((min, [max]))) if max.is("$") => Ok(Range { min: self.count(min)?, max: None }),
            (_, Some((min, max))) => Ok(Range { min: self.count(min)?, max: Some(self.count(max)?) }),
            (_, None) => self.count(tokens).map(Range::exactly),
        }
    }

    pub fn count(&mut self, tokens: Rest<'_, 't>) -> Result<Count> {
        match tokens {
            [number] if let Ok(number) = number.text.parse() => Ok(Count::Fixed(number)),
            _ => self.leaf(Purpose::Count, None, tokens).map(Count::Leaf),
        }
    }
}
