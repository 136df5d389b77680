//! Folds an event into the state, if it is allowed there. No policy of the search belongs here, so
//! that every later version reads a ledger alike.

use cairn_exchange::Outcome;

use crate::*;

/// Where an event stands in the ledger.
#[derive(Clone, Debug, Default)]
pub struct Stamp {
    /// Since the Unix epoch.
    pub time_ms: u64,
    pub hash: String,
    /// The signer's public key.
    pub actor: String,
    /// The key that signed the event's letter, if it has one, and whether as an approver.
    pub author: Option<String>,
    pub decides: bool,
    /// The hash of that letter.
    pub letter: Option<String>,
}

/// The state is of no use after one.
#[derive(Debug, thiserror::Error)]
#[error("event {number} is not allowed where it stands: {reason}")]
pub struct Illegal {
    pub number: u32,
    pub reason: &'static str,
}

pub(crate) type Checked<T = ()> = Result<T, &'static str>;

pub(crate) fn require(holds: bool, otherwise: &'static str) -> Checked {
    holds.then_some(()).ok_or(otherwise)
}

impl State {
    pub fn apply(&mut self, stamp: Stamp, event: Event) -> Result<(), Illegal> {
        // A letter may come while no run is under way.
        let is_timed = stamp.author.is_none();
        if is_timed && !matches!(event, Event::HuntStarted(_) | Event::HuntResumed(_)) {
            self.clock.elapsed_ms = self.elapsed_ms_at(stamp.time_ms);
        }
        self.absorb(&stamp, event).map_err(|reason| Illegal { number: self.events, reason })?;
        if is_timed {
            self.clock.time_ms = stamp.time_ms;
        }
        if self.events == 0 {
            self.first = stamp.clone();
        }
        if !self.runners.contains(&stamp.actor) {
            self.runners.push(stamp.actor.clone());
        }
        (self.last, self.events) = (stamp, self.events + 1);
        Ok(())
    }

    fn absorb(&mut self, stamp: &Stamp, event: Event) -> Checked {
        let is_personal = matches!(
            event,
            Event::Proposed(Proposal { turn: None, .. })
                | Event::ChangeRequested(_)
                | Event::ChangeDecided(_)
        );
        require(stamp.author.is_none() || is_personal, "no letter can bring such an event")?;
        require(
            stamp.letter.iter().all(|letter| self.letters.insert(letter.clone())),
            "its letter came before",
        )?;
        require(!stamp.decides || matches!(event, Event::ChangeDecided(_)), "it is signed as a decision")?;
        require(
            self.ended.is_none() || is_personal || matches!(event, Event::HuntResumed(_)),
            "the hunt has ended",
        )?;
        require(
            (self.events == 0) == matches!(event, Event::HuntStarted(_)),
            "a hunt starts with its settings",
        )?;
        require(
            (self.events == 1) == matches!(event, Event::DesignElaborated(_)),
            "the design comes second",
        )?;
        match event {
            Event::HuntStarted(settings) => {
                self.resume(settings.run.clone());
                (self.errors, self.settings) = (vec![0; settings.plugins.len()], settings)
            }
            Event::HuntResumed(run) => self.resume(run),
            Event::ChangeRequested(request) => self.request(request, stamp)?,
            Event::ChangeDecided(decision) => self.decide(decision, stamp)?,
            Event::RevisionAdopted { request } => self.adopt(request)?,
            Event::FailureRetried(retrial) => {
                let catch = self.catches.get_mut(self.closed).filter(|_| !self.earlier.is_empty());
                let tried = &mut catch.ok_or("no later revision has a failure")?.retrial;
                require(tried.replace(retrial).is_none(), "it was tried already")?;
            }
            Event::DesignElaborated(design) => {
                require(design.changes.is_empty(), "no change has been approved")?;
                self.begin(design);
            }
            Event::TaskStarted { id, task } => self.start_task(id, task)?,
            Event::TurnGranted { task, millis } => {
                require(
                    self.open.contains(&task) && self[task].granted_ms.is_none(),
                    "its task is not waiting",
                )?;
                self.tasks[task.0].granted_ms = Some(millis);
                self.cluster.count_turn(task);
            }
            Event::WorkerJoined { worker, .. } => self.join(worker)?,
            Event::WorkerLost { worker, .. } => self.cluster.lose(worker),
            Event::JobPlaced { task, worker } => self.place(task, worker)?,
            Event::TurnEnded(turn) => self.end_turn(&turn)?,
            Event::JobEnded(end) => self.end_job(end)?,
            Event::AnalysisEnded { turn, findings, fault } => {
                self.end_task(&turn, Ending::Analysis(findings), fault.is_some())?;
            }
            Event::Proposed(proposal) => {
                self.hear(&proposal);
                self.propose(proposal)?
            }
            Event::FailureExplained { turn, explanation, fault } => {
                self.end_task(&turn, Ending::Explanation(explanation), fault.is_some())?;
            }
            Event::Gated { waypoint, ruling } => self.rule(waypoint, ruling)?,
            Event::FailureConfirmed(confirmation) => self.confirm(confirmation)?,
            Event::WaypointsObserved { sightings } => self.sight(sightings)?,
            Event::RecordingRead(reading) => self.read(reading)?,
            Event::TargetClosed { target } => self.close(target)?,
            Event::AssumptionsExamined { doubt, conflict } => self.examine(doubt, conflict)?,
            Event::RunsExamined(endurance) => self.endure(endurance)?,
            Event::StopRequested { reason } => self.stop = Some(reason),
            Event::HuntEnded(conclusion) => {
                self.check_finished()?;
                let due = self.conclusion();
                let is_idle = due.reason == "unfinished" && conclusion.reason == "nothing-left-to-try";
                require(conclusion.verdict == due.verdict, "its verdict does not follow")?;
                require(conclusion.reason == due.reason || is_idle, "its reason does not follow")?;
                self.ended = Some(conclusion);
            }
        }
        require(!self.settings.approvers.contains(&stamp.actor), "its runner's key is an approver's")
    }

