//! What to do next: the lanes share the workers by time, and then the hunt is wound up.

use crate::*;

const SEARCHING: [Lane; 5] = [Lane::Guided, Lane::Direct, Lane::Explore, Lane::Alone, Lane::Prove];
/// A turn lasts this part of the hunt's age, within these limits.
const TURNS_PER_AGE: u64 = 24;
const TURN_MS: (u64, u64) = (10, 400);
/// The direct lane gets one part in so many of all time but the opening, and in the opening less.
const DIRECT_SHARE: u64 = 3;
const OPENING_MS: u64 = 600;
const OPENING_SHARE: u64 = 10;
/// Beside a quiet direct search, the time of one that lets an inferred reset come again counts so many times.
const LOUD_PRICE: u64 = 8;
/// The searches for one case alone get one part in so many of all time.
const ALONE_SHARE: u64 = 5;
/// So long has the direct search from a recorded run to itself, before that from reset begins.
const HEAD_START_MS: u64 = 200;
/// With a recorded run, one explorer in so many starts from reset.
const EXPLORERS_PER_RESET: usize = 5;
/// A turn that gets no further costs its lane so many times its length on top.
const BARREN_PRICE: u64 = 2;
/// A plugin that has ended this many tasks in error gets no more.
const MOST_ERRORS: u32 = 3;
/// How long an explorer may find nothing new, times the next term of Luby's sequence.
const EXPLORER_PATIENCE_MS: u64 = 250;
/// Nor does it run for longer than this, or than all before it together.
const EXPLORATION_MS: u64 = 3000;
/// An explorer whose jobs are shorter than this on average has nothing to offer.
const SHORTEST_EXPLORATION_MS: u64 = 20;

/// A state so few cycles from reset is no help to an explorer.
const NEAR_RESET: u32 = 16;
/// How many waypoints an explorer watches.
const WATCHED: usize = 8;
pub(crate) const PROPOSAL_LIMITS: Limits = Limits { patience_ms: None, total_ms: Some(10_000) };

#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "a step is carried out at once, and never kept")]
pub enum Step {
    /// Put a candidate through the gate.
    Gate(WaypointId),
    Start(Task),
    Grant {
        task: TaskId,
        millis: u64,
    },
    /// Give a job the worker that it is to run on.
    Place(TaskId, WorkerId),
    /// Wait for a turn to end, or for a worker.
    Wait,
    /// Replay the recorded run, for these cases.
    Read(Option<Vec<usize>>),
    /// Have the kernel replay this trace whole.
    Confirm(Origin),
    /// Look for the waypoints on the failing trace.
    Observe,
    /// Try the failing trace on the original revision.
    Retry,
    /// Go on without this case, which has failed.
    Close(usize),
    /// Look for assumptions that are to blame.
    Examine(Doubt),
    /// Find out whether the assumptions let runs go on.
    Endure,
    /// Go on with the revision of this request.
    Adopt(usize),
    End(Conclusion),
}

impl State {
    /// For a hunt that has its design and has not ended.
    pub fn next(&self) -> Step {
        if self.is_reading_due() && !self.is_settled() && self.stop != Some(Stop::User) {
            return Step::Read(self.aimed());
        } else if self.gated < self.graph.waypoints().len() {
            return Step::Gate(WaypointId(self.gated));
        } else if self.lacks_endurance() && self.stop.is_none() {
            return Step::Endure;
        } else if self.is_winding_up() {
            return self.wind_up();
        } else if let Some(doubt) = self.urgent_doubt() {
            return Step::Examine(doubt);
        } else if let Some(step) = self.consult(false) {
            return step;
        }
        let running = self
            .open_tasks()
            .filter(|(_, it)| it.granted_ms.is_some() && it.task.lane != Lane::Model)
            .count();
        if running >= self.run().jobs {
            return Step::Wait;
        } else if let Some(step) = self.inquire_early() {
            return step;
        }
        let mut lanes = if self.settings.baseline {
            vec![Lane::Direct, Lane::Alone, Lane::Prove]
        } else {
            SEARCHING.to_vec()
        };
        lanes.sort_by_key(|&lane| self.standing(lane));
        let step = lanes.into_iter().find_map(|lane| self.serve(lane));
        step.or_else(|| self.prove(true)).or_else(|| self.fill_in()).unwrap_or_else(|| {
            match self.is_searching() {
                false => self.consult(true).unwrap_or_else(|| self.end()),
                true => Step::Wait,
            }
        })
    }

    /// Whether a task should end at once, without its answer.
    pub fn is_cancelled(&self, task: &Task) -> bool {
        self.stop == Some(Stop::User) || !task.is_closing() && self.is_winding_up() || self.is_answered(task)
    }

    pub(crate) fn is_searching(&self) -> bool {
        self.open_tasks().any(|(_, open)| open.task.lane != Lane::Inquire)
    }

