//! Looks for evidence that runs go on, or that they all end: the cheapest kind first.

use std::sync::Arc;

use cairn_model::blast::Start;
use cairn_model::{Model, Op, Trace, cone};

use super::check::{IDLE_BITS, constrained, relevant};
use super::walk::{Ending, Walk};
use super::{IsStopped, choices, ranking};
use crate::analyses::overconstraint::{Found, SwitchedRuns, dying};
use crate::problem::Problem;
use crate::stored::Runs;

/// The cycles of a first look for a loop.
const GLANCE: usize = 1024;
/// The longest run, and the most nodes and inputs in all its cycles.
const LONGEST: usize = 1 << 18;
const MOST_NODES: usize = 1 << 25;
const MOST_INPUTS: usize = 1 << 19;
/// The most nodes in all cycles of a run in which no input matters, which is only simulated.
const MOST_COASTED_NODES: usize = 1 << 28;

impl Problem {
    /// Finds whether runs go on, the clocks that keep running, and a witness. The kernel checks any evidence for yes.
    pub fn check_dead_ends(&self, is_stopped: IsStopped) -> Option<(Runs, Vec<String>, Option<Trace>)> {
        Some(self.search_runs(is_stopped)).filter(|_| !is_stopped())
    }

    /// The search behind the dead-end check. Its result means nothing once `is_stopped` is true.
    fn search_runs(&self, is_stopped: IsStopped) -> (Runs, Vec<String>, Option<Trace>) {
        if self.design.model.constraints.is_empty() {
            return (Runs::Unconstrained, Vec::new(), None);
        }
        let clocks = self.running_clocks(is_stopped);
        let query = self.passing(&clocks).expect("they are free clocks");
        let (model, never) = (constrained(&query), Arc::new(|| false) as _);
        let mut walk = Walk::new(&model, relevant(&query), is_stopped);
        let holds = |runs: &Runs, walk: &Walk| {
            !is_stopped() && self.check_runs(runs, &clocks, Some(walk.trace.clone()), &never).is_ok()
        };
        let named = |found: Option<Found>| found?.named(&self.design.symbols.assumptions, 0);

        let mut ending = walk.go(GLANCE);
        if matches!(ending, Ending::Alive | Ending::Stuck) {
            if let Some(runs) = choices::find(&query, is_stopped).filter(|runs| holds(runs, &walk)) {
                walk.trace.inputs.truncate(2);
                return (runs, clocks, Some(walk.trace));
            }
            let in_reset = self.design.symbols.reset().map(|it| it.phase);
            if let Some(found) = ranking::find(&model, in_reset, walk.state(), is_stopped) {
                return (Runs::End { cycles: None, conflict: named(Some(found)) }, clocks, None);
            }
            walk.is_in_earnest = true;
            let inputs = model.inputs().len().max(1);
            ending = walk.go(LONGEST.min(MOST_NODES / model.node_count()).min(MOST_INPUTS / inputs));
        }
        if ending == Ending::Alive
            && self.is_self_driven(&model)
            && let Some(cycles) = walk.coast(MOST_COASTED_NODES / model.node_count())
        {
            return (Runs::Stuck { cycles: cycles as u32 }, clocks, None);
        }
        let cycles = walk.trace.inputs.len().saturating_sub(1) as u32;
        let runs = match ending {
            Ending::Loop { from } => Runs::Loop { from: from as u32, cycles },
            Ending::Alive => Runs::Long { cycles },
            Ending::Stuck => Runs::Stuck { cycles },
            Ending::Dead { cycles } => {
                let conflict = named(dying(SwitchedRuns::new(&model, Start::Initial), cycles as u32));
                Runs::End { cycles: Some(cycles as u32), conflict }
            }
        };
        let runs = if holds(&runs, &walk) { runs } else { Runs::Stuck { cycles } };
        let witness = runs.go_on().then_some(walk.trace);
        (runs, clocks, witness)
    }

    /// Whether the assumptions depend on no input but those for a second reset.
    fn is_self_driven(&self, model: &Model) -> bool {
        let is_choice = |node| matches!(model.op(node), Op::Input(_)) && self.returns().all(|it| it != node);
        !cone::influence(model, model.constraints.clone()).into_iter().any(|(node, _)| is_choice(node))
    }

    /// The free clocks, except those that the assumptions keep from running as soon as reset is over.
    fn running_clocks(&self, is_stopped: IsStopped) -> Vec<String> {
        let symbols = &self.design.symbols;
        let cycles = symbols.reset().map_or(0, |reset| reset.cycles as usize) + (2 << IDLE_BITS);
        let can_run = |name: &String| {
            self.passing(std::slice::from_ref(name)).is_some_and(|query| {
                let ending = Walk::new(&constrained(&query), relevant(&query), is_stopped).go(cycles);
                !matches!(ending, Ending::Dead { .. })
            })
        };
        let free = symbols.steps.iter().flat_map(|steps| &steps.clocks).filter(|(_, half)| half.is_none());
        free.map(|(name, _)| name.clone()).filter(can_run).collect()
    }
}
