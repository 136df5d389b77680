//! What each certificate states and leans on, and which proofs are only claimed.

use std::cell::LazyCell;

use cairn_exchange::Outcome;
use cairn_hunt::words::goal_name;
use cairn_hunt::{Job, JobEnd, Obligation, TaskId, WaypointId};

use super::expression::{Speller, conjuncts};
use super::{Report, job_scope, located};
use crate::artefacts::certificate_path;

/// The most helpers of one proof that are written out.
const MOST_HELPERS: usize = 200;

/// The invariants that a proof about the target uses.
pub struct Helpers {
    pub job: TaskId,
    /// Those that its own certificate proves, as expressions.
    pub own: Vec<String>,
    /// How many more it proves, which are too long or too many to write out.
    pub unwritten: usize,
    /// The predicates that it takes never to hold, each with the certificate which shows that.
    pub premises: Vec<(String, String)>,
}

impl Report<'_> {
    /// The helpers of each proof about the target that has any.
    pub(crate) fn helpers(&self) -> Vec<Helpers> {
        let (hunt, speller) = (self.hunt, LazyCell::new(|| Speller::new(&self.problem.design)));
        let premise = |&id: &WaypointId| {
            Some((hunt.graph[id].candidate().predicate.clone(), certificate_path(hunt.refutation(id)?)))
        };
        let proofs = self.artefacts.certificates.iter().filter(|(job, _)| hunt.job(*job).is_whole());
        let all = proofs.map(|(job, obligation @ Obligation { model, claims, .. })| {
            // The first claim is that the goal is missed.
            let parts = conjuncts(model, &claims[1..]);
            let own = parts.iter().filter_map(|&part| speller.condition(obligation, part));
            let own: Vec<String> = own.take(MOST_HELPERS).collect();
            let premises = hunt.job(*job).invariants.iter().filter_map(premise).collect();
            Helpers { job: *job, unwritten: parts.len() - own.len(), own, premises }
        });
        all.filter(|it| it.own.len() + it.unwritten + it.premises.len() > 0).collect()
    }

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
