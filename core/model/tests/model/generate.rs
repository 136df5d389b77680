//! Random sequential models and traces. The tests of the kernel and of the fast simulator include
//! this file.

use cairn_model::BinaryOp::*;
use cairn_model::UnaryOp::*;
use cairn_model::{Model, NodeId, Op, Sort, Trace, cone};

use crate::random::Random;

/// Two inputs, two to four bit-vector states, perhaps two arrays of one sort, a bad, perhaps a
/// constraint, and `operators` unsimplified nodes over them.
pub fn model(random: &mut Random, widths: &[u32], index_widths: &[u32], operators: usize) -> Model {
    let widths = vec![1, random.pick(widths), random.pick(widths)];
    let mut sorts: Vec<_> = (0..2 + random.below(3)).map(|_| Sort::Bv(random.pick(&widths))).collect();
    let array = Sort::Array { index: random.pick(index_widths), word: random.pick(&widths) };
    let array = (!random.one_in(3)).then_some(array);
    sorts.extend([array, array].into_iter().flatten());
    let mut this = Generator { random, model: Model::default(), widths, array };
    for &sort in &sorts {
        // Built before the state and the inputs, so it depends on constants and earlier states alone.
        let init = match this.random.below(3) {
            0 => None,
            1 if this.model.nodes().any(|node| this.model.sort(node) == sort) => Some(this.node(sort)),
            _ => Some(this.node(Sort::Bv(sort.word_width()))),
        };
        let state = this.model.add_state(sort);
        init.inspect(|&init| this.model.set_init(state, init));
    }
    for _ in 0..2 {
        this.model.add_input(this.random.pick(&this.widths));
    }
    (0..operators).for_each(|_| this.operator());
    for state in this.model.states().to_vec() {
        let next = this.node(this.model.sort(state.node));
        this.model.set_next(state.node, next);
    }
    let [a, b, c, d] = [(); 4].map(|()| this.node(Sort::Bv(1)));
    let bad = this.add(Op::Binary(And, a, b));
    this.model.bads.push(bad);
    if this.random.one_in(2) {
        let constraint = this.add(Op::Binary(Or, c, d));
        this.model.constraints.push(constraint);
    }
    let inits = this.model.states().iter().filter_map(|state| state.init);
    assert!(cone::at_start(&this.model, inits).iter().all(|node| !this.model.inputs().contains(node)));
    this.model
}

/// It may break the model's constraints.
pub fn trace(random: &mut Random, model: &Model, cycles: usize) -> Trace {
    let open = model.states().iter().enumerate().filter(|(_, state)| state.init.is_none());
    let initial = open.map(|(index, state)| (index, random.value(model.sort(state.node)))).collect();
    let row = |_| model.inputs().iter().map(|&input| random.bv(model.width(input))).collect();
    Trace { initial, inputs: (0..cycles).map(row).collect() }
}

struct Generator<'r> {
    random: &'r mut Random,
    model: Model,
    widths: Vec<u32>,
    array: Option<Sort>,
}

impl Generator<'_> {
    fn add(&mut self, op: Op) -> NodeId {
        self.model.add(op).unwrap()
    }

    /// Mostly one that exists, and of those rather a recent one.
    fn node(&mut self, sort: Sort) -> NodeId {
        let fitting: Vec<_> = self.model.nodes().filter(|&node| self.model.sort(node) == sort).collect();
        if sort.is_array() || !fitting.is_empty() && !self.random.one_in(4) {
            return self.random.pick(&fitting).max(self.random.pick(&fitting));
        }
        let width = sort.word_width();
        let words: Vec<_> = self.model.nodes().filter(|&node| !self.model.sort(node).is_array()).collect();
        if words.is_empty() || self.random.one_in(2) {
            let value = self.random.bv(width);
            return self.add(Op::Const(value));
        }
        let arg = self.random.pick(&words);
        let op = match width.checked_sub(self.model.width(arg)) {
            Some(by) => Op::Extend { arg, by, signed: self.random.one_in(2) },
            None => {
                let low = self.random.below(self.model.width(arg) - width + 1);
                Op::Slice { arg, high: low + width - 1, low }
            }
        };
        self.add(op)
    }

    fn operator(&mut self) {
        let width = self.random.pick(&self.widths);
        let (a, b) = (self.node(Sort::Bv(width)), self.node(Sort::Bv(width)));
        let op = match (self.random.below(20), self.array) {
            (0..=1, _) => Op::Unary(self.random.pick(&[Not, RedAnd, RedOr, RedXor]), a),
            (2..=3, _) => Op::Ite(self.node(Sort::Bv(1)), a, b),
            (4, _) if width > 1 => {
                let cut = 1 + self.random.below(width - 1);
                Op::Binary(Concat, self.node(Sort::Bv(width - cut)), self.node(Sort::Bv(cut)))
            }
            (choice @ 5..=10, Some(sort @ Sort::Array { index, word })) => match choice {
                5 | 6 => Op::Read(self.node(sort), self.node(Sort::Bv(index))),
                7 | 8 => Op::Write(self.node(sort), self.node(Sort::Bv(index)), self.node(Sort::Bv(word))),
                9 => Op::Ite(self.node(Sort::Bv(1)), self.node(sort), self.node(sort)),
                _ => Op::Binary(Eq, self.node(sort), self.node(sort)),
            },
            _ => {
                let ops = [And, Or, Xor, Eq, Ult, Slt, Add, Sub, Mul, Udiv, Urem, Shl, Lshr, Ashr];
                Op::Binary(self.random.pick(&ops), a, b)
            }
        };
        self.add(op);
    }
}
