//! What cannot be modelled in the declaration of a net, a variable or a driver.

use serde_json::Value;

use super::{Obstacle, list, text};

/// Nets that have a value with no driver, or that Yosys cannot resolve.
const NET_TYPES: [&str; 7] = ["tri0", "tri1", "triand", "trior", "trireg", "supply0", "supply1"];
const REAL_TYPES: [&str; 3] = ["real", "shortreal", "realtime"];

pub fn obstacle(node: &Value, module: &str) -> Option<Obstacle> {
    let (kind, name) = (text(node, "kind"), text(node, "name"));
    let net_type = text(&node["netType"], "name");
    let floating = ["0", "1"].into_iter().find(|level| node[format!("driveStrength{level}")] == "HighZ");
    let (token, what) = match kind {
        "Net" if NET_TYPES.contains(&net_type) => (net_type.into(), format!("a `{net_type}` net")),
        _ if let Some(level) = floating => (format!("highz{level}"), format!("the strength `highz{level}`")),
        "Net" if !node["delay"].is_null() => (name.into(), format!("a delay on the net `{name}`")),
        "PrimitiveInstance" if !node["delay"].is_null() => {
            let gate = text(node, "primitiveType").rsplit(' ').next()?;
            (gate.into(), format!("a delay on a `{gate}` gate"))
        }
        "ClockingBlock" if !name.is_empty() => (name.into(), format!("the clocking block `{name}`")),
        // Yosys takes it for an initial value, and a simulator does not.
        "Variable" if list(node, "attributes").iter().any(|attribute| attribute["name"] == "init") => {
            (name.into(), format!("`(* init *)` on `{name}`"))
        }
        _ => return None,
    };
    Some(Obstacle { module: module.into(), token, what })
}

/// The obstacle for a variable that is not made of bits. It counts only if running code assigns the variable.
pub fn real_variable(node: &Value, module: &str) -> Option<Obstacle> {
    let ty = text(node, "type");
    let (_, name) = super::reference(node, "symbol").filter(|_| REAL_TYPES.contains(&ty))?;
    let what = format!("the `{ty}` variable `{name}`");
    Some(Obstacle { module: module.into(), token: name.into(), what })
}
