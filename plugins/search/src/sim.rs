//! A simulator for search: only the cone of influence, on machine words, with cheap snapshots.

use std::collections::BTreeMap;
use std::ops::Range;

use cairn_model::semantics::{self, mask, narrow_binary, narrow_unary, signed};
use cairn_model::{Array, BinaryOp, Bv, Interpreter, Model, NodeId, Op, Sort, Trace, UnaryOp, Value, cone};

use crate::tie::Ties;

/// The registers and memories in the cone.
#[derive(Clone, PartialEq)]
pub struct Snapshot {
    words: Box<[u64]>,
    large: Box<[Value]>,
}

/// Where a node of at most 64 bits keeps its value.
#[derive(Clone, Copy)]
pub struct Slot(u32);

#[derive(Clone, Copy)]
enum Code {
    And,
    Or,
    Not,
    Eq,
    Ite,
    Slice,
    SignExtend,
    Unary(UnaryOp),
    Binary(BinaryOp),
    /// An operand or the result is wider than a word, or an array.
    Large(NodeId),
}

struct Instruction {
    code: Code,
    width: u32,
    to: u32,
    from: [u32; 3],
}

/// A simulator. A *row* is one cycle's inputs, each in 64-bit limbs of its own, and a last limb for [`Sim::note`].
pub struct Sim {
    model: &'static Model,
    /// Each node's index in `words` or `large`. The states come first in both.
    places: Vec<u32>,
    words: Vec<u64>,
    large: Vec<Value>,
    /// What depends on the state alone, and then what depends on inputs too.
    program: Vec<Instruction>,
    settled: usize,
    word_nexts: Vec<u32>,
    large_states: Vec<usize>,
    states: Vec<usize>,
    inputs: Vec<usize>,
    limbs: Vec<Range<usize>>,
    constraints: Vec<u32>,
    ties: Ties,
    scratch: Vec<u64>,
}

fn is_word(sort: Sort) -> bool {
    matches!(sort, Sort::Bv(..=64))
}

impl Sim {
    /// Simulates the constraints, `roots`, and all that they depend on.
    pub fn new(model: &'static Model, roots: impl IntoIterator<Item = NodeId>) -> Sim {
        let roots = roots.into_iter().chain(model.constraints.iter().copied());
        let mut nodes: Vec<NodeId> =
            cone::influence(model, roots).into_iter().map(|(node, _)| node).collect();
        let reads_inputs = cone::reads_inputs(model);
        nodes.sort_by_key(|&node| (model.as_state(node).is_none(), reads_inputs[node.index()], node));
        let mut end = 0;
        let limbs = model.inputs().iter().map(|&input| {
            let start = end;
            end += model.width(input).div_ceil(64) as usize;
            start..end
        });
        let mut sim = Sim {
            model,
            places: vec![u32::MAX; model.node_count()],
            words: Vec::new(),
            large: Vec::new(),
            program: Vec::new(),
            settled: 0,
            word_nexts: Vec::new(),
            large_states: Vec::new(),
            states: nodes.iter().filter_map(|&node| model.as_state(node)).collect(),
            inputs: Vec::new(),
            limbs: limbs.collect(),
            constraints: Vec::new(),
            ties: Ties::default(),
            scratch: Vec::new(),
        };
        for &node in &nodes {
            sim.compile(node);
            if !reads_inputs[node.index()] {
                sim.settled = sim.program.len();
            }
        }
        for &index in &sim.states {
            match model.states()[index].next {
                next if is_word(model.sort(next)) => sim.word_nexts.push(sim.places[next.index()]),
                _ => sim.large_states.push(index),
            }
        }
        let (limb, word) =
            (|input: usize| sim.limbs[input].start, |node: NodeId| sim.places[node.index()] as usize);
        sim.ties = Ties::new(model, &nodes, &reads_inputs, limb, word);
        sim.constraints = model.constraints.iter().map(|node| sim.places[node.index()]).collect();
        sim
    }

    fn compile(&mut self, node: NodeId) {
        let (op, sort) = (self.model.op(node), self.model.sort(node));
        if let (&Op::Extend { arg, signed: false, .. }, true) = (op, is_word(sort)) {
            self.places[node.index()] = self.places[arg.index()];
            return;
        }
        let to = if is_word(sort) { self.words.len() } else { self.large.len() } as u32;
        self.places[node.index()] = to;
        if is_word(sort) {
            self.words.push(0);
        } else {
            self.large.push(Value::zero(sort));
        }
        let (mut from, mut width) = ([0; 3], sort.word_width());
        for (place, operand) in from.iter_mut().zip(op.operands()) {
            (*place, width) = (self.places[operand.index()], self.model.width(operand));
        }
        let code = match *op {
            Op::Const(ref value) => return self.set(node, Value::Bv(value.clone())),
            Op::Input(index) => return self.inputs.push(index as usize),
            Op::State(_) => return,
            // An array is computed only when it is read or stored.
            _ if sort.is_array() => return,
            _ if !is_word(sort) || !op.operands().all(|operand| is_word(self.model.sort(operand))) => {
                Code::Large(node)
            }
            Op::Unary(UnaryOp::Not, _) => Code::Not,
            Op::Unary(op, _) => Code::Unary(op),
            Op::Binary(BinaryOp::And, ..) => Code::And,
            Op::Binary(BinaryOp::Or, ..) => Code::Or,
            Op::Binary(BinaryOp::Eq, ..) => Code::Eq,
            Op::Binary(op, ..) => Code::Binary(op),
            Op::Ite(..) => Code::Ite,
            Op::Slice { low, .. } => {
                (from[1], width) = (low, sort.word_width());
                Code::Slice
            }
            Op::Extend { .. } => {
                (from[1], width) = (width, sort.word_width());
                Code::SignExtend
            }
            Op::Read(..) | Op::Write(..) => unreachable!("an array is no word"),
        };
        self.program.push(Instruction { code, width, to, from });
    }

