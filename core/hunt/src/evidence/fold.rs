//! Folds an event into the evidence, if it is allowed there. No policy of the search belongs here, so
//! that every later version reads a ledger alike.

use super::*;

/// When and by whom an event was signed, and its hash.
#[derive(Clone, Debug, Default)]
pub struct Stamp {
    /// The event's time, since the Unix epoch.
    pub time_ms: u64,
    pub hash: Hash,
    /// The signer's public key.
    pub actor: String,
    /// The key of the signed request that brought the event, if one did, and whether it signed as an approver.
    pub author: Option<String>,
    pub decides: bool,
    /// The hash of that signed request.
    pub signed_request: Option<Hash>,
}

/// An event that is not allowed where it stands. The evidence is of no use after one.
#[derive(Debug, thiserror::Error)]
#[error("event {number} is not allowed where it stands: {reason}")]
pub struct IllegalEvent {
    pub number: u32,
    /// The rule that the event breaks.
    pub reason: &'static str,
}

pub(super) type Checked<T = ()> = Result<T, &'static str>;

pub(super) fn require(holds: bool, otherwise: &'static str) -> Checked {
    holds.then_some(()).ok_or(otherwise)
}

impl Evidence {
    pub fn apply(&mut self, stamp: Stamp, event: Event) -> Result<(), IllegalEvent> {
        // A signed request or a patch may come while no run is under way.
        let is_timed = stamp.author.is_none() && !event.is_of_patches();
        if is_timed && !matches!(event, Event::HuntStarted(_) | Event::HuntResumed(_)) {
            self.clock.elapsed_ms = self.elapsed_ms_at(stamp.time_ms);
        }
        self.absorb(&stamp, event).map_err(|reason| IllegalEvent { number: self.events, reason })?;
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
        let is_new = stamp.signed_request.is_none_or(|hash| self.signed_requests.insert(hash));
        require(is_new, "its letter came before")?;
        require(!stamp.decides || matches!(event, Event::ChangeDecided(_)), "it is signed as a decision")?;
        let may_follow_end = is_personal || event.is_of_patches() || matches!(event, Event::HuntResumed(_));
        require(self.ended.is_none() || may_follow_end, "the hunt has ended")?;
        let is_settings = matches!(event, Event::HuntStarted(_));
        require((self.events == 0) == is_settings, "a hunt starts with its settings")?;
        let is_design = matches!(event, Event::DesignElaborated(_));
        require((self.events == 1) == is_design, "the design comes second")?;
        let is_start = matches!(event, Event::TaskStarted { .. });
        require(is_start || event.task().is_none_or(|id| self.open.contains(&id)), "its task is not open")?;
        event.turn().inspect(|turn| self.end_turn(turn));
        let was_checking = self.is_checking;
        self.is_checking &= !event.ends_check();
        match event {
            Event::HuntStarted(settings) => {
                self.resume(settings.run.clone());
                self.settings = settings;
            }
            Event::HuntResumed(run) => {
                require(run.added_plugins.iter().all(|it| it.kind.is_backend()), "only a backend can join")?;
                self.settings.plugins.extend_from_slice(&run.added_plugins);
                self.resume(run)
            }
            Event::DesignElaborated(design) => {
                require(design.changes.is_empty(), "no change has been approved")?;
                self.begin(design);
            }
            Event::RecordingRead(imported) => self.import(imported)?,
            Event::Proposed(proposal) => self.propose(proposal)?,
            Event::Gated { waypoint, ruling } => self.graph.rule(waypoint, ruling)?,
            Event::TaskStarted { id, task } => self.start_task(id, task)?,
            Event::TurnGranted { .. } | Event::TurnEnded(_) | Event::JobPlaced { .. } => {}
            Event::WorkerJoined { worker, .. } => self.workers.join(worker),
            Event::WorkerLost { worker, .. } => self.workers.lose(worker),
            Event::JobEnded(end) => self.end_job(end)?,
            Event::AnalysisEnded { turn, findings, .. } => {
                self.end_task(turn.task, Ending::Analysis(findings))?
            }
            Event::FailureExplained { turn, explanation, .. } => {
                self.end_task(turn.task, Ending::Explanation(explanation))?
            }
            Event::FailureConfirmed(confirmation) => self.confirm(confirmation)?,
            Event::WaypointsObserved { hits } => self.note_hits(hits)?,
            Event::FailureRetried(retrial) => self.note_retrial(retrial)?,
            Event::TargetClosed { target } => self.close(target)?,
            Event::AssumptionsExamined { check, conflict } => self.note_overconstraint(check, conflict)?,
            Event::RunsExamined(check) => self.note_dead_ends(check, was_checking)?,
            Event::InductionExamined(check) => self.note_induction(check)?,
            Event::DepthChecked { job, result } => self.note_depth(job, result)?,
            Event::ChangeRequested(request) => self.request(request, stamp)?,
            Event::ChangeDecided(decision) => self.decide(decision, stamp)?,
            Event::RevisionAdopted { request } => self.adopt(request)?,
            Event::PatchesAsked(request) => self.note_patch_request(*request)?,
            Event::PatchTried(patch) => self.note_patch(patch)?,
            Event::PatchSearchEnded(search) => self.note_patch_search(search)?,
            Event::CheckStarted {} => {
                require(!was_checking, "another check has not ended")?;
                self.is_checking = true;
            }
            Event::CheckAbandoned {} => require(was_checking, "no check has started")?,
            Event::StopRequested { reason } => self.stop = Some(reason),
            Event::HuntEnded(conclusion) => {
                self.check_finished()?;
                let due = self.conclusion();
                require(conclusion.verdict == due.verdict, "its verdict does not follow")?;
                require([due, self.final_conclusion()].contains(&conclusion), "its reason does not follow")?;
                self.ended = Some(conclusion);
            }
        }
        require(!self.settings.approvers.contains(&stamp.actor), "its runner's key is an approver's")
    }

