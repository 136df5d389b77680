//! A job as the program works with it, and its conversion to and from the stored form.

use super::{Checked, require};
use crate::stored::*;

pub type Work = TaskWork<Job>;

/// One search by a backend.
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub kind: JobKind,
    pub start: StartId,
    /// The job begins this many cycles before its start.
    pub back_off: u32,
    /// The most cycles from where the job begins.
    pub bound: Option<u32>,
    /// No inferred reset comes again after the start.
    pub is_quiet: bool,
    /// Refuted waypoints. A proof may take for granted that no run gets to one.
    pub invariants: Vec<WaypointId>,
    /// Helpers that are not proved. A proof that uses one must show it too.
    pub guesses: Vec<WaypointId>,
    pub seed: u32,
    /// The depth that the backend claimed for the same scope in an earlier job.
    pub covered: u32,
    /// Waypoints that the backend may take as signs of progress.
    pub watch: Vec<WaypointId>,
}

/// What a job searches for. `properties` are places among those of the hunt.
#[derive(Clone, Debug, PartialEq)]
pub enum JobKind {
    /// A counterexample to one of the properties, or a proof of all.
    Target { properties: Vec<usize> },
    /// A shorter counterexample than the one that the job `of` found.
    Shortening { of: TaskId, properties: Vec<usize> },
    /// A run to the waypoint, along which `holding` is true. A property that fails on the way ends it.
    Waypoint { waypoint: WaypointId, holding: Vec<String>, properties: Vec<usize> },
    /// A run that answers yes, or a proof that none does.
    Question(Question),
}

impl Job {
    /// A job with no bound, invariants, guesses or watched waypoints.
    pub fn new(kind: JobKind, start: StartId) -> Job {
        Job {
            kind,
            start,
            back_off: 0,
            bound: None,
            is_quiet: false,
            invariants: Vec::new(),
            guesses: Vec::new(),
            seed: 0,
            covered: 0,
            watch: Vec::new(),
        }
    }

    /// The waypoint that the job aims at.
    pub fn goal(&self) -> Option<WaypointId> {
        if let JobKind::Waypoint { waypoint, .. } = self.kind { Some(waypoint) } else { None }
    }

    pub fn holding(&self) -> &[String] {
        if let JobKind::Waypoint { holding, .. } = &self.kind { holding } else { &[] }
    }

    pub fn question(&self) -> Option<Question> {
        if let JobKind::Question(question) = self.kind { Some(question) } else { None }
    }

    pub fn shortens(&self) -> Option<TaskId> {
        if let JobKind::Shortening { of, .. } = self.kind { Some(of) } else { None }
    }

    /// The properties whose failure ends a trace of the job.
    pub fn properties(&self) -> &[usize] {
        match &self.kind {
            JobKind::Target { properties }
            | JobKind::Shortening { properties, .. }
            | JobKind::Waypoint { properties, .. } => properties,
            JobKind::Question(_) => &[],
        }
    }

    /// Whether the job ranges over every run from reset, so that a proof of it is a fact about the model.
    pub fn is_unrestricted(&self) -> bool {
        self.start == StartId::RESET && !self.is_constrained() && !self.is_quiet
    }

    /// Whether the job adds a constraint of its own to the model's assumptions.
    pub fn is_constrained(&self) -> bool {
        match &self.kind {
            JobKind::Target { .. } | JobKind::Shortening { .. } => false,
            JobKind::Waypoint { holding, .. } => !holding.is_empty(),
            JobKind::Question(Question::MinRunLength | Question::Antecedent { .. }) => false,
            JobKind::Question(Question::Without { .. }) => true,
        }
    }

    /// Whether the job's goal is that a property fails.
    pub fn is_for_target(&self) -> bool {
        matches!(self.kind, JobKind::Target { .. } | JobKind::Shortening { .. })
    }

    /// Whether the job searches for a failure over every run from reset.
    pub fn is_whole(&self) -> bool {
        self.is_for_target() && self.is_unrestricted()
    }

    pub fn stored(self, design: &Elaboration) -> StoredJob {
        let (goal, holding, shortens, question) =
            (self.goal(), self.holding().to_vec(), self.shortens(), self.question());
        let target = design.selection.stored(self.properties().to_vec()).filter(|_| question.is_none());
        let Job { start, back_off, bound, is_quiet, invariants, guesses, seed, covered, watch, .. } = self;
        StoredJob {
            revision: design.revision,
            start,
            back_off,
            goal,
            target,
            holding,
            bound,
            seed,
            covered,
            watch,
            shortens,
            question,
            invariants,
            guesses,
            is_quiet,
        }
    }
}

impl super::Evidence {
    pub(super) fn read_job(&self, job: StoredJob) -> Checked<Job> {
        // Every field is named, so that a new one cannot be read as a job for the target.
        let StoredJob {
            revision,
            start,
            back_off,
            goal,
            target,
            holding,
            bound,
            seed,
            covered,
            watch,
            shortens,
            question,
            invariants,
            guesses,
            is_quiet,
        } = job;
        require(revision == self.design.revision, "it is for another model")?;
        require(goal.is_some() || holding.is_empty(), "it holds what its goal does not")?;
        let kind = match (goal, shortens, question) {
            (None, None, None) => JobKind::Target { properties: self.read_properties(target)? },
            (None, Some(of), None) => JobKind::Shortening { of, properties: self.read_properties(target)? },
            (Some(waypoint), None, None) => {
                JobKind::Waypoint { waypoint, holding, properties: self.read_properties(target)? }
            }
            (None, None, Some(question)) if target.is_none() => JobKind::Question(question),
            _ => return Err("it is no kind of job"),
        };
        Ok(Job { kind, start, back_off, bound, is_quiet, invariants, guesses, seed, covered, watch })
    }
}
