//! Checks that a goal is unreachable, with SAT calls on obligations built here.

use std::sync::Arc;

use cairn_model::blast::Start;
use cairn_model::{Model, NodeId, Sort};
use cairn_sat::Interrupt;

use crate::runs::Runs;
use crate::{Kernel, Place, Query, Rejection};

/// The most cycles that a certificate may ask the kernel to unroll.
const MAX_CYCLES: u32 = 4096;

/// A cycle is *good* if it misses the query's goal, and all its helpers hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certificate {
    /// The first `k` cycles are good, and so is the one after any `k` good ones.
    Induction { k: u32 },
    /// No legal run has this many cycles, and all cycles of the shorter ones are good.
    Exhaustion { cycles: u32 },
}

/// Proof that no run from the start that was checked reaches the query's goal.
#[derive(Debug)]
pub struct CheckedProof {
    certificate: Certificate,
    helpers: usize,
    invariant: Option<Invariant>,
}

/// A goal that no legal run of one revision ever reaches, from any initial state.
#[derive(Clone, Debug)]
pub struct Invariant {
    base: Arc<Model>,
    model: Arc<Model>,
    goal: NodeId,
}

impl CheckedProof {
    pub fn certificate(&self) -> Certificate {
        self.certificate
    }

    pub fn helpers(&self) -> usize {
        self.helpers
    }

    /// The invariant that this proof shows. Only a proof from all initial states, with nothing held, has one.
    pub fn invariant(&self) -> Option<&Invariant> {
        self.invariant.as_ref()
    }
}

impl Query {
    /// This query, with invariants that its proof may assume. They hold anyway, so no run is lost.
    pub fn leaning_on(mut self, invariants: &[Invariant]) -> Query {
        for Invariant { base, model, goal } in invariants {
            crate::assert_same(base, &self.base);
            let own = Arc::make_mut(&mut self.model);
            let copy = own.graft_in_order(model, base.states().len(), &[*goal]);
            self.granted.push(own.not(copy.expect("it is of this model")[0]));
        }
        self
    }

    /// This query, whose proof must also show the constraints of `helpers`. That model is untrusted, and its first
    /// states stand for those of the query. Only logic and observers are taken from it.
    pub fn with_helpers(&self, helpers: &Model) -> Result<Query, Rejection> {
        let mut query = self.clone();
        let model = Arc::make_mut(&mut query.model);
        let copies = model.graft_in_order(helpers, self.model.states().len(), &helpers.constraints);
        query.helpers.extend(copies.map_err(Rejection::Certificate)?);
        assert!(query.model.only_observes(&self.model), "helpers may not change the model");
        match query.helpers.iter().all(|&helper| query.model.sort(helper) == Sort::Bv(1)) {
            true => Ok(query),
            false => Err(Rejection::Certificate("a helper is not one bit")),
        }
    }
}

impl Kernel {
    /// Checks a certificate for runs from a place, or from all initial states.
    pub fn check(
        &self,
        query: &Query,
        after: Option<&Place>,
        certificate: Certificate,
        interrupt: &Interrupt,
    ) -> Result<CheckedProof, Rejection> {
        self.assert_own_scope(query, after);
        let (Certificate::Induction { k: cycles } | Certificate::Exhaustion { cycles }) = certificate;
        if cycles > MAX_CYCLES {
            return Err(Rejection::Certificate("it is too deep to check"));
        }
        let start = after.map_or(Start::Initial, |place| Start::At(place.state_in(&query.model)));
        let mut runs = Runs::new(query, start, interrupt)?;
        for _ in 0..cycles {
            runs.show_good_cycle("a run reaches the goal", "a run breaks a helper")?;
        }
        match certificate {
            Certificate::Exhaustion { .. } => runs.refute(&[], "a run lives that long")?,
            Certificate::Induction { k } => {
                runs = Runs::new(query, Start::Anywhere, interrupt)?;
                (0..k).try_for_each(|_| runs.assume_good_cycle())?;
                runs.show_good_cycle("the step of the induction fails", "a helper is not inductive")?;
            }
        }
        let holds_nothing = query.model.as_const(query.holding).is_some_and(|held| held.is_ones());
        let invariant = (after.is_none() && holds_nothing).then(|| Invariant {
            base: self.model.clone(),
            model: query.model.clone(),
            goal: query.goal,
        });
        Ok(CheckedProof { certificate, helpers: query.helpers.len(), invariant })
    }
}
