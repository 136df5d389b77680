//! Works out what is constant in the sources: the bits that a target selects, and the names of a variable's values.

use std::ops::Range;

use cairn_sdk::model::code::bare_name;
use cairn_sdk::model::symbols::{self, Type};
use cairn_sdk::model::syntax::{Item, Kind};

use super::{Sources, scope_of};

/// The bits of a variable that a target lies in, and whether it is sure to be all of those.
#[derive(Clone)]
pub struct Selected {
    pub bits: Range<u32>,
    pub is_exact: bool,
}

fn literal(text: &str) -> Option<i64> {
    let text = text.replace('_', "").to_lowercase();
    let Some((_, based)) = text.split_once('\'') else { return text.parse().ok() };
    let (base, digits) = based.trim_start_matches('s').split_at_checked(1)?;
    match base {
        "0" => Some(0),
        "1" => Some(-1),
        _ => i64::from_str_radix(
            digits,
            [("b", 2), ("o", 8), ("d", 10), ("h", 16)].iter().find(|it| it.0 == base)?.1,
        )
        .ok(),
    }
}

impl Sources {
    /// The key of the constant that a name means in a scope.
    fn constant(&self, name: &str, scope: &str) -> Option<&'static String> {
        let scopes = std::iter::successors(Some(scope), |it| (!it.is_empty()).then(|| scope_of(it)));
        let mut keys =
            scopes.map(|scope| if scope.is_empty() { name.into() } else { format!("{scope}.{name}") });
        keys.find_map(|key: String| Some(self.symbols.constants.get_key_value(&key)?.0))
    }

    pub(super) fn evaluate(&self, item: Item, scope: &str) -> Option<i64> {
        let operand = |number| self.evaluate(item.child(number)?, scope);
        match (item.kind, item.text.as_str()) {
            (Kind::Literal, text) => literal(text),
            (Kind::Name, name) => {
                self.symbols.constants[self.constant(name, scope)?].value.to_u64()?.try_into().ok()
            }
            (Kind::Parentheses, _) => operand(0),
            (Kind::Binary, "+") => operand(0)?.checked_add(operand(1)?),
            (Kind::Binary, "-") => operand(0)?.checked_sub(operand(1)?),
            (Kind::Binary, "*") => operand(0)?.checked_mul(operand(1)?),
            (Kind::Binary, "/") => operand(0)?.checked_div(operand(1)?),
            _ => None,
        }
    }

    /// What the selections after a variable's name select.
    pub(super) fn selected(&self, mut name: Item, variable: &str) -> Selected {
        let mut ty = self.symbols.signals.get(variable).map(|signal| &signal.ty);
        let mut bits = 0..ty.map_or(u32::MAX, |ty| ty.width() as u32);
        while let Some(outer) = name.parent().filter(|it| matches!(it.kind, Kind::Select | Kind::Field)) {
            let Some((low, width, inner)) = ty.and_then(|ty| self.select(outer, ty, scope_of(variable)))
            else {
                return Selected { bits, is_exact: false };
            };
            (bits, ty, name) = (bits.start + low..bits.start + low + width, inner, outer);
        }
        Selected { bits, is_exact: true }
    }

    /// The lowest bit, the width and the type of what one selection takes from a value.
    fn select<'t>(&self, select: Item, ty: &'t Type, scope: &str) -> Option<(u32, u32, Option<&'t Type>)> {
        let (range, element) = match ty {
            Type::Struct { fields, .. } if select.kind == Kind::Field => {
                let field = fields.iter().find(|field| field.name == select.text)?;
                return Some((field.offset, field.ty.width() as u32, Some(&field.ty)));
            }
            Type::Struct { width, .. } => (symbols::Range { left: i64::from(*width) - 1, right: 0 }, None),
            Type::Vector { range, .. } | Type::Enum { range, .. } => (*range, None),
            Type::Array { range, element, .. } => (*range, Some(&**element)),
        };
        let index = |number| self.evaluate(select.child(number)?, scope);
        let first = index(1)?;
        let last = match select.text.as_str() {
            ":" => index(2)?,
            "+:" => first.checked_add(index(2)? - 1)?,
            "-:" => first.checked_sub(index(2)? - 1)?,
            _ => first,
        };
        let place = |index: i64| {
            let is_inside = index >= range.low() && index.abs_diff(range.low()) < range.count();
            is_inside.then(|| index.abs_diff(range.right) as u32)
        };
        let (first, last, size) = (place(first)?, place(last)?, element.map_or(1, |it| it.width() as u32));
        Some((
            first.min(last) * size,
            (first.abs_diff(last) + 1) * size,
            element.filter(|_| select.text.is_empty()),
        ))
    }

    /// The parameters that name the values of a variable, as those of a state machine in Verilog do. There are none
    /// unless the variable is given nothing but names.
    pub fn labels(&self, variable: &str) -> Vec<String> {
        let Some(at) = self.symbols.signals.get(variable).and_then(|it| it.at.as_ref()) else {
            return Vec::new();
        };
        let (tree, bare) = (self.symbols.syntax.file(&at.file), bare_name(variable));
        let mut names = Vec::new();
        for item in tree.unit_at(at.line).into_iter().flat_map(Item::descendants) {
            if item.kind == Kind::Case
                && item.child(0).is_some_and(|it| it.kind == Kind::Name && it.text == bare)
            {
                names.extend(
                    item.children().skip(1).flat_map(Item::children).filter(|it| it.kind == Kind::Name),
                );
            } else if item.kind == Kind::Assignment && item.targets().iter().any(|it| it.text == bare) {
                match item.value().filter(|it| it.kind == Kind::Name && matches!(&*item.text, "=" | "<=")) {
                    Some(name) => names.push(name),
                    None => return Vec::new(),
                }
            }
        }
        let mut keys: Vec<_> =
            names.iter().filter_map(|it| self.constant(&it.text, scope_of(variable))).cloned().collect();
        keys.sort();
        keys.dedup();
        if keys.len() > 1 { keys } else { Vec::new() }
    }
}
