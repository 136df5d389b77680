//! Compiles a job: a model whose initial state is the start and whose one bad is the goal.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use cairn_exchange::Candidate;
use cairn_host::search;
use cairn_hunt::{Job, JobKind, Problem, Question, WaypointId};
use cairn_kernel::{Invariant, Kernel, Place, Query, ValidatedTrace};
use cairn_model::btor2::witness;
use cairn_model::symbols::Check;
use cairn_model::{Design, Model, NodeId, Trace, btor2, cone};

/// The kernel's invariants of one revision, each by the waypoint that it rules out.
pub type Proven = Arc<Mutex<BTreeMap<WaypointId, Invariant>>>;

/// All that a job needs from the evidence, so that it can be compiled on another thread.
pub struct JobSpec {
    pub job: Job,
    /// The waypoint that the job aims at, or that its question is about.
    pub waypoint: Option<Candidate>,
    pub watch: Vec<Candidate>,
    pub guesses: Vec<Candidate>,
    pub invariants: Vec<Invariant>,
    /// Where the job leaves the invariant that its own proof may give.
    pub proven: Proven,
    /// The job begins after so many cycles of this trace, or else at reset.
    pub after: Option<(Arc<ValidatedTrace>, usize)>,
    /// The failing trace that the job is to shorten.
    pub known: Option<Arc<ValidatedTrace>>,
    pub reset_cycles: u32,
    pub min_run_length: u32,
}

pub struct Compiled {
    /// The kernel for the job's own target.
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

impl JobSpec {
    pub fn place(&self, problem: &Problem) -> Option<Place> {
        self.after.as_ref().map(|(trace, cycles)| problem.kernel.place(trace, *cycles))
    }

    /// The job's kernel and query, before the query leans on any invariant.
    pub fn query(&self, problem: &Problem) -> (Kernel, Query) {
        let kernel = match self.job.kind {
            JobKind::Question(Question::Without { assertion, .. }) => {
                problem.kernel.narrowed(vec![assertion])
            }
            _ => problem.kernel_for(self.job.properties()),
        };
        let waypoint = || self.waypoint.as_ref().expect("such a job names one");
        let query = match self.job.kind {
            JobKind::Target { .. } | JobKind::Shortening { .. } => kernel.target(),
            JobKind::Waypoint { .. } => problem.waypoint(waypoint()),
            JobKind::Question(Question::MinRunLength) => problem.lasting(self.min_run_length),
            JobKind::Question(Question::Antecedent { place }) => problem.triggered(&[place]),
            JobKind::Question(Question::Without { assertion, .. }) => problem.without(waypoint(), assertion),
        };
        (kernel, if self.job.is_quiet { problem.quiet_query(&query) } else { query })
    }

    pub fn compile(&self, problem: &Problem) -> Compiled {
        let compile =
            |model: &mut Model, candidate| problem.compile(model, candidate).expect("it has passed the gate");
        let (kernel, query) = self.query(problem);
        let query = query.leaning_on(&self.invariants);
        let mut model = query.model().clone();
        let measured = self.job.goal().and(self.waypoint.as_ref()).filter(|goal| !goal.measure.is_empty());
        let mut measure: Vec<_> = measured.map(|goal| compile(&mut model, goal).measure).unwrap_or_default();
        let watched = self.watch.iter().map(|candidate| compile(&mut model, candidate));
        let mut watch: Vec<_> =
            watched.flat_map(|compiled| [compiled.predicate].into_iter().chain(compiled.measure)).collect();
        let met: Vec<_> = self.guesses.iter().map(|candidate| compile(&mut model, candidate).goal).collect();
        let mut guesses: Vec<_> = met.into_iter().map(|met| model.not(met)).collect();
        let place = self.place(problem);
        let start = place.as_ref().map(|place| place.state_in(&model)).unwrap_or_default();
        model.bads = vec![query.goal()];
        model.constraints.extend(self.job.is_constrained().then_some(query.holding()));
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
        let goal_is_state = self.job.goal().is_some() && !cone::reads_inputs(&model)[model.bads[0].index()];
        let reset = problem.design.symbols.reset().map(|reset| reset.phase);
        Compiled { kernel, query, place, model, goal_is_state, measure, watch, guesses, reset }
    }
}

impl Compiled {
    pub fn written(&self) -> btor2::Written {
        let named = [&self.measure, &self.watch, &self.guesses].into_iter().flatten();
        btor2::write(&self.model, named.chain(&self.reset).copied())
    }

    pub fn for_backend(&self, spec: &JobSpec) -> search::Job {
        let written = self.written();
        let reset = self.reset.map(|node| written.id(node));
        let ids = |nodes: &[NodeId]| nodes.iter().map(|&node| written.id(node)).collect();
        let (measure, watch, guesses) = (ids(&self.measure), ids(&self.watch), ids(&self.guesses));
        // Only a proof about the target from reset needs a run that lives on.
        let is_wanted = spec.job.is_whole() || spec.job.question() == Some(Question::MinRunLength);
        let lifetime = if is_wanted { spec.min_run_length } else { 1 };
        search::Job {
            model: written.text,
            bound: spec.job.bound,
            seed: spec.job.seed.into(),
            measure,
            watch,
            lifetime,
            covered: spec.job.covered,
            reset,
            guesses,
            known: spec.known.as_ref().map(|trace| witness::write(&self.own_part(trace.whole()), 0)),
        }
    }

    /// The part of a trace that comes after the job's start.
    pub fn own_part(&self, mut trace: Trace) -> Trace {
        let Some(place) = &self.place else { return trace };
        Trace { inputs: trace.inputs.split_off(place.cycles()), ..Trace::default() }
    }

    /// The job's model with the design's names.
    pub fn for_analyser(self, problem: &Problem, spec: &JobSpec) -> cairn_host::Design {
        let mut symbols = problem.design.symbols.clone();
        let check = |name: &str| Check { name: name.into(), ..Check::default() };
        symbols.assertions = vec![check("goal")];
        symbols.code = Default::default();
        symbols.assumptions.resize(self.model.constraints.len(), check("holding"));
        let mut design = Design { model: self.model, symbols };
        if spec.job.is_quiet {
            problem.quieten(&mut design);
        }
        let (model, symbols) = design.to_texts();
        cairn_host::Design { model, symbols }
    }
}
