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
    /// An earlier value of the part `value`, by the parts `clock`, `gate` and `depth`.
    Past {
        rising: bool,
        is_concurrent: bool,
    },
    /// The value of `$initstate`.
    Initially,
    GlobalClock,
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

pub struct Unmodelled {
    pub cause: Refusal,
    /// The variables that the item may assign.
    pub assigned: BTreeSet<String>,
    /// The place and the keyword of each check in the subroutines that the item calls.
    pub checks: Vec<(Location, String)>,
}

pub struct Statement<'t> {
    pub origin: Origin,
    pub directive: Directive,
    pub keyword: String,
    /// The statement's label, which is empty if the block around it gives the name.
    pub label: Option<String>,
    pub text: String,
    pub is_initial: bool,
    /// Whether the statement is in a package. It then has no wire, so it cannot be left out with its name.
    pub is_in_package: bool,
    /// The variables that the statement's action block may assign, if that block is left out.
    pub assigned: BTreeSet<String>,
    pub form: Form<'t>,
}

pub enum Form<'t> {
    Immediate,
    /// A concurrent check. The parts are its leaves by number, its variables, and `clock` if it has an edge. In a
    /// block, an immediate assertion of its wire tells when it is enabled.
    Concurrent {
        spec: Spec<'t>,
        rising: Option<bool>,
        is_procedural: bool,
    },
    Omitted {
        why: String,
        is_wanted: bool,
    },
}
