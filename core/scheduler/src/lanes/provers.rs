//! The provers' lane. Each prover works on the whole target for as long as the round lasts, and beside
//! that on one smaller job after another.

use super::*;
use crate::tuning::provers::*;

impl Planner<'_> {
    /// The provers' next step. `is_spare` says that no other lane has use for the core.
    pub fn prove(&self, is_spare: bool) -> Option<Step> {
        if self.hunt.lacks_long_run()
            && let Some(step) = self.seek_long_run()
        {
            return Some(step);
        }
        let is_alone = is_spare && self.open().next().is_none();
        let has_cheap = self.plugins(PluginKind::Proving).any(|plugin| !self.is_expensive(plugin));
        let is_ripe = |&plugin: &usize| {
            !(self.is_expensive(plugin) && has_cheap)
                || is_alone
                || self.round_age_ms() >= EXPENSIVE_MS
                || self.hunt.open_tasks().any(|(_, open)| open.plugin == plugin)
        };
        let mut queues: Vec<(u64, Step)> = Vec::new();
        for plugin in self.plugins(PluginKind::Proving).filter(is_ripe) {
            let (price, side) = match self.first_prover() == Some(plugin) {
                // With a verdict for each property, the hardest must not hold up the others. Nor must one wrong helper.
                true if self.hunt.properties.len() > 1 => (1, 1),
                true if self.hunt.helpers().any(|(id, _)| self.hunt.standing(id).is_open()) => {
                    (1, HELPER_PRICE)
                }
                false if self.hunt.is_proof_expected() => (UNAIDED_PRICE, SIDE_PRICE),
                _ => (1, SIDE_PRICE),
            };
            let price = if self.is_expensive(plugin) && has_cheap { EXPENSIVE_PRICE } else { price };
            for (is_main, price) in [(true, price), (false, price * side)] {
                queues.extend(self.queue(plugin, is_main).map(|(spent, step)| (price * spent, step)));
            }
        }
        queues.sort_by_key(|&(standing, _)| standing);
        let due = if is_spare { queues.len() } else { self.width() };
        queues.into_iter().take(due).map(|(_, step)| step).find(|step| *step != Step::Wait)
    }

    /// The prover that gets the helpers' time: cairn's k-induction, which is made for them, or else the first.
    pub fn first_prover(&self) -> Option<usize> {
        self.plugins(PluginKind::Proving)
            .min_by_key(|&it| self.hunt.settings.plugins[it].name != "backend-induction")
    }

    /// Whether a plugin runs an outside program.
    pub fn is_expensive(&self, plugin: usize) -> bool {
        self.hunt.settings.plugins[plugin].grants.iter().any(|grant| grant == "tool")
    }

    /// Gives a prover's job the invariants and guesses: all that is proved or believed about the model.
    pub fn informed(&self, plugin: usize, job: Job) -> Job {
        if self.kind_of(plugin) != PluginKind::Proving {
            return job;
        }
        let others = || {
            self.hunt.graph.waypoints().filter(|&(id, it)| it.passed().is_some() && job.goal() != Some(id))
        };
        let proved = others().filter(|&(id, _)| self.hunt.refutation(id).is_some());
        let (helpers, refuted): (Vec<_>, Vec<_>) = proved.partition(|(_, it)| it.candidate().unreachable);
        let mut invariants =
            Vec::from_iter(helpers.iter().chain(refuted.iter().take(MOST_REFUTED)).map(|it| it.0));
        invariants.sort();
        let guesses = others().filter(|(_, it)| it.candidate().unreachable && self.is_undecided(it));
        Job { invariants, guesses: guesses.map(|(id, _)| id).collect(), ..job }
    }

    /// Whether a task is the first prover's on the whole target, and began before a helper came. It then begins anew.
    pub fn lacks_helpers(&self, id: TaskId) -> bool {
        let (task, is_main) =
            (&self.hunt[id], self[id].lane == Lane::Prove && self[id].limits.total_ms.is_none());
        let Some(job) = task.job().filter(|_| is_main) else { return false };
        let is_new = |(helper, it): (WaypointId, &Waypoint)| {
            it.event > task.event && self.is_undecided(it) && !job.guesses.contains(&helper)
        };
        self.first_prover() == Some(task.plugin) && self.hunt.helpers().any(is_new)
    }

    /// A helper that is proved only within another certificate counts too, since it takes one of its own to be lent.
    fn is_undecided(&self, waypoint: &Waypoint) -> bool {
        matches!(self.hunt.status(waypoint), Status::Proposed | Status::Inconclusive)
            && self.hunt.disproof(waypoint).is_none()
            && waypoint.jobs.iter().all(|&id| self.hunt[id].outcome() != Some(Outcome::Reached))
    }

    fn seek_long_run(&self) -> Option<Step> {
        let question = Some(Question::MinRunLength);
        let jobs = self.attempts(Lane::Prove, StartId::RESET, None);
        let tries: Vec<TaskId> =
            jobs.iter().copied().filter(|&id| self.hunt.job(id).question() == question).collect();
        match tries.last() {
            Some(&id) if self.hunt[id].ending.is_none() => self.turn_for(id),
            _ => {
                let slices =
                    self.searchers().filter_map(|it| Some((self.slice(it, &tries, FIRST_MS[0])?, it)));
                let (millis, plugin) = slices.min_by_key(|&(millis, _)| millis)?;
                let job = self.asking(plugin, Question::MinRunLength);
                Some(prover(plugin, Some(millis), job))
            }
        }
    }

    /// The time that a prover has had for the target, or else for its smaller jobs, and its next step there.
    fn queue(&self, plugin: usize, is_main: bool) -> Option<(u64, Step)> {
        let all = self.attempts_in(Lane::Prove).flatten();
        let own = all
            .copied()
            .filter(|&id| self.hunt[id].plugin == plugin && self.hunt.job(id).question().is_none());
        let own: Vec<TaskId> = own.filter(|&id| self[id].limits.total_ms.is_none() == is_main).collect();
        let step = match own.iter().find(|&&id| self.hunt[id].ending.is_none()) {
            Some(&id) => self.turn_for(id).unwrap_or(Step::Wait),
            None if !is_main => self.smaller_job(plugin)?,
            None if own.iter().any(|id| id.0 >= self.lanes.round) => return None,
            None => prover(plugin, None, self.informed(plugin, self.whole(plugin))),
        };
        Some((own.iter().map(|&id| self.hunt[id].spent_ms + self[id].granted_ms.unwrap_or(0)).sum(), step))
    }

    /// The job for the whole target. Proved properties may aid an induction, but a strong prover would only redo them.
    fn whole(&self, plugin: usize) -> Job {
        match self.is_expensive(plugin) {
            true => target_job(StartId::RESET, self.hunted()),
            false => target_job(
                StartId::RESET,
                self.hunt.unfailed_properties().filter(|&it| !self.hunt.is_failing(it)),
            ),
        }
    }

    /// Starts the smaller job with the fewest tries. A try is repeated after a timeout, or with new premises.
    fn smaller_job(&self, plugin: usize) -> Option<Step> {
        let known = self.informed(plugin, self.plain_job(StartId::RESET, None));
        let is_stale = |old: &Job| {
            let is_new = |id: &WaypointId, had: &[WaypointId]| old.goal() != Some(*id) && !had.contains(id);
            known.invariants.iter().any(|id| is_new(id, &old.invariants))
                || known.guesses.iter().any(|id| is_new(id, &old.guesses))
        };
        let hopeful = self.smaller_jobs(plugin).filter_map(|job| {
            let is_like = |&&id: &&TaskId| {
                let other = self.hunt.job(id);
                self.hunt[id].plugin == plugin
                    && other.question().is_none()
                    && (job.goal().is_some() || job.properties() == other.properties())
            };
            let known = match *job.properties() {
                [property] if job.is_whole() && self.hunt.properties.len() > 1 => self.tries_alone(property),
                _ => self.attempts(Lane::Prove, job.start, job.goal()),
            };
            let tries: Vec<_> = known.iter().filter(is_like).collect();
            let is_worth = |&&id: &&TaskId| {
                self.hunt[id].outcome() == Some(Outcome::Timeout) || is_stale(self.hunt.job(id))
            };
            (tries.len() < ROUNDS && tries.last().is_none_or(is_worth)).then_some((tries.len(), job))
        });
        let (tries, job) = hopeful.min_by_key(|&(tries, _)| tries)?;
        let millis = FIRST_MS[usize::from(self.is_expensive(plugin))] << tries;
        let mut job = self.informed(plugin, job);
        // A helper has every other try to itself, or one hard helper would hold up the proofs of all the easy ones.
        if tries % 2 == 0 && job.goal().is_some_and(|it| self.hunt.graph[it].candidate().unreachable) {
            job.guesses.clear();
        }
        Some(prover(plugin, Some(millis), job))
    }

    /// The smaller jobs: helpers, the target again, each property alone, and waypoints and starts that look hopeless.
    fn smaller_jobs(&self, plugin: usize) -> impl Iterator<Item = Job> {
        let misses = |jobs: &[TaskId]| {
            let is_miss = |&&id: &&TaskId| self[id].lane == Lane::Guided && self.hunt[id].job_end().is_some();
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
            let open = self.hunt.graph.waypoints().filter(is_open);
            open.map(|(waypoint, _)| {
                let properties = self.hunted().collect();
                Job::new(JobKind::Waypoint { waypoint, holding: Vec::new(), properties }, StartId::RESET)
            })
        };
        let properties = self.hunted().filter(|_| self.hunt.properties.len() > 1);
        let properties = properties.map(|place| target_job(StartId::RESET, [place]));
        let looks_dead = move |&id: &StartId| {
            let from_here = self.lanes.attempts.iter().filter(|((_, start, _), _)| *start == id);
            id != StartId::RESET
                && from_here.map(|(_, jobs)| misses(jobs)).sum::<usize>() >= MISSES
                && !self.hunt.is_dead(id)
        };
        let starts =
            self.hunt.graph.starts().map(|(id, _)| id).filter(looks_dead).map(|id| self.plain_job(id, None));
        waypoints(true).chain([self.whole(plugin)]).chain(properties).chain(waypoints(false)).chain(starts)
    }

    /// The backends that can answer a question, the likeliest to be quick first.
    pub fn searchers(&self) -> impl Iterator<Item = usize> {
        use PluginKind::*;
        [Proving, Exhaustive, Exploring, Climbing].into_iter().flat_map(|kind| self.plugins(kind))
    }

    /// The time for a plugin's next try at a question that has had `tries`, unless the plugin has given up.
    pub fn slice(&self, plugin: usize, tries: &[TaskId], first_ms: u64) -> Option<u64> {
        let own: Vec<_> = tries.iter().filter(|&&id| self.hunt[id].plugin == plugin).collect();
        let is_hopeful = own.last().is_none_or(|&&id| self.hunt[id].outcome() == Some(Outcome::Timeout));
        let first_ms = if self.is_expensive(plugin) { first_ms.max(FIRST_MS[1]) } else { first_ms };
        (is_hopeful && own.len() < ROUNDS).then(|| first_ms << own.len())
    }

    pub fn asking(&self, plugin: usize, question: Question) -> Job {
        let is_heuristic = matches!(self.kind_of(plugin), PluginKind::Exploring | PluginKind::Climbing);
        let seed = if is_heuristic { self.fresh_seed() } else { 0 };
        let tries = self.attempts(Lane::Inquire, StartId::RESET, None).iter();
        let tries = tries
            .filter(|&&id| self.hunt[id].plugin == plugin && self.hunt.job(id).question() == Some(question));
        let is_quiet = is_heuristic && self.is_quiet_try(tries.count());
        self.informed(plugin, Job { seed, is_quiet, ..Job::new(JobKind::Question(question), StartId::RESET) })
    }
}

fn prover(plugin: usize, total_ms: Option<u64>, job: Job) -> Step {
    Lane::Prove.start(plugin, 0, Limits { patience_ms: None, total_ms }, Work::Job(job))
}
