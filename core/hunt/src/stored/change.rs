//! Changes to the problem, and the decisions on them.

use std::fmt;

use cairn_exchange::{Wish, WishKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Blob, Confirmation, Elaboration, Hash};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Change {
    /// The predicate holds in every cycle.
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
    /// The assertion checks `predicate` in place of its own condition, wherever it is enabled.
    Assert {
        assertion: String,
        predicate: String,
    },
    /// The signal takes any value in each cycle.
    Cut {
        signal: String,
    },
    /// The module's outputs are cut, and its assertions and assumptions are left out.
    Blackbox {
        module: String,
    },
}

/// A request for a new revision. It changes nothing until it is approved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ChangeRequest {
    /// The revision that the request changes.
    pub parent: Blob,
    /// The new revision: the parent's design with more `changes`, and what follows from them.
    pub design: Elaboration,
    /// The difference between the revisions, for the approver. Each line starts with `-` or `+`.
    pub diff: Vec<String>,
    /// The author's own words.
    pub reason: String,
}

/// An approver's answer. It comes in a signed request, whose signature also covers the hunt's identity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Decision {
    /// The number of the change request, counted from 1.
    pub request: usize,
    /// The hash of the request's event.
    pub event: Hash,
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
    /// The trace does not fail on the original model, which shows nothing about that model.
    Passes { reason: String },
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

impl From<&Wish> for Change {
    fn from(wish: &Wish) -> Change {
        let (name, predicate) = (wish.name.trim().to_string(), wish.predicate.clone());
        match wish.kind {
            WishKind::Assume => Change::Assume { predicate },
            WishKind::Drop => Change::Drop { assumption: name },
            WishKind::Weaken => Change::Weaken { assumption: name, unless: predicate },
            WishKind::Assert => Change::Assert { assertion: name, predicate },
            WishKind::Cut => Change::Cut { signal: name },
            WishKind::Blackbox => Change::Blackbox { module: name },
        }
    }
}
