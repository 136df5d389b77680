use serde::{Deserialize, Serialize};

/// What an analyser makes of a search that missed its goal. It steers the hunt and decides nothing.
/// Signals, values and conditions are SystemVerilog text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Finding {
    /// How near the search came: the registers that the goal waits for, where it ended.
    Nearest { cycles: u32, values: Vec<Fact> },
    /// What blocked the search: the goal is a few cycles away once these long stretches are over, in order.
    Gap { legs: Vec<Leg> },
    /// A condition that bears on the goal, and that no random run from the search's start has met.
    Rare(Rare),
    /// An assumption that kept random runs from going on, in so many cycles of a hundred.
    Stall { assumption: String, percent: u32 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Rare {
    pub condition: String,
    /// An expression that falls on the way there, if one is known.
    pub measure: Option<String>,
    /// The cover that the condition is, or the assertion whose antecedent it is.
    pub check: Option<String>,
    /// A source span, such as `fifo.sv:12`.
    pub at: Option<String>,
}

/// A long stretch, which ends when `moves` are made and `keep` is true.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Leg {
    pub moves: Vec<Move>,
    /// The conditions that must be true at the end of the stretch.
    pub keep: Vec<String>,
    /// The length of a loop that makes a step of every move and leaves `keep` true, if one is known.
    pub period: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Fact {
    pub signal: String,
    pub value: String,
}

/// A counter that has a long way to go.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Move {
    pub signal: String,
    pub from: String,
    pub to: String,
    pub rising: bool,
    /// The distance from `from` to `to`, or the most that this field can hold.
    pub distance: u32,
}
