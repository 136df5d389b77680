//! What the events so far add up to.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;

use cairn_exchange::{self as exchange, Context, Explanation, Finding, Miss, Occasion, Outcome};

use crate::graph::Graph;
use crate::*;

/// Tasks, waypoints, starts and results are those of the current revision.
#[derive(Clone, Debug, Default)]
pub struct State {
    pub settings: Settings,
    pub design: Elaboration,
    /// The first event and the last.
    pub first: Stamp,
    pub last: Stamp,
    pub events: u32,
    /// The first, and one for each time that it was resumed.
    pub runs: Vec<Run>,
    /// The events that took candidates from the hunt of `--like`.
    pub inherited: BTreeSet<u32>,
    /// The keys that have signed events.
    pub runners: Vec<String>,
    /// The hashes of the letters that events have brought.
    pub letters: BTreeSet<String>,
    /// The revisions before this one, each as it was left.
    pub earlier: Vec<State>,
    pub(crate) dockets: Vec<Docket>,
    /// The request that is approved and has yet to take effect.
    pub approved: Option<usize>,
    pub(crate) clock: Clock,
    pub graph: Graph,
    pub tasks: Vec<TaskState>,
    pub cluster: Cluster,
    /// What language models have said, in all revisions.
    pub heard: Vec<Heard>,
    /// One for each name of the target if each gets a verdict of its own, and otherwise none.
    pub cases: Vec<Case>,
    /// In the order in which they were confirmed.
    pub catches: Vec<Catch>,
    /// How many of them are done with.
    pub(crate) closed: usize,
    /// The first task since the last of those, and the hunt's age then.
    pub(crate) round: usize,
    pub(crate) round_ms: u64,
    pub readings: Vec<Reading>,
    pub(crate) home: Option<StartId>,
    /// Each with the assumptions that are to blame, if any are.
    pub examined: Vec<(Doubt, Option<Conflict>)>,
    pub stop: Option<Stop>,
    /// What the hunt ended with, once it has.
    pub ended: Option<Conclusion>,
    /// The time of all turns in each lane.
    pub lane_ms: BTreeMap<Lane, u64>,
    /// The part of that in which no task advanced.
    pub(crate) barren_ms: BTreeMap<Lane, u64>,
    /// The tasks that have not ended.
    pub(crate) open: BTreeSet<TaskId>,
    /// Those that this run has cancelled, or had too little time for.
    pub(crate) cut_short: Vec<TaskId>,
    /// The jobs of each lane, by start and goal.
    pub(crate) attempts: BTreeMap<(Lane, StartId, Option<WaypointId>), Vec<TaskId>>,
    /// For each plugin, the tasks that it ended in error.
    pub(crate) errors: Vec<u32>,
    /// The first candidate that the gate has not ruled on.
    pub(crate) gated: usize,
    /// This round's first trace that fails, or the last to shorten that.
    pub suspect: Option<Origin>,
    /// A checked proof that the target never fails.
    pub(crate) proof: Option<Proof>,
    /// Whether the assumptions let runs go on, once a proof has needed that.
    pub endurance: Option<Endurance>,
    /// The length of the longest validated trace.
    pub(crate) longest: u32,
    /// The first job that the kernel agreed with on each question.
    pub(crate) answers: BTreeMap<Question, TaskId>,
    /// The places in the target whose antecedents no trace has met, once the kernel has looked.
    pub(crate) unseen: Option<Vec<usize>>,
    /// Starts from which a checked proof shows the target to be out of reach.
    pub(crate) dead: BTreeSet<StartId>,
    /// The first task of this run.
    pub(crate) resumed: usize,
}

/// A hunt's time passes only while it runs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clock {
    pub elapsed_ms: u64,
    /// When the budget is spent.
    pub deadline_ms: u64,
    /// When `elapsed_ms` was read, since the Unix epoch.
    pub time_ms: u64,
}

#[derive(Clone, Debug)]
pub struct TaskState {
    pub task: Task,
    /// The event that started it.
    pub event: u32,
    /// The length of the turn that it is in.
    pub granted_ms: Option<u64>,
    pub spent_ms: u64,
    pub steps: u64,
    pub depth: u32,
    pub reach: u32,
    /// The analyses and proposals about it.
    pub followers: Vec<TaskId>,
    /// With the number of its event.
    pub ending: Option<(Ending, u32)>,
    /// It was cut short before the hunt was resumed.
    pub(crate) is_void: bool,
}

#[derive(Clone, Debug)]
pub enum Ending {
    Job(JobEnd),
    Analysis(Vec<Finding>),
    /// How many candidates it offered.
    Proposal(usize),
    Explanation(Option<Explanation>),
    /// Its run was killed.
    Lost,
}

