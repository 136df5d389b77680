//! Has the kernel check the evidence that runs go on.

use std::sync::Arc;

use cairn_kernel::{Certificate, Query, Rejection};
use cairn_model::symbols::Interface;
use cairn_model::{BinaryOp, Bv, Model, NodeId, Sort, Substitution, Trace, cone};
use cairn_sat::Interrupt;

use crate::problem::Problem;
use crate::stored::{InputChoice, Runs};

/// A clock that keeps running changes at least once in two to the power of this many steps.
pub const IDLE_BITS: u32 = 6;

impl Problem {
    /// A query with no goal, over the runs in which time passes. `None` if one of `clocks` is no free clock.
    pub(super) fn passing(&self, clocks: &[String]) -> Option<Query> {
        let levels: Vec<NodeId> = clocks.iter().map(|name| self.port(name)).collect::<Option<_>>()?;
        Some(self.kernel.query(|model| {
            let running: Vec<NodeId> = levels.iter().map(|&level| keeps_running(model, level)).collect();
            let (is_quiet, never) = (self.is_quiet(model), model.boolean(false));
            (never, model.all(running.into_iter().chain([is_quiet])))
        }))
    }

    /// The state behind a free clock.
    fn port(&self, name: &str) -> Option<NodeId> {
        let Interface::Rtl { ports, .. } = &self.design.symbols.interface else { return None };
        let node = ports.iter().find(|port| port.name == name)?.node;
        self.design.model.as_state(node).map(|_| node)
    }

    /// Checks the claim `runs`, whose witness is `run`. A claim that runs do not go on needs no evidence.
    pub fn check_runs(
        &self,
        runs: &Runs,
        clocks: &[String],
        run: Option<Trace>,
        interrupt: &Interrupt,
    ) -> Result<(), Rejection> {
        let wrong = |what| Err(Rejection::Certificate(what));
        let (cycles, mut run) = match (runs, run) {
            (Runs::Stuck { .. } | Runs::End { .. }, _) => return Ok(()),
            (Runs::Unconstrained, _) if self.design.model.constraints.is_empty() => return Ok(()),
            (Runs::Unconstrained, _) => return wrong("the model has assumptions"),
            (_, None) => return wrong("it has no run"),
            (Runs::Loop { cycles, .. } | Runs::Long { cycles }, Some(run)) => (*cycles as usize, run),
            (Runs::Satisfiable { .. }, Some(run)) => (1, run),
        };
        let Some(query) = self.passing(clocks) else { return wrong("it names no free clock") };
        // The kernel ends a trace in the first cycle in which time does not pass, so it gets one more.
        run.inputs.truncate(cycles + 1);
        let kernel = self.kernel.narrowed(Vec::new());
        let trace = Arc::new(kernel.extend(&query, None, run)?);
        if trace.cycles() <= cycles {
            return wrong("its run is too short");
        }
        match runs {
            Runs::Loop { from, .. } if (1..cycles).contains(&(*from as usize)) => {
                let [a, b] =
                    [*from as usize, cycles].map(|at| kernel.place(&trace, at).state_in(query.model()));
                let is_loop = relevant(&query).into_iter().all(|at| a[at] == b[at]);
                if is_loop { Ok(()) } else { wrong("its run is no loop") }
            }
            Runs::Loop { .. } => wrong("its loop has no cycle"),
            Runs::Satisfiable { ways, k } => {
                let mut model = query.model().clone();
                let Some(stuck) = stuck_next(&mut model, query.holding(), ways) else {
                    return wrong("a choice fits no input");
                };
                let query = self.kernel.query(|own| {
                    *own = model;
                    (stuck, query.holding())
                });
                kernel.check(&query, None, Certificate::Induction { k: *k }, interrupt).map(drop)
            }
            _ => Ok(()),
        }
    }
}

/// The query's model, with what it holds as one more constraint.
pub fn constrained(query: &Query) -> Model {
    let mut model = query.model().clone();
    model.constraints.push(query.holding());
    model
}

/// The places of the states that decide whether a cycle is legal, now or later.
pub fn relevant(query: &Query) -> Vec<usize> {
    let model = query.model();
    let cone = cone::influence(model, model.constraints.iter().copied().chain([query.holding()]));
    cone.into_iter().filter_map(|(node, _)| model.as_state(node)).collect()
}

/// One bit: in the next cycle, none of these ways to choose the inputs is legal.
pub fn stuck_next(model: &mut Model, holding: NodeId, ways: &[Vec<InputChoice>]) -> Option<NodeId> {
    let (legal, mut each) = (model.all(model.constraints.clone().into_iter().chain([holding])), Vec::new());
    for way in ways {
        let mut chosen: Substitution =
            way.iter().map(|choice| resolve(model, choice)).collect::<Option<_>>()?;
        each.push(chosen.apply(model, legal));
    }
    let any = model.any(each);
    let stuck = model.not(any);
    let mut later: Substitution = model.states().iter().map(|state| (state.node, state.next)).collect();
    Some(later.apply(model, stuck))
}

/// The input that a choice is for, and the node that takes its place.
fn resolve(model: &mut Model, choice: &InputChoice) -> Option<(NodeId, NodeId)> {
    let (InputChoice::Constant { input, .. } | InputChoice::Copy { input, .. }) = choice;
    let input = *model.inputs().get(*input)?;
    let value = match choice {
        InputChoice::Constant { value, .. } => model.constant(Bv::parse(model.width(input), value, 16)?),
        InputChoice::Copy { node, .. } => model.nodes().nth(*node)?,
    };
    (model.sort(value) == model.sort(input)).then_some((input, value))
}

/// One bit: this free clock has not stood still for too long.
fn keeps_running(model: &mut Model, level: NodeId) -> NodeId {
    let later = model.states()[model.as_state(level).expect("a free clock is a state")].next;
    let (idle, [zero, one]) =
        (model.add_cleared_state(Sort::Bv(IDLE_BITS)), [0, 1].map(|it| model.number(IDLE_BITS, it)));
    let (rests, longer) = (model.equal(level, later), model.binary(BinaryOp::Add, idle, one));
    let (next, wraps) = (model.ite(rests, longer, zero), model.equal(longer, zero));
    model.set_next(idle, next);
    let is_stopped = model.and(rests, wraps);
    model.not(is_stopped)
}
