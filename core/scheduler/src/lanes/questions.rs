//! Questions beside the search: whether proved assertions ever ask for anything, and which waypoints a failure needs.
//! The provers ask for a run of the minimum length, in `provers.rs`.

use std::collections::BTreeMap;

use super::*;
use crate::tuning::questions::*;

impl Planner<'_> {
    /// The next step of the questions that follow the search. `None` once they are done.
    pub fn inquire(&self) -> Option<Step> {
        if let Some(task) = self.open().find(|&id| self[id].granted_ms.is_none()) {
            return Some(self.grant(task));
        }
        let open = self.open().count();
        let is_due = !self.is_interrupted() && !self.hunt.is_from_snapshot() && open < self.width();
        let next =
            || self.ask_antecedent(None).or_else(|| self.ask_necessity()).or_else(|| self.settle_helper());
        let next = is_due.then(next).flatten();
        next.or((open > 0).then_some(Step::Wait))
    }

    /// Whether another job has settled this task's question.
    pub fn is_answered(&self, id: TaskId) -> bool {
        match self.hunt[id].job().and_then(Job::question) {
            Some(Question::Antecedent { place }) if self.hunt.antecedent(place) != Antecedent::NotSeen => {
                true
            }
            Some(Question::MinRunLength) => !self.hunt.lacks_long_run(),
            question => question.and_then(|it| self.hunt.answer(it)).is_some(),
        }
    }

    /// Asks about antecedents during the search, so that a proved assertion need not wait for the others.
    pub fn inquire_early(&self) -> Option<Step> {
        match self.open_in(Lane::Inquire).next() {
            Some(task) => self.turn_for(task),
            None => self.ask_antecedent(Some(self.hunt.elapsed_ms() / EARLY_SHARE)),
        }
    }

    fn ask_antecedent(&self, share_ms: Option<u64>) -> Option<Step> {
        let open = self.hunt.awaiting_antecedents().map(|place| Question::Antecedent { place });
        let open: Vec<_> = open.filter(|&question| self.hunt.answer(question).is_none()).collect();
        open.first()?;
        let left = self.hunt.deadline_ms().saturating_sub(self.hunt.elapsed_ms());
        let millis = match (share_ms, self.hunt.design.selection.vacuity) {
            (Some(millis), _) => millis,
            (_, Vacuity::Refused) if left > LEAST_ANTECEDENT_MS => self.hunt.run().budget_ms,
            _ => (self.hunt.elapsed_ms() / ANTECEDENT_SHARE)
                .max(ANTECEDENT_MS)
                .min(left)
                .max(LEAST_ANTECEDENT_MS),
        };
        let most_ms = left.max(LEAST_ANTECEDENT_MS);
        self.ask(open, (millis, most_ms), |question| matches!(question, Question::Antecedent { .. }))
    }

    /// Asks which waypoints a failure needs: a person's hints first, then the easiest, which are nearest the failure.
    fn ask_necessity(&self) -> Option<Step> {
        let hits = self.hunt.counterexamples.iter().flat_map(|counterexample| {
            // The question is about the predicate alone, so for such a waypoint the answer would mislead.
            let own = counterexample.hits.iter().flatten().filter(|it| !it.holds_earlier);
            own.rev().map(|it| (counterexample.failure.assertion, it.waypoint))
        });
        let mut hits: Vec<_> = hits.collect();
        hits.sort_by_key(|&(_, waypoint)| self.hunt.graph[waypoint].source.is_some());
        let all = hits.into_iter().map(|(assertion, waypoint)| Question::Without { assertion, waypoint });
        let open = all.filter(|&question| self.hunt.answer(question).is_none());
        let own = (self.hunt.elapsed_ms() / NECESSITY_SHARE).clamp(NECESSITY_MS.0, NECESSITY_MS.1);
        let millis = self.hunt.run().necessity_ms.unwrap_or(own);
        self.ask(open.collect(), (millis, millis), |question| matches!(question, Question::Without { .. }))
    }

    /// The time that a try has taken, or all that it may take if it is still open.
    pub fn cost_ms(&self, id: TaskId) -> u64 {
        match self.hunt[id].ending {
            Some(_) => self.hunt[id].spent_ms,
            None => self[id].limits.total_ms.unwrap_or(0),
        }
    }

    /// Starts the shortest try that is due at an open question, if this run has not used up `wall_ms` on questions of
    /// that kind. The try takes at most `most_ms`.
    fn ask(
        &self,
        open: Vec<Question>,
        (wall_ms, most_ms): (u64, u64),
        is_of_kind: fn(Question) -> bool,
    ) -> Option<Step> {
        let all = self.attempts(Lane::Inquire, StartId::RESET, None).iter().copied();
        let asked: Vec<TaskId> = all
            .filter(|&id| id.0 >= self.lanes.resumed && self.hunt.job(id).question().is_some_and(is_of_kind))
            .collect();
        let budget = wall_ms.saturating_mul(self.width() as u64);
        let left =
            budget.saturating_sub(asked.iter().map(|&id| self.cost_ms(id)).sum()).min(wall_ms).min(most_ms);
        let first_ms = (budget / FIRST_SHARE / open.len().max(1) as u64).clamp(FIRST_MS.0, FIRST_MS.1);
        let mut by_question = BTreeMap::<_, Vec<TaskId>>::new();
        asked.iter().for_each(|&id| by_question.entry(self.hunt.job(id).question()).or_default().push(id));
        let tries = open.into_iter().flat_map(|question| {
            let own = by_question.get(&Some(question)).map_or(&[][..], Vec::as_slice);
            self.searchers().enumerate().filter_map(move |(order, plugin)| {
                Some((self.slice(plugin, own, first_ms)?, order, plugin, question))
            })
        });
        let (millis, _, plugin, question) = tries.min_by_key(|&(millis, order, ..)| (millis, order))?;
        let work = Work::Job(self.asking(plugin, question));
        let limits = Limits::total(millis.min(left));
        (millis <= LEAST_SHARE_OF_TRY * left).then(|| Lane::Inquire.start(plugin, 0, limits, work))
    }
}
