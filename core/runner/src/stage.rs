//! One revision of the problem, and what the kernel has found true of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, bail, ensure};
use cairn_exchange::Candidate;
use cairn_hunt::{Confirmation, Elaboration, Job, Origin, Problem, Question, State, WaypointId};
use cairn_kernel::{Failure, ValidatedTrace};
use cairn_model::Design;
use cairn_model::btor2::witness;

use crate::record::Store;
use crate::task::job::{Order, Proven};
use crate::task::judge::explain;

/// A longer source is generated, and nobody reads its lines.
const LONGEST_SOURCE: usize = 4 << 20;

pub struct Stage {
    pub problem: Problem,
    /// The design as the ledger and the plugins have it.
    pub texts: cairn_host::Design,
    quiet_texts: OnceLock<cairn_host::Design>,
}

impl Stage {
    /// A hunt runs on the design as it is stored, so every reader numbers its parts alike.
    pub(crate) fn new(texts: cairn_host::Design, stated: &Elaboration) -> Result<Arc<Stage>> {
        let design = Design::from_texts(&texts.model, &texts.symbols)
            .map_err(|cause| anyhow!("the stored design cannot be read: {cause}"))?;
        if let Some(trouble) = crate::aim::unskipped(&design.symbols, &stated.aim.skipped) {
            bail!(trouble);
        }
        let problem = Problem::new(design, &stated.target, &stated.aim).filter(|_| !stated.target.is_empty());
        let problem = problem.context("the stored design lacks its target")?;
        Ok(Arc::new(Stage { problem, texts, quiet_texts: OnceLock::new() }))
    }

    /// The design in which no inferred reset comes again.
    pub(crate) fn quiet_texts(&self) -> &cairn_host::Design {
        self.quiet_texts.get_or_init(|| {
            let mut design = self.problem.design.clone();
            self.problem.quieten(&mut design);
            let (model, symbols) = design.to_texts();
            cairn_host::Design { model, symbols }
        })
    }

    pub(crate) fn load(store: &dyn Store, design: &Elaboration) -> Result<Arc<Stage>> {
        let texts = cairn_host::Design {
            model: store.text(&design.revision)?,
            symbols: store.text(&design.symbols)?,
        };
        let stage = Stage::new(texts, design)?;
        ensure!(stage.reset_cycles() == design.reset_cycles, "the stored design has another reset");
        Ok(stage)
    }

    pub(crate) fn reset_cycles(&self) -> u32 {
        self.problem.design.symbols.reset().map_or(0, |reset| reset.cycles)
    }

    /// The paths and texts of the files that the symbols have lines of.
    pub(crate) fn sources(&self, store: &dyn Store, design: &Elaboration) -> Result<Vec<(String, String)>> {
        let symbols = &self.problem.design.symbols;
        let checks = symbols.assertions.iter().chain(&symbols.assumptions).map(|check| &check.at);
        let places = symbols.signals.values().map(|signal| &signal.at).chain(checks).flatten();
        let files: BTreeSet<_> =
            places.chain(symbols.origins.iter().map(|it| &it.1)).map(|at| &at.file).collect();
        let mut sources = Vec::new();
        for source in design.sources.iter().filter(|source| files.contains(&source.path)) {
            let bytes = Some(store.bytes(&source.bytes)?).filter(|bytes| bytes.len() <= LONGEST_SOURCE);
            sources.extend(bytes.map(|bytes| (source.path.clone(), cairn_frontend::decode(&bytes))));
        }
        Ok(sources)
    }

    /// Has the kernel replay a recorded failure.
    pub(crate) fn confirm(&self, store: &dyn Store, recorded: &Confirmation) -> Result<Failure> {
        let replay = || {
            let trace = witness::parse(&store.text(&recorded.witness)?, &self.problem.design.model)?;
            let kernel = match recorded.is_on_the_way {
                true => self.problem.kernel_on_the_way(),
                false => {
                    self.problem.kernel_for(&self.problem.case_of(recorded.assertion).map(|it| vec![it]))
                }
            };
            let failure = kernel.confirm(trace)?;
            let mut found = self.problem.confirmation(&failure, recorded.job, recorded.witness.clone());
            found.target = if found.is_on_the_way { recorded.target } else { found.target };
            ensure!(found == *recorded, "it fails otherwise than recorded");
            Ok(failure)
        };
        replay().context("the failing trace does not hold")
    }
}

#[derive(Default)]
pub struct Findings {
    pub traces: BTreeMap<Origin, Arc<ValidatedTrace>>,
    /// One for each of the hunt's catches.
    pub failures: Vec<Failure>,
    pub proven: Proven,
}

impl Findings {
    /// The one that was confirmed last.
    pub fn failure(&self) -> &Failure {
        self.failures.last().expect("the fold has checked that it is confirmed")
    }

    /// A recorded trace. The kernel replays it if it is not known yet, after those that it goes on from.
    pub(crate) fn recall(
        &mut self,
        store: &dyn Store,
        state: &State,
        problem: &Problem,
        origin: Origin,
    ) -> Result<Arc<ValidatedTrace>> {
        let chain =
            std::iter::successors(Some(origin), |origin| state.graph[state.job(origin.job()?).start].origin);
        let missing: Vec<Origin> = chain.take_while(|origin| !self.traces.contains_key(origin)).collect();
        for origin in missing.into_iter().rev() {
            let recorded = state.validation(origin);
            let text = store.text(&recorded.witness)?;
            let trace = match origin.job().map(|job| self.order(state, state.job(job))) {
                Some(order) => order.compile(problem).replay(problem, &order, &text),
                None => {
                    let (kernel, run) = (
                        problem.kernel_for(state.target_of(origin)),
                        witness::parse(&text, &problem.design.model)?,
                    );
                    kernel.extend(&kernel.target(), None, run).map_err(|it| explain(problem, it))
                }
            };
            let trace = trace.map_err(|cause| anyhow!("a recorded trace does not hold: {cause}"))?;
            let is_as_recorded =
                (trace.cycles(), trace.reaches_goal()) == (recorded.cycles as usize, recorded.reaches_goal);
            ensure!(is_as_recorded, "a trace does not end as the ledger says");
            self.traces.insert(origin, Arc::new(trace));
        }
        Ok(self.traces[&origin].clone())
    }

    pub fn order(&self, state: &State, job: &Job) -> Order {
        let candidate = |id: &WaypointId| state.graph[*id].candidate().clone();
        let trace = state.graph[job.start].origin.map(|origin| self.traces[&origin].clone());
        let proven = self.proven.lock().expect("nothing fails while it is locked");
        Order {
            job: job.clone(),
            goal: job.goal.map(|id| Candidate { holding: job.holding.clone(), ..candidate(&id) }),
            avoided: match job.question {
                Some(Question::Without { waypoint, .. }) => Some(candidate(&waypoint)),
                _ => None,
            },
            watch: job.watch.iter().map(candidate).collect(),
            guesses: job.guesses.iter().map(candidate).collect(),
            invariants: job.invariants.iter().filter_map(|id| proven.get(id)).cloned().collect(),
            proven: self.proven.clone(),
            after: trace.map(|trace| (trace, state.first_cycle(job) as usize)),
            known: None,
            reset_cycles: state.design.reset_cycles,
            lifetime: state.lifetime(),
        }
    }
}
