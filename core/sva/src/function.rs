//! Casts and system functions.

use cairn_model::{BinaryOp, NodeId, UnaryOp};

use crate::error::{Result, Span};
use crate::operand::{Circuit, Operand};
use crate::operator::{Cast, Function};

/// The width of `int`, which the counting functions return.
const INT: u32 = 32;

impl Circuit<'_> {
    /// Casts an operand to a width. A cast acts as an assignment does: a wider target widens the operand's context.
    pub fn resize(&mut self, arg: &Operand, width: u32, signed: bool, span: &Span) -> Result<Operand> {
        let node = self.run(arg, (arg.width.max(width), arg.signed), span)?;
        let node = self.model.resize(node, width, false);
        Ok(self.operand(node, signed))
    }

    pub fn cast(&mut self, cast: Cast, arg: &Operand, span: &Span) -> Result<Operand> {
        let (width, signed) = match cast {
            Cast::Signed => (arg.width, true),
            Cast::Unsigned => (arg.width, false),
            Cast::Bit | Cast::Logic => (1, false),
            Cast::Byte => (8, true),
            Cast::ShortInt => (16, true),
            Cast::Int | Cast::Integer => (INT, true),
            Cast::LongInt => (64, true),
        };
        self.resize(arg, width, signed, span)
    }

    pub fn int(&mut self, value: u64) -> Operand {
        let node = self.model.number(INT, value);
        self.operand(node, true)
    }

    pub fn call(&mut self, function: Function, arg: &Operand, span: &Span) -> Result<Operand> {
        let value = self.settle(arg, span)?.node;
        let (node, signed) = match function {
            Function::Signed => (value, true),
            Function::Unsigned => (value, false),
            Function::Bits => return Ok(self.int(arg.width.into())),
            Function::Clog2 => (self.clog2(value, span)?, true),
            Function::CountOnes => (self.count_ones(value, span)?, true),
            Function::OneHot0 => (self.at_most_one(value), false),
            _ if function.is_sampled() => unreachable!("it is a form of its own"),
            _ => {
                let (any, at_most_one) = (self.model.unary(UnaryOp::RedOr, value), self.at_most_one(value));
                (self.model.and(any, at_most_one), false)
            }
        };
        Ok(self.operand(node, signed))
    }

    fn decrement(&mut self, value: NodeId) -> NodeId {
        let one = self.model.number(self.model.width(value), 1);
        self.model.binary(BinaryOp::Sub, value, one)
    }

    fn at_most_one(&mut self, value: NodeId) -> NodeId {
        let less = self.decrement(value);
        let without_lowest = self.model.and(value, less);
        let several = self.model.unary(UnaryOp::RedOr, without_lowest);
        self.model.not(several)
    }

    /// The length of `value - 1` without its leading zeros.
    fn clog2(&mut self, value: NodeId, span: &Span) -> Result<NodeId> {
        let less = self.decrement(value);
        let width = count_width(self.model.width(value));
        let mut length = self.model.number(width, 0);
        for (bit, place) in self.bits(less, span)?.into_iter().zip(1..) {
            let place = self.model.number(width, place);
            length = self.model.ite(bit, place, length);
        }
        let positive = self.model.unary(UnaryOp::RedOr, value);
        let length = self.or_zero(positive, length);
        Ok(self.model.resize(length, INT, false))
    }

    /// Counts ones with a tree of adders, each no wider than its sum, which keeps the solver's circuit linear.
    fn count_ones(&mut self, value: NodeId, span: &Span) -> Result<NodeId> {
        let mut sums = self.bits(value, span)?;
        while sums.len() > 1 {
            let width = self.model.width(sums[0]) + 1;
            let add = |pair: &[NodeId]| {
                let left = self.model.resize(pair[0], width, false);
                let right = pair.get(1).map(|&right| self.model.resize(right, width, false));
                right.map_or(left, |right| self.model.binary(BinaryOp::Add, left, right))
            };
            sums = sums.chunks(2).map(add).collect();
        }
        Ok(self.model.resize(sums[0], INT, false))
    }

    fn bits(&mut self, value: NodeId, span: &Span) -> Result<Vec<NodeId>> {
        let width = self.model.width(value);
        // Each bit leads to a few nodes of its own, which cost far more than a bit of one wide node.
        self.charge(u64::from(width) * 256, span)?;
        Ok((0..width).map(|bit| self.model.slice(value, bit, bit)).collect())
    }
}

/// The bits that hold every number up to `most`.
fn count_width(most: u32) -> u32 {
    most.ilog2() + 1
}
