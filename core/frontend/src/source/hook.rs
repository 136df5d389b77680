//! What each hook stands for.

use std::collections::BTreeSet;

use cairn_model::symbols::Location;
use cairn_sva::temporal::{Directive, Spec};

use super::Origin;
use crate::Refusal;

pub struct Hook<'t> {
    pub at: Location,
    pub role: Role<'t>,
}

impl<'t> Hook<'t> {
    pub fn statement(&self) -> Option<&Statement<'t>> {
        if let Role::Check(statement) = &self.role { Some(statement) } else { None }
    }
}

pub enum Role<'t> {
    Check(Box<Statement<'t>>),
    /// An earlier value of the part `value`, by the parts `gate` and `depth` and those of its edges.
    Past {
        edges: Vec<Edge>,
        is_concurrent: bool,
    },
    EndPoint(Box<EndPoint<'t>>),
    /// The wire that the counters of a procedural loop are compared with.
    Pass,
    /// The value of `$initstate`.
    Initially,
    /// The clock that has an edge in each cycle or step.
    GlobalClock,
    /// A `global clocking` block. If its event is one plain edge, the part `level` rises with that.
    GlobalClocking,
    /// The `level` of the nearest [`Role::GlobalClocking`] above this instance.
    DeclaredClock,
    Any {
        is_const: bool,
    },
    /// Lines on which each `x` stands for a `z`.
    Floating,
    /// A connection of a module that is missing: its part `value`, and in `unset` what its type starts at.
    Loose,
    /// An instance of this module, which is missing.
    Missing(String),
    /// An item that is left out, since it cannot be modelled.
    Unmodelled(Unmodelled),
}

/// One edge of a clock. The parts `clockN` and `gateN` carry the signal and the `iff` of a hook's edge number N.
#[derive(Clone, Copy)]
pub struct Edge {
    /// The index of the clock, as in [`Spec::clocks`].
    pub clock: usize,
    pub rising: bool,
}

/// The `.triggered` or `.matched` of a sequence. The parts are its leaves by number, and those of its edges.
pub struct EndPoint<'t> {
    pub spec: Spec<'t>,
    pub edges: Vec<Edge>,
    /// Whether a match waits for the clock that reads it, which is the one after those of `spec`.
    pub is_matched: bool,
}

pub struct Unmodelled {
    pub cause: Refusal,
    /// The variables that the item may assign.
    pub assigned: BTreeSet<String>,
    /// The place and the keyword of each check in the subroutines that the item calls.
    pub checks: Vec<(Location, String)>,
    /// Whether the item turns checks on or off.
    pub switches_checks: bool,
}

pub struct Statement<'t> {
    pub origin: Origin,
    pub directive: Directive,
    pub keyword: String,
    /// The statement's label, which is empty if the block around it gives the name.
    pub label: Option<String>,
    pub text: String,
    pub is_initial: bool,
    /// Whether the statement follows a delay that may outlast the first cycle.
    pub is_late: bool,
    /// The variables that the statement's action block may assign, if that block is left out.
    pub assigned: BTreeSet<String>,
    pub form: Form<'t>,
}

pub enum Form<'t> {
    Immediate,
    /// No check, but the action block of an immediate one, which is left out.
    Action,
    /// A concurrent check. The parts are its leaves by number, its variables, and those of its edges. In a
    /// block, an immediate assertion of its wire tells when it is enabled.
    Concurrent {
        spec: Spec<'t>,
        edges: Vec<Edge>,
        is_procedural: bool,
        /// In a loop, the hook of its [`Role::Pass`].
        pass: Option<usize>,
    },
    Omitted {
        why: String,
        is_wanted: bool,
    },
}
