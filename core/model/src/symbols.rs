//! What the sources call a model's nodes, and where they declare them.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};

use crate::code::Code;
use crate::syntax::Syntax;
use crate::{Bv, NodeId};

/// The sources' names for a model. They are hierarchical and leave out the top module, as in `dut.slot[2].count`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Symbols {
    pub interface: Interface,
    pub signals: BTreeMap<String, Signal>,
    /// Parameters and enum members, under the scope that declares them: `DEPTH`, `dut.IDLE`, `pkg::N`.
    pub constants: BTreeMap<String, Constant>,
    /// The assertion behind each of the model's bads, in their order.
    pub assertions: Vec<Check>,
    /// The assumption behind each of the model's constraints, in their order.
    pub assumptions: Vec<Check>,
    /// The model's inputs that no port drives.
    pub unknowns: Vec<Unknown>,
    /// The source line that computes a node, where one is known.
    pub origins: Vec<(NodeId, Location)>,
    /// The checks of the sources that the model does not have.
    #[serde(default)]
    pub omissions: Vec<Omission>,
    /// The model's inputs by which a monitor chooses the attempt that it follows.
    #[serde(default)]
    pub choices: Vec<NodeId>,
    /// The clocks and domains of a design whose cycle is one global step, and whose clocks are ordinary signals.
    #[serde(default)]
    pub steps: Option<Steps>,
    #[serde(default, rename = "logic")]
    pub code: Code,
    /// More clock inputs, each with an edge in every cycle, as the interface's own clock has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_clocks: Vec<Clock>,
    /// The parts of a SymbiYosys project that the model does not follow, and that could change the answer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub departures: Vec<String>,
    /// The index of the sources. Only an explainer is given it: a stored design has none.
    #[serde(default, skip_serializing_if = "Syntax::is_empty")]
    pub syntax: Syntax,
    /// The covers and antecedents of the sources. Only an analyser of a miss is given them, in place of the checks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<CheckEvent>,
}

/// What a cover asks for, or what an assertion waits for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckEvent {
    pub check: String,
    pub at: Option<Location>,
    pub node: NodeId,
}

impl Symbols {
    pub fn resets(&self) -> &[Reset] {
        if let Interface::Rtl { resets, .. } = &self.interface { resets } else { &[] }
    }

    /// The reset that lasts longest.
    pub fn reset(&self) -> Option<&Reset> {
        self.resets().iter().max_by_key(|reset| reset.cycles)
    }

    pub fn domains(&self) -> &[Domain] {
        self.steps.as_ref().map_or(&[], |steps| &steps.domains)
    }

    /// The best name of each node that has one: its declaration as a register or port if it is one,
    /// and then the shortest.
    pub fn names(&self) -> BTreeMap<NodeId, &str> {
        let mut signals: Vec<_> = self.signals.iter().filter(|(_, s)| s.kind != Kind::Clock).collect();
        signals.sort_by_key(|(name, signal)| std::cmp::Reverse((signal.kind, name.len(), *name)));
        signals.into_iter().map(|(name, signal)| (signal.node, name.as_str())).collect()
    }

    pub fn nodes_mut(&mut self) -> Vec<&mut NodeId> {
        let mut nodes: Vec<_> = match &mut self.interface {
            Interface::Rtl { ports, resets, .. } => {
                let phase = resets.iter_mut().flat_map(|it| it.again.iter_mut().chain([&mut it.phase]));
                ports.iter_mut().map(|port| &mut port.node).chain(phase).collect()
            }
            Interface::Btor2 { inputs, states, .. } => {
                inputs.iter_mut().chain(states).map(|declared| &mut declared.node).collect()
            }
        };
        nodes.extend(self.signals.values_mut().map(|signal| &mut signal.node));
        for Check { guard, underway, antecedent, checked, tested_for_x, .. } in &mut self.assertions {
            nodes.extend([guard, underway, antecedent, checked].into_iter().flatten().chain(tested_for_x));
        }
        nodes.extend(self.unknowns.iter_mut().map(|unknown| &mut unknown.node));
        nodes.extend(self.origins.iter_mut().map(|(node, _)| node));
        nodes.extend(&mut self.choices);
        nodes.extend(self.events.iter_mut().map(|event| &mut event.node));
        nodes.extend(self.code.nodes_mut());
        for Domain { level, tick, states, .. } in self.steps.iter_mut().flat_map(|steps| &mut steps.domains) {
            nodes.extend([level, tick].into_iter().chain(states));
        }
        nodes
    }
}

