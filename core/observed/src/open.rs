//! What a file has shown of the values that the model leaves open. The first value given for a bit stands.

use std::collections::{BTreeMap, BTreeSet};

use cairn_model::{Bv, Interpreter, Model, Op, Value};

use crate::logic::Logic;
use crate::origin::{Bits, Through, origins};

pub struct Open<'m> {
    model: &'m Model,
    /// The inputs of this cycle.
    inputs: Vec<Logic>,
    /// First values of registers and of memory words, by the state's index.
    first: BTreeMap<(usize, Option<Bv>), Logic>,
    /// The first value of the other words of each memory.
    fills: BTreeMap<usize, Bv>,
    /// The words whose first value can no longer be chosen, for each memory whose first contents are open.
    written: BTreeMap<usize, BTreeSet<Bv>>,
    has_begun: bool,
    /// Words that the running interpreter has yet to be given.
    patches: Vec<(usize, Bv, Bv)>,
    /// Whether a first value was chosen after cycle 0, so that the cycles before ran with another.
    pub is_stale: bool,
}

impl<'m> Open<'m> {
    pub fn new(model: &'m Model, fills: BTreeMap<usize, Bv>) -> Open<'m> {
        let memories =
            model.states().iter().enumerate().filter(|(_, state)| model.sort(state.node).is_array());
        Open {
            model,
            inputs: Vec::new(),
            first: BTreeMap::new(),
            fills,
            written: memories.map(|(index, _)| (index, BTreeSet::new())).collect(),
            has_begun: false,
            patches: Vec::new(),
            is_stale: false,
        }
    }

    /// Prepares for a second run, which keeps the first values that this one found.
    pub fn again(self) -> Open<'m> {
        Open { written: BTreeMap::new(), has_begun: false, is_stale: false, ..self }
    }

    pub fn begin_cycle(&mut self) {
        self.inputs =
            self.model.inputs().iter().map(|&input| Logic::blank(self.model.width(input))).collect();
    }

    /// Takes a value for an input or a state, if that is open. Says whether it changes anything.
    pub fn learn(&mut self, bits: Bits) -> bool {
        let index = match *self.model.op(bits.node) {
            Op::Input(index) => return self.inputs[index as usize].learn(bits.low, &bits.value),
            Op::State(index) => index as usize,
            _ => return false,
        };
        let is_first = |index| {
            let unwritten = |word| self.written.get(&index).is_some_and(|words| !words.contains(word));
            !self.has_begun || bits.word.as_ref().is_some_and(unwritten)
        };
        let Some(source) = self.source(index, &bits).filter(|&source| is_first(index) && is_first(source))
        else {
            return false;
        };
        let width = self.model.width(bits.node);
        let first = self.first.entry((source, bits.word.clone())).or_insert_with(|| Logic::blank(width));
        let fill = self.fills.get(&source).cloned().unwrap_or(Bv::zero(width));
        let old = first.or(&fill);
        first.learn(bits.low, &bits.value);
        let new = first.or(&fill);
        if let Some(word) = bits.word.filter(|_| self.has_begun && old != new) {
            self.patches.extend([index, source].map(|index| (index, word.clone(), new.clone())));
            self.is_stale = true;
        }
        old != new
    }

    /// The uninitialised state from which these bits of a state start. A memory with initial values
    /// for some words takes the others from a second one.
    fn source(&self, index: usize, bits: &Bits) -> Option<usize> {
        let Some(init) = self.model.states()[index].init else { return Some(index) };
        if !self.model.sort(init).is_array() {
            return None;
        }
        let [base] = &origins(self.model, Bits { node: init, ..bits.clone() }, Through::Nothing)[..] else {
            return None;
        };
        let is_same = (&base.word, base.low) == (&bits.word, bits.low)
            && base.value == bits.value
            && self.model.sort(base.node) == self.model.sort(bits.node);
        self.model.as_state(base.node).filter(|&base| is_same && self.model.states()[base].init.is_none())
    }

    /// Evaluates this cycle with all that is known now.
    pub fn evaluate(&mut self, run: &mut Interpreter<'m>) {
        if !self.has_begun {
            *run = Interpreter::new(self.model, &self.initial());
        } else if !self.patches.is_empty() {
            let mut state = run.state();
            for (index, address, word) in self.patches.drain(..) {
                if let Value::Array(array) = &mut state[index] {
                    array.write(address, word);
                }
            }
            *run = Interpreter::at(self.model, &state);
        }
        run.evaluate(&self.inputs());
    }

    /// Ends the cycle that `run` has evaluated, and gives its inputs.
    pub fn end_cycle(&mut self, run: &Interpreter) -> Vec<Bv> {
        self.has_begun = true;
        self.written.retain(|&index, words| {
            let state = self.model.states()[index];
            let mut node = state.next;
            loop {
                node = match *self.model.op(node) {
                    Op::Ite(c, a, _) if run.holds(c) => a,
                    Op::Ite(_, _, b) => b,
                    Op::Write(memory, address, _) => {
                        words.insert(run.value(address).bv().clone());
                        memory
                    }
                    _ => return node == state.node,
                };
            }
        });
        self.inputs()
    }

    fn inputs(&self) -> Vec<Bv> {
        self.inputs.iter().map(|input| input.or_zero().clone()).collect()
    }

    pub fn initial(&self) -> BTreeMap<usize, Value> {
        let sort = |index: usize| self.model.sort(self.model.states()[index].node);
        let filled = |(&index, fill): (&usize, &Bv)| (index, Value::filled(sort(index), fill.clone()));
        let mut initial: BTreeMap<_, _> = self.fills.iter().map(filled).collect();
        for ((index, word), first) in &self.first {
            match (initial.entry(*index).or_insert_with(|| Value::zero(sort(*index))), word) {
                (Value::Array(array), Some(word)) => array.write(word.clone(), first.or(array.fill())),
                (value, _) => *value = Value::Bv(first.or_zero().clone()),
            }
        }
        initial
    }

    /// Whether the file has shown all of a register's first value, or some of a memory's.
    pub fn has_seen(&self, index: usize) -> bool {
        let next = self.first.range((index, None)..(index + 1, None)).next();
        self.fills.contains_key(&index)
            || next.is_some_and(|((_, word), first)| word.is_some() || first.is_known())
    }
}