    /// Roughly the machine operations of one cycle.
    pub fn cost(&self) -> usize {
        let cost = |instruction: &Instruction| match instruction.code {
            Code::Large(node) if matches!(self.model.op(node), Op::Slice { .. }) => 6,
            Code::Large(_) => 30,
            _ => 1,
        };
        let program: usize = self.program.iter().map(cost).sum();
        program + self.word_nexts.len() + 30 * self.large_states.len() + 10
    }

    /// The indices in the model of the inputs that matter.
    pub fn inputs(&self) -> &[usize] {
        &self.inputs
    }

    pub fn row_length(&self) -> usize {
        self.limbs.last().map_or(0, |last| last.end) + 1
    }

    /// Notes in the row last applied which of its inputs equal what the design compares them with.
    pub fn note(&self, row: &mut [u64]) {
        self.ties.note(&self.words, row);
    }

    /// Makes the noted inputs of a row equal that again.
    pub fn adapt(&mut self, row: &mut [u64]) {
        if self.ties.is_late(row) {
            self.apply(row);
        }
        self.ties.adapt(&self.words, row);
    }

    /// Where an input lies in a row.
    pub fn limbs(&self, input: usize) -> Range<usize> {
        self.limbs[input].clone()
    }

    pub fn rows(&self, trace: &Trace) -> Vec<u64> {
        let mut rows = vec![0; trace.inputs.len() * self.row_length()];
        for (row, inputs) in rows.chunks_mut(self.row_length()).zip(&trace.inputs) {
            for (limbs, value) in self.limbs.iter().zip(inputs) {
                let bits = value.bits().enumerate().filter(|(_, bit)| *bit);
                bits.for_each(|(place, _)| row[limbs.start + place / 64] |= 1 << (place % 64));
            }
        }
        rows
    }

    pub fn trace(&self, initial: &BTreeMap<usize, Value>, rows: &[u64]) -> Trace {
        Trace {
            initial: initial.clone(),
            inputs: rows.chunks(self.row_length()).map(|row| self.values(row)).collect(),
        }
    }

    /// The value of each input in a row.
    pub fn values(&self, row: &[u64]) -> Vec<Bv> {
        (0..self.limbs.len()).map(|input| self.input(row, input)).collect()
    }

    fn input(&self, row: &[u64], input: usize) -> Bv {
        match (self.model.width(self.model.inputs()[input]), &row[self.limbs(input)]) {
            (width, &[word]) => Bv::new(width, word),
            (width, limbs) => {
                Bv::from_bits((0..width as usize).map(|bit| limbs[bit / 64] >> (bit % 64) & 1 == 1))
            }
        }
    }

    /// Goes to an initial state.
    pub fn begin(&mut self, initial: &BTreeMap<usize, Value>) {
        let values = Interpreter::new(self.model, initial).state();
        for index in self.states.clone() {
            self.set(self.model.states()[index].node, values[index].clone());
        }
        self.execute(0..self.settled);
    }

