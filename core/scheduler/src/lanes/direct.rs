//! The lane of bounded search for all properties together.

use super::*;
use crate::tuning::direct::*;

impl Planner<'_> {
    /// Starts each exhaustive backend once from reset and from the imported trace, for as long as the round lasts.
    pub fn direct(&self) -> Option<Step> {
        let (hunt, imported) = (self.hunt, self.hunt.graph.imported_start);
        let started = |start| self.attempts(Lane::Direct, start, None).iter().map(|&id| &hunt[id]);
        let is_ahead = |task: &TaskRecord| task.ending.is_some() || task.spent_ms >= HEAD_START_MS;
        let reset = imported.is_none_or(|start| started(start).all(is_ahead)).then_some(StartId::RESET);
        let manners = [true, false].into_iter().filter(|&is_quiet| !is_quiet || hunt.may_be_quiet());
        let mut scopes =
            imported.into_iter().chain(reset).flat_map(|start| manners.clone().map(move |it| (start, it)));
        let (start, is_quiet, plugin) = scopes.find_map(|(start, is_quiet)| {
            let own = || started(start).filter(|it| it.job().is_some_and(|job| job.is_quiet == is_quiet));
            let mut plugins = self.plugins(PluginKind::Exhaustive);
            Some((start, is_quiet, plugins.find(|&plugin| own().all(|it| it.plugin != plugin))?))
        })?;
        let covered = if start == StartId::RESET { self.covered(plugin, self.hunted()) } else { 0 };
        let bound = hunt.design.selection.depth;
        let job = Job { covered, is_quiet, bound, ..target_job(start, self.hunted()) };
        Some(Lane::Direct.start(plugin, 0, Limits::default(), Work::Job(job)))
    }

    /// The search that has come to the end of a bounded question, and whose claim the kernel has yet to check.
    pub fn unchecked_depth(&self) -> Option<TaskId> {
        let mut jobs = self.attempts(Lane::Direct, StartId::RESET, None).iter().copied();
        jobs.find(|&id| self.hunt.awaits_depth_check(id))
    }

    /// The depth from reset that a backend has claimed for these properties in earlier jobs.
    pub fn covered(&self, plugin: usize, properties: impl Iterator<Item = usize>) -> u32 {
        let is_for_all = self.hunt.design.selection.is_for_all;
        let depths =
            self.hunt.depths(|id| self.hunt[id].plugin == plugin && (self[id].is_void || is_for_all));
        properties.map(|place| depths[place]).min().unwrap_or(0)
    }
}

/// Whether bounded search has yet to get as far as a SymbiYosys file asks.
pub fn is_short_of_file_depth(hunt: &Evidence) -> bool {
    let depth = hunt.design.recipe["script"]["depth"].as_u64();
    depth.is_some_and(|depth| u64::from(hunt.exhaustive_depth()) < depth)
}
