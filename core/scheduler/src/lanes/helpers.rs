//! What is owed to helpers once the search is over, and when to look at why a proof does not close.

use super::*;
use crate::tuning::helpers::*;

impl Planner<'_> {
    /// Whether a proof may be what the hunt lacks, and the evidence does not say what stands in its way.
    pub fn lacks_induction_check(&self) -> bool {
        let (hunt, selection) = (self.hunt, &self.hunt.design.selection);
        let is_for_proof = selection.depth.is_none() && !selection.is_for_covers && !hunt.is_from_snapshot();
        is_for_proof
            && self.first_prover().is_some()
            && self.hunted().any(|it| hunt.properties[it].proof.is_none())
            && hunt.elapsed_ms() < hunt.advice_deadline_ms()
            && !self.is_interrupted()
            && !hunt.has_fresh_induction()
    }

    /// Starts a prover on a helper that the proof of the target has left undecided.
    pub fn settle_helper(&self) -> Option<Step> {
        let is_proved = |&place: &usize| self.hunt.properties[place].proof.is_some();
        self.hunt.unfailed_properties().find(is_proved).filter(|_| self.hunt.stop.is_none())?;
        let plugin = self.plugins(PluginKind::Proving).find(|&it| !self.is_expensive(it))?;
        let tries = |helper| self.attempts(Lane::Inquire, StartId::RESET, Some(helper));
        let untried = self
            .hunt
            .helpers()
            .map(|it| it.0)
            .filter(|&id| self.hunt.standing(id).is_open() && tries(id).is_empty());
        let helper = untried.clone().next()?;
        let spent = self.hunt.helpers().flat_map(|it| tries(it.0)).map(|&id| self.cost_ms(id)).sum();
        let wall_ms = (self.hunt.elapsed_ms() / SETTLING_SHARE).max(SETTLING_MS);
        let left =
            ((wall_ms * self.width() as u64).checked_sub(spent)? / untried.count() as u64).min(wall_ms);
        let kind = JobKind::Waypoint {
            waypoint: helper,
            holding: Vec::new(),
            properties: self.hunt.unfailed_properties().collect(),
        };
        let work = Work::Job(self.informed(plugin, Job::new(kind, StartId::RESET)));
        Some(Lane::Inquire.start(plugin, 0, Limits::total(self.within_budget(left)), work))
    }
}
