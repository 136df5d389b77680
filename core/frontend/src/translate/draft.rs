//! A design on its way. Some of its inputs only hold the place of logic that cannot be built yet.

use cairn_model::blast::{Answer, Solver, Start, Unrolling};
use cairn_model::symbols::Location;
use cairn_model::{Design, Model, NodeId, Substitution};
use cairn_sat::Cadical;

use super::checks::{Past, Pending};
use super::latches::Latch;
use crate::Refusal;

/// The most conflicts for one question about the logic.
const CONFLICTS: u32 = 100_000;

#[derive(Default)]
pub struct Draft {
    pub design: Design,
    pub checks: Vec<Pending>,
    pub pasts: Vec<Past>,
    pub latches: Vec<Latch>,
    /// The states of the clock inputs that run by themselves.
    pub periodic: Vec<NodeId>,
    /// The states that count the resets, which change last.
    pub counters: Vec<NodeId>,
    /// States that the sources do not declare, each with a name.
    pub additions: Vec<(String, NodeId, Option<Location>)>,
    /// The one behind `$initstate`.
    pub is_first: Option<NodeId>,
    /// The place holder of each `$past` that cannot be built, with the reason.
    pub unbuilt: Vec<(Past, String)>,
    pub refusals: Vec<Refusal>,
    pub warnings: Vec<String>,
}

impl Draft {
    pub fn substitute(&mut self, mut substitution: Substitution) {
        // An unknown is an input whatever comes to stand between it and its readers.
        let unknowns = std::mem::take(&mut self.design.symbols.unknowns);
        substitution.apply_to(&mut self.design);
        self.design.symbols.unknowns = unknowns;
        let pasts = self.pasts.iter_mut().flat_map(|past| [&mut past.value, &mut past.gate, &mut past.depth]);
        let checks =
            self.checks.iter_mut().flat_map(|check| check.parts.iter_mut().chain([&mut check.enable]));
        pasts.chain(checks).for_each(|node| *node = substitution.apply(&mut self.design.model, *node));
    }

    pub fn refuse(&mut self, at: Option<Location>, what: impl Into<String>) {
        self.refusals.push(Refusal { at, what: what.into() });
    }
}

/// Whether a bit is 1 in some state with some inputs. In doubt it says yes.
pub fn may_hold(model: &Model, bit: NodeId) -> bool {
    if let Some(value) = model.as_const(bit) {
        return value.bits().any(|bit| bit);
    }
    let mut unrolling = Unrolling::new(model, Start::Anywhere, 0);
    let bit = unrolling.bit(0, bit);
    !matches!(
        Solver::new(Box::new(Cadical::new())).solve(&unrolling.circuit, &[bit], CONFLICTS),
        Answer::Unsat
    )
}
