//! Operands that wait for their context (IEEE 1800, 11.6 and 11.8).
//!
//! In `a + b > c` the sum is as wide as the widest of the three, and signed only if all are. So no
//! node can be built for it until `c` has been seen. All context-determined operators below such a
//! point share one width and one sign, which lets them wait as a flat program for a stack machine.

use cairn_model::{BinaryOp, Bv, Model, NodeId, UnaryOp};

use crate::error::{ErrorKind, Result, Span};
use crate::{MAX_BITS, MAX_WORK};

/// A bit-vector whose width is settled.
#[derive(Clone, Copy)]
pub(crate) struct Number {
    pub node: NodeId,
    pub signed: bool,
}

#[derive(Clone)]
pub(crate) struct Operand {
    /// The self-determined width. Its context may only raise it.
    pub width: u32,
    pub signed: bool,
    steps: Vec<Step>,
}

#[derive(Clone, Copy)]
pub(crate) enum Step {
    /// Pushes a value, extended as the context's sign says.
    Push(NodeId),
    /// Pushes a value, extended with its own top bit in any context.
    Fill(NodeId),
    Invert,
    Negate,
    Apply(BinaryOp),
    Divide,
    Remainder,
    /// A shift, in which `Ashr` stands for `>>>`. That is logical in an unsigned context.
    Shift(BinaryOp, NodeId),
    Power(Number),
    Choose(NodeId),
}

impl Operand {
    pub fn new(width: u32, signed: bool, leaf: Step) -> Operand {
        Operand { width, signed, steps: vec![leaf] }
    }

    /// An operator with this as its only context-determined operand.
    pub fn then(mut self, step: Step) -> Operand {
        self.steps.push(step);
        self
    }

    /// An operator with two context-determined operands.
    pub fn with(mut self, other: Operand, step: Step) -> Operand {
        (self.width, self.signed) = self.common(&other);
        self.steps.extend(other.steps);
        self.then(step)
    }

    /// The width and sign that two operands give each other.
    pub fn common(&self, other: &Operand) -> (u32, bool) {
        (self.width.max(other.width), self.signed && other.signed)
    }
}

/// A builder of nodes that keeps within the limits of width and work.
pub(crate) struct Circuit<'m> {
    pub model: &'m mut Model,
    pub work: u64,
}

