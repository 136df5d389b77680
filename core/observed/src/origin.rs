//! Follows a signal's bits back to the inputs and states that they are copies of.

use std::collections::BTreeSet;

use cairn_model::semantics::slice;
use cairn_model::{BinaryOp, Bv, Design, Interpreter, Model, NodeId, Op, UnaryOp};

use crate::logic::Logic;
use crate::names::is_stored;

/// A value for some bits of a node, or of one word of it.
#[derive(Clone)]
pub struct Bits {
    pub node: NodeId,
    pub word: Option<Bv>,
    pub low: u32,
    pub value: Logic,
}

impl Bits {
    /// The value of these bits in the cycle that `run` has evaluated.
    pub fn actual(&self, run: &Interpreter) -> Bv {
        let value = run.value(self.node);
        let whole = self.word.as_ref().map_or_else(|| value.bv(), |word| value.array().read(word));
        slice(whole, self.low + self.value.width() - 1, self.low)
    }

    pub fn hold(&self, run: &Interpreter) -> bool {
        self.value.allows(&self.actual(run))
    }

    /// These bits one cycle earlier, if they are a state's.
    pub fn before(self, model: &Model) -> Option<Bits> {
        Some(Bits { node: model.states()[model.as_state(self.node)?].next, ..self })
    }
}

/// The logic that bits are followed through, besides wires and inverters.
#[derive(Clone, Copy)]
pub enum Through<'a> {
    Nothing,
    /// The few gates between a port and its input, as for a reset that returns.
    Gates,
    /// One multiplexer, to the state behind a latch or an asynchronous reset. The set has all such states.
    Bypass(&'a BTreeSet<NodeId>),
    /// Multiplexers and memories, by the way that they choose in this cycle.
    Chosen(&'a Interpreter<'a>),
}

pub fn stored_states(design: &Design) -> BTreeSet<NodeId> {
    design.symbols.signals.iter().filter(|(name, _)| is_stored(name)).map(|(_, signal)| signal.node).collect()
}

/// The value of `bits`, shared out among inputs and states.
pub fn origins(model: &Model, bits: Bits, through: Through) -> Vec<Bits> {
    /// The most gates to pass: enough for any port, and so few that going both ways at each stays cheap.
    const GATES: u32 = 4;
    let address = |node| match through {
        Through::Chosen(run) => Some(run.value(node).bv()),
        _ => model.as_const(node),
    };
    let (mut found, mut stack) = (Vec::new(), vec![(bits, 0)]);
    while let Some((bits, forks)) = stack.pop() {
        let (low, width) = (bits.low, bits.value.width());
        let mut go = |bits, fork| stack.push((bits, forks + u32::from(fork)));
        let at = |node| Bits { node, ..bits.clone() };
        // Those of its bits that come from `node`, which stands at bit `from`.
        let share = |node, from: u32| {
            let (start, end) = (low.max(from), (low + width).min(from + model.width(node)));
            let value = (start < end).then(|| bits.value.part(start - low, end - start))?;
            Some(Bits { node, word: None, low: start - from, value })
        };
        match (model.op(bits.node), through) {
            (_, Through::Bypass(stored)) if forks > 0 && stored.contains(&bits.node) => found.push(bits),
            (Op::Input(_) | Op::State(_), Through::Bypass(_)) if forks > 0 => {}
            (Op::Input(_) | Op::State(_), _) => found.push(bits),
            (&Op::Slice { arg, low: from, .. }, _) => go(Bits { low: low + from, ..at(arg) }, false),
            (&Op::Extend { arg, .. }, _) => share(arg, 0).into_iter().for_each(|bits| go(bits, false)),
            (&Op::Binary(BinaryOp::Concat, a, b), _) => {
                share(a, model.width(b)).into_iter().chain(share(b, 0)).for_each(|bits| go(bits, false));
            }
            (&Op::Unary(UnaryOp::Not, arg), _) => go(Bits { value: bits.value.inverted(), ..at(arg) }, false),
            (&Op::Read(memory, index), _) => {
                if let Some(word) = address(index) {
                    go(Bits { word: Some(word.clone()), ..at(memory) }, false);
                }
            }
            (&Op::Write(memory, index, data), _) => match address(index) {
                Some(index) if bits.word.as_ref() == Some(index) => {
                    go(Bits { word: None, ..at(data) }, false)
                }
                Some(_) => go(at(memory), false),
                None => {}
            },
            (&Op::Ite(c, a, b), Through::Chosen(run)) => go(at(if run.holds(c) { a } else { b }), false),
            (&Op::Ite(_, a, b), Through::Bypass(_)) if forks == 0 => {
                [a, b].into_iter().for_each(|node| go(at(node), true));
            }
            (&Op::Ite(_, a, b) | &Op::Binary(BinaryOp::And | BinaryOp::Or, a, b), Through::Gates)
                if forks < GATES =>
            {
                [a, b].into_iter().for_each(|node| go(at(node), true));
            }
            _ => {}
        }
    }
    found
}
