//! What each task was asked and what came of it, and which starts and ends of tasks are allowed.

use std::ops::Index;

use cairn_exchange::{Explanation, Finding, Outcome};

use super::*;

#[derive(Clone, Debug)]
pub struct TaskRecord {
    /// The plugin's place among those of the hunt.
    pub plugin: usize,
    pub work: Work,
    pub notes: serde_json::Value,
    /// The number of the event that started the task.
    pub event: u32,
    pub spent_ms: u64,
    pub steps: u64,
    /// The depth and the reach that the task claimed in its last turn.
    pub depth: u32,
    pub reach: u32,
    /// The analyses and proposals about this job.
    pub followers: Vec<TaskId>,
    /// How the task ended, and the number of that event.
    pub ending: Option<(Ending, u32)>,
}

#[derive(Clone, Debug)]
pub enum Ending {
    Job(JobEnd),
    Analysis(Vec<Finding>),
    /// How many candidates the proposer offered.
    Proposal(usize),
    Explanation(Option<Explanation>),
    /// The run that had the task was killed.
    Lost,
}

impl TaskRecord {
    pub fn job(&self) -> Option<&Job> {
        if let Work::Job(job) = &self.work { Some(job) } else { None }
    }

    /// The job that this task follows up.
    pub fn follows(&self) -> Option<TaskId> {
        match self.work {
            Work::Analysis { job, .. } | Work::Proposal { about: About::Miss { job } } => Some(job),
            _ => None,
        }
    }

    pub fn job_end(&self) -> Option<&JobEnd> {
        if let Some((Ending::Job(end), _)) = &self.ending { Some(end) } else { None }
    }

    pub fn outcome(&self) -> Option<Outcome> {
        let lost = matches!(self.ending, Some((Ending::Lost, _))).then_some(Outcome::Cancelled);
        self.job_end().map(|end| end.outcome).or(lost)
    }

    /// The job's certificate, if the kernel has checked one.
    pub fn proof(&self) -> Option<Proof> {
        self.job_end()?.proof
    }
}

impl Index<TaskId> for Evidence {
    type Output = TaskRecord;

    fn index(&self, id: TaskId) -> &TaskRecord {
        &self.tasks[id.0]
    }
}

impl Evidence {
    pub fn all_tasks(&self) -> impl DoubleEndedIterator<Item = (TaskId, &TaskRecord)> + Clone {
        self.tasks.iter().enumerate().map(|(id, task)| (TaskId(id), task))
    }

    pub fn open_tasks(&self) -> impl Iterator<Item = (TaskId, &TaskRecord)> + Clone {
        self.open.iter().map(|&id| (id, &self[id]))
    }

    pub fn plugin_of(&self, task: &TaskRecord) -> &PluginRecord {
        &self.settings.plugins[task.plugin]
    }

    /// The job of a task that is known to have one.
    pub fn job(&self, id: TaskId) -> &Job {
        self[id].job().expect("the fold has checked that it is a job")
    }

    /// The record of a trace that is known to be there.
    pub fn validation(&self, origin: Origin) -> &Validation {
        let trace = match origin {
            Origin::Job(job, place) => self[job].job_end().map(|end| &end.traces[place]),
            Origin::Imported(place) => self.imported_traces[place].trace.as_ref(),
        };
        trace.expect("the fold has made it an origin")
    }

    /// The properties that a trace was replayed for.
    pub fn properties_of(&self, origin: Origin) -> &[usize] {
        match origin {
            Origin::Job(job, _) => self.job(job).properties(),
            Origin::Imported(place) => self.imported_traces[place].target.as_deref().unwrap_or(&[0]),
        }
    }

    /// The cycle from reset in which a job begins.
    pub fn first_cycle(&self, job: &Job) -> u32 {
        self.graph[job.start].cycles - job.back_off
    }

    pub(super) fn start_task(&mut self, id: TaskId, stored: StoredTask) -> Checked {
        let StoredTask { plugin, work, notes } = stored;
        require(id.0 == self.tasks.len(), "tasks are numbered in order")?;
        let kind = self.settings.plugins.get(plugin).ok_or("no such plugin")?.kind;
        let work = work.convert(|job| self.read_job(job))?;
        let suits = match work {
            Work::Job(_) => kind.is_backend(),
            Work::Analysis { .. } => kind == PluginKind::Analyser,
            Work::Proposal { .. } => matches!(kind, PluginKind::Proposer | PluginKind::Adviser),
            Work::Explanation { counterexample } => {
                kind == PluginKind::Explainer && counterexample < self.counterexamples.len()
            }
        };
        require(suits, "its plugin does other work")?;
        let task = TaskRecord {
            plugin,
            work,
            notes: notes.into(),
            event: self.events,
            spent_ms: 0,
            steps: 0,
            depth: 0,
            reach: 0,
            followers: Vec::new(),
            ending: None,
        };
        if let Some(job) = task.follows() {
            let followed = self.tasks.get_mut(job.0).filter(|job| job.job_end().is_some());
            followed.ok_or("it follows no job that has ended")?.followers.push(id);
        }
        if let Some(job) = task.job() {
            let has_input = kind != PluginKind::Shortening || job.shortens().is_some();
            require(has_input, "it shortens no failing trace")?;
            self.check_job(job)?;
            job.goal().inspect(|&goal| self.graph[goal].jobs.push(id));
        }
        if let Work::Explanation { counterexample } = task.work {
            self.counterexamples[counterexample].explainers.push(id);
        }
        self.open.insert(id);
        self.tasks.push(task);
        Ok(())
    }

