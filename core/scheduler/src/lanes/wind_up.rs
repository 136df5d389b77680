//! Winds a round up: a failing trace is shortened, confirmed and explained.

use super::*;
use crate::tuning::wind_up::*;

impl Planner<'_> {
    pub fn wind_up(&self) -> Step {
        let (hunt, current) = (self.hunt, self.hunt.current_counterexample());
        if let Some(task) = self.open().find(|&id| self[id].granted_ms.is_none()) {
            return self.grant(task);
        } else if let Some(origin) = hunt.unconfirmed {
            return self.shorten(origin).unwrap_or(Step::Confirm(origin));
        } else if let Some(step) = self.explain() {
            return step;
        } else if current.is_some_and(|it| it.hits.is_none()) {
            return self.find_hits();
        } else if current.is_some_and(|it| it.retrial.is_none()) && !hunt.earlier.is_empty() {
            return Step::Retry;
        } else if self.is_searching() {
            return Step::Wait;
        } else if let Some(step) = self.summarise() {
            return step;
        }
        match current.and_then(|it| it.failure.target).map(Step::Close).or(hunt.approved.map(Step::Adopt)) {
            Some(_) if self.open().next().is_some() => Step::Wait,
            Some(step) => step,
            None => self.end(),
        }
    }

    /// The next step once no search runs, and none will.
    pub fn end(&self) -> Step {
        self.inquire().or_else(|| self.last_check().map(Step::CheckOverconstraint)).unwrap_or(Step::End)
    }

    /// Looks for waypoint hits, once each proposer has seen the counterexample and could name more waypoints on it.
    fn find_hits(&self) -> Step {
        if self.hunt.open_tasks().any(|(_, open)| matches!(open.work, Work::Proposal { .. })) {
            return Step::Wait;
        }
        let closing = || self.tried_since(self.lanes.round).rev().take_while(|&(id, _)| self.is_closing(id));
        let mut proposers = self.plugins(PluginKind::Proposer).filter(|_| !self.is_interrupted());
        let unasked = proposers.find(|&plugin| closing().all(|(_, task)| task.plugin != plugin));
        unasked.map_or(Step::FindHits, |plugin| self.propose(plugin, 0, About::Failure))
    }

    /// The next step towards a shorter trace than the one at `origin`. A trace from a bounded search is a shortest one
    /// already, and an imported trace stays as it is.
    fn shorten(&self, origin: Origin) -> Option<Step> {
        let (hunt, of) = (self.hunt, origin.job()?);
        let root = hunt.graph[hunt.job(of).start].root;
        let cycles = hunt.validation(origin).cycles - hunt.graph[root].cycles;
        let mut way = std::iter::successors(Some(of), |&id| hunt.graph[hunt.job(id).start].job());
        let kind = JobKind::Shortening { of, properties: hunt.properties_of(origin).to_vec() };
        let job = Job { is_quiet: way.all(|id| hunt.job(id).is_quiet), ..Job::new(kind, root) };
        let is_wanted = !matches!(self[of].lane, Lane::Direct | Lane::Alone) && !self.is_interrupted();
        let running = self.open().filter(|&id| self.is_closing(id)).count();
        let next = self.edit(of, cycles, &job).or_else(|| self.rival(cycles, &job));
        next.filter(|_| is_wanted && running < hunt.run().jobs).or((running > 0).then_some(Step::Wait))
    }

    /// The tasks of this round that were given a failing trace to shorten, each with the job that found that trace.
    fn shortenings(&self) -> impl Iterator<Item = (TaskId, &TaskRecord)> + Clone {
        self.tried_since(self.lanes.round).filter_map(|(_, task)| Some((task.job()?.shortens()?, task)))
    }

    fn edit(&self, of: TaskId, cycles: u32, job: &Job) -> Option<Step> {
        let has_had = |plugin| {
            self.hunt[of].plugin == plugin || self.shortenings().any(|it| (it.0, it.1.plugin) == (of, plugin))
        };
        let plugin = self.plugins(PluginKind::Shortening).find(|&plugin| !has_had(plugin))?;
        let patience =
            PATIENCE_MS.max(self.round_age_ms() / PATIENCE_SHARE).max(u64::from(cycles) / CYCLES_PER_MS);
        let limits = Limits { patience_ms: Some(patience), total_ms: Some(SHORTENING_FACTOR * patience) };
        Some(Lane::Guided.start(plugin, self.start_cost(job.start), limits, Work::Job(job.clone())))
    }

    fn rival(&self, cycles: u32, job: &Job) -> Option<Step> {
        let explores = |task: &&TaskRecord| self.kind_of(task.plugin) == PluginKind::Exploring;
        let first = &self.hunt[self.shortenings().next()?.0];
        let rivals = self.shortenings().map(|(_, task)| task).filter(explores);
        let (tried, won) =
            (rivals.clone().count(), rivals.filter(|task| task.outcome() == Some(Outcome::Reached)).count());
        let bound = cycles / 3 * RIVAL_THIRDS;
        let is_due = explores(&first)
            && first.spent_ms < QUICK_MS
            && bound > self.hunt.exhaustive_depth() + 1
            && tried < RIVAL_MS.len() - 1 + won;
        let most = if cycles > FEW_CYCLES { u64::MAX } else { FEW_CYCLES_FACTOR * first.spent_ms.max(1) };
        let limits = Limits::total(RIVAL_MS[tried.min(RIVAL_MS.len() - 1)].min(most));
        let work = Work::Job(Job { bound: Some(bound), seed: self.fresh_seed(), ..job.clone() });
        is_due.then(|| Lane::Guided.start(first.plugin, self.start_cost(job.start), limits, work))
    }

    /// Starts the next explainer. They go one after another, since each hears what those before it said. The rest of
    /// the winding up goes on beside them if there is a core to spare.
    fn explain(&self) -> Option<Step> {
        let (counterexample, cycles) = (self.hunt.closed, self.hunt.current_counterexample()?.failure.cycles);
        let asked = || self.hunt.explainers(counterexample).filter(|&(id, _)| !self[id].is_void);
        if asked().any(|(_, task)| task.ending.is_none()) {
            return (self.hunt.run().jobs == 1).then_some(Step::Wait);
        }
        let mut plugins = self.plugins(PluginKind::Explainer).filter(|_| !self.is_interrupted());
        let plugin = plugins.find(|&plugin| asked().all(|(_, task)| task.plugin != plugin))?;
        let time = EXPLAINER_MS.max(self.round_age_ms() / EXPLAINER_SHARE);
        let limits = Limits::total(time + u64::from(cycles) / EXPLAINED_CYCLES_PER_MS);
        Some(Lane::Guided.start(plugin, 0, limits, Work::Explanation { counterexample }))
    }

    /// Asks the LLM to put the explanations in its own words, once they have all come.
    fn summarise(&self) -> Option<Step> {
        self.hunt.run().llm.as_ref().filter(|it| it.summarises && !self.is_interrupted())?;
        self.hunt.current_counterexample().and(self.hunt.explanations(self.hunt.closed).next())?;
        let is_asked = self
            .tried_since(self.lanes.round)
            .any(|(id, _)| self[id].lane == Lane::Llm && self.is_closing(id));
        self.call_llm(About::Failure).filter(|_| !is_asked)
    }
}
