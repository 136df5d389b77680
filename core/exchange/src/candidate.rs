use serde::{Deserialize, Deserializer, Serialize};

/// A proposed waypoint, from a plugin, a model or a person alike.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an object with an `id` and a `predicate`")]
pub struct Candidate {
    /// A short name.
    pub id: String,
    /// A SystemVerilog expression over the design's own names.
    pub predicate: String,
    /// Ids of the waypoints that come first. Empty means the start.
    #[serde(default, deserialize_with = "one_or_more")]
    pub after: Vec<String>,
    /// The most cycles after them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<u32>,
    /// What stays true on the way. It narrows this search alone.
    #[serde(default, deserialize_with = "one_or_more", skip_serializing_if = "Vec::is_empty")]
    pub holding: Vec<String>,
    /// Expressions that should fall towards the goal, the most significant first.
    #[serde(default, deserialize_with = "one_or_more", skip_serializing_if = "Vec::is_empty")]
    pub measure: Vec<String>,
    /// It is a helper: no run is believed to get here. Once that is proved, later proofs may lean on it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unreachable: bool,
    /// Its place, where 1 is the best.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rank: Option<u32>,
    #[serde(default)]
    pub rationale: String,
    #[serde(default)]
    pub evidence: Vec<Evidence>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "an event's number or a source span such as \"fifo.sv:12\"")]
pub enum Evidence {
    Event(u32),
    Source(String),
}

fn one_or_more<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a string or a list of strings is needed")]
    enum Strings {
        One(String),
        More(Vec<String>),
    }
    Ok(match Option::deserialize(deserializer)? {
        None => Vec::new(),
        Some(Strings::One(one)) => vec![one],
        Some(Strings::More(more)) => more,
    })
}