    pub(crate) fn check_finished(&self) -> Checked {
        require(self.open.is_empty(), "a task has not ended")?;
        require(self.suspect.is_none() || self.catch().is_some(), "a failing trace is left unconfirmed")
    }

    /// What the last run did not finish counts as never tried.
    fn resume(&mut self, run: Run) {
        for id in std::mem::take(&mut self.open) {
            let task = &mut self.tasks[id.0];
            (task.ending, task.granted_ms) = (Some((Ending::Lost, self.events)), None);
            self.cut_short.push(id);
        }
        self.forget_cut_short();
        self.clock.deadline_ms = self.clock.elapsed_ms.saturating_add(run.budget_ms);
        (self.ended, self.stop, self.resumed) = (None, None, self.tasks.len());
        self.cluster.disband();
        self.runs.push(run);
    }

    pub(crate) fn forget_cut_short(&mut self) {
        std::mem::take(&mut self.cut_short).into_iter().for_each(|id| self.forget(id));
    }

    pub(crate) fn forget(&mut self, id: TaskId) {
        self.tasks[id.0].is_void = true;
        let task = &self.tasks[id.0].task;
        let attempts = task.job().and_then(|job| self.attempts.get_mut(&(task.lane, job.start, job.goal)));
        attempts.into_iter().for_each(|attempts| attempts.retain(|&other| other != id));
        task.follows().inspect(|job| self.tasks[job.0].followers.retain(|&other| other != id));
    }

    pub(crate) fn has_passed(&self, id: WaypointId) -> bool {
        id.0 < self.gated && self.graph[id].passed().is_some()
    }

