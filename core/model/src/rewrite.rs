//! Copies of a model that behave alike, and suit a search better.

use crate::{BinaryOp, Bv, Design, Model, NodeId, Op, Sort, UnaryOp};

/// The widest index of a memory that is made into registers.
const FLATTENED_INDEX: u32 = 16;

impl Model {
    /// A copy of the model with constants folded and equal nodes shared, and the copy of each node. Inputs and states
    /// keep their order.
    pub fn simplified(&self) -> (Model, Vec<NodeId>) {
        let (mut model, mut copies) = (Model::default(), Vec::<NodeId>::new());
        for node in self.nodes() {
            copies.push(match self.op(node).map(|operand| copies[operand.index()]) {
                Op::Input(_) => model.add_input(self.width(node)),
                Op::State(_) => model.add_state(self.sort(node)),
                Op::Unary(op @ (UnaryOp::RedAnd | UnaryOp::RedOr), word) if model.width(word) > 64 => {
                    model.reduce_in_parts(op, word)
                }
                op => model.build(op),
            });
        }
        let copy = |node: NodeId| copies[node.index()];
        for state in self.states() {
            model.set_next(copy(state.node), copy(state.next));
            state.init.inspect(|&init| model.set_init(copy(state.node), copy(init)));
        }
        model.bads = self.bads.iter().copied().map(copy).collect();
        model.constraints = self.constraints.iter().copied().map(copy).collect();
        (model, copies)
    }

    /// A copy of the model with a register for each word of each memory, or `None` if a memory is too large.
    pub fn flattened(&self) -> Option<Model> {
        let (mut model, mut copies) = (Model::default(), Vec::<Vec<NodeId>>::new());
        for node in self.nodes() {
            let (words, width) = match self.sort(node) {
                Sort::Bv(width) => (1, width),
                Sort::Array { index: index @ ..=FLATTENED_INDEX, word } => (1 << index, word),
                Sort::Array { .. } => return None,
            };
            let of = |node: NodeId| &copies[node.index()];
            let copy = match *self.op(node) {
                Op::Input(_) => vec![model.add_input(width)],
                Op::State(_) => (0..words).map(|_| model.add_state(Sort::Bv(width))).collect(),
                Op::Ite(c, t, e) => {
                    of(t).iter().zip(of(e)).map(|(&t, &e)| model.ite(of(c)[0], t, e)).collect()
                }
                Op::Binary(BinaryOp::Eq, a, b) => {
                    let equal: Vec<_> = of(a).iter().zip(of(b)).map(|(&a, &b)| model.equal(a, b)).collect();
                    vec![model.all(equal)]
                }
                Op::Read(array, index) => (0..self.width(index)).fold(of(array).clone(), |words, bit| {
                    let bit = model.slice(of(index)[0], bit, bit);
                    words.chunks(2).map(|pair| model.ite(bit, pair[1], pair[0])).collect()
                }),
                Op::Write(array, index, word) => (0..)
                    .zip(of(array))
                    .map(|(at, &old)| {
                        let at = model.constant(Bv::new(self.width(index), at));
                        let hit = model.equal(of(index)[0], at);
                        model.ite(hit, of(word)[0], old)
                    })
                    .collect(),
                ref op => vec![model.build(op.map(|operand| of(operand)[0]))],
            };
            copies.push(copy);
        }
        let of = |node: NodeId| copies[node.index()].iter().copied();
        for state in self.states() {
            of(state.node).zip(of(state.next)).for_each(|(word, next)| model.set_next(word, next));
            let inits = state.init.into_iter().flat_map(|init| of(init).cycle());
            of(state.node).zip(inits).for_each(|(word, init)| model.set_init(word, init));
        }
        model.bads = self.bads.iter().copied().flat_map(of).collect();
        model.constraints = self.constraints.iter().copied().flat_map(of).collect();
        Some(model)
    }

    /// Reduces a word part by part, which spares a simulator long words that are put together only to be reduced.
    fn reduce_in_parts(&mut self, op: UnaryOp, word: NodeId) -> NodeId {
        let (mut stack, mut parts) = (vec![word], Vec::new());
        while let Some(part) = stack.pop() {
            match *self.op(part) {
                Op::Binary(BinaryOp::Concat, high, low) if self.width(part) > 64 => stack.extend([high, low]),
                _ => parts.push(self.unary(op, part)),
            }
        }
        if op == UnaryOp::RedAnd { self.all(parts) } else { self.any(parts) }
    }
}

impl Design {
    /// The design with its model simplified by [`Model::simplified`], and its symbols updated to match.
    pub fn simplified(mut self) -> Design {
        let (model, copies) = self.model.simplified();
        self.symbols.nodes_mut().into_iter().for_each(|node| *node = copies[node.index()]);
        Design { model, symbols: self.symbols }
    }
}
