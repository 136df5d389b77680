//! Winds a hunt up: the search has stopped, and each failure gets its verdict and its story within the budget.

use super::*;
use crate::tuning::wind_up::*;

impl Planner<'_> {
    pub fn wind_up(&self) -> Step {
        if let Some(task) = self.open().find(|&id| self[id].granted_ms.is_none()) {
            return self.grant(task);
        }
        let next = self.explain().filter(|_| self.has_spare_core()).or_else(|| self.retire());
        next.unwrap_or_else(|| match self.hunt.approved {
            _ if self.is_searching() => Step::Wait,
            Some(_) if self.open().next().is_some() => Step::Wait,
            Some(request) => Step::Adopt(request),
            None => self.end(),
        })
    }

    /// The next step once no search runs, and none will.
    pub fn end(&self) -> Step {
        let advice = || self.last_check().map(Step::CheckOverconstraint);
        let induction = || self.lacks_induction_check().then_some(Step::CheckInduction);
        self.inquire().or_else(advice).or_else(induction).unwrap_or(Step::End)
    }

    /// What is left of the budget, with the overtime for winding up.
    fn left_ms(&self) -> u64 {
        let overtime = self.hunt.run().budget_ms / OVERTIME_SHARE;
        self.hunt.deadline_ms().saturating_add(overtime).saturating_sub(self.hunt.elapsed_ms())
    }

    /// Whether another task of the winding up may start. The first failure has its own in any case.
    pub fn has_time(&self) -> bool {
        self.left_ms() > 0 || self.hunt.closed == 0
    }

    /// Whether the counterexamples that lack a story need what is left of the budget, at the pace of those so far.
    pub fn is_late_with_stories(&self) -> bool {
        let all = &self.hunt.counterexamples;
        let due = all.iter().filter(|it| it.explainers.is_empty()).count() as u64;
        let spent = self.lanes.time_ms.get(&Lane::Explain).map_or(0, |it| it.0);
        due * spent / (all.len() as u64 - due).max(1) >= self.left_ms() * self.width() as u64
    }

    pub fn within_budget(&self, millis: u64) -> u64 {
        millis.min(self.left_ms().max(LEAST_MS))
    }

    /// Starts an explainer on the earliest counterexample that lacks one. Those of one counterexample go one after
    /// another, since each hears what those before it said.
    pub fn explain(&self) -> Option<Step> {
        let all = self.hunt.counterexamples.iter().enumerate().filter(|_| !self.is_interrupted());
        let mut due = all.filter(|(place, it)| !it.failure.is_long() && (*place == 0 || self.left_ms() > 0));
        due.find_map(|(counterexample, Counterexample { failure, explainers, .. })| {
            let asked = || explainers.iter().filter(|&&id| !self[id].is_void).map(|&id| &self.hunt[id]);
            let mut plugins =
                self.plugins(PluginKind::Explainer).filter(|_| asked().all(|it| it.ending.is_some()));
            let plugin = plugins.find(|&plugin| asked().all(|task| task.plugin != plugin))?;
            let time = EXPLAINER_MS.max(self.round_age_ms() / EXPLAINER_SHARE);
            let limits =
                Limits::total(self.within_budget(time + u64::from(failure.cycles) / EXPLAINED_CYCLES_PER_MS));
            Some(Lane::Explain.start(plugin, 0, limits, Work::Explanation { counterexample }))
        })
    }
}
