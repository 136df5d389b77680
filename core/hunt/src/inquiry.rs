//! Questions beside the search: whether proved assertions ever ask for anything, and which waypoints a failure needs.

use crate::proving::start;
use crate::*;

/// Where the verdict needs them, antecedents get the rest of the budget. Otherwise they get this part of the hunt's
/// age, and at least this long. With no budget left they get the least.
const ANTECEDENT_SHARE: u64 = 2;
const ANTECEDENT_MS: u64 = 4000;
const LEAST_ANTECEDENT_MS: u64 = 200;
/// While other assertions are still hunted, they get this part of it.
const EARLY_SHARE: u64 = 6;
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
        let next = is_due.then(|| self.ask_antecedent(None).or_else(|| self.ask_necessity())).flatten();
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

    /// An assertion that is proved must not wait for the others to learn whether it is checked.
    pub(crate) fn inquire_early(&self) -> Option<Step> {
        match self.open_tasks().find(|(_, open)| open.task.lane == Lane::Inquire) {
            Some((task, open)) => (open.granted_ms.is_none() && self.can_run(task)).then(|| self.grant(task)),
            None => self.ask_antecedent(Some(self.elapsed_ms() / EARLY_SHARE)),
        }
    }

    /// The places in the target that would be proved if they were seen to be checked.
    pub fn unchecked(&self) -> impl Iterator<Item = usize> {
        let goes_on = !self.is_from_snapshot() && self.endurance.as_ref().is_none_or(|it| it.runs.go_on());
        self.unseen.iter().flatten().copied().filter(move |&place| {
            let proof = self.proof_of(place).filter(|proof| !proof.is_vacuous());
            goes_on && self.is_final(proof) && self.antecedent(place) == Antecedent::NotSeen
        })
    }

    fn ask_antecedent(&self, share_ms: Option<u64>) -> Option<Step> {
        let open = self.unchecked().map(|place| Question::Antecedent { place });
        let open: Vec<_> = open.filter(|question| !self.answers.contains_key(question)).collect();
        open.first()?;
        let left = self.deadline_ms().saturating_sub(self.elapsed_ms());
        let millis = match (share_ms, self.design.aim.vacuity) {
            (Some(millis), _) => millis,
            (_, Vacuity::Refused) if left > LEAST_ANTECEDENT_MS => self.run().budget_ms,
            _ => (self.elapsed_ms() / ANTECEDENT_SHARE).max(ANTECEDENT_MS).min(left).max(LEAST_ANTECEDENT_MS),
        };
        let most_ms = left.max(LEAST_ANTECEDENT_MS);
        self.ask(open, (millis, most_ms), |question| matches!(question, Question::Antecedent { .. }))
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
        self.ask(open.collect(), (millis, millis), |question| matches!(question, Question::Without { .. }))
    }

    /// The shortest try that is due at an open question, if this run has not used up `wall_ms` on their kind.
    /// It takes at most `most_ms`.
    fn ask(
        &self,
        open: Vec<Question>,
        (wall_ms, most_ms): (u64, u64),
        is_of_kind: fn(Question) -> bool,
    ) -> Option<Step> {
        let all = self.attempts(Lane::Inquire, StartId::RESET, None).iter().copied();
        let asked: Vec<TaskId> =
            all.filter(|&id| id.0 >= self.resumed && self.job(id).question.is_some_and(is_of_kind)).collect();
        let cost = |&id: &TaskId| match self[id].ending {
            Some(_) => self[id].spent_ms,
            None => self[id].task.limits.total_ms.unwrap_or(0),
        };
        let budget = wall_ms.saturating_mul(self.width() as u64);
        let left = budget.saturating_sub(asked.iter().map(cost).sum()).min(wall_ms).min(most_ms);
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
