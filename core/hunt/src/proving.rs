//! The provers' lane. Each prover works on the whole target for as long as the round lasts, and beside
//! that on one smaller job after another.

use cairn_exchange::{Outcome, Status};

use crate::*;

/// Most failures come in the first moments, so the lane starts with one part in so many of all time.
const OPENING_SHARE: u64 = 32;
/// From each of these ages on, it gets another quarter.
const RISES_MS: [u64; 2] = [4000, 12_000];
/// An outside program is dear to start, and waits until the round is this old.
const DEAR_MS: u64 = 2000;
/// Such programs are the strong provers. Their work on the target counts once, and all other work so many times.
const SIDE_PRICE: u64 = 12;
/// The time of a first try at a smaller job, for a cheap plugin and a dear one. Each later try has twice as long.
const FIRST_MS: [u64; 2] = [50, 1000];
const ROUNDS: usize = 12;
/// Searches miss a goal so many times before a prover is asked whether it can be reached at all.
const MISSES: usize = 2;
/// Of a job's invariants, and of its guesses.
const MOST_PREMISES: usize = 128;

impl State {
    /// The lane's part of `all` the time so far: at first, and with what it gains later.
    pub(crate) fn provers_due(&self, all: u64) -> (u64, u64) {
        let jobs = self.width() as u64;
        // Somebody who offers a helper expects a proof.
        let is_expected =
            self.graph.waypoints().any(|(_, it)| it.source.is_none() && it.candidate().unreachable);
        let rises = if is_expected { [0, RISES_MS[1]] } else { RISES_MS };
        let gains: u64 = rises.iter().map(|age| all.saturating_sub(age * jobs) / 4).sum();
        (all / OPENING_SHARE, all / OPENING_SHARE + gains)
    }

    /// `is_spare` if no other lane has use for the worker.
    pub(crate) fn prove(&self, is_spare: bool) -> Option<Step> {
        if self.lacks_lifetime()
            && let Some(step) = self.seek_lifetime()
        {
            return Some(step);
        }
        let is_alone = is_spare && self.open.is_empty();
        let is_ripe = |&plugin: &usize| {
            !self.is_dear(plugin)
                || is_alone
                || self.elapsed_ms() - self.round_ms >= DEAR_MS
                || self.open_tasks().any(|(_, open)| open.task.plugin == plugin)
        };
        let provers: Vec<usize> = self.plugins(Calling::Proving).filter(is_ripe).collect();
        let has_dear = provers.iter().any(|&plugin| self.is_dear(plugin));
        let mut queues: Vec<(u64, Step)> = Vec::new();
        for (&plugin, is_main) in provers.iter().flat_map(|plugin| [(plugin, true), (plugin, false)]) {
            // With a verdict for each case, the hardest must not hold up the others.
            let is_chief = self.is_dear(plugin) == has_dear && (is_main || !has_dear || self.cases.len() > 1);
            let price = if is_chief { 1 } else { SIDE_PRICE };
            queues.extend(self.queue(plugin, is_main).map(|(spent, step)| (price * spent, step)));
        }
        queues.sort_by_key(|&(standing, _)| standing);
        let due = if is_spare { queues.len() } else { self.width().div_ceil(2) };
        queues.into_iter().take(due).map(|(_, step)| step).find(|step| *step != Step::Wait)
    }

    /// A proof waits for a run that lives on.
    pub fn lacks_lifetime(&self) -> bool {
        let mut proofs = self.cases.iter().map(|case| case.proof).chain([self.proof]);
        proofs.any(|proof| proof.is_some() && !self.is_final(proof))
    }

    /// It runs an outside program.
    pub(crate) fn is_dear(&self, plugin: usize) -> bool {
        self.settings.plugins[plugin].grants.iter().any(|grant| grant == "tool")
    }

    /// With all that is proved or believed about the model.
    pub(crate) fn informed(&self, plugin: usize, job: Job) -> Job {
        if self.settings.plugins[plugin].calling != Calling::Proving {
            return job;
        }
        let others =
            || self.graph.waypoints().filter(|&(id, it)| it.passed().is_some() && job.goal != Some(id));
        let invariants = others().filter(|&(id, _)| self.refutation(id).is_some());
        let guesses = others().filter(|(_, it)| it.candidate().unreachable && self.is_undecided(it));
        Job {
            invariants: invariants.map(|(id, _)| id).take(MOST_PREMISES).collect(),
            guesses: guesses.map(|(id, _)| id).take(MOST_PREMISES).collect(),
            ..job
        }
    }