    pub(super) fn check_finished(&self) -> Checked {
        require(self.open.is_empty(), "a task has not ended")?;
        require(!self.is_checking, "a check has not ended")?;
        require(self.unconfirmed.is_none() && self.waiting.is_empty(), "a failing trace is left unconfirmed")
    }

    /// Starts a run. No task, check or worker outlives the run before it.
    fn resume(&mut self, run: Run) {
        for id in std::mem::take(&mut self.open) {
            self.tasks[id.0].ending = Some((Ending::Lost, self.events));
        }
        self.clock.deadline_ms = self.clock.elapsed_ms.saturating_add(run.budget_ms);
        (self.ended, self.stop, self.is_checking) = (None, None, false);
        self.workers.up.clear();
        self.runs.push(run);
    }

    fn propose(&mut self, proposal: Proposal) -> Checked {
        self.note_llm_reply(&proposal);
        let (source, event) = (proposal.turn.map(|turn| turn.task), self.events);
        source.map_or(Ok(()), |id| self.end_task(id, Ending::Proposal(proposal.offers.len())))?;
        self.inherited.extend(proposal.is_inherited.then_some(event));
        for (place, offer) in (1..).zip(proposal.offers) {
            let rank = offer.candidate.rank.unwrap_or(place);
            self.graph.add_waypoint(offer, rank, source, event);
        }
        Ok(())
    }

    fn note_overconstraint(&mut self, check: OverconstraintCheck, conflict: Option<Conflict>) -> Checked {
        require(check.start().0 < self.graph.starts().len(), "no such start")?;
        match check {
            OverconstraintCheck::Runs { .. } => {}
            OverconstraintCheck::Target { property } => {
                drop(self.read_properties(property.map(|it| vec![it]))?)
            }
            OverconstraintCheck::Waypoint { waypoint, .. } => {
                require(self.graph.has_passed(waypoint), "no such waypoint")?
            }
        }
        self.overconstraints.push((check, conflict));
        Ok(())
    }

    fn note_dead_ends(&mut self, dead_ends: DeadEndCheck, was_checking: bool) -> Checked {
        // Beside the check, a proof that all runs end may have taken the place of the one that waited.
        let is_due = self.lacks_dead_end_check() || was_checking && self.may_check_dead_ends();
        require(is_due, "no proof waits for it")?;
        if let Runs::End { cycles, conflict } = &dead_ends.runs {
            let check =
                OverconstraintCheck::Runs { start: StartId::RESET, cycles: cycles.unwrap_or(u32::MAX) };
            self.overconstraints.push((check, conflict.clone()));
        }
        self.dead_ends = Some(dead_ends);
        Ok(())
    }
}
