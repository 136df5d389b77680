use serde::{Deserialize, Deserializer, Serialize};

/// A proposed waypoint, from a plugin, an LLM or a person alike.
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
    /// The most cycles from the waypoints of `after` to this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<u32>,
    /// Conditions that stay true on the way. They narrow this search alone.
    #[serde(default, deserialize_with = "one_or_more", skip_serializing_if = "Vec::is_empty")]
    pub holding: Vec<String>,
    /// Expressions that should fall towards the goal, the most significant first.
    #[serde(default, deserialize_with = "one_or_more", skip_serializing_if = "Vec::is_empty")]
    pub measure: Vec<String>,
    /// Whether the candidate is a helper, which no run is believed to reach. Once proved, later proofs may assume it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unreachable: bool,
    /// The candidate's rank, where 1 is the best.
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
