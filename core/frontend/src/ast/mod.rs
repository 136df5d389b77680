//! What slang's elaborated syntax tree knows and the netlist does not: types, constants, and the
//! statements that the netlist leaves out or gets wrong. The tree has no locations, but items carry their origins.

mod code;
mod declarations;
mod indices;
mod loads;
mod loops;
mod loose;
mod scopes;
mod types;
pub mod values;

use std::collections::{BTreeMap, BTreeSet};

use cairn_model::Bv;
use cairn_model::symbols::{Constant, Type};
use serde::Deserialize;
use serde_json::Value;

use crate::source::{ITEM, Origin};
pub use indices::Overrun;
pub use loads::Load;

/// The facts taken from the syntax tree. Names are hierarchical, as in [`cairn_model::symbols::Symbols`].
#[derive(Default)]
pub struct Ast {
    /// The modules that were elaborated as tops.
    pub tops: Vec<String>,
    /// The ports of the top module, in order.
    pub ports: Vec<String>,
    /// The parameters of the top module that can be set.
    pub parameters: Vec<String>,
    pub types: BTreeMap<String, Type>,
    pub constants: BTreeMap<String, Constant>,
    /// Variables whose value should never outlive the code that sets it: the locals of static
    /// subroutines, and the counters of `for` loops.
    pub temporaries: BTreeSet<String>,
    /// The width and signedness of the expressions that index each unpacked array.
    pub indices: BTreeMap<String, BTreeSet<(u64, bool)>>,
    /// Each module with an index that may have over 31 bits, and a name that the index reads.
    pub wide_indices: BTreeSet<(String, String)>,
    pub overruns: BTreeSet<Overrun>,
    /// The variables and nets that can never be `x`.
    pub two_state: BTreeSet<String>,
    /// The variables that have an initial value, with the value if their declaration gives it.
    pub initialised: BTreeMap<String, Option<Bv>>,
    /// The module instances, by their path without the top.
    pub instances: BTreeMap<String, Instance>,
    /// Variables that a block with an asynchronous reset assigns.
    pub reset_variables: BTreeSet<String>,
    pub loads: BTreeSet<Load>,
    /// The most rounds that a nest of loops is sure to make, for each module.
    pub rounds: BTreeMap<String, i128>,
    pub obstacles: BTreeSet<Obstacle>,
    /// The items with code that are elaborated, but for subroutines.
    pub items: BTreeSet<Origin>,
    /// The variables that cannot be modelled, each with the reason.
    pub unmodelled: BTreeMap<String, String>,
    /// The subroutines that are called from an operand which is not always evaluated.
    pub guarded_subroutines: BTreeSet<Origin>,
    /// The modules in which slang has left invalid code without an error.
    pub dead_ranges: BTreeSet<String>,
    /// The signals that nothing drives in the interfaces on the top's ports.
    pub interface_inputs: BTreeSet<String>,
}

pub struct Instance {
    pub module: String,
    /// The variables and nets behind the instance's output ports.
    pub outputs: Vec<String>,
    /// A port of the instance that is an interface, if it has one.
    pub interface: Option<String>,
}

/// Something that Yosys would ignore, get wrong, or stop at without saying where.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Obstacle {
    /// The module or package that has the obstacle, or empty outside them all.
    pub module: String,
    /// The item that has the obstacle, if the tree tells.
    pub item: Option<Origin>,
    /// A token that locates the obstacle: on the first line of the item or module that has it, or else at its start.
    pub token: String,
    pub what: String,
}

/// Reads slang's JSON dump, or returns `None` if Yosys stopped before it had dumped the tree.
pub fn read(json: &[u8]) -> Option<Ast> {
    let mut deserializer = serde_json::Deserializer::from_slice(json);
    deserializer.disable_recursion_limit();
    Some(scopes::walk(&Value::deserialize(&mut deserializer).ok()?))
}

fn text<'v>(node: &'v Value, key: &str) -> &'v str {
    node[key].as_str().unwrap_or_default()
}

fn list<'v>(node: &'v Value, key: &str) -> &'v [Value] {
    node[key].as_array().map_or(&[], Vec::as_slice)
}

fn attribute<'v>(node: &'v Value, name: &str) -> Option<&'v str> {
    list(node, "attributes").iter().find(|attribute| attribute["name"] == name).map(|it| text(it, "value"))
}

fn item(node: &Value) -> Option<Origin> {
    let number = values::parse(attribute(node, ITEM)?, &Type::unsigned(64))?.to_u64()? as usize;
    Some((number >> 32, number & 0xffff_ffff))
}

/// The address and name in a reference to a symbol.
fn reference<'v>(node: &'v Value, key: &str) -> Option<(u64, &'v str)> {
    let (address, name) = text(node, key).split_once(' ')?;
    Some((address.parse().ok()?, name))
}

/// Whether a node, or any node inside it, passes the test.
fn any(node: &Value, test: &dyn Fn(&Value) -> bool) -> bool {
    match node {
        Value::Array(items) => items.iter().any(|item| any(item, test)),
        Value::Object(fields) => test(node) || fields.values().any(|child| any(child, test)),
        _ => false,
    }
}