    fn start_task(&mut self, id: TaskId, task: Task) -> Checked {
        require(id.0 == self.tasks.len(), "tasks are numbered in order")?;
        let calling = self.settings.plugins.get(task.plugin).ok_or("no such plugin")?.calling;
        let suits = match task.work {
            Work::Job(_) => calling.is_backend(),
            Work::Analysis { .. } => calling == Calling::Analyser,
            Work::Proposal { .. } => matches!(calling, Calling::Proposer | Calling::Adviser),
            Work::Explanation { catch } => calling == Calling::Explainer && catch < self.catches.len(),
        };
        require(suits, "its plugin does other work")?;
        if let Some(job) = task.follows() {
            let followed = self.tasks.get_mut(job.0).filter(|job| job.job_end().is_some());
            followed.ok_or("it follows no job that has ended")?.followers.push(id);
        }
        if let Some(job) = task.job() {
            require(job.revision == self.design.revision, "it is for another model")?;
            require(job.start.0 < self.graph.starts().len(), "no such start")?;
            let start = &self.graph[job.start];
            require(job.back_off <= start.cycles.saturating_sub(start.first.max(1)), "it backs off too far")?;
            require(job.goal.iter().chain(&job.watch).all(|&id| self.has_passed(id)), "no such waypoint")?;
            let held = job.goal.map_or(&[][..], |goal| &self.graph[goal].candidate().holding);
            job.question.map_or(self.check_target(&job.target), |_| Ok(()))?;
            let is_suspect = |id| self.catch().is_none() && self.suspect.and_then(Origin::job) == Some(id);
            let keeps_root = |id| job.goal.is_none() && job.start == self.graph[self.job(id).start].root;
            let shortens =
                job.shortens.map_or(calling != Calling::Shortening, |id| is_suspect(id) && keeps_root(id));
            require(shortens, "it shortens no failing trace")?;
            require(job.holding == held || job.holding.is_empty(), "it holds what its goal does not")?;
            self.check_premises(job)?;
            if let Some(goal) = job.goal {
                let mut after = self.graph[goal].passed().into_iter().flat_map(|passed| &passed.after);
                require(
                    after.all(|&before| start.cycle_of(before).is_some()),
                    "its goal comes after another",
                )?;
                let is_in_time = |most| job.bound.is_some_and(|bound| bound <= most);
                require(
                    job.back_off == 0 && self.bound(job.start, goal).is_none_or(is_in_time),
                    "it may come too late",
                )?;
            }
            if let Some(waypoint) = job.goal.and_then(|goal| self.graph.waypoint_mut(goal)) {
                waypoint.jobs.push(id);
            }
            self.attempts.entry((task.lane, job.start, job.goal)).or_default().push(id);
        }
        self.open.insert(id);
        self.tasks.push(TaskState {
            task,
            event: self.events,
            granted_ms: None,
            spent_ms: 0,
            steps: 0,
            depth: 0,
            reach: 0,
            followers: Vec::new(),
            ending: None,
            is_void: false,
        });
        Ok(())
    }

    fn end_turn(&mut self, turn: &Turn) -> Checked {
        let task = self.tasks.get_mut(turn.task.0).ok_or("no such task")?;
        task.granted_ms.take().ok_or("its task has no turn")?;
        (task.spent_ms, task.steps) =
            (task.spent_ms.saturating_add(turn.millis), task.steps + u64::from(turn.steps));
        (task.depth, task.reach) = (turn.depth, turn.reach);
        let lane = self.lane_ms.entry(task.task.lane).or_default();
        *lane = lane.saturating_add(turn.millis);
        let barren = self.barren_ms.entry(task.task.lane).or_default();
        *barren = barren.saturating_add(if turn.advanced { 0 } else { turn.millis });
        Ok(())
    }

    fn end_task(&mut self, turn: &Turn, ending: Ending, in_error: bool) -> Checked {
        self.end_turn(turn)?;
        let task = &mut self.tasks[turn.task.0];
        let suits = matches!(
            (&task.task.work, &ending),
            (Work::Job(_), Ending::Job(_))
                | (Work::Analysis { .. }, Ending::Analysis(_))
                | (Work::Proposal { .. }, Ending::Proposal(_))
                | (Work::Explanation { .. }, Ending::Explanation(_))
        );
        require(suits, "its task is of another kind")?;
        task.ending = Some((ending, self.events));
        self.errors[task.task.plugin] += u32::from(in_error);
        self.open.remove(&turn.task);
        self.cut_short
            .extend(matches!(turn.halt, Some(Halt::Cancelled | Halt::Overran)).then_some(turn.task));
        self.unseat(turn)
    }

