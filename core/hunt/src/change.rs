//! Changes to the problem, and who may make them. The serialised types are part of the ledger's format.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fold::{Checked, require};
use crate::{Aim, Blob, Conclusion, Confirmation, Elaboration, Recording, Stamp, State, Verdict};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Change {
    /// It holds in every cycle.
    Assume {
        predicate: String,
    },
    Drop {
        assumption: String,
    },
    /// The assumption need not hold in a cycle in which `unless` does.
    Weaken {
        assumption: String,
        unless: String,
    },
    /// The assertion checks this in place of its own condition, wherever it is run.
    Assert {
        assertion: String,
        predicate: String,
    },
    /// It takes any value in each cycle.
    Cut {
        signal: String,
    },
    /// Its outputs are cut, and its assertions and assumptions left out.
    Blackbox {
        module: String,
    },
}

/// A wish for a new revision. It changes nothing until it is approved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Request {
    /// The revision that it changes.
    pub parent: Blob,
    /// As the parent's, but for more `changes` and what follows from them.
    pub design: Elaboration,
    /// For the approver. Each line starts with `-` or `+`.
    pub diff: Vec<String>,
    /// The author's own words.
    pub reason: String,
}

/// An approver's answer. It comes in a letter, which also signs the hunt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Decision {
    /// Requests are numbered from 1.
    pub request: usize,
    /// The hash of the request's event.
    pub event: String,
    pub parent: Blob,
    /// The hash of the new model.
    pub revision: Blob,
    pub approved: bool,
    /// The approver's own words.
    pub reason: String,
}

/// What the failing trace of a later revision does on the original one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Retrial {
    /// The kernel has replayed this trace on the original model.
    Fails(Confirmation),
    /// That shows nothing about the original.
    Passes { reason: String },
}

/// A request, with what became of it.
#[derive(Clone, Debug)]
pub struct Docket {
    pub request: Request,
    pub stamp: Stamp,
    /// The place of its parent among the revisions.
    pub revision: usize,
    pub decision: Option<(Decision, Stamp)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    Pending,
    Approved,
    Rejected,
    /// Another change to its parent was approved.
    Superseded,
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Change::Assume { predicate } => write!(f, "assume {predicate}"),
            Change::Drop { assumption } => write!(f, "drop {assumption}"),
            Change::Weaken { assumption, unless } => write!(f, "waive {assumption} when {unless}"),
            Change::Assert { assertion, predicate } => write!(f, "make {assertion} assert {predicate}"),
            Change::Cut { signal } => write!(f, "cut {signal}"),
            Change::Blackbox { module } => write!(f, "black-box {module}"),
        }
    }
}

impl State {
    /// Each request with its number and standing.
    pub fn dockets(&self) -> impl Iterator<Item = (usize, &Docket, Standing)> {
        (1..).zip(&self.dockets).map(|(number, docket)| (number, docket, self.standing_of(docket)))
    }

    pub fn awaits_approval(&self) -> bool {
        self.dockets().any(|(.., standing)| standing == Standing::Pending)
    }

    /// From the original to the current one.
    pub fn revisions(&self) -> impl Iterator<Item = &State> {
        self.earlier.iter().chain([self])
    }

    /// What is known of the problem as it was stated when the hunt started.
    pub fn original_conclusion(&self) -> Conclusion {
        let mut catches = self.revisions().flat_map(|revision| &revision.catches);
        // One cover says nothing of the others.
        let one_is_enough = !(self.design.aim.is_for_covers && self.design.aim.is_for_all);
        let again = catches.find_map(|catch| match &catch.retrial {
            Some(Retrial::Fails(failure)) if one_is_enough || failure.is_on_the_way => Some(failure),
            _ => None,
        });
        match again {
            Some(failure) => self.reached(failure.is_on_the_way),
            None => self.earlier.first().unwrap_or(self).conclusion(),
        }
    }

    fn standing_of(&self, docket: &Docket) -> Standing {
        match &docket.decision {
            Some((Decision { approved: true, .. }, _)) => Standing::Approved,
            Some(_) => Standing::Rejected,
            None if docket.revision < self.earlier.len() || self.approved.is_some() => Standing::Superseded,
            None => Standing::Pending,
        }
    }

    pub(crate) fn request(&mut self, request: Request, stamp: &Stamp) -> Checked {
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
                && Aim { unmodelled: old.aim.unmodelled.clone(), ..new.aim.clone() } == old.aim
                && stated(new) == stated(old),
            "it changes more than it lists",
        )?;
        require(new.changes.len() > old.changes.len() && new.revision != old.revision, "it changes nothing")?;
        self.dockets.push(Docket {
            request,
            stamp: stamp.clone(),
            revision: self.earlier.len(),
            decision: None,
        });
        Ok(())
    }

    pub(crate) fn decide(&mut self, decision: Decision, stamp: &Stamp) -> Checked {
        let approver = stamp.author.as_ref().filter(|_| stamp.decides).ok_or("no approver has signed it")?;
        require(
            *approver != stamp.actor && !self.runners.contains(approver),
            "it is signed by the runner's key",
        )?;
        require(self.settings.approvers.contains(approver), "its key is no approver's of this hunt")?;
        let place = decision.request.wrapping_sub(1);
        let docket = self.dockets.get(place).ok_or("there is no such request")?;
        require(
            (&decision.event, &decision.parent, &decision.revision)
                == (&docket.stamp.hash, &docket.request.parent, &docket.request.design.revision),
            "it is for another diff",
        )?;
        require(self.standing_of(docket) == Standing::Pending, "its request is not pending")?;
        self.approved = decision.approved.then_some(decision.request);
        self.dockets[place].decision = Some((decision, stamp.clone()));
        Ok(())
    }

    /// The search starts afresh, with a person's hints. All that was found stays with its own revision.
    pub(crate) fn adopt(&mut self, request: usize) -> Checked {
        require(self.approved.take() == Some(request), "that request is not approved")?;
        self.check_finished()?;
        let design = self.dockets[request - 1].request.design.clone();
        let fresh = State {
            settings: self.settings.clone(),
            first: self.first.clone(),
            events: self.events,
            clock: self.clock,
            stop: self.stop,
            runs: self.runs.clone(),
            cluster: self.cluster.clone(),
            runners: self.runners.clone(),
            letters: std::mem::take(&mut self.letters),
            heard: self.heard.clone(),
            inherited: self.inherited.clone(),
            dockets: std::mem::take(&mut self.dockets),
            earlier: std::mem::take(&mut self.earlier),
            errors: vec![0; self.errors.len()],
            ..State::default()
        };
        let mut old = std::mem::replace(self, fresh);
        self.begin(design);
        for (_, hint) in old.graph.waypoints().filter(|(_, waypoint)| waypoint.source.is_none()) {
            self.graph.add_waypoint(hint.offer.clone(), hint.rank, None, hint.event);
        }
        let mut conclusion = old.conclusion();
        if conclusion.verdict == Verdict::Inconclusive && old.proof.is_none() && !old.is_settled() {
            conclusion.reason = "revised".into();
        }
        old.ended = Some(conclusion);
        self.earlier.push(old);
        Ok(())
    }
}
