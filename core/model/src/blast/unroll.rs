//! A model's cycles as one circuit. Only what a query depends on is built, and a constant
//! condition cuts off the branch that it does not take.

use super::memory::{Memories, Memory};
use super::{Assignment, Circuit, Lit, Word};
use crate::{BinaryOp, Bv, Model, NodeId, Op, Sort, Trace, Value};

/// The state in the unrolling's first cycle.
#[derive(Clone, Debug)]
pub enum Start {
    /// Any initial state of the model.
    Initial,
    /// Any state at all.
    Anywhere,
    /// A value for each of the model's states.
    At(Vec<Value>),
}

#[derive(Clone)]
enum Term {
    Word(Word),
    Memory(Memory),
}

/// A node in a cycle.
type NodeInCycle = (usize, NodeId);

pub struct Unrolling<'m> {
    pub circuit: Circuit,
    model: &'m Model,
    start: Start,
    stalls: Vec<usize>,
    memories: Memories,
    terms: Vec<Term>,
    /// One more than the index in `terms` of each node in each cycle, or 0 before it is built.
    cycles: Vec<Vec<u32>>,
}

impl<'m> Unrolling<'m> {
    /// An empty unrolling. `seed` is passed to [`Circuit::new`].
    pub fn new(model: &'m Model, start: Start, seed: u64) -> Unrolling<'m> {
        let (circuit, memories) = (Circuit::new(seed), Memories::default());
        Unrolling {
            circuit,
            model,
            start,
            stalls: Vec::new(),
            memories,
            terms: Vec::new(),
            cycles: Vec::new(),
        }
    }

    pub fn model(&self) -> &'m Model {
        self.model
    }

    /// The number of nodes and gates built so far.
    pub fn size(&self) -> usize {
        self.terms.len() + self.circuit.gate_count()
    }

    pub fn start(&self) -> &Start {
        &self.start
    }

    /// A bit-vector node in a cycle.
    pub fn word(&mut self, cycle: usize, node: NodeId) -> Word {
        self.reach(cycle);
        let mut stack = vec![(cycle, node)];
        while let Some(&place) = stack.last() {
            if self.built(place).is_err() {
                match self.build(place) {
                    Ok(term) => self.set(place, term),
                    Err(first) => {
                        stack.push(first);
                        continue;
                    }
                }
            }
            stack.pop();
        }
        self.memories.instantiate(&mut self.circuit);
        self.built_word((cycle, node)).expect("just built")
    }

    pub fn bit(&mut self, cycle: usize, node: NodeId) -> Lit {
        self.word(cycle, node)[0]
    }

    /// A literal that is true when every constraint holds in this cycle.
    pub fn legal(&mut self, cycle: usize) -> Lit {
        let constraints: Vec<Lit> =
            self.model.constraints.iter().map(|&node| self.bit(cycle, node)).collect();
        self.circuit.all(constraints)
    }

    /// Gives a bit-vector node another value in one cycle, for all that is built from now on.
    pub fn replace(&mut self, cycle: usize, node: NodeId, word: Word) {
        assert_eq!(self.model.sort(node), Sort::Bv(word.len() as u32));
        self.reach(cycle);
        self.set((cycle, node), Term::Word(word));
    }

    /// Makes the next cycle start in the same state as this one, and not in its successor. With [`Unrolling::replace`],
    /// that makes a jump with both its ends in view.
    pub fn stall(&mut self, cycle: usize) {
        self.stalls.push(cycle);
    }

    /// The first `cycles` of a solution. What no query depended on is zero.
    pub fn trace(&self, assignment: &Assignment, cycles: usize) -> Trace {
        let mut trace = Trace::default();
        let open = self.model.states().iter().enumerate().filter(|(_, state)| state.init.is_none());
        for (index, state) in open.filter(|_| matches!(self.start, Start::Initial)) {
            let value = match (self.built((0, state.node)), self.model.sort(state.node)) {
                (Ok(Term::Word(word)), _) => Value::Bv(assignment.word(word)),
                (Ok(&Term::Memory(memory)), Sort::Array { index, .. }) => {
                    Value::Array(self.memories.contents(memory, index, assignment))
                }
                _ => continue,
            };
            trace.initial.insert(index, value);
        }
        let input = |cycle, node| match self.built_word((cycle, node)) {
            Ok(word) => assignment.word(&word),
            Err(_) => Bv::zero(self.model.width(node)),
        };
        let row = |cycle| self.model.inputs().iter().map(|&node| input(cycle, node)).collect();
        trace.inputs = (0..cycles).map(row).collect();
        trace
    }

    fn reach(&mut self, cycle: usize) {
        while self.cycles.len() <= cycle {
            self.cycles.push(vec![0; self.model.node_count()]);
        }
    }

