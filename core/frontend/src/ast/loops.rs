//! Counts the rounds of plain loops, so that one past the limit is refused before Yosys unrolls it.

use std::collections::HashMap;

use serde_json::Value;

use super::code::target;
use super::{any, list, reference, text};

/// The first value of each variable that is declared with a constant one.
pub type Starts = HashMap<u64, i128>;

/// The most rounds that a nest of loops in a statement is sure to make.
pub fn rounds(node: &Value, starts: &Starts) -> i128 {
    match text(node, "kind") {
        "ForLoop" if has_exit(&node["body"]) => 0,
        "ForLoop" => {
            let own = counted(node, starts).unwrap_or(0);
            own.max(0).saturating_mul(rounds(&node["body"], starts).max(1))
        }
        "Block" => rounds(&node["body"], starts),
        "Timed" => rounds(&node["stmt"], starts),
        "List" => list(node, "list").iter().map(|step| rounds(step, starts)).max().unwrap_or(0),
        // A branch on a signal is always unrolled, and one on a constant or a counter may never be.
        "Conditional" if is_on_signal(&node["conditions"][0]["expr"], starts) => {
            rounds(&node["ifTrue"], starts).max(rounds(&node["ifFalse"], starts))
        }
        _ => 0,
    }
}

/// The rounds of a loop whose counter goes up or down by one, between constants.
fn counted(node: &Value, starts: &Starts) -> Option<i128> {
    let (stop, [step]) = (&node["stopExpr"], list(node, "steps")) else { return None };
    let counter = variable(&stop["left"]).filter(|&it| target(step).and_then(variable) == Some(it))?;
    let first = match list(node, "initializers") {
        [] => *starts.get(&counter)?,
        [first] if variable(&first["left"]) == Some(counter) => constant(&first["right"])?,
        _ => return None,
    };
    let distance = constant(&stop["right"])? - first;
    let is_kept = !any(&node["body"], &|it| target(it).and_then(variable) == Some(counter));
    let (test, step) = (text(stop, "op"), text(step, "op"));
    match () {
        _ if is_kept && test.starts_with("LessThan") && step.ends_with("increment") => Some(distance),
        _ if is_kept && test.starts_with("GreaterThan") && step.ends_with("decrement") => Some(-distance),
        _ => None,
    }
}

pub fn constant(node: &Value) -> Option<i128> {
    let written = text(node, "constant");
    written.split_once("'d").map_or(written, |(_, digits)| digits).parse::<i64>().ok().map(i128::from)
}

fn variable(node: &Value) -> Option<u64> {
    match text(node, "kind") {
        "Conversion" => variable(&node["operand"]),
        _ => reference(node, "symbol").map(|(address, _)| address),
    }
}

fn is_on_signal(test: &Value, starts: &Starts) -> bool {
    let bare = if text(test, "op").ends_with("Not") { &test["operand"] } else { test };
    let is_bit = matches!(text(bare, "type"), "logic" | "reg" | "bit");
    is_bit && test["constant"].is_null() && variable(bare).is_some_and(|it| !starts.contains_key(&it))
}

fn has_exit(body: &Value) -> bool {
    any(body, &|node| matches!(text(node, "kind"), "Break" | "Continue" | "Disable"))
}