impl TaskState {
    pub fn job_end(&self) -> Option<&JobEnd> {
        if let Some((Ending::Job(end), _)) = &self.ending { Some(end) } else { None }
    }

    pub fn outcome(&self) -> Option<Outcome> {
        let lost = matches!(self.ending, Some((Ending::Lost, _))).then_some(Outcome::Cancelled);
        self.job_end().map(|end| end.outcome).or(lost)
    }
}

impl Index<TaskId> for State {
    type Output = TaskState;

    fn index(&self, id: TaskId) -> &TaskState {
        &self.tasks[id.0]
    }
}

impl State {
    pub fn elapsed_ms(&self) -> u64 {
        self.clock.elapsed_ms
    }

    /// The hunt's age at a time since the Unix epoch, if it is running.
    pub fn elapsed_ms_at(&self, time_ms: u64) -> u64 {
        let passed = if self.is_paused() { 0 } else { time_ms.saturating_sub(self.clock.time_ms) };
        self.clock.elapsed_ms.saturating_add(passed)
    }

    /// The age at which its budget is spent.
    pub fn deadline_ms(&self) -> u64 {
        self.clock.deadline_ms
    }

    /// The latest.
    pub fn run(&self) -> &Run {
        self.runs.last().unwrap_or(&self.settings.run)
    }

    pub fn open_tasks(&self) -> impl Iterator<Item = (TaskId, &TaskState)> + Clone {
        self.open.iter().map(|&id| (id, &self[id]))
    }

    pub fn plugin_of(&self, task: &Task) -> &PluginRecord {
        &self.settings.plugins[task.plugin]
    }

    /// The job of a task that is known to have one.
    pub fn job(&self, id: TaskId) -> &Job {
        self[id].task.job().expect("the fold has checked that it is a job")
    }

    /// The record of a trace that is known to be there.
    pub fn validation(&self, origin: Origin) -> &Validation {
        let trace = match origin {
            Origin::Job(job, place) => self[job].job_end().map(|end| &end.traces[place]),
            Origin::Reading(place) => self.readings[place].trace.as_ref(),
        };
        trace.expect("the fold has made it an origin")
    }

    /// The cases that a trace was replayed for.
    pub fn target_of(&self, origin: Origin) -> &Option<Vec<usize>> {
        match origin {
            Origin::Job(job, _) => &self.job(job).target,
            Origin::Reading(place) => &self.readings[place].target,
        }
    }

    /// The cycle from reset in which a job begins.
    pub fn first_cycle(&self, job: &Job) -> u32 {
        self.graph[job.start].cycles - job.back_off
    }

    /// What a proposer is told.
    pub fn context(&self, about: About) -> Context {
        let id = |waypoint: WaypointId| self.graph[waypoint].candidate().id.clone();
        let (occasion, start) = match about {
            About::Start => (Occasion::Start, StartId::RESET),
            About::Failure => (Occasion::Failure, StartId::RESET),
            About::Miss { job } => {
                let (mut findings, mut events) = (Vec::new(), Vec::new());
                for (ending, event) in
                    [job].iter().chain(&self[job].followers).filter_map(|&id| self[id].ending.as_ref())
                {
                    match ending {
                        Ending::Job(_) => {}
                        Ending::Analysis(found) => findings.extend_from_slice(found),
                        Ending::Proposal(_) | Ending::Explanation(_) | Ending::Lost => continue,
                    }
                    events.push(*event);
                }
                let (goal, outcome) =
                    (self.job(job).goal.map(id), self[job].outcome().unwrap_or(Outcome::Unknown));
                (
                    Occasion::Miss(Miss { goal, outcome, depth: self[job].depth, findings, events }),
                    self.job(job).start,
                )
            }
        };
        let waypoints = self.graph.waypoints().map(|(_, waypoint)| exchange::Waypoint {
            candidate: waypoint.candidate().clone(),
            status: self.status(waypoint),
            rejection: waypoint.refusal().map(|refusal| format!("{refusal:#}")),
            outcomes: waypoint.jobs.iter().filter_map(|&job| self[job].outcome()).collect(),
        });
        let path = self.graph[start].path.iter().map(|&(waypoint, _)| id(waypoint)).collect();
        let cases = match about {
            About::Failure => self.catch().and_then(|catch| Some(vec![catch.failure.target?])),
            _ => self.aimed(),
        };
        let names = &self.design.target;
        let target = cases.map_or(names.clone(), |cases| cases.iter().map(|&it| names[it].clone()).collect());
        Context { occasion, target, path, waypoints: waypoints.collect(), briefing: None }
    }
}
