//! Sums of multiples of words, as nodes.

use cairn_model::{BinaryOp, Model, NodeId, semantics};

/// A constant, and nodes of at most 64 bits with their factors.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sum {
    pub terms: Vec<(NodeId, i64)>,
    pub constant: i64,
}

impl Sum {
    /// The width in which neither the positive nor the negative part overflows.
    pub fn full_width(&self, model: &Model) -> u32 {
        let greatest = |sign: i64| {
            let own = self.terms.iter().filter(|(_, factor)| factor.signum() == sign);
            let terms = own.map(|&(node, factor)| {
                u128::from(semantics::mask(model.width(node))) * factor.unsigned_abs() as u128
            });
            terms.fold((sign * self.constant).max(1) as u128, u128::saturating_add)
        };
        greatest(1).max(greatest(-1)).ilog2() + 1
    }

    /// The positive part, and the negative one without its sign.
    pub fn sides(&self, model: &mut Model, width: u32) -> [NodeId; 2] {
        [1, -1].map(|sign| {
            let mut parts = Vec::new();
            for &(node, factor) in self.terms.iter().filter(|(_, factor)| factor.signum() == sign) {
                let (node, times) =
                    (model.resize(node, width, false), model.number(width, factor.unsigned_abs()));
                parts.push(if factor.unsigned_abs() == 1 {
                    node
                } else {
                    model.binary(BinaryOp::Mul, node, times)
                });
            }
            let constant = model.number(width, (sign * self.constant).max(0) as u64);
            parts
                .into_iter()
                .chain([constant])
                .reduce(|a, b| model.binary(BinaryOp::Add, a, b))
                .expect("it has one")
        })
    }

    /// That the sum is zero in so many of its lowest bits.
    pub fn is_zero(&self, model: &mut Model, width: u32) -> NodeId {
        let [positive, negative] = self.sides(model, width);
        model.equal(positive, negative)
    }

    /// That the sum is above zero, as a whole number.
    pub fn is_positive(&self, model: &mut Model) -> NodeId {
        let [positive, negative] = self.sides(model, self.full_width(model));
        model.binary(BinaryOp::Ult, negative, positive)
    }
}
