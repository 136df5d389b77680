//! Asks the analysers why a confirmed failure came about. What they answer decides nothing.

use cairn_exchange::Explanation;

use crate::*;

/// An analyser has this long, or this part of the round's age if that is more, and a millisecond on top
/// for every so many cycles.
const LEAST_MS: u64 = 5000;
const AGE_SHARE: u64 = 4;
const CYCLES_PER_MS: u64 = 10;

impl State {
    /// The analysers go one after another, since each hears what those before it said. The rest of the
    /// winding up goes on beside them if there is a worker to spare.
    pub(crate) fn explain(&self) -> Option<Step> {
        let (catch, cycles) = (self.closed, self.catch()?.failure.cycles);
        let asked = || self.explainers(catch).filter(|task| !task.is_void);
        if asked().any(|task| task.ending.is_none()) {
            return (self.run().jobs == 1).then_some(Step::Wait);
        }
        let mut plugins = self.plugins(Calling::Explainer).filter(|_| self.stop != Some(Stop::User));
        let plugin = plugins.find(|&plugin| asked().all(|task| task.task.plugin != plugin))?;
        let time = LEAST_MS.max((self.elapsed_ms() - self.round_ms) / AGE_SHARE);
        let limits = Limits { patience_ms: None, total_ms: Some(time + u64::from(cycles) / CYCLES_PER_MS) };
        let work = Work::Explanation { catch };
        Some(Step::Start(Task { plugin, lane: Lane::Guided, cost: 0, limits, work }))
    }

    /// What has been said of the catch at this place, and by whom.
    pub fn explanations(&self, catch: usize) -> impl Iterator<Item = (&PluginRecord, &Explanation)> {
        self.explainers(catch).filter_map(|task| match &task.ending {
            Some((Ending::Explanation(said), _)) => Some((self.plugin_of(&task.task), said.as_ref()?)),
            _ => None,
        })
    }

    fn explainers(&self, catch: usize) -> impl Iterator<Item = &TaskState> {
        self.tasks.iter().filter(move |task| task.task.work == Work::Explanation { catch })
    }
}
