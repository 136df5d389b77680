//! Takes a failing trace to its verdict: it is shortened and confirmed, and its property is closed. The search for
//! other properties goes on beside that.

use super::*;
use crate::tuning::retire::*;

impl Planner<'_> {
    /// A turn that goes before any search: one that ends a cancelled task, or one for the failing trace in hand.
    pub fn urgent_turn(&self) -> Option<Step> {
        let is_urgent =
            |id: TaskId| self.is_closing(id) && !matches!(self[id].lane, Lane::Inquire | Lane::Explain);
        let is_due = |&id: &TaskId| {
            self[id].granted_ms.is_none() && (self.cancels(id) || is_urgent(id) && self.has_spare_core())
        };
        self.open().find(is_due).map(|id| self.grant(id))
    }

    /// The next step for the failing trace in hand. `None` if there is none, or it waits for a task or a core.
    pub fn retire(&self) -> Option<Step> {
        if let Some(origin) = self.hunt.unconfirmed {
            return self.shorten(origin);
        }
        let current = self.hunt.current_counterexample()?;
        if current.hits.is_none() {
            self.find_hits(&current.failure)
        } else if current.retrial.is_none() && !self.hunt.earlier.is_empty() {
            Some(Step::Retry)
        } else if !self.hunt.run().llm.as_ref().is_some_and(|it| it.summarises) {
            current.failure.target.map(Step::Close)
        } else if self.open_in(Lane::Explain).chain(self.open_in(Lane::Llm)).next().is_some() {
            None
        } else if let Some(step) = self.explain() {
            self.has_spare_core().then_some(step)
        } else {
            self.summarise().or(current.failure.target.map(Step::Close))
        }
    }

    fn is_shallow(&self, cycles: u32) -> bool {
        cycles <= SHALLOW_CYCLES && self.hunt.properties.len() > 1
    }

    /// Looks for waypoint hits, once each proposer has seen the counterexample and could name more waypoints on it.
    fn find_hits(&self, failure: &Confirmation) -> Option<Step> {
        let is_shown = !self.is_shallow(failure.cycles) && !failure.is_long() && !self.is_interrupted();
        if is_shown && self.is_proposing() || !self.has_spare_core() {
            return None;
        }
        let work = Work::Proposal { about: About::Failure };
        let asked = || self.tried_since(self.lanes.round).filter(|(_, task)| task.work == work);
        let mut proposers = self.plugins(PluginKind::Proposer).filter(|_| is_shown);
        let unasked = proposers.find(|&plugin| asked().all(|(_, task)| task.plugin != plugin));
        Some(unasked.map_or(Step::FindHits, |plugin| self.propose(plugin, 0, About::Failure)))
    }

    /// The next step towards a shorter trace than the one at `origin`, or else its confirmation. A trace from a bounded
    /// search is a shortest one already, and an imported or a long one stays as it is.
    fn shorten(&self, origin: Origin) -> Option<Step> {
        let (hunt, trace) = (self.hunt, self.hunt.validation(origin));
        let Some(of) = origin.job().filter(|_| !trace.is_long()) else {
            return Some(Step::Confirm(origin));
        };
        let root = hunt.graph[hunt.job(of).start].root;
        let cycles = trace.cycles - hunt.graph[root].cycles;
        let mut way = std::iter::successors(Some(of), |&id| hunt.graph[hunt.job(id).start].job());
        let properties = trace.property.map_or_else(|| hunt.properties_of(origin).to_vec(), |it| vec![it]);
        let kind = JobKind::Shortening { of, properties };
        let job = Job { is_quiet: way.all(|id| hunt.job(id).is_quiet), ..Job::new(kind, root) };
        let is_wanted =
            !matches!(self[of].lane, Lane::Direct | Lane::Alone) && !self.is_interrupted() && self.has_time();
        let is_running =
            hunt.open_tasks().any(|(_, task)| task.job().is_some_and(|job| job.shortens().is_some()));
        match self.edit(of, cycles, &job).or_else(|| self.rival(cycles, &job)).filter(|_| is_wanted) {
            Some(step) => self.has_spare_core().then_some(step),
            None => (!is_running).then_some(Step::Confirm(origin)),
        }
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
        let limits = Limits {
            patience_ms: Some(patience),
            total_ms: Some(self.within_budget(SHORTENING_FACTOR * patience)),
        };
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
            && !self.is_shallow(cycles)
            && first.spent_ms < QUICK_MS
            && bound > self.hunt.exhaustive_depth() + 1
            && tried < RIVAL_MS.len() - 1 + won;
        let most = if cycles > FEW_CYCLES { u64::MAX } else { FEW_CYCLES_FACTOR * first.spent_ms.max(1) };
        let limits = Limits::total(RIVAL_MS[tried.min(RIVAL_MS.len() - 1)].min(most));
        let work = Work::Job(Job { bound: Some(bound), seed: self.fresh_seed(), ..job.clone() });
        is_due.then(|| Lane::Guided.start(first.plugin, self.start_cost(job.start), limits, work))
    }

    /// Asks the LLM to put the explanations in its own words.
    fn summarise(&self) -> Option<Step> {
        self.hunt.explanations(self.hunt.closed).next().filter(|_| !self.is_interrupted())?;
        let is_asked = self
            .tried_since(self.lanes.round)
            .any(|(id, _)| self[id].lane == Lane::Llm && self.is_closing(id));
        self.call_llm(About::Failure).filter(|_| !is_asked)
    }
}
