//! Compiles a job: a model whose initial state is the start and whose one bad is the goal.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use cairn_exchange::Candidate;
use cairn_host::search;
use cairn_hunt::{Job, Problem, Question, WaypointId};
use cairn_kernel::{Invariant, Kernel, Place, Query, ValidatedTrace};
use cairn_model::symbols::Check;
use cairn_model::{Design, Model, NodeId, Trace, btor2, cone};

/// The kernel's invariants of one revision, each by the waypoint that it rules out.
pub type Proven = Arc<Mutex<BTreeMap<WaypointId, Invariant>>>;

/// All that a job needs from the hunt's state, so that it can be compiled on another thread.
pub struct Order {
    pub job: Job,
    pub goal: Option<Candidate>,
    /// The waypoint that its question is about.
    pub avoided: Option<Candidate>,
    pub watch: Vec<Candidate>,
    pub guesses: Vec<Candidate>,
    pub invariants: Vec<Invariant>,
    /// Where it leaves the invariant that its own proof may give.
    pub proven: Proven,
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
    guesses: Vec<NodeId>,
    reset: Option<NodeId>,
}

impl Order {
    pub fn place(&self, problem: &Problem) -> Option<Place> {
        self.after.as_ref().map(|(trace, cycles)| problem.kernel.place(trace, *cycles))
    }

    /// Before it leans on any invariant.
    pub fn query(&self, problem: &Problem) -> (Kernel, Query) {
        let kernel = match self.job.question {
            None => problem.kernel_for(&self.job.target),
            Some(Question::Without { assertion, .. }) => problem.kernel.narrowed(vec![assertion]),
            Some(_) => problem.kernel.narrowed(Vec::new()),
        };
        let query = match (self.job.question, &self.goal, &self.avoided) {
            (Some(Question::Lifetime), ..) => problem.lasting(self.lifetime),
            (Some(Question::Antecedent { place }), ..) => problem.triggered(&[place]),
            (Some(Question::Without { assertion, .. }), _, Some(avoided)) => {
                problem.without(avoided, assertion)
            }
            (_, Some(goal), _) => problem.waypoint(goal),
            _ => kernel.target(),
        };
        (kernel, if self.job.is_quiet { problem.quiet_query(&query) } else { query })
    }

    pub fn compile(&self, problem: &Problem) -> Compiled {
        let compile =
            |model: &mut Model, candidate| problem.compile(model, candidate).expect("it has passed the gate");
        let (kernel, query) = self.query(problem);
        let query = query.leaning_on(&self.invariants);
        let mut model = query.model().clone();
        let measured = self.goal.as_ref().filter(|goal| !goal.measure.is_empty());
        let mut measure: Vec<_> = measured.map(|goal| compile(&mut model, goal).measure).unwrap_or_default();
        let watched = self.watch.iter().map(|candidate| compile(&mut model, candidate));
        let mut watch: Vec<_> =
            watched.flat_map(|compiled| [compiled.predicate].into_iter().chain(compiled.measure)).collect();
        let met: Vec<_> = self.guesses.iter().map(|candidate| compile(&mut model, candidate).goal).collect();
        let mut guesses: Vec<_> = met.into_iter().map(|met| model.not(met)).collect();
        let place = self.place(problem);
        let start = place.as_ref().map(|place| place.state_in(&model)).unwrap_or_default();
        model.bads = vec![query.goal()];
        model
            .constraints
            .extend((!self.job.holding.is_empty() || self.avoided.is_some()).then_some(query.holding()));
        model.constraints.extend(query.granted());
        for (state, value) in model.states().to_vec().iter().zip(&start) {
            let init = model.literal(value);
            model.set_init(state.node, init);
        }
        if self.job.is_quiet {
            let mut design = Design { model, ..Design::default() };
            let mut quiet = problem.quieten(&mut design);
            model = design.model;
            let named = [&mut measure, &mut watch, &mut guesses].into_iter().flatten();
            named.for_each(|node| *node = quiet.apply(&mut model, *node));
        }
        let goal_is_state = self.goal.is_some() && !cone::reads_inputs(&model)[model.bads[0].index()];
        let reset = problem.design.symbols.reset().map(|reset| reset.phase);
        Compiled { kernel, query, place, model, goal_is_state, measure, watch, guesses, reset }
    }
}

impl Compiled {
    pub fn written(&self) -> btor2::Written {
        let named = [&self.measure, &self.watch, &self.guesses].into_iter().flatten();
        btor2::write(&self.model, named.chain(&self.reset).copied())
    }

    pub fn for_backend(&self, order: &Order) -> search::Job {
        let written = self.written();
        let reset = self.reset.map(|node| written.id(node));
        let ids = |nodes: &[NodeId]| nodes.iter().map(|&node| written.id(node)).collect();
        let (measure, watch, guesses) = (ids(&self.measure), ids(&self.watch), ids(&self.guesses));
        // Only a proof about the target from reset needs a run that lives on.
        let is_wanted = order.job.is_whole() || order.job.question == Some(Question::Lifetime);
        let lifetime = if is_wanted { order.lifetime } else { 1 };
        search::Job {
            model: written.text,
            bound: order.job.bound,
            seed: order.job.seed.into(),
            measure,
            watch,
            lifetime,
            covered: order.job.covered,
            reset,
            guesses,
            known: order.known.as_ref().map(|trace| btor2::witness::write(&self.own_part(trace.whole()), 0)),
        }
    }

    /// What comes after the job's start.
    pub fn own_part(&self, mut trace: Trace) -> Trace {
        let Some(place) = &self.place else { return trace };
        Trace { inputs: trace.inputs.split_off(place.cycles()), ..Trace::default() }
    }

    /// The job's model with the design's names.
    pub fn for_analyser(self, problem: &Problem, order: &Order) -> cairn_host::Design {
        let mut symbols = problem.design.symbols.clone();
        let check = |name: &str| Check { name: name.into(), ..Check::default() };
        symbols.assertions = vec![check("goal")];
        symbols.code = Default::default();
        symbols.assumptions.resize(self.model.constraints.len(), check("holding"));
        let mut design = Design { model: self.model, symbols };
        if order.job.is_quiet {
            problem.quieten(&mut design);
        }
        let (model, symbols) = design.to_texts();
        cairn_host::Design { model, symbols }
    }
}
