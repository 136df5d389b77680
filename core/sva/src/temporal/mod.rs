//! Concurrent assertions (IEEE 1800, clause 16 and annex F), compiled to monitors.
//!
//! [`parse`] leaves every expression as tokens, since only the caller knows what they mean. Given their
//! values, [`monitor`] builds an automaton whose runs are the property's attempts, and adds it to a model.

mod antecedent;
mod automaton;
mod chain;
mod circuit;
mod declaration;
mod derive;
mod exits;
mod flow;
mod leaf;
mod lower;
mod parser;
mod past;
mod range;
mod sequence;
mod term;
mod text;
mod thread;
mod tree;
mod vacuity;

use cairn_model::{Model, NodeId};

pub use antecedent::{Antecedent, antecedent};
pub use declaration::{Declaration, Library};
pub use leaf::SAMPLED;
pub use parser::{event, parse};
pub use past::past;
pub use text::{Stated, state};
pub use tree::{Event, Leaf, Purpose, Spec, Variable};

/// The most states of one monitor's automaton.
pub const MAX_STATES: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Directive {
    Assert,
    Assume,
    Cover,
}

/// Why a property has no monitor.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Obstacle {
    #[error("{0}")]
    Syntax(String),
    #[error("{0}")]
    Unsupported(String),
    #[error(
        "it has liveness, a wait that no finite trace can break; --liveness-bound CYCLES makes it a hang to hunt for"
    )]
    Liveness,
}

type Result<T> = std::result::Result<T, Obstacle>;

fn unsupported<T>(what: impl Into<String>) -> Result<T> {
    Err(Obstacle::Unsupported(what.into()))
}

fn malformed<T>(message: impl Into<String>) -> Result<T> {
    Err(Obstacle::Syntax(message.into()))
}

/// What a [`Spec`] means in a model.
pub struct Setting {
    pub directive: Directive,
    /// The node of each leaf: a bit for a condition, a constant for a count, and a value as wide as its variable.
    pub leaves: Vec<NodeId>,
    /// The state by which the leaves read each local variable. The monitor gives it its next value.
    pub variables: Vec<NodeId>,
    /// Two bits: the clock ticks at the end of this cycle, and an attempt starts if it does.
    pub tick: NodeId,
    pub enable: NodeId,
    /// The most cycles to wait for something that has no bound of its own.
    pub bound: Option<u32>,
}

pub struct Monitor {
    /// A bit that is 1 when an attempt fails, or for a cover succeeds. It is exact up to the first time. Later, a cover
    /// with no local variables still has a hit whenever one more attempt succeeds.
    pub hit: NodeId,
    /// A bit that is 1 when an attempt starts in this cycle.
    pub guard: NodeId,
    /// A bit that is 1 while an earlier attempt is still being checked, or `None` if `guard` covers that.
    pub underway: Option<NodeId>,
    /// The monitor's states, each with a name of its own.
    pub states: Vec<(String, NodeId)>,
    /// The inputs that choose the one attempt that the monitor follows, if it has local variables.
    pub choices: Vec<NodeId>,
    /// Whether the bound was needed.
    pub is_bounded: bool,
    /// Whether no values of the conditions give a hit.
    pub is_inert: bool,
}

pub fn monitor(model: &mut Model, spec: &Spec, setting: &Setting) -> Result<Monitor> {
    if setting.directive == Directive::Assume && !spec.variables.is_empty() {
        return unsupported("a local variable in an assumption");
    }
    let mut terms = term::Terms::new(model, &setting.variables);
    let (property, is_bounded) = lower::lower(&mut terms, spec, setting)?;
    let automaton = automaton::Automaton::new(terms, property)?;
    Ok(Monitor { is_bounded, ..circuit::build(automaton, spec, setting) })
}
