//! What cannot be modelled in the declaration of a net, a variable or a driver.

use serde_json::Value;

use super::{attribute, text};

/// Nets that have a value with no driver, or that Yosys cannot resolve.
const NET_TYPES: [&str; 7] = ["tri0", "tri1", "triand", "trior", "trireg", "supply0", "supply1"];
const REAL_TYPES: [&str; 3] = ["real", "shortreal", "realtime"];

/// Why a net, a variable or a driver cannot be modelled.
pub fn obstacle(node: &Value) -> Option<String> {
    let (kind, name) = (text(node, "kind"), text(node, "name"));
    let net_type = text(&node["netType"], "name");
    let strengths = ["driveStrength0", "driveStrength1"].map(|key| text(node, key).to_lowercase());
    let strength = strengths.iter().find(|it| !["", "strong"].contains(&it.as_str()));
    match kind {
        "Net" if NET_TYPES.contains(&net_type) => Some(format!("a `{net_type}` net")),
        _ if let Some(strength) = strength => Some(format!("the strength `{strength}`")),
        "Net" | "PrimitiveInstance" if !node["delay"].is_null() => Some("a delay after a strength".into()),
        "ClockingBlock" if !name.is_empty() => Some(format!("the clocking block `{name}`")),
        // Yosys takes it for an initial value, and a simulator does not.
        "Variable" if attribute(node, "init").is_some() => Some(format!("`(* init *)` on `{name}`")),
        _ => None,
    }
}

/// The name of a variable that is not made of bits, and its type.
pub fn real_variable(node: &Value) -> Option<(&str, &str)> {
    let ty = text(node, "type");
    super::reference(node, "symbol").filter(|_| REAL_TYPES.contains(&ty)).map(|(_, name)| (name, ty))
}