    fn check_job(&self, job: &Job) -> Checked {
        require(job.start.0 < self.graph.starts().len(), "no such start")?;
        let start = &self.graph[job.start];
        require(job.back_off <= start.most_back_off(), "it backs off too far")?;
        let mut waypoints = job.goal().into_iter().chain(job.watch.iter().chain(&job.guesses).copied());
        require(waypoints.all(|id| self.graph.has_passed(id)), "no such waypoint")?;
        let is_refuted = |&id: &WaypointId| self.graph.has_passed(id) && self.refutation(id).is_some();
        require(job.invariants.iter().all(is_refuted), "it leans on what is not proved")?;
        match job.kind {
            JobKind::Target { .. } => Ok(()),
            JobKind::Shortening { of, .. } => require(
                self.unconfirmed.and_then(Origin::job) == Some(of)
                    && job.start == self.graph[self.job(of).start].root,
                "it shortens no failing trace",
            ),
            JobKind::Waypoint { waypoint, ref holding, .. } => {
                let goal = &self.graph[waypoint];
                let is_held_by_goal = *holding == goal.candidate().holding || holding.is_empty();
                require(is_held_by_goal, "it holds what its goal does not")?;
                require(start.leads_to(goal), "its goal comes after another")?;
                let is_in_time = |most| job.bound.is_some_and(|bound| bound <= most);
                require(
                    job.back_off == 0 && self.graph.bound(job.start, waypoint).is_none_or(is_in_time),
                    "it may come too late",
                )
            }
            JobKind::Question(question) => {
                require(job.start == StartId::RESET && self.can_ask(question), "no such question")
            }
        }
    }

    pub(super) fn end_turn(&mut self, turn: &Turn) {
        let task = &mut self.tasks[turn.task.0];
        (task.spent_ms, task.steps) =
            (task.spent_ms.saturating_add(turn.millis), task.steps + u64::from(turn.steps));
        (task.depth, task.reach) = (turn.depth, turn.reach);
    }

    pub(super) fn end_task(&mut self, id: TaskId, ending: Ending) -> Checked {
        let suits = matches!(
            (&self[id].work, &ending),
            (Work::Job(_), Ending::Job(_))
                | (Work::Analysis { .. }, Ending::Analysis(_))
                | (Work::Proposal { .. }, Ending::Proposal(_))
                | (Work::Explanation { .. }, Ending::Explanation(_))
        );
        self.tasks[id.0].ending = Some((ending, self.events));
        self.open.remove(&id);
        require(suits, "its task is of another kind")
    }

    pub(super) fn end_job(&mut self, end: JobEnd) -> Checked {
        let (id, outcome) = (end.turn.task, end.outcome);
        let arrives = end.traces.iter().any(|trace| trace.reaches_goal);
        require((outcome == Outcome::Reached) == arrives, "its outcome and its traces disagree")?;
        let is_negative = matches!(outcome, Outcome::Unreachable | Outcome::Vacuous);
        require(end.proof.is_none() || is_negative, "its outcome and its proof disagree")?;
        require(end.proof.is_some() || outcome != Outcome::Vacuous, "it is vacuous with no proof")?;
        let is_known = |&place: &usize| place < self.design.target.len();
        require(end.unseen.iter().flatten().chain(&end.never_enabled).all(is_known), "no such target")?;
        self.end_task(id, Ending::Job(end.clone()))?;

        let job = self.job(id).clone();
        let is_shown = |guess| end.proof.is_some() && job.is_unrestricted() && job.guesses.contains(guess);
        require(end.proved_guesses.iter().all(is_shown), "it has proved no such guess")?;
        self.learn(id, &job, &end);
        let first = self.first_cycle(&job);
        for (place, trace) in end.traces.iter().enumerate() {
            let is_on_trace = (first.max(1)..=trace.cycles).contains(&trace.onward);
            require(first < trace.cycles && is_on_trace, "no such cycle")?;
            self.facts.longest_run = self.facts.longest_run.max(trace.cycles);
            if job.question().is_some() {
                continue;
            }
            let origin = Origin::Job(id, place);
            if trace.fails {
                self.note_failing(origin, trace, job.shortens().is_some())?;
            }
            // Where one property fails, another may be near.
            let is_start = if trace.fails {
                self.design.selection.is_for_all
            } else {
                job.back_off == 0 && !is_negative
            };
            if is_start {
                let Start { mut path, root, .. } = self.graph[job.start].clone();
                path.retain(|&(_, cycle)| job.back_off == 0 || cycle < first);
                path.extend(job.goal().filter(|_| trace.reaches_goal).map(|goal| (goal, trace.cycles - 1)));
                let (origin, arrived) = (Some(origin), trace.reaches_goal);
                let start = Start { origin, cycles: trace.onward, first, arrived, path, root };
                self.graph.add_start(start, trace.state);
            }
        }
        Ok(())
    }
}
