//! What the scheduler remembers of the events: the time of each lane, and what it has tried.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::direct::is_short_of_file_depth;
use super::workers::Cluster;
use super::*;
use crate::tuning::explore::START_MS;
use crate::tuning::shares::*;
use crate::tuning::workers::{EARLY_LOSS_MS, MOST_LOSSES};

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
    /// Induction and bounded search for one property at a time.
    Alone,
    /// Proofs of the target, of helpers, and of what searches keep missing.
    Prove,
    /// Questions about a counterexample or a proof.
    Inquire,
    /// The stories of counterexamples.
    Explain,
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
    /// The time of all turns in each lane, and the part of that that brought the lane no further.
    pub(super) time_ms: BTreeMap<Lane, (u64, u64)>,
    /// The jobs of each lane that are not void, by start and goal.
    pub(super) attempts: BTreeMap<(Lane, StartId, Option<WaypointId>), Vec<TaskId>>,
    /// Those of them that are for one of several properties, from reset, by that property.
    pub(super) alone: BTreeMap<usize, Vec<TaskId>>,
    /// The jobs that this round has had too little time for.
    cut_short: Vec<TaskId>,
    /// How many tasks each plugin has ended in error.
    pub(super) errors: BTreeMap<usize, u32>,
    /// The exploring plugins that have read the model within `START_MS`.
    pub(super) quick_explorers: BTreeSet<usize>,
    /// The first task since a property was last closed, and the hunt's age then.
    pub(super) round: usize,
    pub(super) round_ms: u64,
    /// The hunt's age when a waypoint was last reached for the first time, and the time that the provers are owed on top of their share.
    advanced_ms: u64,
    /// The most cycles from reset to a waypoint that has been reached.
    pub(super) deepest: u32,
    pub(super) credit_ms: u64,
    /// The first task of this run.
    pub(super) resumed: usize,
    pub(super) cluster: Cluster,
}

