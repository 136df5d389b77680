//! The trusted checks: trace replay and certificates.
//!
//! Only this crate can construct a [`ValidatedTrace`], a [`Failure`] or a [`CheckedProof`], and a
//! verdict needs one of them. It searches for no trace, does no I/O and calls no plugin.

mod certificate;
mod replay;

use cairn_model::{Model, NodeId};

pub use certificate::{Certificate, CheckedProof};
pub use replay::{Failure, Place, ValidatedTrace};

/// Why the kernel does not accept what a backend said.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    #[error("the trace has no cycles, or values that do not fit the model")]
    Misfit,
    #[error("the trace breaks assumption {assumption} in cycle {cycle}")]
    Assumption { cycle: usize, assumption: usize },
    #[error("no assertion of the target fails first in the trace's last cycle")]
    NoFailure,
    #[error("the certificate is wrong: {0}")]
    Certificate(&'static str),
    #[error("the check of the certificate was stopped before its end")]
    Undecided,
}

/// One revision of a model, and the assertions whose failure is the target.
pub struct Kernel {
    model: Model,
    target: Vec<usize>,
}

/// A goal, and what is held on the way to it, over the kernel's own model.
pub struct Query {
    model: Model,
    goal: NodeId,
    holding: NodeId,
}

impl Kernel {
    /// `target` lists places in the model's bads.
    pub fn new(model: Model, target: Vec<usize>) -> Kernel {
        assert!(target.iter().all(|&bad| bad < model.bads.len()));
        Kernel { model, target }
    }

    /// Whether the target can fail, with nothing held.
    pub fn target(&self) -> Query {
        self.query(|model| (model.any(self.target.iter().map(|&bad| self.model.bads[bad])), model.boolean(true)))
    }

    /// `define` adds logic to a copy of the model, and returns the goal and what is held.
    pub fn query(&self, define: impl FnOnce(&mut Model) -> (NodeId, NodeId)) -> Query {
        let (model, (goal, holding)) = self.with_logic(define);
        Query { model, goal, holding }
    }

    fn with_logic<T>(&self, define: impl FnOnce(&mut Model) -> T) -> (Model, T) {
        let mut model = self.model.clone();
        let defined = define(&mut model);
        assert!(model.only_adds_logic_to(&self.model), "a query may not change the model");
        (model, defined)
    }
}

impl Query {
    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn goal(&self) -> NodeId {
        self.goal
    }

    pub fn holding(&self) -> NodeId {
        self.holding
    }
}
