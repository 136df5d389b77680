//! What each certificate states and leans on, and which proofs are only claimed.

use cairn_exchange::Outcome;
use cairn_hunt::words::goal_name;
use cairn_hunt::{Job, JobEnd, TaskId};

use super::{Report, job_scope, located};
use crate::artefacts::certificate_path;

impl Report<'_> {
    /// The comment lines at the top of a certificate's file.
    pub(crate) fn certificate_header(&self, id: TaskId) -> Vec<String> {
        let job = self.hunt.job(id);
        let assumptions = self.assumptions().into_iter().map(|it| format!("Assumed: {}", located(&it)));
        let invariants =
            self.premises(job).map(|(name, file)| format!("Proved in {file}: no run gets to {name}"));
        let facts = [self.statement(job), format!("Model revision: {}", self.hunt.design.revision)];
        facts.into_iter().chain(assumptions).chain(invariants).collect()
    }

    /// The statement that a proof of this job establishes.
    pub(crate) fn statement(&self, job: &Job) -> String {
        format!("No run gets to {}.", job_scope(self.hunt, job))
    }

    /// The refuted waypoints that a job leans on, each with its own certificate.
    pub(crate) fn premises<'s>(&'s self, job: &'s Job) -> impl Iterator<Item = (&'s str, String)> {
        let one = |&id| Some((goal_name(self.hunt, Some(id)), certificate_path(self.hunt.refutation(id)?)));
        job.invariants.iter().filter_map(one)
    }

    /// The jobs whose backends say that the target cannot fail, with no certificate that the kernel has judged.
    pub(crate) fn claims(&self) -> impl Iterator<Item = TaskId> {
        let is_claim = |end: &JobEnd| end.outcome == Outcome::Unreachable && end.proof.is_none();
        let tasks = (0..self.hunt.tasks.len()).map(TaskId);
        tasks.filter(move |&id| self.hunt[id].job_end().is_some_and(is_claim) && self.hunt.job(id).is_whole())
    }
}
