//! What a hunt is for, beyond the names of its target. It is part of the ledger's format.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Aim {
    /// The target is made of covers, and not of assertions.
    pub is_for_covers: bool,
    /// Each name of the target gets a verdict of its own.
    pub is_for_all: bool,
    /// Those that the engineer left out of the target.
    pub waived: Vec<String>,
    /// Those that would be in the target if the model had them. They rule out a verdict on the whole.
    pub unmodelled: Vec<String>,
    /// Assumptions of the sources that the engineer left out.
    pub skipped: Vec<String>,
    /// For covers: the assertions that must hold on the trace to each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub on_the_way: Vec<String>,
    #[serde(skip_serializing_if = "Vacuity::is_noted")]
    pub vacuity: Vacuity,
}

/// What a proof needs, besides its certificate and a run that outlives reset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Vacuity {
    /// Nothing, unless the whole target is shown to be vacuous. A design that states no other rule has this one.
    #[default]
    Noted,
    /// That runs go on, and that each assertion is seen to be checked.
    Refused,
    /// The same for each assertion's own verdict. The hunt passes without those never checked, as in SymbiYosys.
    Counted,
}

impl Vacuity {
    pub fn is_noted(&self) -> bool {
        *self == Vacuity::Noted
    }
}
