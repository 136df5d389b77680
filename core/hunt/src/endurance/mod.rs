//! Whether the assumptions let runs go on. If they end every run, however late, a proof shows nothing.
//!
//! It is asked of the runs in which time passes: no inferred reset comes again, and each free clock keeps running.
//! The serialised types are part of the ledger's format. The searches count their work, and one that is stopped gives
//! no answer, so a replay finds the same.

mod check;
mod choices;
mod ranking;
mod search;
mod walk;

use cairn_model::NodeId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fold::{Checked, require};
use crate::{Blob, Conflict, Doubt, Proof, StartId, State};

/// Says that the hunt is out of time, or that the user has stopped it.
pub type IsStopped<'s> = &'s dyn Fn() -> bool;

/// What is known of whether runs go on. The kernel has checked any evidence that they do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Endurance {
    pub runs: Runs,
    /// The free clocks that keep running. The others are held still by the assumptions.
    pub clocks: Vec<String>,
    /// The legal run that `runs` speaks of.
    pub witness: Option<Blob>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Runs {
    /// The model has no assumption.
    Unconstrained,
    /// After so many `cycles` of the run, all that the assumptions depend on is as it was after `from`.
    Loop { from: u32, cycles: u32 },
    /// By k-induction, one of these ways to choose the inputs meets the assumptions after every legal cycle.
    Satisfiable { ways: Vec<Vec<Choice>>, k: u32 },
    /// Neither was found, but the run lived for as long as it was searched for.
    Long { cycles: u32 },
    /// No run that was found has more cycles, and nothing shows that none can.
    Stuck { cycles: u32 },
    /// Every run ends: within so many cycles, or else some day. It withholds a verdict, and is the runner's word.
    End { cycles: Option<u32>, conflict: Option<Conflict> },
}

/// A value for one of the model's inputs, by its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Choice {
    /// In hexadecimal.
    Constant { input: usize, value: String },
    /// That of the node at this place in the stored model.
    Copy { input: usize, node: usize },
}

impl Runs {
    /// Whether a proof may stand.
    pub fn go_on(&self) -> bool {
        !matches!(self, Runs::Stuck { .. } | Runs::End { .. })
    }
}

impl Choice {
    fn copy(input: usize, node: NodeId) -> Choice {
        Choice::Copy { input, node: node.index() }
    }
}

impl State {
    /// A proof waits to hear whether runs go on.
    pub fn lacks_endurance(&self) -> bool {
        let mut proofs = self.cases.iter().map(|case| case.proof).chain([self.proof]);
        self.endurance.is_none()
            && !self.design.aim.vacuity.is_noted()
            && !self.is_from_snapshot()
            && proofs.any(|proof| self.is_final(proof) && !matches!(proof, Some(Proof::Exhaustion { .. })))
    }

    pub(crate) fn endure(&mut self, endurance: Endurance) -> Checked {
        require(self.lacks_endurance(), "no proof waits for it")?;
        if let Runs::End { cycles, conflict } = &endurance.runs {
            let doubt = Doubt::Runs { start: StartId::RESET, cycles: cycles.unwrap_or(u32::MAX) };
            self.examined.push((doubt, conflict.clone()));
        }
        self.endurance = Some(endurance);
        Ok(())
    }
}
