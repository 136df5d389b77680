//! Certificates and bare claims, antecedents, and which waypoints a failure needs.

use cairn_exchange::Outcome;
use cairn_hunt::{Catch, Job, Necessity, Proof, Question, TaskId, Verdict, WaypointId};

use serde_json::{Value, json};

use crate::markup::{cell, table, text};
use crate::scope::listed;
use crate::words::{self, count};
use crate::{Exhibits, Report, trace};

pub const CERTIFICATES: &str = "certificates";
/// The folder that has a folder of trace files for each trace that avoids a waypoint.
pub const DETOURS: &str = "without";

/// Whether a report could have a certificate at this path.
pub fn is_certificate(path: &str) -> bool {
    let task = path.strip_suffix(".smt2").and_then(|rest| rest.rsplit_once('-')?.1.parse().ok());
    task.is_some_and(|task| certificate(TaskId(task)) == path)
}

fn certificate(job: TaskId) -> String {
    format!("{CERTIFICATES}/task-{job}.smt2")
}

fn detour(job: TaskId) -> String {
    format!("{DETOURS}/task-{job}")
}

pub fn method(proof: Proof) -> String {
    match proof {
        Proof::Induction { k, helpers: helpers @ 1.., .. } => {
            format!("{k}-induction with {}", count(helpers, "helper"))
        }
        Proof::Induction { k, .. } | Proof::Dormant { k, .. } => format!("{k}-induction"),
        Proof::Exhaustion { cycles, .. } => format!("the end of every run before {}", count(cycles, "cycle")),
    }
}

/// The file or folder that shows it.
pub fn evidence(necessity: Necessity) -> Option<String> {
    match necessity {
        Necessity::Necessary(job) => Some(certificate(job)),
        Necessity::Avoidable(job) => Some(detour(job)),
        Necessity::Unknown => None,
    }
}