    fn is_winding_up(&self) -> bool {
        self.stop.is_some() || self.suspect.is_some() || self.is_settled() || self.approved.is_some()
    }

    /// The lane with the least goes next. The direct one gets its share whatever happens, and the others
    /// pay more for turns in which they get no further.
    fn standing(&self, lane: Lane) -> u64 {
        let time = |lane| {
            let granted: u64 = self.open_in(lane).filter_map(|(_, task)| task.granted_ms).sum();
            self.lane_ms.get(&lane).unwrap_or(&0) + granted
        };
        let paid = 1 + time(lane) + BARREN_PRICE * self.barren_ms.get(&lane).unwrap_or(&0);
        let all: u64 = SEARCHING.into_iter().map(time).sum();
        let (opening, provers) = self.provers_due(all);
        // What the provers gain later, all other lanes give up alike.
        let all = all - time(Lane::Prove).saturating_sub(opening);
        match lane {
            Lane::Prove if time(lane) < provers || self.lacks_lifetime() => 0,
            Lane::Alone if time(lane) <= all / ALONE_SHARE => 0,
            Lane::Alone | Lane::Prove | Lane::Inquire | Lane::Model => u64::MAX,
            Lane::Direct => {
                let due = (all / OPENING_SHARE).max(all.saturating_sub(OPENING_MS) / DIRECT_SHARE);
                if time(lane) <= due { 0 } else { u64::MAX }
            }
            // A person's hints are better bets than cairn's own.
            Lane::Guided if self.graph.waypoints().any(|(_, waypoint)| waypoint.is_hint()) => paid,
            Lane::Guided | Lane::Explore => 2 * paid,
        }
    }

    fn open_in(&self, lane: Lane) -> impl Iterator<Item = (TaskId, &TaskState)> {
        self.open_tasks().filter(move |(_, open)| open.task.lane == lane)
    }

    fn serve(&self, lane: Lane) -> Option<Step> {
        if lane == Lane::Prove {
            return self.prove(false);
        }
        let waiting = self.open_in(lane).filter(|&(id, task)| task.granted_ms.is_none() && self.can_run(id));
        let most = if lane == Lane::Explore && self.elapsed_ms() > 2 * OPENING_MS {
            self.width()
        } else {
            self.width().div_ceil(2)
        };
        let room = self.open_in(lane).count() < most;
        // A second explorer gets only the time that the first cannot use.
        let next = waiting.min_by_key(|(id, task)| match lane {
            Lane::Explore => id.0 as u64,
            Lane::Direct if !self.job(*id).is_quiet => LOUD_PRICE * task.spent_ms,
            _ => task.spent_ms,
        });
        let direct = (lane == Lane::Direct).then(|| self.direct()).flatten();
        match (direct, next, lane) {
            (Some(task), ..) => Some(Step::Start(task)),
            (_, Some((task, _)), _) => Some(self.grant(task)),
            (_, _, Lane::Guided) if room => self.agenda().map(Step::Start),
            (_, _, Lane::Explore) if room => self.exploration().map(Step::Start),
            (_, _, Lane::Alone) if self.open_in(lane).next().is_none() => self.alone().map(Step::Start),
            _ => None,
        }
    }

    pub(crate) fn grant(&self, task: TaskId) -> Step {
        if let Some(worker) = self.placement(task) {
            return Step::Place(task, worker);
        }
        Step::Grant { task, millis: (self.elapsed_ms() / TURNS_PER_AGE).clamp(TURN_MS.0, TURN_MS.1) }
    }

    /// Each exhaustive backend searches once from reset and from the recorded run, for as long as the round lasts.
    fn direct(&self) -> Option<Task> {
        let started = |start| self.attempts(Lane::Direct, start, None).iter().map(|&id| &self[id]);
        let is_ahead = |task: &TaskState| task.ending.is_some() || task.spent_ms >= HEAD_START_MS;
        let reset = self.home.is_none_or(|home| started(home).all(is_ahead)).then_some(StartId::RESET);
        let manners = [true, false].into_iter().filter(|&is_quiet| !is_quiet || self.may_be_quiet());
        let scopes =
            self.home.into_iter().chain(reset).flat_map(|start| manners.clone().map(move |it| (start, it)));
        let (start, is_quiet, plugin) = scopes.into_iter().find_map(|(start, is_quiet)| {
            let own =
                || started(start).filter(|it| it.task.job().is_some_and(|job| job.is_quiet == is_quiet));
            let mut plugins = self.plugins(Calling::Exhaustive);
            Some((start, is_quiet, plugins.find(|&plugin| own().all(|it| it.task.plugin != plugin))?))
        })?;
        let target = self.unfailed();
        let covered = if start == StartId::RESET { self.covered(plugin, &self.aimed()) } else { 0 };
        let work = Work::Job(Job { covered, target, is_quiet, ..self.plain_job(start, None) });
        Some(Task { plugin, lane: Lane::Direct, cost: 0, limits: Limits::default(), work })
    }