    fn is_undecided(&self, waypoint: &Waypoint) -> bool {
        let is_proved = |&id: &TaskId| {
            self.job(id).is_unrestricted() && self[id].job_end().is_some_and(|end| end.proof.is_some())
        };
        matches!(self.status(waypoint), Status::Proposed | Status::Inconclusive)
            && !waypoint.jobs.iter().any(|id| is_proved(id) || self[*id].outcome() == Some(Outcome::Reached))
    }

    fn seek_lifetime(&self) -> Option<Step> {
        let question = Some(Question::Lifetime);
        let jobs = self.attempts(Lane::Prove, StartId::RESET, None);
        let tries: Vec<TaskId> =
            jobs.iter().copied().filter(|&id| self.job(id).question == question).collect();
        match tries.last() {
            Some(&id) if self[id].ending.is_none() => self.turn_for(id),
            _ => {
                let slices =
                    self.searchers().filter_map(|it| Some((self.slice(it, &tries, FIRST_MS[0])?, it)));
                let (millis, plugin) = slices.min_by_key(|&(millis, _)| millis)?;
                let job = self.asking(plugin, Question::Lifetime);
                Some(start(plugin, Lane::Prove, Some(millis), job))
            }
        }
    }

    /// The time that a prover has had for the target, or else for its smaller jobs, and its next step there.
    fn queue(&self, plugin: usize, is_main: bool) -> Option<(u64, Step)> {
        let all =
            self.attempts.iter().filter(|((lane, ..), _)| *lane == Lane::Prove).flat_map(|(_, jobs)| jobs);
        let own =
            all.copied().filter(|&id| self[id].task.plugin == plugin && self.job(id).question.is_none());
        let own: Vec<TaskId> = own.filter(|&id| self[id].task.limits.total_ms.is_none() == is_main).collect();
        let step = match own.iter().find(|&&id| self[id].ending.is_none()) {
            Some(&id) => self.turn_for(id).unwrap_or(Step::Wait),
            None if !is_main => self.smaller_job(plugin)?,
            None if own.iter().any(|id| id.0 >= self.round) => return None,
            None => start(plugin, Lane::Prove, None, self.informed(plugin, self.whole(plugin))),
        };
        Some((own.iter().map(|&id| self[id].spent_ms + self[id].granted_ms.unwrap_or(0)).sum(), step))
    }

    fn turn_for(&self, id: TaskId) -> Option<Step> {
        (self[id].granted_ms.is_none() && self.can_run(id)).then(|| self.grant(id))
    }

    /// Cases that are proved may make the rest inductive. A strong prover would only have to prove them again.
    fn whole(&self, plugin: usize) -> Job {
        let target = if self.is_dear(plugin) { self.aimed() } else { self.unfailed() };
        Job { target, ..self.plain_job(StartId::RESET, None) }
    }

    /// The one with the fewest tries. One that was tried to its end has another if there is news.
    fn smaller_job(&self, plugin: usize) -> Option<Step> {
        let known = self.informed(plugin, self.plain_job(StartId::RESET, None));
        let is_stale = |old: &Job| {
            let is_new = |id: &WaypointId, had: &[WaypointId]| old.goal != Some(*id) && !had.contains(id);
            known.invariants.iter().any(|id| is_new(id, &old.invariants))
                || known.guesses.iter().any(|id| is_new(id, &old.guesses))
        };
        let hopeful = self.smaller_jobs(plugin).filter_map(|job| {
            let is_like = |&&id: &&TaskId| {
                let other = self.job(id);
                self[id].task.plugin == plugin
                    && other.question.is_none()
                    && (job.goal.is_some() || job.target == other.target)
            };
            let tries: Vec<_> =
                self.attempts(Lane::Prove, job.start, job.goal).iter().filter(is_like).collect();
            let is_worth =
                |&&id: &&TaskId| self[id].outcome() == Some(Outcome::Timeout) || is_stale(self.job(id));
            (tries.len() < ROUNDS && tries.last().is_none_or(is_worth)).then_some((tries.len(), job))
        });
        let (tries, job) = hopeful.min_by_key(|&(tries, _)| tries)?;
        let millis = FIRST_MS[usize::from(self.is_dear(plugin))] << tries;
        Some(start(plugin, Lane::Prove, Some(millis), self.informed(plugin, job)))
    }

