//! The trusted checks: trace replay and certificates.
//!
//! Only this crate can construct a [`ValidatedTrace`], a [`Failure`], a [`CheckedProof`], a [`CheckedDepth`] or an
//! [`Invariant`], and a verdict needs one of them. It searches for no trace, does no I/O and calls no plugin.

mod certificate;
mod depth;
mod replay;
mod runs;

use std::sync::Arc;

use cairn_model::{Model, NodeId, Sort};

pub use certificate::{Certificate, CheckedProof, Invariant};
pub use depth::{CheckedDepth, MAX_DEPTH};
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
///
/// Its methods panic on a query, place, trace or failure that comes from another model's kernel.
#[derive(Clone)]
pub struct Kernel {
    model: Arc<Model>,
    target: Vec<usize>,
}

/// A goal, and what is held on the way to it, over the kernel's own model.
#[derive(Clone)]
pub struct Query {
    base: Arc<Model>,
    model: Arc<Model>,
    goal: NodeId,
    holding: NodeId,
    /// One-bit nodes: the checked invariants, and then the helpers that a proof must show along with the goal.
    granted: Vec<NodeId>,
    helpers: Vec<NodeId>,
}

impl Kernel {
    /// A kernel for the assertions in `target`, which are indices into the model's bads.
    pub fn new(model: Model, target: Vec<usize>) -> Kernel {
        assert!(target.iter().all(|&bad| bad < model.bads.len()));
        assert_single_bits(&model, model.constraints.iter().chain(&model.bads));
        Kernel { model: Arc::new(model), target }
    }

    /// A kernel for the same model and a part of the target. The other assertions are neither checked nor assumed.
    pub fn narrowed(&self, target: Vec<usize>) -> Kernel {
        assert!(target.iter().all(|bad| self.target.contains(bad)), "it is no part of the target");
        Kernel { model: self.model.clone(), target }
    }

    /// The query that asks whether the target can fail, with nothing held.
    pub fn target(&self) -> Query {
        self.query(|model| {
            (model.any(self.target.iter().map(|&bad| self.model.bads[bad])), model.boolean(true))
        })
    }

    /// `define` adds logic and observers to a copy of the model, and returns the goal and what is held, one
    /// bit each. An observer is a state that every run from reset fixes, and that the model does not read.
    pub fn query(&self, define: impl FnOnce(&mut Model) -> (NodeId, NodeId)) -> Query {
        let (model, (goal, holding)) = self.with_logic(define);
        assert_single_bits(&model, [&goal, &holding]);
        let (base, model) = (self.model.clone(), Arc::new(model));
        Query { base, model, goal, holding, granted: Vec::new(), helpers: Vec::new() }
    }

    fn with_logic<T>(&self, define: impl FnOnce(&mut Model) -> T) -> (Model, T) {
        let mut model = Model::clone(&self.model);
        let defined = define(&mut model);
        assert!(model.only_observes(&self.model), "a query may not change the model");
        (model, defined)
    }

    fn assert_own(&self, base: &Arc<Model>) {
        assert_same(base, &self.model);
    }

    fn assert_own_scope(&self, query: &Query, after: Option<&Place>) {
        self.assert_own(&query.base);
        after.inspect(|place| self.assert_own(place.base()));
    }
}

/// Panics unless two models are one revision: what was checked on one revision says nothing about another.
fn assert_same(theirs: &Arc<Model>, ours: &Arc<Model>) {
    let own = Arc::ptr_eq(theirs, ours) || theirs.only_adds_logic_to(ours);
    assert!(own && theirs.node_count() == ours.node_count(), "this belongs to another model");
}

/// Panics unless each condition is one bit. A replay tests for nonzero, while a proof reads only the lowest bit.
fn assert_single_bits<'n>(model: &Model, conditions: impl IntoIterator<Item = &'n NodeId>) {
    assert!(conditions.into_iter().all(|&node| model.sort(node) == Sort::Bv(1)), "a condition is one bit");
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

    /// The checked invariants that a proof of this query may assume.
    pub fn granted(&self) -> &[NodeId] {
        &self.granted
    }

    pub fn helpers(&self) -> &[NodeId] {
        &self.helpers
    }
}
