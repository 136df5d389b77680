//! When an LLM is asked. Its lane takes no core and none of the other lanes' time.
//!
//! A call is slow and may cost money, so the next one waits until there is news of the last one's candidates.

use super::*;
use crate::tuning::llm::*;

impl Planner<'_> {
    /// The plugin whose turn it is to ask the LLM, if any may.
    pub fn adviser(&self) -> Option<usize> {
        self.hunt.run().llm.as_ref().filter(|_| self.hunt.llm_stop_reason().is_none())?;
        let plugins = &self.hunt.settings.plugins;
        let advisers = (0..plugins.len()).filter(|&place| plugins[place].kind == PluginKind::Adviser);
        advisers.cycle().nth(self.hunt.replies_of_run().count())
    }

    /// The LLM lane's step, if it has one. `is_idle` says that no other lane has anything to do.
    pub fn ask_llm(&self, is_idle: bool) -> Option<Step> {
        match self.hunt.open_llm_call() {
            Some((task, _)) if self[task].granted_ms.is_none() => Some(self.grant(task)),
            Some(_) => self.hunt.is_paused().then_some(Step::Wait),
            None => {
                let call = self.call_llm(About::Start).filter(|_| is_idle || self.has_news())?;
                // Once its first waypoints have led nowhere, the LLM also hears what a proof lacks.
                let is_for_proof = self.hunt.is_proof_expected() || !self.hunt.llm_replies.is_empty();
                match is_for_proof && self.lacks_induction_check() {
                    true => Some(if self.has_spare_core() { Step::CheckInduction } else { Step::Wait }),
                    false => Some(call),
                }
            }
        }
    }

    pub fn call_llm(&self, about: About) -> Option<Step> {
        Some(Lane::Llm.start(self.adviser()?, 0, Limits::default(), Work::Proposal { about }))
    }

    /// Whether enough has happened since the last reply to be worth a call.
    fn has_news(&self) -> bool {
        let Some(last) = self.hunt.replies_of_run().next_back() else {
            let waits = self.hunt.run().llm.as_ref().is_some_and(|it| it.waits);
            return waits || self.hunt.elapsed_ms() >= OPENING_MS;
        };
        let since = self.hunt.all_tasks().rev().take_while(|(_, task)| task.event > last.event);
        if last.is_cancelled {
            // While properties keep falling, each would cancel a call and waste it.
            let cancelled = self.hunt.replies_of_run().filter(|reply| reply.is_cancelled).count();
            return since.map(|it| it.1.spent_ms).sum::<u64>()
                >= (OPENING_MS << cancelled.min(6)).min(MOST_MS);
        }
        let offered = self.hunt.graph.waypoints().filter(|(_, it)| it.event == last.event);
        let (helpers, waypoints): (Vec<_>, Vec<_>) =
            offered.filter(|(_, it)| it.passed().is_some()).partition(|(_, it)| it.candidate().unreachable);
        let time = |lane| {
            since.clone().filter(|&(id, _)| self[id].lane == lane).map(|it| it.1.spent_ms).sum::<u64>()
        };
        let is_proving = self.open_in(Lane::Prove).next().is_some() && time(Lane::Prove) < PROVING_MS;
        if is_proving && helpers.iter().any(|&(id, _)| self.hunt.standing(id).is_open()) {
            return false;
        }
        let (mut passed, guided) = (waypoints.into_iter().peekable(), time(Lane::Guided));
        let is_idle = || self.open_in(Lane::Guided).next().is_none() && self.agenda().is_none();
        passed.peek().is_none()
            || guided >= MOST_MS
            || guided >= LEAST_MS * self.hunt.replies_of_run().count() as u64
                && passed.all(|(id, _)| self.is_tried(id))
            || is_idle()
    }

    /// Whether more time is unlikely to bring more to say of a waypoint.
    fn is_tried(&self, id: WaypointId) -> bool {
        let has_ended = |jobs: &[TaskId], misses: usize| {
            let is_final = |job: &TaskId| {
                matches!(self.hunt[*job].outcome(), Some(Outcome::Unreachable | Outcome::Vacuous))
            };
            jobs.iter().filter(|&&job| self.hunt[job].ending.is_some()).count() >= misses
                || jobs.iter().any(is_final)
        };
        let arrival =
            |id| self.hunt.graph.starts().find(|(_, start)| start.arrived && start.last() == Some(id));
        let waypoint = &self.hunt.graph[id];
        let jobs: Vec<TaskId> =
            waypoint.jobs.iter().copied().filter(|&job| self[job].lane == Lane::Guided).collect();
        match arrival(id) {
            // The second search for the target comes after the analysis of the first.
            Some((start, _)) => {
                self.hunt.graph.successors(Some(id)).next().is_some()
                    || has_ended(self.attempts(Lane::Guided, start, None), 2)
            }
            None if self.hunt.status(waypoint) == Status::Refuted => true,
            None if jobs.iter().any(|&job| self.hunt[job].ending.is_none()) => false,
            None => {
                waypoint.passed().is_some_and(|it| it.after.iter().any(|&before| arrival(before).is_none()))
                    || has_ended(&jobs, MISSES)
            }
        }
    }
}