    /// Helpers, the target again, each case alone, and the waypoints and starts that look hopeless.
    fn smaller_jobs(&self, plugin: usize) -> impl Iterator<Item = Job> {
        let misses = |jobs: &[TaskId]| {
            let is_miss = |&&id: &&TaskId| self[id].task.lane == Lane::Guided && self[id].job_end().is_some();
            jobs.iter().filter(is_miss).count()
        };
        let waypoints = move |is_helper: bool| {
            let is_open = move |(_, it): &(WaypointId, &Waypoint)| {
                let own = it.candidate();
                it.passed().is_some()
                    && (own.unreachable, own.after.is_empty(), own.within) == (is_helper, true, None)
                    && self.is_undecided(it)
                    && (is_helper || misses(&it.jobs) >= MISSES)
            };
            let open = self.graph.waypoints().filter(is_open);
            open.map(|(id, _)| Job { holding: Vec::new(), ..self.plain_job(StartId::RESET, Some(id)) })
        };
        let cases = self.open_cases().filter(|_| self.cases.len() > 1);
        let cases =
            cases.map(|case| Job { target: Some(vec![case]), ..self.plain_job(StartId::RESET, None) });
        let looks_dead = move |&id: &StartId| {
            let from_here = self.attempts.iter().filter(|((_, start, _), _)| *start == id);
            id != StartId::RESET
                && from_here.map(|(_, jobs)| misses(jobs)).sum::<usize>() >= MISSES
                && !self.is_dead(id)
        };
        let starts =
            self.graph.starts().map(|(id, _)| id).filter(looks_dead).map(|id| self.plain_job(id, None));
        waypoints(true).chain([self.whole(plugin)]).chain(cases).chain(waypoints(false)).chain(starts)
    }

    /// The backends that can answer a question, the likeliest to be quick first.
    pub(crate) fn searchers(&self) -> impl Iterator<Item = usize> {
        use Calling::*;
        [Proving, Exhaustive, Exploring, Climbing].into_iter().flat_map(|calling| self.plugins(calling))
    }

    /// The time for a plugin's next try at a question that has had these, unless it has given up.
    pub(crate) fn slice(&self, plugin: usize, tries: &[TaskId], first_ms: u64) -> Option<u64> {
        let own: Vec<_> = tries.iter().filter(|&&id| self[id].task.plugin == plugin).collect();
        let is_hopeful = own.last().is_none_or(|&&id| self[id].outcome() == Some(Outcome::Timeout));
        let first_ms = if self.is_dear(plugin) { first_ms.max(FIRST_MS[1]) } else { first_ms };
        (is_hopeful && own.len() < ROUNDS).then(|| first_ms << own.len())
    }

    pub(crate) fn asking(&self, plugin: usize, question: Question) -> Job {
        let is_heuristic =
            matches!(self.settings.plugins[plugin].calling, Calling::Exploring | Calling::Climbing);
        let seed = if is_heuristic { self.fresh_seed() } else { 0 };
        let tries = self.attempts(Lane::Inquire, StartId::RESET, None).iter();
        let tries =
            tries.filter(|&&id| self[id].task.plugin == plugin && self.job(id).question == Some(question));
        let is_quiet = is_heuristic && self.is_quiet_try(tries.count());
        let job = Job {
            question: Some(question),
            target: None,
            seed,
            is_quiet,
            ..self.plain_job(StartId::RESET, None)
        };
        self.informed(plugin, job)
    }
}

pub(crate) fn start(plugin: usize, lane: Lane, total_ms: Option<u64>, job: Job) -> Step {
    let limits = Limits { patience_ms: None, total_ms };
    Step::Start(Task { plugin, lane, cost: 0, limits, work: Work::Job(job) })
}
