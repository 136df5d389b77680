//! What a script's `chformal` or `delete` does to the checks that it selects. A recipe stores it.

use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use crate::Flavor;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    /// The command with its file and line, for messages.
    pub command: String,
    pub action: Action,
    /// The kinds of check that the command is for.
    pub flavors: Vec<Flavor>,
    pub selection: Selection,
    /// Whether the design is flat by then, so that each check is in the top module, under its whole path.
    pub is_flat: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Remove,
    /// As `Remove`, but Yosys would also delete any instance or signal that is selected.
    Delete,
    /// Assertions become assumptions, or the other way round, or both.
    Swap,
    /// The check does not count in so many steps from the start.
    Skip(u32),
    /// The check counts so many steps later.
    Delay(u32),
    /// A clocked check gets a register, and so counts in the step after its cycle.
    Sample,
    /// A clocked check counts in its own cycle.
    Early,
}

/// A selection of Yosys, as far as it can select checks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Selection {
    All,
    /// A pattern for the name of the module that the object is in.
    Module(String),
    /// A pattern for the object's name in its module.
    Name(String),
    Flavors(Vec<Flavor>),
    Not(Box<Selection>),
    Both(Box<[Selection; 2]>),
    Either(Box<[Selection; 2]>),
}

/// A check or another object, as Yosys knows it.
pub(crate) struct Object<'o> {
    pub module: &'o str,
    pub name: &'o str,
    /// `None` for anything but a check.
    pub flavor: Option<Flavor>,
}

impl Selection {
    pub(crate) fn has(&self, object: &Object) -> bool {
        match self {
            Selection::All => true,
            Selection::Module(pattern) => WildMatch::new(pattern).matches(object.module),
            Selection::Name(pattern) => WildMatch::new(pattern).matches(object.name),
            Selection::Flavors(flavors) => object.flavor.is_some_and(|flavor| flavors.contains(&flavor)),
            Selection::Not(part) => !part.has(object),
            Selection::Both(parts) => parts.iter().all(|part| part.has(object)),
            Selection::Either(parts) => parts.iter().any(|part| part.has(object)),
        }
    }

    /// This selection and all those that it is made of.
    pub(crate) fn parts(&self) -> Vec<&Selection> {
        let inner = match self {
            Selection::Not(part) => std::slice::from_ref(&**part),
            Selection::Both(parts) | Selection::Either(parts) => &parts[..],
            _ => &[],
        };
        inner.iter().flat_map(Selection::parts).chain([self]).collect()
    }
}
