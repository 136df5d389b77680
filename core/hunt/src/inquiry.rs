//! Once the search is over: whether proved assertions ever ask for anything, and which waypoints a failure needs.

use crate::proving::start;
use crate::*;

/// Antecedents get this part of the hunt's age, and at least this long. With no budget left they get the least.
const ANTECEDENT_SHARE: u64 = 2;
const ANTECEDENT_MS: u64 = 4000;
const LEAST_ANTECEDENT_MS: u64 = 200;
/// Somebody is waiting for the failure, so necessity gets this part of the hunt's age, within these limits.
const NECESSITY_SHARE: u64 = 24;
const NECESSITY_MS: (u64, u64) = (10, 2000);
/// A first try has this part of a question's time, within these limits.
const FIRST_SHARE: u64 = 4;
const FIRST_MS: (u64, u64) = (5, 50);

impl State {
    /// `None` once it is done.
    pub(crate) fn inquire(&self) -> Option<Step> {
        if let Some((task, _)) = self.open_tasks().find(|(_, task)| task.granted_ms.is_none()) {
            return Some(self.grant(task));
        }
        let is_due =
            self.stop != Some(Stop::User) && !self.is_from_snapshot() && self.open.len() < self.width();
        let next = is_due.then(|| self.ask_antecedent().or_else(|| self.ask_necessity())).flatten();
        next.or((!self.open.is_empty()).then_some(Step::Wait))
    }

    /// Another job has settled its question.
    pub(crate) fn is_answered(&self, task: &Task) -> bool {
        match task.job().and_then(|job| job.question) {
            Some(Question::Antecedent { place }) if self.antecedent(place) != Antecedent::NotSeen => true,
            Some(Question::Lifetime) => !self.lacks_lifetime(),
            Some(question) => self.answers.contains_key(&question),
            None => false,
        }
    }

    fn ask_antecedent(&self) -> Option<Step> {
        let is_open = |&&place: &&usize| {
            let proof = self.proof_of(place).filter(|proof| !proof.is_vacuous());
            self.is_final(proof) && self.antecedent(place) == Antecedent::NotSeen
        };
        let open = self.unseen.iter().flatten().filter(is_open).map(|&place| Question::Antecedent { place });
        let open = open.filter(|question| !self.answers.contains_key(question));
        let left = self.deadline_ms().saturating_sub(self.elapsed_ms()).max(LEAST_ANTECEDENT_MS);
        let millis = (self.elapsed_ms() / ANTECEDENT_SHARE).max(ANTECEDENT_MS).min(left);
        self.ask(open.collect(), millis, |question| matches!(question, Question::Antecedent { .. }))
    }

    /// A person's hints come first, and then those nearest the failure, which are the easiest.
    fn ask_necessity(&self) -> Option<Step> {
        let sightings = self.catches.iter().flat_map(|catch| {
            // The question is about the predicate alone, so for such a waypoint the answer would mislead.
            let own = catch.sightings.iter().flatten().filter(|it| !it.holds_earlier);
            own.rev().map(|it| (catch.failure.assertion, it.waypoint))
        });
        let mut sightings: Vec<_> = sightings.collect();
        sightings.sort_by_key(|&(_, waypoint)| self.graph[waypoint].source.is_some());
        let all =
            sightings.into_iter().map(|(assertion, waypoint)| Question::Without { assertion, waypoint });
        let open = all.filter(|question| !self.answers.contains_key(question));
        let own = (self.elapsed_ms() / NECESSITY_SHARE).clamp(NECESSITY_MS.0, NECESSITY_MS.1);
        let millis = self.run().necessity_ms.unwrap_or(own);
        self.ask(open.collect(), millis, |question| matches!(question, Question::Without { .. }))
    }

    /// The shortest try that is due at an open question, if this run has not used up `wall_ms` on their kind.
    fn ask(&self, open: Vec<Question>, wall_ms: u64, is_of_kind: fn(Question) -> bool) -> Option<Step> {
        let all = self.attempts(Lane::Inquire, StartId::RESET, None).iter().copied();
        let asked: Vec<TaskId> =
            all.filter(|&id| id.0 >= self.resumed && self.job(id).question.is_some_and(is_of_kind)).collect();
        let cost = |&id: &TaskId| match self[id].ending {
            Some(_) => self[id].spent_ms,
            None => self[id].task.limits.total_ms.unwrap_or(0),
        };
        let budget = wall_ms.saturating_mul(self.width() as u64);
        let left = budget.saturating_sub(asked.iter().map(cost).sum()).min(wall_ms);
        let first_ms = (budget / FIRST_SHARE / open.len().max(1) as u64).clamp(FIRST_MS.0, FIRST_MS.1);
        let tries = open.into_iter().flat_map(|question| {
            let own: Vec<_> =
                asked.iter().copied().filter(|&id| self.job(id).question == Some(question)).collect();
            self.searchers().enumerate().filter_map(move |(order, plugin)| {
                Some((self.slice(plugin, &own, first_ms)?, order, plugin, question))
            })
        });
        let (millis, _, plugin, question) = tries.min_by_key(|&(millis, order, ..)| (millis, order))?;
        (millis <= 2 * left)
            .then(|| start(plugin, Lane::Inquire, Some(millis.min(left)), self.asking(plugin, question)))
    }
}