/// How a trace is handed back to the user's tools.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Interface {
    Rtl {
        top: String,
        /// The clock, or `None` for a design with no clocked logic or one that goes in global steps.
        clock: Option<Clock>,
        #[serde(alias = "reset", deserialize_with = "one_or_more")]
        resets: Vec<Reset>,
        /// The top module's inputs in the order of their declaration, with the resets and without `clock`.
        ports: Vec<Port>,
    },
    /// The inputs and states in the order of the file, which numbers them in a witness.
    Btor2 {
        inputs: Vec<Declared>,
        states: Vec<Declared>,
        #[serde(default)]
        is_aiger: bool,
    },
}

/// Reads a list, where an earlier format has one item or none.
pub fn one_or_more<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Items<T> {
        More(Vec<T>),
        One(Option<T>),
    }
    Ok(match Items::deserialize(deserializer)? {
        Items::More(more) => more,
        Items::One(one) => one.into_iter().collect(),
    })
}

impl Default for Interface {
    fn default() -> Interface {
        Interface::Btor2 { inputs: Vec::new(), states: Vec::new(), is_aiger: false }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clock {
    pub name: String,
    pub rising: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reset {
    pub name: String,
    pub active_high: bool,
    /// The reset is active in this many cycles from cycle 0.
    pub cycles: u32,
    /// One bit that depends on state alone, and is 1 in those cycles.
    pub phase: NodeId,
    /// Whether the reset is a free input after those cycles. Otherwise it is never active again.
    #[serde(default)]
    pub returns: bool,
    /// Whether cairn inferred the reset, because nobody declared one.
    #[serde(default)]
    pub is_inferred: bool,
    /// The one-bit input that makes an inferred reset active again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub again: Option<NodeId>,
}

impl Reset {
    /// Whether the reset stays inactive after its first cycles: always, or in all runs that do not ask for it again.
    pub fn is_usually_once(&self) -> bool {
        !self.returns || self.again.is_some()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Steps {
    /// The clock inputs, each with the steps between its changes, or `None` if it is free. A clock whose phase is open
    /// has a counter with no initial value: the steps by which it first rises early, modulo its size.
    pub clocks: Vec<(String, Option<u32>)>,
    pub domains: Vec<Domain>,
}

/// A clock domain: all the state that changes on one edge of one signal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Domain {
    pub clock: Clock,
    pub level: NodeId,
    /// One bit that is 1 when the edge comes between this step and the next.
    pub tick: NodeId,
    pub states: Vec<NodeId>,
}

impl fmt::Display for Clock {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", if self.rising { "posedge" } else { "negedge" }, self.name)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Port {
    pub name: String,
    pub node: NodeId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Declared {
    pub node: NodeId,
    pub symbol: Option<String>,
    /// Whether the file leaves the value in cycle 0 open.
    pub free_at_first: bool,
    /// Whether the file leaves the value in later cycles open.
    pub free_later: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signal {
    pub node: NodeId,
    pub kind: Kind,
    #[serde(rename = "type")]
    pub ty: Type,
    pub at: Option<Location>,
}

/// The kind of a signal. Where one node has several names, the earlier kind is preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// An input of the top module.
    Input,
    /// A variable or memory that clocked logic assigns, under the name that it assigns.
    Register,
    Wire,
    /// The clock under any of its names. It has no value within a cycle, so its node means nothing.
    Clock,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Constant {
    pub value: Bv,
    #[serde(rename = "type")]
    pub ty: Type,
}

/// A SystemVerilog type, as far as expressions need it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Type {
    Vector {
        range: Range,
        signed: bool,
    },
    /// An enum, whose `members` are keys of [`Symbols::constants`].
    Enum {
        range: Range,
        signed: bool,
        members: Vec<String>,
    },
    /// A packed or unpacked struct, or a packed union.
    Struct {
        width: u32,
        signed: bool,
        fields: Vec<Field>,
    },
    /// An array. In a bit-vector, the element at `range.left` is the most significant, packed or not. In a node of
    /// array sort, the outer dimensions down to one word are the index: row-major, each counted from its lower bound.
    Array {
        range: Range,
        element: Box<Type>,
        packed: bool,
        signed: bool,
    },
}

impl Type {
    /// The type `logic [width-1:0]`.
    pub fn unsigned(width: u32) -> Type {
        Type::Vector { range: Range { left: i64::from(width) - 1, right: 0 }, signed: false }
    }

    /// The number of bits in a value of this type.
    pub fn width(&self) -> u64 {
        match self {
            Type::Vector { range, .. } | Type::Enum { range, .. } => range.count(),
            Type::Struct { width, .. } => (*width).into(),
            Type::Array { range, element, .. } => range.count().saturating_mul(element.width()),
        }
    }

    pub fn is_signed(&self) -> bool {
        let (Type::Vector { signed, .. }
        | Type::Enum { signed, .. }
        | Type::Struct { signed, .. }
        | Type::Array { signed, .. }) = self;
        *signed
    }

    /// How the sources would select `width` bits from bit `low` on, and their type unless they are just bits. `None` if
    /// they begin or end amid the elements of an array.
    pub fn part(&self, low: u64, width: u64) -> Option<(String, Option<&Type>)> {
        let index =
            |range: &Range, place: u64| range.right + place as i64 * (range.left - range.right).signum();
        let span = |range: &Range, size: u64| {
            (low.is_multiple_of(size) && width.is_multiple_of(size)).then_some(())?;
            Some(match (index(range, (low + width) / size - 1), index(range, low / size)) {
                (left, right) if left == right => (format!("[{left}]"), None),
                (left, right) => (format!("[{left}:{right}]"), None),
            })
        };
        let holds = |offset: u64, ty: &Type| offset <= low && low + width <= offset + ty.width();
        let (select, ty, low) = match self {
            _ if width == self.width() => return Some((String::new(), Some(self))),
            _ if width == 0 => return None,
            Type::Array { range, element, .. } if holds(low - low % element.width(), element) => {
                (format!("[{}]", index(range, low / element.width())), &**element, low % element.width())
            }
            Type::Struct { fields, .. }
                if let Some(it) = fields.iter().find(|it| holds(it.offset.into(), &it.ty)) =>
            {
                (format!(".{}", it.name), &it.ty, low - u64::from(it.offset))
            }
            Type::Array { range, element, .. } => return span(range, element.width()),
            Type::Vector { range, .. } | Type::Enum { range, .. } => return span(range, 1),
            Type::Struct { width, .. } => return span(&Range { left: i64::from(*width) - 1, right: 0 }, 1),
        };
        ty.part(low, width).map(|(rest, ty)| (select + &rest, ty))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    /// The position of the field's least significant bit.
    pub offset: u32,
    #[serde(rename = "type")]
    pub ty: Type,
}

/// The bounds `[left:right]` as declared. An unpacked `[N]` is `[0:N-1]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Range {
    pub left: i64,
    pub right: i64,
}

impl Range {
    pub fn count(self) -> u64 {
        self.left.abs_diff(self.right) + 1
    }

    pub fn low(self) -> i64 {
        self.left.min(self.right)
    }
}

/// An assertion, a cover or an assumption.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Check {
    /// The hierarchical label, or a made-up name where there is none. Unique among its kind.
    pub name: String,
    /// The check's text as the source has it, where that is known.
    pub text: Option<String>,
    pub at: Option<Location>,
    /// One bit that is 1 when the code around an RTL assertion runs it.
    pub guard: Option<NodeId>,
    /// One bit that is 1 while an attempt of a property under a condition goes on, even if the condition is over.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub underway: Option<NodeId>,
    /// One bit that is 1 when the antecedent of an implication matches.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub antecedent: Option<NodeId>,
    /// Whether the check has an implication whose antecedent has no such bit, and so can never be seen.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hides_antecedent: bool,
    /// One bit that is 1 when an RTL assertion is put to the test. A proof is vacuous if that never happens.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checked: Option<NodeId>,
    /// The values that the check compares with `x`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tested_for_x: Vec<NodeId>,
    /// Whether the check is a cover, whose bad is 1 when it is covered.
    #[serde(default)]
    pub is_cover: bool,
    /// The cycles within which the awaited event must come, though the source sets no bound.
    #[serde(default)]
    pub bound: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Omission {
    pub check: Check,
    pub is_assumption: bool,
    pub why: String,
    /// Whether the project itself leaves the check out. Otherwise cairn cannot model it.
    pub is_wanted: bool,
}

/// A value that the sources leave open in each cycle, such as an `x` or an undriven net.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unknown {
    pub node: NodeId,
    pub what: String,
    pub at: Option<Location>,
    /// Whether the sources ask for any value here, as with `$anyseq`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_intended: bool,
    /// Whether the value stands for logic that could not be modelled. No target or assumption may depend on it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unmodelled: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Location {
    pub file: String,
    pub line: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// The name of the assumption that free clocks change in each step of the first reset.
pub const CLOCKS_RUN_IN_RESET: &str = "clocks-run-in-reset";
