//! Winds a hunt up: a failing trace is shortened, confirmed and explained.

use cairn_exchange::Outcome;

use crate::schedule::PROPOSAL_LIMITS;
use crate::*;

/// Shortening may go without a gain for this long, for this part of the round's age, and for a millisecond
/// for every so many cycles.
const PATIENCE_MS: u64 = 120;
const PATIENCE_SHARE: u64 = 16;
const CYCLES_PER_MS: u64 = 200;
/// A trace that an explorer found this quickly may have a much shorter rival, which no edit leads to.
const QUICK_MS: u64 = 600;
const FEWEST_CYCLES: u32 = 100;
/// The time of each explorer that looks for one. Each success earns one more of the last.
const RIVAL_MS: [u64; 3] = [280, 200, 100];

impl State {
    pub(crate) fn wind_up(&self) -> Step {
        if let Some((task, _)) = self.open_tasks().find(|(_, task)| task.granted_ms.is_none()) {
            return self.grant(task);
        } else if let (Some(suspect), None) = (self.suspect, self.catch()) {
            return self.shorten(suspect).unwrap_or(Step::Confirm(suspect));
        } else if let Some(step) = self.explain() {
            return step;
        } else if self.catch().is_some_and(|catch| catch.sightings.is_none()) {
            let asked = |plugin| {
                let tasks = self.tasks[self.round..].iter().rev().filter(|t| !t.is_void).map(|t| &t.task);
                tasks.take_while(|t| t.is_closing()).any(|t| t.plugin == plugin)
            };
            let unasked = self
                .plugins(Calling::Proposer)
                .find(|&plugin| !asked(plugin) && self.stop != Some(Stop::User));
            if self.open_tasks().any(|(_, open)| matches!(open.task.work, Work::Proposal { .. })) {
                return Step::Wait;
            } else if let Some(plugin) = unasked {
                let work = Work::Proposal { about: About::Failure };
                return Step::Start(Task {
                    plugin,
                    lane: Lane::Guided,
                    cost: 0,
                    limits: PROPOSAL_LIMITS,
                    work,
                });
            }
            return Step::Observe;
        } else if self.catch().is_some_and(|catch| catch.retrial.is_none()) && !self.earlier.is_empty() {
            return Step::Retry;
        } else if self.is_searching() {
            return Step::Wait;
        } else if let Some(step) = self.summarise() {
            return step;
        } else if let Some(case) = self.catch().and_then(|catch| catch.failure.target) {
            return if self.open.is_empty() { Step::Close(case) } else { Step::Wait };
        }
        match self.approved {
            Some(request) if self.open.is_empty() => Step::Adopt(request),
            Some(_) => Step::Wait,
            None => self.end(),
        }
    }

    /// Once no search runs, and none will.
    pub(crate) fn end(&self) -> Step {
        if let Some(step) = self.inquire() {
            return step;
        }
        match (self.last_doubt(), self.conclusion()) {
            (Some(doubt), _) => Step::Examine(doubt),
            (_, open) if open.reason == "unfinished" => Step::End(Conclusion::open("nothing-left-to-try")),
            (_, conclusion) => Step::End(conclusion),
        }
    }

    /// The next step towards a shorter trace than this one. The direct search's is a shortest one, and what
    /// was recorded stays as it is.
    fn shorten(&self, suspect: Origin) -> Option<Step> {
        let job = suspect.job()?;
        let root = self.graph[self.job(job).start].root;
        let cycles = self.validation(suspect).cycles - self.graph[root].cycles;
        let is_direct = matches!(self[job].task.lane, Lane::Direct | Lane::Alone);
        let is_wanted = !is_direct && self.stop != Some(Stop::User);
        let running = self.open_tasks().filter(|(_, open)| open.task.is_closing()).count();
        let attempts = [self.edit(job, cycles), self.rival(job, cycles)];
        let next = attempts.into_iter().flatten().next().filter(|_| is_wanted && running < self.run().jobs);
        let start = |(plugin, limits, shorter): (usize, Limits, Job)| {
            let (target, is_quiet) = (self.target_of(suspect).clone(), self.is_quiet_way(job));
            let work = Work::Job(Job { start: root, target, is_quiet, ..shorter });
            Step::Start(Task { plugin, lane: Lane::Guided, cost: self.start_cost(root), limits, work })
        };
        next.map(start).or((running > 0).then_some(Step::Wait))
    }

    /// The tasks of this round that were given a failing trace, each with the job that found it.
    fn shortenings(&self) -> impl Iterator<Item = (TaskId, &TaskState)> + Clone {
        self.tasks[self.round..]
            .iter()
            .filter(|task| !task.is_void)
            .filter_map(|task| Some((task.task.job()?.shortens?, task)))
    }

    fn edit(&self, job: TaskId, cycles: u32) -> Option<(usize, Limits, Job)> {
        let has_had = |plugin| {
            self[job].task.plugin == plugin
                || self.shortenings().any(|(of, task)| (of, task.task.plugin) == (job, plugin))
        };
        let plugin = self.plugins(Calling::Shortening).find(|&plugin| !has_had(plugin))?;
        let age = self.elapsed_ms() - self.round_ms;
        let patience = PATIENCE_MS.max(age / PATIENCE_SHARE).max(u64::from(cycles) / CYCLES_PER_MS);
        let limits = Limits { patience_ms: Some(patience), total_ms: Some(8 * patience) };
        Some((plugin, limits, Job { shortens: Some(job), ..self.plain_job(StartId::RESET, None) }))
    }

    fn rival(&self, job: TaskId, cycles: u32) -> Option<(usize, Limits, Job)> {
        let explores = |task: &TaskState| self.plugin_of(&task.task).calling == Calling::Exploring;
        let (first, _) = self.shortenings().next()?;
        let rivals = self.shortenings().map(|(_, task)| task).filter(|task| explores(task));
        let (tried, won) =
            (rivals.clone().count(), rivals.filter(|task| task.outcome() == Some(Outcome::Reached)).count());
        let is_due = explores(&self[first])
            && self[first].spent_ms < QUICK_MS
            && cycles > FEWEST_CYCLES
            && tried < RIVAL_MS.len() - 1 + won;
        let limits = Limits { patience_ms: None, total_ms: Some(RIVAL_MS[tried.min(RIVAL_MS.len() - 1)]) };
        let search = Job {
            shortens: Some(job),
            bound: Some(cycles / 3 * 2),
            seed: self.fresh_seed(),
            ..self.plain_job(StartId::RESET, None)
        };
        is_due.then_some((self[first].task.plugin, limits, search))
    }
}
