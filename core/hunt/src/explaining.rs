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

    /// Once the analysers have ended.
    pub(crate) fn summarise(&self) -> Option<Step> {
        self.run().consultation.as_ref().filter(|it| it.summarises && self.stop != Some(Stop::User))?;
        self.catch().and(self.explanations(self.closed).next())?;
        let work = Work::Proposal { about: About::Failure };
        let is_asked = self.tasks[self.round..]
            .iter()
            .any(|it| it.task.lane == Lane::Model && it.task.work == work && !it.is_void);
        let task =
            Task { plugin: self.adviser()?, lane: Lane::Model, cost: 0, limits: Limits::default(), work };
        (!is_asked).then_some(Step::Start(task))
    }

    /// What a language model made of the explanation of the catch at this place.
    pub fn summaries(&self, catch: usize) -> impl Iterator<Item = &Counsel> {
        let is_about = move |id: TaskId| {
            let explained =
                self.tasks[..id.0].iter().rfind(|it| matches!(it.task.work, Work::Explanation { .. }));
            self[id].task.is_closing()
                && explained.is_some_and(|it| it.task.work == Work::Explanation { catch })
        };
        let heard = self.heard.iter().filter(|it| it.revision == self.earlier.len());
        heard.filter(move |it| it.task.is_some_and(is_about)).map(|it| &it.counsel)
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
