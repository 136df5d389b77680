//! What the scheduler remembers of the events: the time of each lane, and what it has tried.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::workers::Cluster;
use super::*;
use crate::tuning::workers::{BRIEF_MS, MOST_LOSSES};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Lane {
    /// Bounded search for the target from reset.
    Direct,
    /// Waypoints: proposing, reaching, and going on from them.
    #[default]
    Guided,
    /// Search for the target with no plan.
    Explore,
    /// Bounded search for one property at a time.
    Alone,
    /// Proofs of the target, of helpers, and of what searches keep missing.
    Prove,
    /// Questions about a counterexample or a proof.
    Inquire,
    /// Waiting for an LLM, which takes no core.
    #[serde(rename = "model")]
    Llm,
}

/// The scheduler's record of one task. Its serialised fields are the task's notes in the ledger.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Account {
    pub lane: Lane,
    /// How far down the guided lane's agenda the task stood.
    pub cost: u32,
    pub limits: Limits,
    /// The length of the turn that the task is in.
    #[serde(skip)]
    pub granted_ms: Option<u64>,
    /// The task counts as never tried: it was cut short, or another scheduler started it.
    #[serde(skip)]
    pub is_void: bool,
}

/// The default scheduler, with its accounts of the current revision.
#[derive(Clone, Debug, Default)]
pub struct Lanes {
    pub(super) tasks: Vec<Account>,
    /// The time of all turns in each lane, and the part of that in which no task advanced.
    pub(super) time_ms: BTreeMap<Lane, (u64, u64)>,
    /// The jobs of each lane that are not void, by start and goal.
    pub(super) attempts: BTreeMap<(Lane, StartId, Option<WaypointId>), Vec<TaskId>>,
    /// The tasks that this round has cancelled, or had too little time for.
    cut_short: Vec<TaskId>,
    /// How many tasks each plugin has ended in error.
    pub(super) errors: BTreeMap<usize, u32>,
    /// The first task since a property was last closed, and the hunt's age then.
    pub(super) round: usize,
    pub(super) round_ms: u64,
    /// The first task of this run.
    pub(super) resumed: usize,
    pub(super) cluster: Cluster,
}

impl Lane {
    /// The step that starts a task in this lane.
    pub fn start(self, plugin: usize, cost: u32, limits: Limits, work: Work) -> Step {
        let notes = serde_json::to_value(Account { lane: self, cost, limits, ..Account::default() });
        let notes = notes.and_then(serde_json::from_value).expect("it is plain data");
        Step::Start { plugin, work, limits, notes }
    }
}

impl Lanes {
    pub(super) fn account_for(&mut self, hunt: &Evidence, event: &Event) {
        self.cluster.watch(hunt, event);
        event.turn().inspect(|turn| self.end_turn(hunt, turn));
        match *event {
            Event::TaskStarted { id, .. } => self.open(id, &hunt[id]),
            Event::TurnGranted { task, millis } => self.tasks[task.0].granted_ms = Some(millis),
            Event::HuntResumed(_) => {
                let lost =
                    hunt.all_tasks().filter(|(_, task)| matches!(task.ending, Some((Ending::Lost, _))));
                self.cut_short.extend(lost.map(|(id, _)| id));
                self.resumed = hunt.tasks.len();
                self.forget_cut_short(hunt);
            }
            // Every start is worth another look, now that the target is a smaller one.
            Event::TargetClosed { .. } => {
                self.attempts.retain(|&(lane, _, goal), _| goal.is_some() || lane >= Lane::Alone);
                (self.round, self.round_ms) = (hunt.tasks.len(), hunt.elapsed_ms());
                self.forget_cut_short(hunt);
            }
            Event::RevisionAdopted { .. } => {
                *self = Lanes { cluster: std::mem::take(&mut self.cluster), ..Lanes::default() }
            }
            Event::JobEnded(ref end) => {
                self.cut_short.extend(end.unchecked.then_some(end.turn.task));
                *self.errors.entry(hunt[end.turn.task].plugin).or_default() +=
                    u32::from(end.outcome == Outcome::Error);
            }
            Event::AnalysisEnded { ref turn, fault: Some(_), .. }
            | Event::FailureExplained { ref turn, fault: Some(_), .. }
            | Event::Proposed(Proposal { turn: Some(ref turn), fault: Some(_), .. }) => {
                *self.errors.entry(hunt[turn.task].plugin).or_default() += 1
            }
            _ => {}
        }
    }

    fn open(&mut self, id: TaskId, task: &TaskRecord) {
        let account =
            Account::deserialize(&task.notes).unwrap_or(Account { is_void: true, ..Account::default() });
        if let Some(job) = task.job().filter(|_| !account.is_void) {
            self.attempts.entry((account.lane, job.start, job.goal())).or_default().push(id);
        }
        self.tasks.push(account);
    }

    fn end_turn(&mut self, hunt: &Evidence, turn: &Turn) {
        let Account { lane, granted_ms, .. } = &mut self.tasks[turn.task.0];
        let (all, barren) = self.time_ms.entry(*lane).or_default();
        (*granted_ms, *all) = (None, all.saturating_add(turn.millis));
        *barren = barren.saturating_add(if turn.advanced { 0 } else { turn.millis });
        match turn.halt.filter(|_| hunt[turn.task].ending.is_some()) {
            Some(Halt::Cancelled | Halt::Overran) => self.cut_short.push(turn.task),
            // The guided lane comes back to any miss by itself.
            Some(Halt::Lost) if *lane != Lane::Guided => {
                let plugin = hunt[turn.task].plugin;
                let brief = hunt.tasks.iter().filter(|it| it.plugin == plugin && it.spent_ms < BRIEF_MS);
                let lost = brief.filter_map(TaskRecord::job_end).filter(|end| end.turn.halt == turn.halt);
                if lost.count() <= MOST_LOSSES {
                    self.forget(hunt, turn.task);
                }
            }
            _ => {}
        }
    }

    fn forget_cut_short(&mut self, hunt: &Evidence) {
        std::mem::take(&mut self.cut_short).into_iter().for_each(|id| self.forget(hunt, id));
    }

    fn forget(&mut self, hunt: &Evidence, id: TaskId) {
        let account = &mut self.tasks[id.0];
        (account.is_void, account.granted_ms) = (true, None);
        let attempts =
            hunt[id].job().and_then(|job| self.attempts.get_mut(&(account.lane, job.start, job.goal())));
        attempts.into_iter().for_each(|attempts| attempts.retain(|&other| other != id));
    }
}
