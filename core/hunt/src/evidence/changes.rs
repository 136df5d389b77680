//! Change requests, who may decide on them, and the revisions that follow.

use std::fmt;

use serde::Serialize;

use super::*;

/// A change request, with what became of it.
#[derive(Clone, Debug)]
pub struct RequestRecord {
    pub request: ChangeRequest,
    pub stamp: Stamp,
    /// The place of the request's parent among the revisions.
    pub revision: usize,
    pub decision: Option<(Decision, Stamp)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum RequestStatus {
    Pending,
    Approved,
    Rejected,
    /// Another change to the request's parent was approved.
    Superseded,
}

impl fmt::Display for RequestStatus {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl Evidence {
    /// Each change request with its number and status.
    pub fn requests(&self) -> impl Iterator<Item = (usize, &RequestRecord, RequestStatus)> {
        (1..).zip(&self.requests).map(|(number, record)| (number, record, self.status_of(record)))
    }

    pub fn awaits_approval(&self) -> bool {
        self.requests().any(|(.., status)| status == RequestStatus::Pending)
    }

    /// The evidence of each revision, from the original to the current one.
    pub fn revisions(&self) -> impl Iterator<Item = &Evidence> {
        self.earlier.iter().chain([self])
    }

    /// What is known of the problem as it was stated when the hunt started.
    pub fn original_conclusion(&self) -> Conclusion {
        let mut counterexamples = self.revisions().flat_map(|revision| &revision.counterexamples);
        // One cover says nothing of the others.
        let one_is_enough = !(self.design.selection.is_for_covers && self.design.selection.is_for_all);
        let again = counterexamples.find_map(|counterexample| match &counterexample.retrial {
            Some(Retrial::Fails(failure)) if one_is_enough || failure.is_on_the_way => Some(failure),
            _ => None,
        });
        match again {
            Some(failure) => self.reached(failure.is_on_the_way),
            None => self.earlier.first().unwrap_or(self).conclusion(),
        }
    }

    fn status_of(&self, record: &RequestRecord) -> RequestStatus {
        match &record.decision {
            Some((Decision { approved: true, .. }, _)) => RequestStatus::Approved,
            Some(_) => RequestStatus::Rejected,
            None if record.revision < self.earlier.len() || self.approved.is_some() => {
                RequestStatus::Superseded
            }
            None => RequestStatus::Pending,
        }
    }

    pub(super) fn request(&mut self, request: ChangeRequest, stamp: &Stamp) -> Checked {
        require(!self.settings.approvers.is_empty(), "the hunt was started with no approver")?;
        require(self.approved.is_none(), "an approved change has yet to take effect")?;
        let (old, new) = (&self.design, &request.design);
        let stated = |it: &Elaboration| it.recording.clone().map(|it| Recording { notes: Vec::new(), ..it });
        require(request.parent == old.revision, "it changes another revision than the current one")?;
        require(
            (&new.sources, &new.recipe, &new.yosys, &new.assumed)
                == (&old.sources, &old.recipe, &old.yosys, &old.assumed)
                && new.changes.starts_with(&old.changes)
                && new.target.iter().all(|name| old.target.contains(name))
                && TargetSelection { unmodelled: old.selection.unmodelled.clone(), ..new.selection.clone() }
                    == old.selection
                && stated(new) == stated(old),
            "it changes more than it lists",
        )?;
        require(new.changes.len() > old.changes.len() && new.revision != old.revision, "it changes nothing")?;
        let revision = self.earlier.len();
        self.requests.push(RequestRecord { request, stamp: stamp.clone(), revision, decision: None });
        Ok(())
    }

    pub(super) fn decide(&mut self, decision: Decision, stamp: &Stamp) -> Checked {
        let approver = stamp.author.as_ref().filter(|_| stamp.decides).ok_or("no approver has signed it")?;
        let is_runner = *approver == stamp.actor || self.runners.contains(approver);
        require(!is_runner, "it is signed by the runner's key")?;
        require(self.settings.approvers.contains(approver), "its key is no approver's of this hunt")?;
        let place = decision.request.wrapping_sub(1);
        let record = self.requests.get(place).ok_or("there is no such request")?;
        require(
            (&decision.event, &decision.parent, &decision.revision)
                == (&record.stamp.hash, &record.request.parent, &record.request.design.revision),
            "it is for another diff",
        )?;
        require(self.status_of(record) == RequestStatus::Pending, "its request is not pending")?;
        self.approved = decision.approved.then_some(decision.request);
        self.requests[place].decision = Some((decision, stamp.clone()));
        Ok(())
    }

    /// Moves to an approved revision. The search starts afresh but for a person's hints, and old results stay behind.
    pub(super) fn adopt(&mut self, request: usize) -> Checked {
        require(self.approved.take() == Some(request), "that request is not approved")?;
        self.check_finished()?;
        let design = self.requests[request - 1].request.design.clone();
        let mut old = std::mem::take(self);
        *self = Evidence {
            settings: old.settings.clone(),
            first: old.first.clone(),
            events: old.events,
            clock: old.clock,
            stop: old.stop,
            runs: old.runs.clone(),
            workers: old.workers.clone(),
            runners: old.runners.clone(),
            signed_requests: std::mem::take(&mut old.signed_requests),
            llm_replies: old.llm_replies.clone(),
            inherited: old.inherited.clone(),
            requests: std::mem::take(&mut old.requests),
            earlier: std::mem::take(&mut old.earlier),
            ..Evidence::default()
        };
        self.begin(design);
        for (_, hint) in old.graph.waypoints().filter(|(_, waypoint)| waypoint.source.is_none()) {
            self.graph.add_waypoint(hint.offer.clone(), hint.rank, None, hint.event);
        }
        let mut conclusion = old.conclusion();
        if conclusion.verdict == Verdict::Inconclusive && old.proof().is_none() && !old.is_settled() {
            conclusion.reason = Reason::Revised;
        }
        old.ended = Some(conclusion);
        self.earlier.push(old);
        Ok(())
    }
}
