//! A property as it is written, with named ones put in their places.

use super::Event;
use crate::token::Token;

#[derive(Clone, Debug)]
pub struct Spec<'t> {
    /// The clocks of the property's parts. `None` is the clock that a part outside all its clocking events inherits.
    pub clocks: Vec<Option<Event<'t>>>,
    /// The leaf of `disable iff`.
    pub disable: Option<usize>,
    pub leaves: Vec<Leaf<'t>>,
    pub variables: Vec<Variable<'t>>,
    pub(super) body: Tree,
}

/// An ordinary expression.
#[derive(Clone, Debug)]
pub struct Leaf<'t> {
    pub purpose: Purpose,
    /// The index of the clock on which the expression is evaluated, or `None` if it waits for no tick.
    pub clock: Option<usize>,
    pub tokens: Vec<Token<'t>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Condition,
    /// A number of cycles or repetitions.
    Count,
    /// A value that is assigned to the local variable with this index.
    Value(usize),
}

#[derive(Clone, Debug)]
pub struct Variable<'t> {
    /// The variable's name as declared.
    pub name: String,
    /// The escaped identifier that the leaves have for the variable.
    pub alias: String,
    pub ty: Vec<Token<'t>>,
}

impl Spec<'_> {
    /// Whether the property speaks of one cycle alone, and so needs no clock.
    pub fn is_instant(&self) -> bool {
        self.body.is_instant()
    }

    /// Whether the property asks only that something happens in the end, so that no finite trace breaks it.
    pub fn only_waits(&self) -> bool {
        self.body.only_waits()
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Count {
    Fixed(u32),
    Leaf(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Range {
    pub min: Count,
    /// The upper end, where `None` is `$`.
    pub max: Option<Count>,
}

impl Range {
    pub const fn from(min: u32) -> Range {
        Range { min: Count::Fixed(min), max: None }
    }

    pub const fn exactly(count: Count) -> Range {
        Range { min: count, max: Some(count) }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Tree {
    /// Any one cycle, and the next tick of the clock with this index.
    True,
    Tick(usize),
    /// A condition, by the index of its leaf.
    Condition(usize),
    Unary(Unary, Box<Tree>),
    Binary(Binary, Box<Tree>, Box<Tree>),
    If(usize, Box<Tree>, Option<Box<Tree>>),
}

#[derive(Clone, Debug)]
pub(super) enum Unary {
    /// The repetitions `[*]`, `[->]` and `[=]`.
    Repeat(Range),
    Goto(Range),
    Scatter(Range),
    FirstMatch,
    /// Leaves whose purpose is a value, in order.
    Assign(Vec<usize>),
    Not,
    Weak,
    Strong,
    /// `always`, which also stands for `nexttime`, with the index of the clock whose ticks it counts.
    Always(Range, usize),
    Eventually(Range, usize),
    /// `accept_on`, `reject_on` and their `sync_` forms, with the leaf of the condition.
    Abort {
        leaf: usize,
        accepts: bool,
        is_synchronous: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Binary {
    Delay(Range),
    /// The first values of local variables, and the sequence that declares them.
    Declare,
    And,
    Or,
    Intersect,
    Within,
    Throughout,
    /// `|->` and `|=>`, and `#-#` and `#=#`.
    Suffix {
        is_next: bool,
    },
    FollowedBy {
        is_next: bool,
    },
    Until {
        is_strong: bool,
        overlaps: bool,
        clock: usize,
    },
    Implies,
    Iff,
}

impl Tree {
    pub fn is_sequence(&self) -> bool {
        use {Binary::*, Unary::*};
        match self {
            Tree::True | Tree::Tick(_) | Tree::Condition(_) => true,
            Tree::Unary(op, _) => matches!(op, Repeat(_) | Goto(_) | Scatter(_) | FirstMatch | Assign(_)),
            Tree::Binary(And | Or, a, b) => a.is_sequence() && b.is_sequence(),
            Tree::Binary(op, ..) => matches!(op, Delay(_) | Declare | Intersect | Within | Throughout),
            Tree::If(..) => false,
        }
    }

    /// Whether any part of the property asks for something only under a condition.
    pub fn has_implication(&self) -> bool {
        match self {
            Tree::True | Tree::Tick(_) | Tree::Condition(_) => false,
            Tree::Binary(Binary::Suffix { .. } | Binary::Implies, ..) | Tree::If(_, _, None) => true,
            Tree::Unary(_, inner) => inner.has_implication(),
            Tree::Binary(_, a, b) | Tree::If(_, a, Some(b)) => a.has_implication() || b.has_implication(),
        }
    }

    pub fn has_asynchronous_abort(&self) -> bool {
        match self {
            Tree::True | Tree::Tick(_) | Tree::Condition(_) => false,
            Tree::Unary(Unary::Abort { is_synchronous: false, .. }, _) => true,
            Tree::Unary(_, inner) | Tree::If(_, inner, None) => inner.has_asynchronous_abort(),
            Tree::Binary(_, a, b) | Tree::If(_, a, Some(b)) => {
                a.has_asynchronous_abort() || b.has_asynchronous_abort()
            }
        }
    }

    fn only_waits(&self) -> bool {
        match self {
            Tree::Unary(Unary::Eventually(Range { max: None, .. }, _), _) => true,
            Tree::Unary(Unary::Always(..) | Unary::Abort { accepts: true, .. }, then)
            | Tree::Binary(Binary::Suffix { .. }, _, then) => then.only_waits(),
            Tree::If(_, then, None) => then.only_waits(),
            Tree::Binary(Binary::And, a, b) | Tree::If(_, a, Some(b)) => a.only_waits() && b.only_waits(),
            Tree::Binary(Binary::Or, a, b) => a.only_waits() || b.only_waits(),
            _ => false,
        }
    }

    fn is_instant(&self) -> bool {
        use Binary::*;
        match self {
            Tree::True | Tree::Condition(_) => true,
            Tree::Unary(Unary::Not, tree) | Tree::If(_, tree, None) => tree.is_instant(),
            Tree::Binary(And | Or | Implies | Iff | Suffix { is_next: false }, a, b)
            | Tree::If(_, a, Some(b)) => a.is_instant() && b.is_instant(),
            _ => false,
        }
    }
}