    fn end_job(&mut self, end: JobEnd) -> Checked {
        let (id, outcome, proof, traces) = (end.turn.task, end.outcome, end.proof, end.traces.clone());
        let arrives = traces.iter().any(|trace| trace.reaches_goal);
        require((outcome == Outcome::Reached) == arrives, "its outcome and its traces disagree")?;
        let negative = matches!(outcome, Outcome::Unreachable | Outcome::Vacuous);
        require(proof.is_none() || negative, "its outcome and its proof disagree")?;
        require(proof.is_some() || outcome != Outcome::Vacuous, "it is vacuous with no proof")?;
        let is_known = |&place: &usize| place < self.design.target.len();
        require(end.unseen.iter().flatten().chain(&end.dormant).all(is_known), "no such target")?;
        self.cut_short.extend(end.unchecked.then_some(id));
        let (dormant, unseen) = (end.dormant.clone(), end.unseen.clone());
        self.end_task(&end.turn.clone(), Ending::Job(end), outcome == Outcome::Error)?;

        let job = self.job(id).clone();
        if let Some(proof) = proof.filter(|_| job.is_whole()) {
            self.note_proof(&job.target, proof, &dormant);
        }
        self.learn(id, unseen);
        let first = self.first_cycle(&job);
        for (place, trace) in traces.iter().enumerate() {
            require(
                first < trace.cycles && (first.max(1)..=trace.cycles).contains(&trace.onward),
                "no such cycle",
            )?;
            self.longest = self.longest.max(trace.cycles);
            if job.question.is_some() {
                continue;
            }
            let origin = Origin::Job(id, place);
            let is_shorter = |known| job.shortens.is_some() && trace.cycles < self.validation(known).cycles;
            if trace.fails && self.catch().is_none() && self.suspect.is_none_or(is_shorter) {
                self.suspect = Some(origin);
            }
            // Where one target fails, another may be near.
            let is_start = if trace.fails { job.target.is_some() } else { job.back_off == 0 && !negative };
            if is_start {
                let Start { mut path, root, .. } = self.graph[job.start].clone();
                path.retain(|&(_, cycle)| job.back_off == 0 || cycle < first);
                path.extend(job.goal.filter(|_| trace.reaches_goal).map(|goal| (goal, trace.cycles - 1)));
                let (origin, arrived) = (Some(origin), trace.reaches_goal);
                self.graph.add_start(
                    Start { origin, cycles: trace.onward, first, arrived, path, root },
                    &trace.state,
                );
            }
        }
        Ok(())
    }

    fn propose(&mut self, Proposal { turn, offers, fault, is_inherited, .. }: Proposal) -> Checked {
        if let Some(turn) = &turn {
            self.end_task(turn, Ending::Proposal(offers.len()), fault.is_some())?;
        }
        let (source, event) = (turn.map(|turn| turn.task), self.events);
        self.inherited.extend(is_inherited.then_some(event));
        for (place, offer) in (1..).zip(offers) {
            let rank = offer.candidate.rank.unwrap_or(place);
            self.graph.add_waypoint(offer, rank, source, event);
        }
        Ok(())
    }

    fn rule(&mut self, id: WaypointId, ruling: Ruling) -> Checked {
        require(id.0 == self.gated, "the gate rules on candidates in order")?;
        if let Ruling::Passed(passed) = &ruling {
            require(
                passed.after.iter().all(|&before| self.has_passed(before)),
                "it comes after no waypoint",
            )?;
            let names =
                &self.graph.waypoint_mut(id).ok_or("no such candidate")?.offer.candidate.after.clone();
            let is_named = |it: &Waypoint| it.passed().is_some() && names.contains(&it.candidate().id);
            let is_whole = self.graph.waypoints().all(|(id, it)| !is_named(it) || passed.after.contains(&id));
            require(is_whole, "it leaves out what it comes after")?;
            self.graph.link(id, &passed.after);
        }
        self.graph.waypoint_mut(id).ok_or("no such candidate")?.ruling = Some(ruling);
        self.gated += 1;
        Ok(())
    }
}
