//! Finds the indices that may lie outside their arrays in ways that a reader treats specially.

use std::collections::{BTreeSet, HashMap};

use cairn_model::Bv;
use cairn_model::symbols::{Range, Type};
use serde_json::Value;

use super::code::Context;
use super::types::Types;
use super::{Ast, Obstacle, reference, text, values};

/// An unpacked array whose index may need more bits than the array does.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Overrun {
    /// The module in which the array is indexed, and the array's name there.
    pub module: String,
    pub name: String,
    pub path: String,
    pub is_constant: bool,
    /// Whether the array has several unpacked dimensions, or is a part of a variable.
    pub is_nested: bool,
}

#[derive(Default)]
pub struct Indices {
    wide: BTreeSet<(String, String)>,
    /// The overruns, each with its array's address and no path yet.
    overruns: BTreeSet<(u64, Overrun)>,
    obstacles: BTreeSet<Obstacle>,
}

impl Indices {
    /// Takes note of one index into `value`.
    pub fn select(&mut self, value: &Value, index: &Value, context: &Context, types: &Types) -> Option<()> {
        let Context { module, counters, .. } = context;
        let (ty, selected) = (types.parse(text(index, "type"))?, types.parse(text(value, "type"))?);
        let (Type::Vector { range, .. } | Type::Array { range, .. }) = selected else { return None };
        let constant = values::parse(text(index, "constant"), &ty).map(|it| number(&it, ty.is_signed()));
        let mut read = Vec::new();
        symbols(index, &mut read);
        let array = reference(value, "symbol");

        // slang cuts an index whose value it knows to a signed 32 bits.
        let may_be_cut = ty.width() > 32 || ty.width() == 32 && !ty.is_signed() && range.low() < 0;
        match constant {
            Some(fixed) if may_be_cut && i32::try_from(fixed).is_err() => {
                self.obstacles.insert(
                    context.obstacle(array.unwrap_or_default().1, "a constant index of over 31 bits"),
                );
            }
            None if may_be_cut => self.wide.extend(read.iter().map(|it| (module.into(), it.1.into()))),
            _ => {}
        }

        let Type::Array { element, packed: false, .. } = selected else { return None };
        let may_overrun = match constant {
            Some(fixed) => !contains(range, fixed),
            None => {
                let is_wider =
                    range.low() != 0 || ty.width() > range.count().next_power_of_two().ilog2().into();
                is_wider && !read.iter().all(|(address, _)| counters.contains(address))
            }
        };
        let whole =
            std::iter::successors(Some(value), |it| it.get("value")).find_map(|it| reference(it, "symbol"));
        let (address, name) = whole.filter(|_| may_overrun)?;
        let overrun = Overrun {
            module: module.into(),
            name: name.into(),
            path: String::new(),
            is_constant: constant.is_some(),
            is_nested: array.is_none() || matches!(*element, Type::Array { packed: false, .. }),
        };
        self.overruns.insert((address, overrun)).then_some(())
    }

    pub fn finish(self, names: &HashMap<u64, String>, ast: &mut Ast) {
        let with_path = |(address, overrun)| Some(Overrun { path: names.get(&address)?.clone(), ..overrun });
        ast.overruns = self.overruns.into_iter().filter_map(with_path).collect();
        ast.wide_indices = self.wide;
        ast.obstacles.extend(self.obstacles);
    }
}

fn contains(range: Range, index: i128) -> bool {
    (0..i128::from(range.count())).contains(&index.saturating_sub(range.low().into()))
}

/// A constant as an integer, which saturates at the limits of `i128`.
fn number(value: &Bv, is_signed: bool) -> i128 {
    let sign = -i128::from(is_signed && value.bit(value.width() - 1));
    let push = |number: i128, at| number.saturating_mul(2).saturating_add(value.bit(at).into());
    (0..value.width()).rev().fold(sign, push)
}

/// The variables that an expression reads, but for those in its constant parts.
fn symbols<'v>(node: &'v Value, found: &mut Vec<(u64, &'v str)>) {
    match node {
        Value::Array(items) => items.iter().for_each(|item| symbols(item, found)),
        Value::Object(fields) if node["constant"].is_null() => {
            found.extend(reference(node, "symbol"));
            fields.values().for_each(|child| symbols(child, found));
        }
        _ => {}
    }
}
