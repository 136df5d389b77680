use std::fmt;

use serde::{Deserialize, Serialize};

/// What an analyser makes of a failure, or of any value on a trace. It decides nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Explanation {
    /// The steps of the story, in the order of their first cycles.
    pub story: Vec<Passage>,
    /// Hypotheses, the likeliest first.
    pub suspects: Vec<Suspect>,
    /// The analyser's own words about the whole, such as an LLM's.
    pub summary: Option<String>,
    /// Whether the analyser was stopped before it had finished.
    pub is_partial: bool,
}

/// One step of a story: a moment, or a stretch that is folded into one sentence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Passage {
    /// The step's first cycle. A register shows what is assigned to it from the next cycle on.
    pub first: u32,
    pub last: u32,
    pub text: String,
    /// The signals that the text names, as SystemVerilog.
    #[serde(default)]
    pub signals: Vec<String>,
    pub at: Option<SourceLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Suspect {
    pub at: SourceLine,
    /// The last cycle in which the line mattered in the way that was tested.
    pub cycle: u32,
    /// What the line did in that cycle.
    pub fact: String,
    /// How the line's effect was changed in simulation, and what came of that.
    pub test: String,
    /// The signals that the texts name, as SystemVerilog.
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
    /// The most steps of a story. Of a longer one, the last are kept.
    pub const MOST_STEPS: usize = 15;
    pub const MOST_SUSPECTS: usize = 10;

    /// This explanation without what is over the limits, or outside a trace of this length.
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
