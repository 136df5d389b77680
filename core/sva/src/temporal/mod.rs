//! Concurrent assertions (IEEE 1800, clause 16 and annex F), compiled to monitors.
//!
//! [`parse`] leaves every expression as tokens, since only the caller knows what they mean. Given their
//! values, [`monitor`] builds an automaton whose runs are the property's attempts, and adds it to a model.

mod antecedent;
mod automaton;
mod case;
mod chain;
mod circuit;
mod claims;
mod clocks;
mod declaration;
mod derive;
mod end_point;
mod event;
mod exits;
mod flow;
mod guess;
mod leaf;
mod lower;
mod parser;
mod past;
mod pipeline;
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
pub use end_point::end_point;
pub use event::{Edge, Event, event};
pub use leaf::{SAMPLED, method_calls};
pub use parser::parse;
pub use past::past;
pub use text::{Stated, state};
pub use tree::{Leaf, Purpose, Spec, Variable};

use automaton::Automaton;
use claims::Claims;
use clocks::Timing;
use derive::too_large;
use term::{Prop, Terms};

/// The most states of one monitor's automaton.
pub const MAX_STATES: usize = 100_000;
/// The most states of an automaton that is taken without a look at the alternatives.
const FEW_STATES: usize = 128;
/// How many times as many states an automaton may have as a monitor of threads has bits. It is worth some more, since
/// it needs no free input and its runs of states become counters.
const PREFERENCE: usize = 4;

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
    /// For each clock of the property, a bit that is 1 if it ticks at the end of this cycle.
    pub ticks: Vec<NodeId>,
    /// A bit that is 1 if an attempt starts when the leading clock ticks.
    pub enable: NodeId,
    /// Whether free inputs may choose the attempt that is followed, to keep the monitor small. An assumption has none.
    pub may_guess: bool,
    /// The most cycles to wait for something that has no bound of its own.
    pub bound: Option<u32>,
}

pub struct Monitor {
    /// A bit that is 1 when an attempt fails, or for a cover succeeds. It is exact up to the first time. Later, a cover
    /// with no choices still has a hit whenever one more attempt succeeds.
    pub hit: NodeId,
    /// A bit that is 1 when an attempt starts in this cycle.
    pub guard: NodeId,
    /// A bit that is 1 while an earlier attempt is still being checked, or `None` if `guard` covers that.
    pub underway: Option<NodeId>,
    /// The monitor's states, each with a name of its own.
    pub states: Vec<(String, NodeId)>,
    /// The inputs that choose the one attempt that the monitor follows, if it does not follow them all.
    pub choices: Vec<NodeId>,
    /// Whether the bound was needed.
    pub is_bounded: bool,
    /// Whether no values of the conditions give a hit.
    pub is_inert: bool,
}

/// Builds the monitor of a property, in the smallest form that suits it.
pub fn monitor(model: &mut Model, spec: &Spec, setting: &Setting) -> Result<Monitor> {
    let job = Job::new(model, spec, setting)?;
    match job.by_clauses(model, FEW_STATES) {
        Err(obstacle) if obstacle == too_large() => {}
        other => return other,
    }
    let claims = job.claims(model).ok().map(|(claims, _)| claims);
    let forking = claims.filter(|claims| claims.clauses.iter().any(|clause| clause.len() > 1));
    let Some(bits) = forking.and_then(|claims| job.size(&claims)) else {
        return job.by_clauses(model, MAX_STATES);
    };
    match job.by_clauses(model, (PREFERENCE * bits).min(MAX_STATES)) {
        Err(obstacle) if obstacle == too_large() => job.by_threads(model),
        other => other,
    }
}

/// The monitor that [`monitor`] keeps for ranges in a row. It is public so that tests can try it on any property.
#[doc(hidden)]
pub fn monitor_of_threads(model: &mut Model, spec: &Spec, setting: &Setting) -> Result<Monitor> {
    Job::new(model, spec, setting)?.by_threads(model)
}

struct Job<'j> {
    spec: &'j Spec<'j>,
    setting: &'j Setting,
    timing: Timing,
}

impl<'j> Job<'j> {
    fn new(model: &mut Model, spec: &'j Spec, setting: &'j Setting) -> Result<Job<'j>> {
        if setting.directive == Directive::Assume && !spec.variables.is_empty() {
            return unsupported("a local variable in an assumption");
        }
        Ok(Job { spec, setting, timing: Timing::new(model, spec, setting)? })
    }

    fn guesses(&self) -> bool {
        self.setting.may_guess && self.setting.directive != Directive::Assume
    }

    /// The property as terms, and whether the bound was needed.
    fn lower<'m>(&self, model: &'m mut Model) -> Result<(Terms<'m>, Prop, bool)> {
        let mut terms = Terms::new(model, &self.setting.variables);
        let (property, is_bounded) = lower::lower(&mut terms, self.spec, self.setting, &self.timing)?;
        Ok((terms, property, is_bounded))
    }

    /// The monitor with a state for each clause, if there are at most `most`.
    fn by_clauses(&self, model: &mut Model, most: usize) -> Result<Monitor> {
        let (terms, property, is_bounded) = self.lower(model)?;
        let automaton = Automaton::new(terms, property, most)?;
        Ok(Monitor { is_bounded, ..circuit::build(automaton, self.spec, self.setting, &self.timing) })
    }

    fn claims<'m>(&self, model: &'m mut Model) -> Result<(Claims<'m>, bool)> {
        let (terms, property, is_bounded) = self.lower(model)?;
        Ok((Claims::new(terms, property)?, is_bounded))
    }

    /// The register bits of the monitor of threads, if there is one.
    fn size(&self, claims: &Claims) -> Option<usize> {
        if self.guesses() { guess::size(claims) } else { pipeline::size(claims) }
    }

    fn by_threads(&self, model: &mut Model) -> Result<Monitor> {
        let (claims, is_bounded) = self.claims(model)?;
        self.size(&claims).ok_or_else(too_large)?;
        let monitor = match self.guesses() {
            true => guess::build(claims, self.spec, &self.timing),
            false => pipeline::build(claims, &self.timing),
        };
        Ok(Monitor { is_bounded, ..monitor })
    }
}