    /// The depth from reset that a backend has claimed for these cases in earlier jobs.
    pub(crate) fn covered(&self, plugin: usize, target: &Option<Vec<usize>>) -> u32 {
        let depths = self.depths(|job| job.task.plugin == plugin && (job.is_void || target.is_some()));
        target.as_deref().unwrap_or(&[0]).iter().map(|&case| depths[case]).min().unwrap_or(0)
    }

    /// Explorers take turns to start afresh, because the first run to reach a value uses up its
    /// novelty even if that run is doomed. Every other one starts from the latest waypoint reached, if none has yet.
    /// After a failure the first does, since the next target may lie just beyond that.
    fn exploration(&self) -> Option<Task> {
        let jobs = self.attempts.iter().filter(|((lane, ..), _)| *lane == Lane::Explore);
        let restarts: usize = jobs.map(|(_, jobs)| jobs.len()).sum();
        let is_untried = |&(id, start): &(StartId, &Start)| {
            let is_far =
                start.cycles > NEAR_RESET && start.root == self.preferred().unwrap_or(StartId::RESET);
            start.arrived && is_far && !self.is_dead(id) && self.attempts(Lane::Explore, id, None).is_empty()
        };
        let home = self.preferred().filter(|_| restarts % EXPLORERS_PER_RESET < EXPLORERS_PER_RESET - 1);
        let start = self
            .graph
            .starts()
            .rfind(is_untried)
            .filter(|_| restarts % 2 == usize::from(self.closed == 0))
            .map_or(home.unwrap_or(StartId::RESET), |(id, _)| id);
        let spent = *self.lane_ms.get(&Lane::Explore).unwrap_or(&0);
        let earned = spent / SHORTEST_EXPLORATION_MS;
        let explorers: Vec<usize> = self.plugins(Calling::Exploring).collect();
        if explorers.is_empty() || restarts as u64 > earned + 2 * self.run().jobs as u64 {
            return None;
        }
        let passed =
            self.graph.waypoints().filter(|(_, it)| it.passed().is_some() && !it.candidate().unreachable);
        let mut watch: Vec<_> = passed.filter(|&(id, _)| self.refutation(id).is_none()).collect();
        watch.sort_by_key(|(_, waypoint)| (waypoint.source.is_some(), waypoint.rank));
        let watch = watch.into_iter().take(WATCHED).map(|(id, _)| id).collect();
        let is_quiet = self.is_quiet_try(restarts);
        let job = Job { seed: self.fresh_seed(), watch, is_quiet, ..self.plain_job(start, None) };
        let limits = Limits {
            patience_ms: Some(EXPLORER_PATIENCE_MS * luby(restarts as u64 + 1)),
            total_ms: Some(EXPLORATION_MS.max(spent)),
        };
        let plugin = explorers[restarts % explorers.len()];
        Some(Task {
            plugin,
            lane: Lane::Explore,
            cost: crate::agenda::EXPLORED + self.start_cost(self.graph[start].root),
            limits,
            work: Work::Job(job),
        })
    }

    /// The places of those that are still given work.
    pub(crate) fn plugins(&self, calling: Calling) -> impl Iterator<Item = usize> + Clone {
        let plugins = &self.settings.plugins;
        (0..plugins.len())
            .filter(move |&place| plugins[place].calling == calling && self.errors[place] < MOST_ERRORS)
    }

    pub(crate) fn attempts(&self, lane: Lane, start: StartId, goal: Option<WaypointId>) -> &[TaskId] {
        self.attempts.get(&(lane, start, goal)).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn plain_job(&self, start: StartId, goal: Option<WaypointId>) -> Job {
        let holding = goal.map(|goal| self.graph[goal].candidate().holding.clone()).unwrap_or_default();
        let revision = self.design.revision.clone();
        Job {
            revision,
            start,
            back_off: 0,
            goal,
            target: self.aimed(),
            holding,
            bound: None,
            seed: 0,
            covered: 0,
            watch: Vec::new(),
            shortens: None,
            question: None,
            invariants: Vec::new(),
            guesses: Vec::new(),
            is_quiet: false,
        }
    }

    /// For the next task. It is never 0, which asks for the plainest answer.
    pub(crate) fn fresh_seed(&self) -> u32 {
        // A replay needs the same seeds under any compiler, which the standard hasher does not promise.
        let mut random = fastrand::Rng::with_seed(self.settings.seed.parse().unwrap_or(0));
        fastrand::Rng::with_seed(random.u64(..) ^ self.tasks.len() as u64).u32(1..)
    }
}

/// 1, 1, 2, 1, 1, 2, 4 and so on, from term 1.
fn luby(mut term: u64) -> u64 {
    while !(term + 1).is_power_of_two() {
        term -= (1 << term.ilog2()) - 1;
    }
    term.div_ceil(2)
}
