use std::fmt;

use serde::{Deserialize, Serialize};

/// What an analyser makes of a failure, or of any value on a trace. It decides nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Explanation {
    /// In the order of their first cycles.
    pub story: Vec<Passage>,
    /// Hypotheses, the likeliest first.
    pub suspects: Vec<Suspect>,
    /// The analyser's own words about the whole, such as a language model's.
    pub summary: Option<String>,
    /// It was stopped before it had done all that it meant to.
    pub is_partial: bool,
}

/// One step of a story: a moment, or a stretch that is folded into one sentence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Passage {
    /// Cycles. A register shows what is assigned to it from the next one on.
    pub first: u32,
    pub last: u32,
    pub text: String,
    /// Those that the text names, as SystemVerilog.
    #[serde(default)]
    pub signals: Vec<String>,
    pub at: Option<SourceLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Suspect {
    pub at: SourceLine,
    /// The last in which the line mattered in the way that was tested.
    pub cycle: u32,
    /// What it did there.
    pub fact: String,
    /// How its effect was changed in simulation, and what came of that.
    pub test: String,
    /// Those that the texts name, as SystemVerilog.
    #[serde(default)]
    pub signals: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SourceLine {
    pub file: String,
    pub line: u32,
}

impl Explanation {
    /// Of a longer story, the last steps are kept.
    pub const MOST_STEPS: usize = 15;
    pub const MOST_SUSPECTS: usize = 10;

    /// Without what is over the limits, or outside a trace of this length.
    pub fn within(mut self, cycles: u32) -> Explanation {
        self.story.retain(|step| step.first <= step.last && step.last < cycles);
        self.story.drain(..self.story.len().saturating_sub(Self::MOST_STEPS));
        self.suspects.retain(|suspect| suspect.cycle < cycles);
        self.suspects.truncate(Self::MOST_SUSPECTS);
        self
    }
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
