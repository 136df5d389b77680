//! A design under construction. Some of its inputs only hold the place of logic that cannot be built yet.

use std::collections::{BTreeMap, BTreeSet};

use cairn_model::blast::{Answer, Solver, Start, Unrolling};
use cairn_model::symbols::{Interface, Location};
use cairn_model::{Design, Model, NodeId, Sort, Substitution};
use cairn_sat::Cadical;

use super::checks::Pending;
use super::latches::Latch;
use super::pasts::Past;
use super::x_tests::XTest;
use crate::Refusal;

/// The most conflicts for one question about the logic.
const CONFLICTS: u32 = 100_000;

#[derive(Default)]
pub struct Draft {
    pub design: Design,
    pub checks: Vec<Pending>,
    pub pasts: Vec<Past>,
    /// The registers that Yosys has made for a `$past`.
    pub own_pasts: Vec<NodeId>,
    /// The registers of every `$past` with no gate, but for the deepest, and their twins for `x`.
    pub samples: BTreeSet<NodeId>,
    /// The value of each `$past` of a reset that looks back further than one cycle, and a bit that is 1 while
    /// that is before the first.
    pub prehistory: Vec<[NodeId; 2]>,
    pub x_tests: Vec<XTest>,
    /// The states and inputs of a two-state type.
    pub two_state: BTreeSet<NodeId>,
    /// The states that have no initial value because any may be chosen, and not because the design forgets one.
    pub chosen: BTreeSet<NodeId>,
    /// The states whose first value says nothing although they have one, each with its domain.
    pub unfounded: BTreeMap<NodeId, Option<usize>>,
    pub latches: Vec<Latch>,
    /// The states of the clock inputs that run by themselves.
    pub periodic: Vec<NodeId>,
    /// The states that count the resets, which change last.
    pub counters: Vec<NodeId>,
    /// The number of steps in one cycle of a reset.
    pub steps_in_cycle: u32,
    /// States that the sources do not declare, each with a name.
    pub additions: Vec<(String, NodeId, Option<Location>)>,
    /// The state behind `$initstate`.
    pub is_first: Option<NodeId>,
    /// The place holder of each `$past` that cannot be built, with the reason.
    pub unbuilt: Vec<(Past, String)>,
    pub refusals: Vec<Refusal>,
    pub warnings: Vec<String>,
}

impl Draft {
    pub fn substitute(&mut self, mut substitution: Substitution) {
        // An unknown, or the return of a reset, is an input whatever comes to stand between it and its readers.
        let unknowns = std::mem::take(&mut self.design.symbols.unknowns);
        let agains: Vec<_> = self.design.symbols.resets().iter().map(|reset| reset.again).collect();
        substitution.apply_to(&mut self.design);
        if let Interface::Rtl { resets, .. } = &mut self.design.symbols.interface {
            resets.iter_mut().zip(agains).for_each(|(reset, again)| reset.again = again);
        }
        self.design.symbols.unknowns = unknowns;
        let pasts = self.pasts.iter_mut().flat_map(|past| [&mut past.value, &mut past.gate, &mut past.depth]);
        let others =
            self.x_tests.iter_mut().map(|test| &mut test.operand).chain(self.prehistory.iter_mut().flatten());
        let nodes = pasts.chain(others).chain(self.checks.iter_mut().flat_map(Pending::nodes_mut));
        nodes.for_each(|node| *node = substitution.apply(&mut self.design.model, *node));
    }

    /// The bit that is 1 in cycle 0 alone.
    pub fn is_first(&mut self, model: &mut Model) -> NodeId {
        *self.is_first.get_or_insert_with(|| {
            let (state, no, yes) = (model.add_state(Sort::Bv(1)), model.boolean(false), model.boolean(true));
            model.set_init(state, yes);
            model.set_next(state, no);
            self.additions.push(("$initstate".into(), state, None));
            state
        })
    }

    /// The bit that says that a domain has its edge after this cycle. Without one, every cycle has.
    pub fn tick(&mut self, domain: Option<usize>) -> NodeId {
        let Design { model, symbols } = &mut self.design;
        domain.map_or(model.boolean(true), |domain| symbols.domains()[domain].tick)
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
    let answer = Solver::new(Box::new(Cadical::new())).solve(&unrolling.circuit, &[bit], CONFLICTS);
    !matches!(answer, Answer::Unsat)
}
