//! Compiles a job: a model whose initial state is the start and whose one bad is the goal.

use std::sync::Arc;

use cairn_exchange::Candidate;
use cairn_host::search;
use cairn_hunt::{Job, Problem};
use cairn_kernel::{Kernel, Place, Query, ValidatedTrace};
use cairn_model::symbols::Check;
use cairn_model::{Design, Model, NodeId, Trace, btor2, cone};

/// All that a job needs from the hunt's state, so that it can be compiled on another thread.
pub struct Order {
    pub job: Job,
    pub goal: Option<Candidate>,
    pub watch: Vec<Candidate>,
    /// The job begins after so many cycles of this trace, or else at reset.
    pub after: Option<(Arc<ValidatedTrace>, usize)>,
    /// The failing trace that it is to shorten.
    pub known: Option<Arc<ValidatedTrace>>,
    pub reset_cycles: u32,
    pub lifetime: u32,
}

pub struct Compiled {
    /// For the job's own target.
    pub kernel: Kernel,
    pub query: Query,
    pub place: Option<Place>,
    pub model: Model,
    /// The goal is a matter of state alone, so the next job may choose that cycle's inputs anew.
    pub goal_is_state: bool,
    measure: Vec<NodeId>,
    watch: Vec<NodeId>,
}

impl Order {
    pub fn place(&self, problem: &Problem) -> Option<Place> {
        self.after.as_ref().map(|(trace, cycles)| problem.kernel.place(trace, *cycles))
    }

    pub fn compile(&self, problem: &Problem) -> Compiled {
        let compile =
            |model: &mut Model, candidate| problem.compile(model, candidate).expect("it has passed the gate");
        let kernel = problem.kernel_for(&self.job.target);
        let query = self.goal.as_ref().map_or_else(|| kernel.target(), |goal| problem.waypoint(goal));
        let mut model = query.model().clone();
        let goal_is_state = self.goal.is_some() && !cone::reads_inputs(&model)[query.goal().index()];
        let measured = self.goal.as_ref().filter(|goal| !goal.measure.is_empty());
        let measure = measured.map(|goal| compile(&mut model, goal).measure).unwrap_or_default();
        let watched = self.watch.iter().map(|candidate| compile(&mut model, candidate));
        let watch =
            watched.flat_map(|compiled| [compiled.predicate].into_iter().chain(compiled.measure)).collect();
        let place = self.place(problem);
        let start = place.as_ref().map(|place| place.state_in(&model)).unwrap_or_default();
        model.bads = vec![query.goal()];
        model.constraints.extend((!self.job.holding.is_empty()).then_some(query.holding()));
        for (state, value) in model.states().to_vec().iter().zip(&start) {
            let init = model.literal(value);
            model.set_init(state.node, init);
        }
        Compiled { kernel, query, place, model, goal_is_state, measure, watch }
    }
}

impl Compiled {
    pub fn for_backend(&self, order: &Order) -> search::Job {
        let written = btor2::write(&self.model, self.measure.iter().chain(&self.watch).copied());
        let ids = |nodes: &[NodeId]| nodes.iter().map(|&node| written.id(node)).collect();
        let (measure, watch) = (ids(&self.measure), ids(&self.watch));
        // Only a proof about the target from reset needs a run that lives on.
        let lifetime = if order.goal.is_none() && order.after.is_none() { order.lifetime } else { 1 };
        search::Job {
            model: written.text,
            bound: order.job.bound,
            seed: order.job.seed.into(),
            measure,
            watch,
            lifetime,
            covered: order.job.covered,
            known: order.known.as_ref().map(|trace| btor2::witness::write(&self.own_part(trace.whole()), 0)),
        }
    }

    /// What comes after the job's start.
    fn own_part(&self, mut trace: Trace) -> Trace {
        let Some(place) = &self.place else { return trace };
        Trace { inputs: trace.inputs.split_off(place.cycles()), ..Trace::default() }
    }

    /// The job's model with the design's names.
    pub fn for_analyser(self, problem: &Problem) -> cairn_host::Design {
        let mut symbols = problem.design.symbols.clone();
        let check = |name: &str| Check { name: name.into(), ..Check::default() };
        symbols.assertions = vec![check("goal")];
        symbols.code = Default::default();
        symbols.assumptions.resize(self.model.constraints.len(), check("holding"));
        let (model, symbols) = Design { model: self.model, symbols }.to_texts();
        cairn_host::Design { model, symbols }
    }
}
