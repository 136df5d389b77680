//! A change to one place in the sources, and the logic that it puts there.

use cairn_sdk::model::{BinaryOp, Bv, Model, NodeId, UnaryOp};

use super::terms::{Place, TermId, Terms};
use crate::sources::Line;

/// One copy of an expression: a gate's operand, or with none its result.
#[derive(Clone, Copy)]
pub struct Use {
    pub gate: usize,
    pub operand: Option<usize>,
    pub place: Place,
    /// The lowest bit that is selected there.
    pub low: u32,
}

/// An expression of the sources, with its copies in each instance and each round of a loop. A fix changes them all.
pub struct Site {
    pub uses: Vec<Use>,
    pub line: Line,
    /// The cost of blaming this site whatever the change, and the further cost by which it is tried later.
    pub cost: f64,
    pub delay: f64,
    /// The variables that the first copy feeds within a cycle, in order.
    pub feeds: std::rc::Rc<[NodeId]>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Invert,
    /// Adds this number.
    Step(i64),
    /// Adds a signal, or subtracts it.
    Summand(BinaryOp, TermId),
    Set(u64),
    FlipBit(u32),
    ClearTop,
    /// A shift by one bit, to the left or else to the right.
    Shift(bool),
    Take(TermId),
    /// The bits of a signal that are this far from those which are selected.
    Bits(TermId, i32),
    /// Another operator on the gate's operands. A comparison may have them swapped, and be negated.
    Binary {
        op: BinaryOp,
        is_swapped: bool,
        is_negated: bool,
    },
    Unary(UnaryOp),
    /// Whether the first operand is behind the second, as numbers of this width that wrap.
    Behind(u32),
    /// One operand alone.
    Only(usize),
    /// The bits this far from those that are selected.
    Reselect(i32),
    /// The other kind of extension.
    Extend {
        signed: bool,
    },
    /// One more bit for a variable.
    Widen,
}

/// The kinds of mistake that changes undo.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mistake {
    Operator,
    Negation,
    ExtraTerm,
    MissingTerm,
    MissingSummand,
    MissingGuard,
    OffByOne,
    Constant,
    Signal,
    Index,
    SpecialCase,
    MissingAssignment,
    Width,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub site: usize,
    pub action: Action,
    /// The term that must have a value for the action to be taken.
    pub guard: Option<(TermId, bool)>,
    pub mistake: Mistake,
    /// The line that the change would be made in.
    pub line: Line,
    /// How unlikely the change is before any run, as a negative logarithm.
    pub cost: f64,
    /// The cost by which the changes are put in order for their first run.
    pub hope: f64,
    /// The logarithm of how often the change would act in a run.
    pub often: f64,
}

impl Action {
    /// The node that takes the place of a value. `operands` are those of its gate.
    pub fn apply(
        &self,
        model: &mut Model,
        terms: &Terms,
        Use { place, low, .. }: Use,
        (value, operands): (NodeId, &[NodeId]),
    ) -> NodeId {
        let width = model.width(value);
        let bit = |at: u32| Bv::from_bits((0..width).map(|it| it == at));
        let with = |model: &mut Model, op, other: Bv| {
            let other = model.constant(other);
            model.binary(op, value, other)
        };
        let select = |model: &mut Model, whole, by| {
            let low = low.checked_add_signed(by).filter(|low| low + width <= model.width(whole))?;
            Some(model.slice(whole, low + width - 1, low))
        };
        let changed = match *self {
            Action::Invert => model.not(value),
            Action::Step(by @ 0..) => with(model, BinaryOp::Add, Bv::new(width, by as u64)),
            Action::Step(by) => with(model, BinaryOp::Sub, Bv::new(width, by.unsigned_abs())),
            Action::Summand(op, term) => terms.node(term, place).map_or(value, |summand| {
                let summand = model.resize(summand, width, false);
                model.binary(op, value, summand)
            }),
            Action::Set(u64::MAX) => model.constant(Bv::ones(width)),
            Action::Set(number) => model.number(width, number),
            Action::FlipBit(at) => with(model, BinaryOp::Xor, bit(at)),
            Action::ClearTop => {
                with(model, BinaryOp::And, Bv::from_bits((0..width).map(|it| it + 1 < width)))
            }
            Action::Shift(is_left) => {
                with(model, if is_left { BinaryOp::Shl } else { BinaryOp::Lshr }, Bv::new(width, 1))
            }
            Action::Take(term) => terms.node(term, place).unwrap_or(value),
            Action::Bits(term, by) => {
                terms.node(term, place).and_then(|whole| select(model, whole, by)).unwrap_or(value)
            }
            Action::Binary { op, is_swapped, is_negated } => {
                let result =
                    model.binary(op, operands[usize::from(is_swapped)], operands[usize::from(!is_swapped)]);
                if is_negated { model.not(result) } else { result }
            }
            Action::Unary(op) => model.unary(op, operands[0]),
            Action::Behind(bits) => {
                let difference = model.binary(BinaryOp::Sub, operands[0], operands[1]);
                let difference = model.resize(difference, bits, false);
                model.sign(difference)
            }
            Action::Only(operand) => operands[operand],
            Action::Reselect(by) => select(model, operands[0], by).unwrap_or(value),
            Action::Extend { signed } => model.resize(operands[0], width, signed),
            Action::Widen => value,
        };
        model.resize(changed, width, false)
    }
}
