//! `foreach`, which says that a condition holds for every index. It is written out before the text is parsed.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use cairn_model::Model;
use cairn_model::symbols::{Symbols, Type};

use crate::error::{Error, ErrorKind, Result};
use crate::token::{Token, closing, join, split, tokens};
use crate::{MAX_DEPTH, MAX_LENGTH, parse};

const FORMS: &str = "write `foreach (array[i]) condition` or `foreach (i inside [low:high]) condition`";

/// The text with each `foreach` as a conjunction. Its condition reaches to the end of the enclosing brackets.
pub fn unroll<'t>(text: &'t str, symbols: &Symbols) -> Result<Cow<'t, str>> {
    let all = Vec::from_iter(tokens(text, 0));
    if text.len() > MAX_LENGTH || !all.iter().any(|it| it.is("foreach")) {
        return Ok(text.into());
    }
    let mut room = MAX_LENGTH;
    Ok(write_out(&all, symbols, &mut room, MAX_DEPTH)?.into())
}

/// `room` is how many more conditions may be written, which bounds the work.
fn write_out(mut rest: &[Token], symbols: &Symbols, room: &mut usize, depth: usize) -> Result<String> {
    let mut text = String::new();
    while let Some(at) = rest.iter().position(|it| it.is("foreach")) {
        let start = rest[at].place.offset as usize;
        let span = start..start + rest[at].text.len();
        let refuse = |message: &str| ErrorKind::Malformed.at(&span, message);
        let close = closing(rest, at + 1).filter(|_| rest[at + 1].is("(")).ok_or_else(|| refuse(FORMS))?;
        let (name, indices) =
            header(&rest[at + 2..close], symbols).map_err(|it| Error { span: span.clone(), ..it })?;
        let mut nesting = 0;
        let length = rest[close + 1..].iter().take_while(|it| {
            nesting += it.nesting();
            nesting > 0 || nesting == 0 && !it.is(",")
        });
        let (body, after) = rest[close + 1..].split_at(length.count());
        if body.is_empty() {
            return Err(refuse(FORMS));
        }
        text += &(join(&rest[..at]) + if indices.is_empty() { " (1'b1" } else { " (" });
        for index in indices.clone() {
            if *room == 0 || depth == 0 || text.len() > MAX_LENGTH {
                return Err(refuse(&format!(
                    "written out, it is over the limit of {} KiB",
                    MAX_LENGTH >> 10
                )));
            }
            *room -= 1;
            let mut own = body.to_vec();
            for place in (0..own.len())
                .filter(|&it| body[it].is(name) && (it == 0 || !body[it - 1].is_any(&[".", "::"])))
            {
                own[place].text = if index < 0 { format!("({index})") } else { index.to_string() }.into();
            }
            let joint = if index == *indices.start() { "" } else { " && " };
            text += &format!("{joint}({})", write_out(&own, symbols, room, depth - 1)?);
        }
        text += ") ";
        rest = after;
    }
    Ok(text + &join(rest))
}

/// The index's name and its values. As in SystemVerilog, a range whose first bound is the greater has none.
fn header<'h>(header: &'h [Token], symbols: &Symbols) -> Result<(&'h str, RangeInclusive<i64>)> {
    let refuse = |kind: ErrorKind, message: String| Err(kind.at(&(0..0), message));
    match header {
        [name, inside, open, bounds @ .., close]
            if name.is_name() && inside.is("inside") && open.is("[") && close.is("]") =>
        {
            let [left, right] = split(bounds, ":")[..] else {
                return refuse(ErrorKind::Malformed, FORMS.into());
            };
            Ok((&name.text, constant(left, symbols)?..=constant(right, symbols)?))
        }
        [array @ .., open, name, close] if name.is_name() && open.is("[") && close.is("]") => {
            let path = join(array);
            match symbols.signals.get(&path).map(|signal| &signal.ty) {
                Some(Type::Array { range, .. } | Type::Vector { range, .. }) => {
                    Ok((&name.text, range.low()..=range.left.max(range.right)))
                }
                _ => refuse(
                    ErrorKind::Unresolved,
                    format!("`{path}` is not the full path of an array; {FORMS}"),
                ),
            }
        }
        _ => refuse(ErrorKind::Malformed, FORMS.into()),
    }
}

fn constant(bound: &[Token], symbols: &Symbols) -> Result<i64> {
    let (text, mut model) = (join(bound), Model::default());
    // With no signals to name, whatever has a value is a constant.
    let constants = Symbols { constants: symbols.constants.clone(), ..Symbols::default() };
    let node = parse(&format!("128'({text})")).and_then(|it| it.value(&mut model, &constants));
    let value = node
        .ok()
        .and_then(|it| model.as_const(it))
        .map(|it| i128::from(it.window(64) as i64) << 64 | i128::from(it.window(0)));
    let value = value.and_then(|it| i32::try_from(it).ok()).map(i64::from);
    value.ok_or_else(|| {
        ErrorKind::IllTyped.at(&(0..0), format!("the bound `{text}` is no constant that fits an `int`"))
    })
}