/// Of a pair of constants, the first for RTL and the second for a model.
pub fn for_input(hunt: &Evidence, pair: [u64; 2]) -> u64 {
    pair[usize::from(hunt.design.yosys.is_none())]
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
            Event::TaskStarted { id, .. } => self.open(hunt, id),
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
                let searches = self
                    .attempts
                    .iter_mut()
                    .filter(|((lane, _, goal), _)| goal.is_none() && *lane < Lane::Alone);
                searches.for_each(|(_, jobs)| jobs.retain(|&id| hunt[id].ending.is_none()));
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

    fn open(&mut self, hunt: &Evidence, id: TaskId) {
        let task = &hunt[id];
        let account =
            Account::deserialize(&task.notes).unwrap_or(Account { is_void: true, ..Account::default() });
        if let Some(job) = task.job().filter(|_| !account.is_void) {
            self.attempts.entry((account.lane, job.start, job.goal())).or_default().push(id);
            if let JobKind::Target { properties } = &job.kind
                && let (&[property], Lane::Alone | Lane::Prove) = (&properties[..], account.lane)
                && job.is_whole()
                && hunt.properties.len() > 1
            {
                self.alone.entry(property).or_default().push(id);
            }
        }
        self.tasks.push(account);
    }

    /// Gives the provers their share of a turn on top, if a proof is expected or the searches have stalled.
    fn credit_provers(&mut self, hunt: &Evidence, turn: &Turn) {
        let has_reached = |&&id: &&TaskId| hunt[id].outcome() == Some(Outcome::Reached);
        let goal = hunt[turn.task].job().and_then(Job::goal).map(|goal| &hunt.graph[goal]);
        if goal.is_some_and(|it| it.jobs.iter().find(has_reached) == Some(&turn.task)) {
            self.advanced_ms = hunt.elapsed_ms();
            self.deepest =
                hunt.graph.starts().filter(|(_, it)| it.arrived).map(|(_, it)| it.cycles).max().unwrap_or(0);
        }
        let onward_ms = (u64::from(self.deepest) / ONWARD_CYCLES_PER_MS).min(MOST_ONWARD_MS);
        let patience = (self.advanced_ms / STALL_SHARE).max(for_input(hunt, STALL_MS));
        let is_advised = |(id, it): (WaypointId, &Waypoint)| {
            hunt.llm_reply_of(it).is_some() && hunt.standing(id).is_open()
        };
        let eighths = match self.tasks[turn.task.0].lane {
            Lane::Inquire | Lane::Explain | Lane::Llm => 0,
            _ if hunt.is_proof_expected() || hunt.helpers().any(is_advised) => EXPECTED_EIGHTHS,
            _ if is_short_of_file_depth(hunt) => 0,
            _ if hunt.elapsed_ms() > STALLED_MS + onward_ms => OLD_EIGHTHS,
            _ if hunt.elapsed_ms() > self.advanced_ms + patience + onward_ms => {
                for_input(hunt, STALLED_EIGHTHS)
            }
            _ => 0,
        };
        self.credit_ms = self.credit_ms.saturating_add(turn.millis.saturating_mul(eighths) / 8);
    }

    fn end_turn(&mut self, hunt: &Evidence, turn: &Turn) {
        self.credit_provers(hunt, turn);
        let Account { lane, granted_ms, .. } = &mut self.tasks[turn.task.0];
        let (all, barren) = self.time_ms.entry(*lane).or_default();
        (*granted_ms, *all) = (None, all.saturating_add(turn.millis));
        let task = &hunt[turn.task];
        if *lane == Lane::Explore && task.spent_ms <= START_MS && task.ending.is_none() {
            self.quick_explorers.insert(task.plugin);
        }
        // A plan has to be made before it can advance, which takes seconds in a large design.
        let is_first_look = matches!(task.work, Work::Analysis { effort: 1, .. });
        // A bounded search always gets deeper, which brings a plan no further.
        let is_deeper_only = *lane == Lane::Guided
            && hunt.plugin_of(task).kind == PluginKind::Exhaustive
            && task.outcome() != Some(Outcome::Reached);
        let advanced = turn.advanced && !is_deeper_only || is_first_look;
        *barren = barren.saturating_add(if advanced { 0 } else { turn.millis });
        // Among many properties, a lane that keeps settling them should keep going.
        let is_for_verdict = task.job().is_some_and(|job| matches!(job.kind, JobKind::Target { .. }));
        let settles =
            task.outcome() == Some(Outcome::Reached) || *lane == Lane::Alone && task.proof().is_some();
        if hunt.properties.len() > 1 && is_for_verdict && settles {
            *all = all.saturating_sub(task.spent_ms);
        }
        // A search that ends just after a property of its own is closed has not had its look at the others.
        let has_failed = |&place: &usize| hunt.properties[place].counterexample.is_some();
        let is_late =
            task.ending.is_some() && is_for_verdict && *lane < Lane::Alone && turn.task.0 < self.round;
        if is_late && hunt.job(turn.task).properties().iter().any(has_failed) {
            let (job, lane) = (hunt.job(turn.task), *lane);
            self.attempts.entry((lane, job.start, None)).or_default().retain(|&other| other != turn.task);
        }
        match turn.halt.filter(|_| task.ending.is_some()) {
            Some(Halt::Cancelled) if task.outcome() != Some(Outcome::OutOfResources) => {
                self.forget(hunt, turn.task)
            }
            Some(Halt::Overran) if *lane != Lane::Explain => self.cut_short.push(turn.task),
            // The guided lane comes back to any miss by itself.
            Some(Halt::Lost) if *lane != Lane::Guided => {
                let plugin = hunt[turn.task].plugin;
                let brief = hunt.tasks.iter().filter(|it| it.plugin == plugin && it.spent_ms < EARLY_LOSS_MS);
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
        let alone = hunt[id].job().and_then(|job| self.alone.get_mut(job.properties().first()?));
        attempts.into_iter().chain(alone).for_each(|attempts| attempts.retain(|&other| other != id));
    }
}
