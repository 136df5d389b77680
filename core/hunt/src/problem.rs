//! The design with its target, and what a candidate means in its model.

use cairn_exchange::Candidate;
use cairn_kernel::{Kernel, Query};
use cairn_model::symbols::Symbols;
use cairn_model::{Design, Model, NodeId};
use cairn_sva::{Error, Expr};

use crate::{Objection, Refusal};

pub struct Problem {
    pub design: Design,
    pub kernel: Kernel,
    /// Places in the model's bads.
    pub target: Vec<usize>,
}

/// A candidate as nodes of a model.
#[derive(Clone, Debug, PartialEq)]
pub struct Compiled {
    /// The predicate alone.
    pub predicate: NodeId,
    /// The predicate, once reset is over. During reset the state means nothing yet.
    pub goal: NodeId,
    /// What is held, in every cycle between reset and the goal.
    pub holding: NodeId,
    pub measure: Vec<NodeId>,
}

impl Problem {
    /// `None` if the design has no assertion of some name in `target`.
    pub fn new(design: Design, target: &[String]) -> Option<Problem> {
        let place = |name: &String| design.symbols.assertions.iter().position(|check| check.name == *name);
        let target: Vec<usize> = target.iter().map(place).collect::<Option<_>>()?;
        Some(Problem { kernel: Kernel::new(design.model.clone(), target.clone()), design, target })
    }

    /// Adds a candidate's logic to a copy of the design's model.
    pub fn compile(&self, model: &mut Model, candidate: &Candidate) -> Result<Compiled, Refusal> {
        type Lower = fn(&Expr, &mut Model, &Symbols) -> Result<NodeId, Error>;
        let symbols = &self.design.symbols;
        let mut lower = |field: &str, texts: &[String], how: Lower| {
            let node = |text: &String| {
                cairn_sva::parse(text).and_then(|expr| how(&expr, model, symbols)).map_err(|error| Refusal {
                    objection: Objection::from(error.kind),
                    reason: format!("in its {field}, {}", error.render(text)),
                })
            };
            texts.iter().map(node).collect::<Result<Vec<_>, _>>()
        };
        let predicate = lower("predicate", std::slice::from_ref(&candidate.predicate), Expr::condition)?[0];
        let held = lower("holding", &candidate.holding, Expr::condition)?;
        let measure = lower("measure", &candidate.measure, Expr::measure)?;
        let in_reset = self.in_reset(model);
        let running = model.not(in_reset);
        let (goal, held) = (model.and(predicate, running), model.all(held));
        Ok(Compiled { predicate, goal, holding: model.any([held, in_reset, goal]), measure })
    }

    /// Whether any assertion of the target is ever run once reset is over. `None` if one has no guard.
    pub fn awake(&self) -> Option<Query> {
        let guards = self.target.iter().map(|&bad| self.design.symbols.assertions[bad].guard);
        let guards: Vec<NodeId> = guards.collect::<Option<_>>()?;
        Some(self.kernel.query(|model| {
            let (any, in_reset) = (model.any(guards), self.in_reset(model));
            let running = model.not(in_reset);
            (model.and(any, running), model.boolean(true))
        }))
    }

    pub(crate) fn in_reset(&self, model: &mut Model) -> NodeId {
        self.design.symbols.reset().map_or_else(|| model.boolean(false), |reset| reset.phase)
    }
}