    pub fn snapshot(&self) -> Snapshot {
        let (words, large) = (&self.words[..self.word_nexts.len()], &self.large[..self.large_states.len()]);
        Snapshot { words: words.into(), large: large.into() }
    }

    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.words[..snapshot.words.len()].copy_from_slice(&snapshot.words);
        self.large[..snapshot.large.len()].clone_from_slice(&snapshot.large);
        self.execute(0..self.settled);
    }

    /// The size of a snapshot, less what it shares with others.
    pub fn snapshot_bytes(&self) -> usize {
        32 + 8 * self.word_nexts.len() + 600 * self.large_states.len()
    }

    /// A value for each of the model's states: zero outside the cone.
    pub fn state(&self) -> Vec<Value> {
        let value = |node: NodeId| match self.places[node.index()] {
            u32::MAX => Value::zero(self.model.sort(node)),
            _ => self.value(node),
        };
        self.model.states().iter().map(|state| value(state.node)).collect()
    }

    /// Computes this cycle under a row of inputs, and says whether every constraint holds.
    pub fn apply(&mut self, row: &[u64]) -> bool {
        for at in 0..self.inputs.len() {
            let (input, node) = (self.inputs[at], self.model.inputs()[self.inputs[at]]);
            match self.model.width(node) {
                width @ ..=64 => {
                    self.words[self.places[node.index()] as usize] =
                        row[self.limbs[input].start] & mask(width)
                }
                _ => self.set(node, Value::Bv(self.input(row, input))),
            }
        }
        self.execute(self.settled..self.program.len());
        self.broken().is_none()
    }

    /// The index in the model of a constraint that the last row broke.
    pub fn broken(&self) -> Option<usize> {
        self.constraints.iter().position(|&place| self.words[place as usize] == 0)
    }

    /// Moves to the state that follows the last row.
    pub fn advance(&mut self) {
        if !self.large_states.is_empty() {
            let nexts: Vec<_> =
                self.large_states.iter().map(|&index| self.value(self.model.states()[index].next)).collect();
            self.large.splice(..nexts.len(), nexts);
        }
        self.scratch.clear();
        self.scratch.extend(self.word_nexts.iter().map(|&place| self.words[place as usize]));
        self.words[..self.scratch.len()].copy_from_slice(&self.scratch);
        self.execute(0..self.settled);
    }

    /// A node's slot, or `None` for a node that is too wide or outside the cone.
    pub fn slot(&self, node: NodeId) -> Option<Slot> {
        Some(Slot(self.places[node.index()]))
            .filter(|slot| slot.0 != u32::MAX && is_word(self.model.sort(node)))
    }

    #[inline]
    pub fn word(&self, slot: Slot) -> u64 {
        self.words[slot.0 as usize]
    }

    pub fn bv(&self, node: NodeId) -> Bv {
        match (self.model.width(node), self.places[node.index()] as usize) {
            (width @ ..=64, place) => Bv::new(width, self.words[place]),
            (_, place) => self.large[place].bv().clone(),
        }
    }

    fn value(&self, node: NodeId) -> Value {
        if self.model.sort(node).is_array() {
            Value::Array(self.array(node))
        } else {
            Value::Bv(self.bv(node))
        }
    }

    fn set(&mut self, node: NodeId, value: Value) {
        let place = self.places[node.index()] as usize;
        match value {
            Value::Bv(ref bv) if let Some(word) = bv.narrow() => self.words[place] = word,
            _ => self.large[place] = value,
        }
    }

    /// The stored array under an array node. `write` is shown the writes on top, the latest first.
    fn stored(&self, mut node: NodeId, mut write: impl FnMut(NodeId, NodeId)) -> &Array {
        loop {
            node = match *self.model.op(node) {
                Op::Ite(c, t, _) if self.words[self.places[c.index()] as usize] != 0 => t,
                Op::Ite(_, _, e) => e,
                Op::Write(before, index, word) => {
                    write(index, word);
                    before
                }
                _ => return self.large[self.places[node.index()] as usize].array(),
            };
        }
    }

    fn array(&self, node: NodeId) -> Array {
        let mut writes = Vec::new();
        let mut array = self.stored(node, |index, word| writes.push((index, word))).clone();
        writes.into_iter().rev().for_each(|(index, word)| array.write(self.bv(index), self.bv(word)));
        array
    }

    fn execute(&mut self, part: Range<usize>) {
        let mut at = part.start;
        while let Some(node) = self.execute_words(&mut at, part.end) {
            let value = match *self.model.op(node) {
                Op::Slice { arg, high, low } if high - low < 64 => {
                    let window = self.large[self.places[arg.index()] as usize].bv().window(low);
                    self.words[self.places[node.index()] as usize] = window & mask(high - low + 1);
                    continue;
                }
                Op::Read(array, index) => {
                    let (index, mut latest) = (self.bv(index), None);
                    let stored = self
                        .stored(array, |at, word| latest = latest.or((self.bv(at) == index).then_some(word)));
                    Value::Bv(latest.map_or_else(|| stored.read(&index).clone(), |word| self.bv(word)))
                }
                ref op => {
                    let values: Vec<_> =
                        op.operands().map(|operand| (operand, self.value(operand))).collect();
                    semantics::apply(op, |node| {
                        &values.iter().find(|value| value.0 == node).expect("an operand").1
                    })
                }
            };
            self.set(node, value);
        }
    }

    /// Runs up to and past the next large instruction, and returns its node.
    fn execute_words(&mut self, at: &mut usize, end: usize) -> Option<NodeId> {
        let words = &mut self.words[..];
        for (done, &Instruction { code, width, to, from: [a, b, c] }) in
            self.program[*at..end].iter().enumerate()
        {
            let word = |place: u32| words[place as usize];
            words[to as usize] = match code {
                Code::And => word(a) & word(b),
                Code::Or => word(a) | word(b),
                Code::Not => word(a) ^ mask(width),
                Code::Eq => (word(a) == word(b)).into(),
                Code::Ite => word(if word(a) != 0 { b } else { c }),
                Code::Slice => word(a) >> b & mask(width),
                Code::SignExtend => signed(word(a), b) as u64 & mask(width),
                Code::Unary(op) => narrow_unary(op, word(a), width),
                Code::Binary(op) => narrow_binary(op, word(a), word(b), width),
                Code::Large(node) => {
                    *at += done + 1;
                    return Some(node);
                }
            };
        }
        None
    }
}
