//! A hunt's clock: wall time, or a count of its plugins' steps.

use std::collections::BTreeMap;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use cairn_host::CONTAINED;
use cairn_hunt::{PluginRecord, TaskId};

use crate::storage::PendingEvent;
use crate::tasks::turns::Grant;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Clock {
    #[default]
    Wall,
    /// Each step of a plugin counts for a time that follows from its work, and turns end in the order of that count.
    /// So a hunt does the same on any machine, but for its outside programs and LLMs, which keep the wall's time.
    Steps,
}

pub struct Timer {
    pub clock: Clock,
    /// Times are counted from here, so that a change of the system's clock moves no budget.
    began: (Instant, Duration),
    counted: Duration,
    /// The turns that are counted in steps: when each began, and its last event if that has come early.
    turns: BTreeMap<TaskId, (Duration, Option<PendingEvent>)>,
}

impl Timer {
    pub fn start() -> Result<Timer> {
        let began = (Instant::now(), SystemTime::UNIX_EPOCH.elapsed()?);
        Ok(Timer { clock: Clock::Wall, began, counted: Duration::ZERO, turns: BTreeMap::new() })
    }

    /// The time since the Unix epoch.
    pub fn now_ms(&self) -> u64 {
        let passed = if self.clock == Clock::Wall { self.began.0.elapsed() } else { self.counted };
        (self.began.1 + passed).as_millis() as u64
    }

    /// Begins a turn, with `left_ms` of the budget left. The budget's end cannot interrupt a turn that is counted in
    /// steps, so such a turn stops there by itself.
    pub fn grant(&mut self, task: TaskId, plugin: &PluginRecord, millis: u64, left_ms: u64) -> Grant {
        let is_counted =
            self.clock == Clock::Steps && plugin.grants.iter().all(|it| CONTAINED.contains(&&it[..]));
        self.turns.extend(is_counted.then_some((task, (self.counted, None))));
        let millis = if is_counted && left_ms > 0 { millis.min(left_ms) } else { millis };
        Grant::Time(Duration::from_millis(millis), is_counted.then_some(plugin.kind))
    }

    /// The event of the turn that is next to end, if that is known after one call of `receive`.
    pub fn next_end(
        &mut self,
        receive: impl FnOnce() -> Result<Option<PendingEvent>>,
    ) -> Result<Option<PendingEvent>> {
        if self.turns.is_empty() || self.turns.values().any(|(_, end)| end.is_none()) {
            let (began, end) = (Instant::now(), receive()?);
            self.counted += if self.turns.is_empty() { began.elapsed() } else { Duration::ZERO };
            let Some(turn) = end.as_ref().and_then(|it| self.turns.get_mut(&it.event.task()?)) else {
                return Ok(end);
            };
            turn.1 = end;
            return Ok(None);
        }
        let ends = self.turns.iter().map(|(&task, (began, end))| {
            let millis = end.as_ref().and_then(|it| it.event.turn()).map_or(0, |it| it.millis);
            (*began + Duration::from_millis(millis), task)
        });
        let (time, task) = ends.min().expect("a turn has ended");
        self.counted = self.counted.max(time);
        Ok(self.turns.remove(&task).and_then(|(_, end)| end))
    }
}