    fn set(&mut self, (cycle, node): NodeInCycle, term: Term) {
        self.terms.push(term);
        self.cycles[cycle][node.index()] = self.terms.len() as u32;
    }

    /// The term of a node in a cycle. The error, here and below, is a node that must be built first.
    fn built(&self, place: NodeInCycle) -> Result<&Term, NodeInCycle> {
        match self.cycles.get(place.0).map_or(0, |nodes| nodes[place.1.index()]) {
            0 => Err(place),
            number => Ok(&self.terms[number as usize - 1]),
        }
    }

    fn built_word(&self, place: NodeInCycle) -> Result<Word, NodeInCycle> {
        self.built(place).map(|term| match term {
            Term::Word(word) => word.clone(),
            Term::Memory(_) => unreachable!("an array where the sort says bit-vector"),
        })
    }

    fn built_memory(&self, place: NodeInCycle) -> Result<Memory, NodeInCycle> {
        self.built(place).map(|term| match term {
            Term::Memory(memory) => *memory,
            Term::Word(_) => unreachable!("a bit-vector where the sort says array"),
        })
    }

    fn build(&mut self, (cycle, node): NodeInCycle) -> Result<Term, NodeInCycle> {
        let word = |node| self.built_word((cycle, node));
        let memory = |node| self.built_memory((cycle, node));
        Ok(Term::Word(match *self.model.op(node) {
            Op::Const(_) if cycle > 0 => self.built_word((0, node))?,
            Op::Const(ref value) => Circuit::constant(value),
            Op::Input(_) => self.circuit.free_word(self.model.width(node)),
            Op::State(index) => return self.state(cycle, index as usize),
            Op::Unary(op, a) => {
                let a = word(a)?;
                self.circuit.unary(op, &a)
            }
            Op::Binary(_, a, b) if let Sort::Array { index, .. } = self.model.sort(a) => {
                let (a, b) = (memory(a)?, memory(b)?);
                Word::from([self.memories.equal(&mut self.circuit, a, b, index)])
            }
            Op::Binary(op, a, b) => {
                let a = word(a)?;
                match (op, &a[..]) {
                    (BinaryOp::And, [Lit::FALSE]) | (BinaryOp::Or, [Lit::TRUE]) => a,
                    _ => {
                        let b = word(b)?;
                        self.circuit.binary(op, &a, &b)
                    }
                }
            }
            Op::Slice { arg, high, low } => word(arg)?[low as usize..=high as usize].into(),
            Op::Extend { arg, by, signed } => {
                let arg = word(arg)?;
                let fill = if signed { arg[arg.len() - 1] } else { Lit::FALSE };
                arg.iter().copied().chain(std::iter::repeat_n(fill, by as usize)).collect()
            }
            Op::Ite(c, t, e) => {
                let c = word(c)?[0];
                if let Some(taken) = c.known() {
                    return self.built((cycle, if taken { t } else { e })).cloned();
                } else if self.model.sort(node).is_array() {
                    let (t, e) = (memory(t)?, memory(e)?);
                    return Ok(Term::Memory(self.memories.select(&mut self.circuit, c, t, e)));
                }
                let (t, e) = (word(t)?, word(e)?);
                self.circuit.select(c, &t, &e)
            }
            Op::Read(array, index) => {
                let (array, index) = (memory(array)?, word(index)?);
                self.memories.read(&mut self.circuit, array, &index)
            }
            Op::Write(array, index, data) => {
                let (array, index, data) = (memory(array)?, word(index)?, word(data)?);
                return Ok(Term::Memory(self.memories.write(array, index, data)));
            }
        }))
    }

    fn state(&mut self, cycle: usize, index: usize) -> Result<Term, NodeInCycle> {
        let state = self.model.states()[index];
        let sort = self.model.sort(state.node);
        Ok(match (&self.start, state.init) {
            _ if cycle > 0 && self.stalls.contains(&(cycle - 1)) => {
                self.built((cycle - 1, state.node))?.clone()
            }
            _ if cycle > 0 => self.built((cycle - 1, state.next))?.clone(),
            (Start::At(values), _) => match &values[index] {
                Value::Bv(value) => Term::Word(Circuit::constant(value)),
                Value::Array(array) => Term::Memory(self.memories.known(array)),
            },
            (Start::Initial, Some(init)) => match self.built((0, init))?.clone() {
                Term::Word(fill) if sort.is_array() => Term::Memory(self.memories.filled(fill)),
                term => term,
            },
            _ if sort.is_array() => Term::Memory(self.memories.free(sort.word_width())),
            _ => Term::Word(self.circuit.free_word(sort.word_width())),
        })
    }
}
