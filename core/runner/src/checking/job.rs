//! What a job is made from, and the question that it puts to the kernel.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use cairn_exchange::Candidate;
use cairn_hunt::{Job, JobKind, Problem, Question, WaypointId};
use cairn_kernel::{Invariant, Kernel, Place, Query, ValidatedTrace};
use cairn_model::symbols::{Check, CheckEvent};
use cairn_model::{Design, Model, NodeId, PackedTrace, cone};

/// The other assertions may make a job so many times as large, and by so many nodes more.
const SIBLING_FACTOR: usize = 3;
const FEW_NODES: usize = 5000;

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
    /// A proof of this job needs no run of that length, and no antecedents, from its backend.
    pub has_long_run: bool,
    /// The hunt's age at which its budget is spent.
    pub deadline_ms: u64,
}

/// A job as the kernel has it: on the whole model.
pub struct Compiled {
    /// The kernel for the job's own target.
    pub kernel: Kernel,
    pub query: Query,
    pub place: Option<Place>,
    /// Other assertions that a prover may try as helpers, by their bads.
    pub siblings: Vec<NodeId>,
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

    /// Adds to a copy of the query's model the logic of the measure, of the watched waypoints and of the guesses.
    pub fn named(&self, problem: &Problem, model: &mut Model) -> [Vec<NodeId>; 3] {
        let mut compile = |candidate| problem.compile(model, candidate).expect("it has passed the gate");
        let measured = self.job.goal().and(self.waypoint.as_ref()).filter(|goal| !goal.measure.is_empty());
        let measure: Vec<_> = measured.map(|goal| compile(goal).measure).unwrap_or_default();
        let watched = self.watch.iter().map(&mut compile);
        let watch: Vec<_> = watched.flat_map(|it| [it.predicate].into_iter().chain(it.measure)).collect();
        let met: Vec<_> = self.guesses.iter().map(|candidate| compile(candidate).goal).collect();
        let guesses: Vec<_> = met.into_iter().map(|met| model.not(met)).collect();
        [measure, watch, guesses]
    }

    pub fn compile(&self, problem: &Problem) -> Compiled {
        let (kernel, query) = self.query(problem);
        Compiled {
            kernel,
            query: query.leaning_on(&self.invariants),
            place: self.place(problem),
            siblings: Vec::new(),
        }
    }

    /// The assertions that are no part of the target, unless they would make a prover's job several times as large.
    pub fn siblings(&self, problem: &Problem) -> Vec<NodeId> {
        let Design { model, symbols } = &problem.design;
        let is_sibling =
            |place: &usize| !symbols.assertions[*place].is_cover && !problem.target.contains(place);
        let places = (0..model.bads.len()).filter(|_| self.job.is_whole() && !problem.selection.is_for_all);
        let siblings = Vec::from_iter(places.filter(is_sibling).map(|place| model.bads[place]));
        let own =
            || problem.target.iter().map(|&place| model.bads[place]).chain(model.constraints.iter().copied());
        let size = |more: &[NodeId]| cone::influence(model, own().chain(more.iter().copied())).len();
        if siblings.is_empty() || size(&siblings) > SIBLING_FACTOR * size(&[]) + FEW_NODES {
            Vec::new()
        } else {
            siblings
        }
    }
}

impl Compiled {
    /// The part of a trace that comes after the job's start.
    pub fn own_part(&self, trace: PackedTrace) -> PackedTrace {
        let Some(place) = &self.place else { return trace };
        PackedTrace {
            inputs: trace.inputs.slice(place.cycles()..trace.inputs.len()),
            ..PackedTrace::default()
        }
    }

    /// The whole design with its names, as a model whose initial state is the start and whose one bad is the goal.
    pub fn for_analyser(&self, problem: &Problem, spec: &JobSpec) -> cairn_host::Design {
        let (mut model, mut symbols) = (self.query.model().clone(), problem.design.symbols.clone());
        let start = self.place.as_ref().map(|place| place.state_in(&model)).unwrap_or_default();
        let event = |(check, &bad): (&Check, _)| {
            let node = if check.is_cover { bad } else { check.antecedent.or(check.guard)? };
            Some(CheckEvent { check: check.name.clone(), at: check.at.clone(), node })
        };
        symbols.events =
            symbols.assertions.iter().zip(&problem.design.model.bads).filter_map(event).collect();
        model.bads = vec![self.query.goal()];
        model.constraints.extend(spec.job.is_constrained().then_some(self.query.holding()));
        model.constraints.extend(self.query.granted());
        model.start_in(&start);
        let check = |name: &str| Check { name: name.into(), ..Check::default() };
        symbols.assertions = vec![check("goal")];
        symbols.code = Default::default();
        symbols.assumptions.resize(model.constraints.len(), check("holding"));
        let mut design = Design { model, symbols };
        if spec.job.is_quiet {
            problem.quieten(&mut design);
        }
        let (model, symbols) = design.to_texts();
        cairn_host::Design { model, symbols }
    }
}
