//! The lane that takes one property at a time, so that no other stands in the way of its verdict. Its job has only that
//! property's cone.

use super::*;
use crate::tuning::alone::*;

impl Planner<'_> {
    /// Starts the shortest try that is due. Each property goes to a prover, and then to bounded search.
    pub fn alone(&self) -> Option<Step> {
        self.hunt.unfailed_properties().nth(1)?;
        let prover = self.plugins(PluginKind::Proving).find(|&plugin| !self.is_expensive(plugin));
        let plugins = [prover, self.plugins(PluginKind::Exhaustive).next()];
        let is_due = |&place: &usize| {
            self.hunt.properties[place].proof.is_none()
                && self.tries_alone(place).iter().all(|&id| self.hunt[id].ending.is_some())
        };
        let tries = self.hunted().filter(is_due).flat_map(|place| {
            let slice = move |(order, plugin): (usize, Option<usize>)| {
                Some((self.slice(plugin?, self.tries_alone(place), ALONE_MS)?, order, place, plugin?))
            };
            plugins.into_iter().enumerate().filter_map(slice)
        });
        let (millis, _, place, plugin) = tries.min()?;
        let covered = if Some(plugin) == prover { 0 } else { self.covered(plugin, [place].into_iter()) };
        let job = self.informed(plugin, Job { covered, ..target_job(StartId::RESET, [place]) });
        Some(Lane::Alone.start(plugin, 0, Limits::total(millis), Work::Job(job)))
    }

    /// Whether some of several properties have not had a try alone. Most verdicts come in that first try.
    pub fn has_untried_property(&self) -> bool {
        self.hunt.unfailed_properties().nth(1).is_some()
            && self.hunted().any(|place| {
                self.tries_alone(place).is_empty() && self.hunt.properties[place].proof.is_none()
            })
    }

    /// The jobs of any lane that have had this one of several properties alone.
    pub fn tries_alone(&self, property: usize) -> &[TaskId] {
        self.lanes.alone.get(&property).map_or(&[], Vec::as_slice)
    }
}