impl Circuit<'_> {
    /// Accounts for bits about to be computed. A short text can ask for very many.
    pub fn charge(&mut self, bits: u64, span: &Span) -> Result<()> {
        self.work = self.work.saturating_add(bits);
        if self.work > MAX_WORK {
            let message = format!("the operations together are over the limit of {MAX_WORK} bits");
            return Err(ErrorKind::IllTyped.at(span, message));
        }
        Ok(())
    }

    pub fn operand(&self, node: NodeId, signed: bool) -> Operand {
        Operand::new(self.model.width(node), signed, Step::Push(node))
    }

    /// The operand's value at its self-determined width.
    pub fn settle(&mut self, operand: &Operand, span: &Span) -> Result<Number> {
        let node = self.run(operand, (operand.width, operand.signed), span)?;
        Ok(Number { node, signed: operand.signed })
    }

    /// A bit that is 1 when the operand, at its self-determined width, is not zero.
    pub fn truth(&mut self, operand: &Operand, span: &Span) -> Result<NodeId> {
        let number = self.settle(operand, span)?;
        Ok(self.model.unary(UnaryOp::RedOr, number.node))
    }

    /// The operand's value in a context of this width and sign.
    pub fn run(&mut self, operand: &Operand, (width, signed): (u32, bool), span: &Span) -> Result<NodeId> {
        checked_width(width.into(), span)?;
        self.charge(u64::from(width) * operand.steps.len() as u64, span)?;
        let mut stack = Vec::new();
        for &step in &operand.steps {
            let mut pop = || stack.pop().expect("a step follows its operands");
            let node = match step {
                Step::Push(node) => self.model.resize(node, width, signed),
                Step::Fill(node) => self.model.resize(node, width, true),
                Step::Invert => self.model.not(pop()),
                Step::Negate => self.model.negate(pop()),
                Step::Shift(BinaryOp::Ashr, by) if !signed => self.shift(BinaryOp::Lshr, pop(), by),
                Step::Shift(op, by) => self.shift(op, pop(), by),
                Step::Power(exponent) => self.power(Number { node: pop(), signed }, exponent, span)?,
                Step::Apply(op) => {
                    let right = pop();
                    self.model.binary(op, pop(), right)
                }
                Step::Choose(condition) => {
                    let otherwise = pop();
                    self.model.ite(condition, pop(), otherwise)
                }
                Step::Divide | Step::Remainder => {
                    let divisor = pop();
                    let result = match (step, signed) {
                        (Step::Divide, true) => self.model.sdiv(pop(), divisor),
                        (Step::Divide, false) => self.model.binary(BinaryOp::Udiv, pop(), divisor),
                        (_, true) => self.model.srem(pop(), divisor),
                        (_, false) => self.model.binary(BinaryOp::Urem, pop(), divisor),
                    };
                    let defined = self.model.unary(UnaryOp::RedOr, divisor);
                    self.or_zero(defined, result)
                }
            };
            stack.push(node);
        }
        Ok(stack.pop().expect("an operand has a value"))
    }

    /// `value` if it is `defined`, and otherwise 0: where the language gives `x`, two-valued logic reads 0.
    pub fn or_zero(&mut self, defined: NodeId, value: NodeId) -> NodeId {
        let zero = self.model.number(self.model.width(value), 0);
        self.model.ite(defined, value, zero)
    }

    /// A shift by an unsigned amount of any width.
    pub fn shift(&mut self, op: BinaryOp, value: NodeId, by: NodeId) -> NodeId {
        let (width, by_width) = (self.model.width(value), self.model.width(by));
        let mut amount = self.model.resize(by, width, false);
        if by_width > width {
            let excess = self.model.slice(by, by_width - 1, width);
            let too_far = self.model.unary(UnaryOp::RedOr, excess);
            let all_out = self.model.constant(Bv::ones(width));
            amount = self.model.ite(too_far, all_out, amount);
        }
        self.model.binary(op, value, amount)
    }

    fn power(&mut self, base: Number, exponent: Number, span: &Span) -> Result<NodeId> {
        let width = self.model.width(base.node);
        let one = self.model.number(width, 1);
        let Some(bits) = self.model.as_const(exponent.node).cloned() else {
            if self.model.as_const(base.node).and_then(Bv::to_u64) != Some(2) {
                return Err(ErrorKind::IllTyped.at(span, "`**` needs a constant exponent, or the base 2"));
            }
            let power = self.shift(BinaryOp::Shl, one, exponent.node);
            let sign = self.model.sign(exponent.node);
            let natural = self.model.not(sign);
            return Ok(if exponent.signed { self.or_zero(natural, power) } else { power });
        };
        if exponent.signed && bits.bit(bits.width() - 1) {
            // Table 11-4: a negative power is 0, except of 1 and -1.
            let minus_one = self.model.constant(Bv::ones(width));
            let units = [one, if base.signed { minus_one } else { one }];
            let is_unit = units.map(|unit| self.model.equal(base.node, unit));
            let is_unit = self.model.any(is_unit);
            return Ok(self.or_zero(is_unit, if bits.bit(0) { base.node } else { one }));
        }
        let mut power = None;
        for bit in bits.bits().rev().skip_while(|bit| !bit) {
            self.charge(2 * u64::from(width.max(64)), span)?;
            power = Some(power.map_or(base.node, |power| {
                let square = self.model.binary(BinaryOp::Mul, power, power);
                if bit { self.model.binary(BinaryOp::Mul, square, base.node) } else { square }
            }));
        }
        Ok(power.unwrap_or(one))
    }

    /// The value of a constant. One beyond 64 bits is held just there, outside every range and limit.
    pub fn integer(&self, number: Number) -> Option<i128> {
        let value = self.model.as_const(number.node)?;
        let negative = number.signed && value.bit(value.width() - 1);
        let magnitude = |value: &Bv| value.to_u64().map_or(1 << 64, i128::from);
        Some(match negative {
            true => -1 - magnitude(&cairn_model::semantics::unary(UnaryOp::Not, value)),
            false => magnitude(value),
        })
    }
}

pub(crate) fn checked_width(width: i128, span: &Span) -> Result<u32> {
    match u32::try_from(width) {
        Ok(width @ 1..=MAX_BITS) => Ok(width),
        _ if width < 1 => Err(ErrorKind::IllTyped.at(span, format!("a width must be positive, not {width}"))),
        _ => Err(ErrorKind::IllTyped.at(span, format!("wider than the limit of {MAX_BITS} bits"))),
    }
}
