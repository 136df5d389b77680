//! The calls that fill a memory from a file.

use cairn_model::symbols::Type;
use serde_json::Value;

use super::code::Context;
use super::types::Types;
use super::{list, text, values};
use crate::source::Origin;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Load {
    pub module: String,
    pub item: Option<Origin>,
    /// `$readmemh` or `$readmemb`.
    pub task: String,
    /// The file's name, or empty if that is no constant.
    pub file: String,
    /// Whether the file's name is an expression over variables, which Yosys may evaluate as it unrolls a loop.
    pub is_computed: bool,
    /// Whether the memory has several unpacked dimensions.
    pub is_nested: bool,
    /// The first and last address, if both are given.
    pub range: Option<(i64, i64)>,
}

pub fn load(call: &Value, context: &Context, types: &Types) -> Option<Load> {
    let task = Some(text(call, "subroutine")).filter(|task| task.starts_with("$readmem"))?;
    let arguments = list(call, "arguments");
    let ty = |place: usize| types.parse(text(arguments.get(place)?, "type"));
    let constant = |place: usize| values::parse(text(arguments.get(place)?, "constant"), &ty(place)?);
    let address = |place| {
        let value = constant(place)?;
        let (bits, width) = (value.to_u64()?, value.width().min(64));
        Some(if ty(place)?.is_signed() { cairn_model::semantics::signed(bits, width) } else { bits as i64 })
    };
    // A string literal is a vector of bytes, the first on top. A `string` is printed in quotes.
    let file = match constant(0) {
        Some(vector) => String::from_utf8_lossy(&vector.to_big().to_bytes_be()).replace('\0', ""),
        None => text(arguments.first()?, "constant").trim_matches('"').into(),
    };
    let is_nested = matches!(ty(1), Some(Type::Array { element, .. }) if matches!(*element, Type::Array { packed: false, .. }));
    Some(Load {
        module: context.module.clone(),
        item: context.item,
        task: task.into(),
        file,
        is_computed: arguments[0]["constant"].is_null() && text(&arguments[0], "kind") != "NamedValue",
        is_nested,
        range: address(2).zip(address(3)),
    })
}