impl Report<'_> {
    pub(crate) fn exhibit_files(&self) -> Vec<(String, String)> {
        let Exhibits { certificates, detours, .. } = self.exhibits;
        let certificates =
            certificates.iter().map(|(id, it)| (certificate(*id), it.smtlib(&self.heading(*id))));
        let detours = detours.iter().flat_map(|(id, failure)| {
            let files = trace::render(&self.problem.design, failure).files.into_iter();
            files.map(move |(name, text)| (format!("{}/{name}", detour(*id)), text))
        });
        certificates.chain(detours).collect()
    }

    pub(crate) fn heading(&self, id: TaskId) -> Vec<String> {
        let job = self.state.job(id);
        let assumptions =
            self.assumptions().into_iter().map(|it| format!("Assumed: {}", words::located(&it)));
        let invariants =
            self.premises(job).map(|(name, file)| format!("Proved in {file}: no run gets to {name}"));
        let facts = [self.statement(job), format!("Model revision: {}", job.revision)];
        facts.into_iter().chain(assumptions).chain(invariants).collect()
    }

    /// What a proof of this job says.
    fn statement(&self, job: &Job) -> String {
        format!("No run gets to {}.", words::scope(self.state, job))
    }

    /// The refuted waypoints that a job leans on, each with its own certificate.
    fn premises<'s>(&'s self, job: &'s Job) -> impl Iterator<Item = (&'s str, String)> {
        let one = |&id| Some((words::goal(self.state, Some(id)), certificate(self.state.refutation(id)?)));
        job.invariants.iter().filter_map(one)
    }

    pub(crate) fn certificates_json(&self) -> Vec<Value> {
        let (state, assumptions) = (self.state, self.assumptions());
        let one = |(id, _, proof): (TaskId, _, Proof)| {
            let job = state.job(id);
            let (kind, waypoint) = match (job.question, job.goal) {
                (Some(Question::Lifetime), _) => ("lifetime", None),
                (Some(Question::Antecedent { .. }), _) => ("antecedent", None),
                (Some(Question::Without { waypoint, .. }), _) => ("necessity", Some(waypoint)),
                (None, goal) => (if goal.is_some() { "waypoint" } else { "target" }, goal),
            };
            json!({
                "kind": kind,
                "waypoint": waypoint.map(|id| words::goal(state, Some(id))),
                "statement": self.statement(job),
                "proof": proof,
                "job": self.job(id),
                "assumptions": assumptions.iter().map(|check| &check.name).collect::<Vec<_>>(),
                "invariants": self.premises(job).map(|(name, _)| name).collect::<Vec<_>>(),
                "file": certificate(id),
            })
        };
        state.certified().map(one).collect()
    }

    /// The jobs whose backends say that the target cannot fail, with no certificate that the kernel has judged.
    pub(crate) fn claims(&self) -> impl Iterator<Item = TaskId> {
        (0..self.state.tasks.len()).map(TaskId).filter(|&id| {
            let end = self.state[id].job_end();
            end.is_some_and(|it| {
                it.outcome == Outcome::Unreachable && it.proof.is_none() && self.state.job(id).is_whole()
            })
        })
    }

    /// What a verdict must say of proofs and claims, in sentences that each start with a space.
    pub(crate) fn reservations(&self) -> String {
        let state = self.state;
        let is_told = state.proof().is_some_and(|proof| proof.is_vacuous())
            && state.conclusion().verdict != Verdict::Proved;
        let mut words = self.vacuity(is_told);
        if state.lacks_lifetime() {
            let cycles = count(state.lifetime(), "cycle");
            words += &format!(" The kernel has checked a proof, but no legal run of {cycles} was found.");
        }
        let mut claimants: Vec<String> =
            self.claims().map(|id| state.plugin_of(&state[id].task).name.clone()).collect();
        claimants.sort();
        claimants.dedup();
        if !claimants.is_empty() && state.conclusion().verdict == Verdict::Inconclusive && !state.is_settled()
        {
            words += &format!(
                " A proof is claimed by {}, with no certificate that the kernel has checked.",
                listed(&claimants)
            );
        }
        words
    }

    pub(crate) fn proofs(&self) -> Vec<String> {
        let state = self.state;
        let backend = |id: TaskId| text(&state.plugin_of(&state[id].task).name);
        let checked = state.certified().map(|(id, _, proof)| {
            let premises: Vec<&str> = self.premises(state.job(id)).map(|(name, _)| name).collect();
            [
                text(&self.statement(state.job(id))),
                method(proof),
                text(&premises.join(", ")),
                backend(id),
                cell(&certificate(id)),
            ]
        });
        let claimed = self.claims().map(|id| {
            [
                text(&self.statement(state.job(id))),
                "merely claimed".into(),
                String::new(),
                backend(id),
                String::new(),
            ]
        });
        let note = "Each holds under the assumptions above, and for this model revision alone. The kernel has checked \
                    each certificate, and any SMT-LIB solver can check its file. A claim decides nothing.";
        table(["Statement", "By", "Leans on", "Backend", "Certificate"], checked.chain(claimed))
            .map_or(Vec::new(), |table| vec![table, note.into()])
    }

    /// For the first failure that it lies on.
    pub(crate) fn necessity(&self, waypoint: WaypointId) -> Option<Necessity> {
        let is_on = |catch: &&Catch| catch.sightings.iter().flatten().any(|it| it.waypoint == waypoint);
        self.state.catches.iter().find(is_on).map(|catch| self.state.necessity(catch, waypoint))
    }

    /// The waypoints on one trace.
    pub(crate) fn necessities_json(&self, catch: &Catch) -> Vec<Value> {
        let one = |sighting: &cairn_hunt::Sighting| {
            let necessity = self.state.necessity(catch, sighting.waypoint);
            json!({
                "id": words::goal(self.state, Some(sighting.waypoint)),
                "cycle": sighting.cycle,
                "necessity": necessity.to_string(),
                "necessity_evidence": evidence(necessity),
            })
        };
        catch.sightings.iter().flatten().map(one).collect()
    }
}
