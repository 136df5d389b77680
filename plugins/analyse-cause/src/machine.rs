//! Runs the circuit on a trace. It keeps a state now and then, so that any cycle is quick to get back to.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use cairn_sdk::model::semantics::{self, mask, narrow_binary, narrow_unary, signed};
use cairn_sdk::model::{Array, BinaryOp, Bv, Interpreter, Model, Trace, UnaryOp, Value};
use rustc_hash::FxHasher;

use crate::circuit::{Circuit, Kind};

/// The most gate values that are held at once, and the limits on the stretch of cycles that they cover.
const HELD: usize = 1 << 21;
const STRETCH: (usize, usize) = (8, 64);

/// The values of all gates in one cycle, or of the registers alone.
#[derive(Clone, Default, PartialEq)]
pub struct Frame {
    pub words: Vec<u64>,
    /// The cycle, in a frame of all gates.
    pub cycle: usize,
    large: Vec<Value>,
}

#[derive(Clone, Copy)]
enum Code {
    Copy,
    And,
    Or,
    Not,
    Eq,
    Choice,
    Slice,
    SignExtend,
    Unary(UnaryOp),
    Binary(BinaryOp),
    /// An operand or the result is no word.
    Large,
}

struct Instruction {
    code: Code,
    width: u32,
    to: u32,
    from: [u32; 3],
}

pub struct Machine {
    pub circuit: Circuit,
    pub trace: Trace,
    /// How far apart the kept states are.
    pub stretch: usize,
    /// The kept states of the cycles that have been run, from cycle 0.
    pub kept: Vec<Frame>,
    /// A frame with only the constants in it.
    pub blank: Frame,
    /// The index in a frame of each gate that is no word.
    slots: Vec<usize>,
    inputs: Vec<(usize, usize)>,
    program: Vec<Instruction>,
}

impl Machine {
    pub fn new(circuit: Circuit, model: &Model, trace: Trace) -> Machine {
        let count = circuit.gates.len();
        let (mut blank, mut slots) = (Frame { words: vec![0; count], ..Frame::default() }, Vec::new());
        let (mut inputs, mut program) = (Vec::new(), Vec::new());
        for (place, gate) in circuit.gates.iter().enumerate() {
            slots.push(blank.large.len());
            match gate.kind {
                Kind::Constant(ref value) if gate.is_word() => blank.words[place] = value.window(0),
                Kind::Constant(ref value) => blank.large.push(Value::Bv(value.clone())),
                // A memory is computed only where it is read or stored.
                _ if gate.is_word() || gate.sort.is_array() && !gate.is_leaf() => {}
                _ => blank.large.push(Value::zero(gate.sort)),
            }
            match gate.kind {
                Kind::Input(input) => inputs.push((place, input)),
                _ if gate.is_leaf() || gate.sort.is_array() => {}
                _ => program.push(instruction(&circuit, place)),
            }
        }
        let (mut first, values) = (Frame::default(), Interpreter::new(model, &trace.initial).state());
        for register in &circuit.registers {
            match &values[register.state] {
                word if circuit[register.gate].is_word() => first.words.push(word.bv().window(0)),
                large => first.large.push(large.clone()),
            }
        }
        let stretch = (HELD / count).clamp(STRETCH.0, STRETCH.1);
        Machine { circuit, trace, stretch, kept: vec![first], blank, slots, inputs, program }
    }

    pub fn cycles(&self) -> usize {
        self.trace.inputs.len()
    }

    /// The values of a cycle whose stretch has been run.
    pub fn frame(&self, cycle: usize) -> Frame {
        let (mut frame, mut state) = (self.blank.clone(), self.kept[cycle / self.stretch].clone());
        (cycle - cycle % self.stretch..=cycle).for_each(|cycle| self.step(&mut frame, &mut state, cycle));
        frame
    }

    /// Computes a cycle from its state, and moves the state on.
    pub fn step(&self, frame: &mut Frame, state: &mut Frame, cycle: usize) {
        self.step_with(frame, state, cycle, &[], |_, _| ());
    }

    /// Steps, calling `change` just after each of `gates` is computed. Past the trace's end, the inputs stay the same.
    pub fn step_with(
        &self,
        frame: &mut Frame,
        state: &mut Frame,
        cycle: usize,
        gates: &[usize],
        mut change: impl FnMut(&mut Frame, usize),
    ) {
        frame.cycle = cycle;
        let (mut words, mut large) = (state.words.iter(), state.large.iter());
        for register in &self.circuit.registers {
            match self.circuit[register.gate].is_word() {
                true => frame.words[register.gate] = *words.next().expect("it has each"),
                false => frame.large[self.slots[register.gate]] = large.next().expect("it has each").clone(),
            }
        }
        for &(gate, input) in &self.inputs {
            self.set(frame, gate, self.trace.inputs[cycle.min(self.cycles() - 1)][input].clone());
        }
        let mut done = 0;
        for &gate in gates {
            let cut = self.program.partition_point(|instruction| instruction.to as usize <= gate);
            self.execute(frame, std::mem::replace(&mut done, cut)..cut);
            change(frame, gate);
        }
        self.execute(frame, done..self.program.len());
        state.words.clear();
        state.large.clear();
        for register in &self.circuit.registers {
            match self.circuit[register.gate].is_word() {
                true => state.words.push(frame.words[register.next]),
                false => state.large.push(self.value(frame, register.next)),
            }
        }
    }

    pub fn bv(&self, frame: &Frame, gate: usize) -> Bv {
        match self.circuit[gate].is_word() {
            true => Bv::new(self.circuit[gate].width(), frame.words[gate]),
            false => frame.large[self.slots[gate]].bv().clone(),
        }
    }

    pub fn set(&self, frame: &mut Frame, gate: usize, value: Bv) {
        match value.narrow() {
            Some(word) => frame.words[gate] = word,
            None => frame.large[self.slots[gate]] = Value::Bv(value),
        }
    }

    /// The operand that a choice takes, and the other.
    pub fn arms(&self, frame: &Frame, choice: usize) -> (usize, usize) {
        let operands = &self.circuit[choice].operands;
        if frame.words[operands[0]] != 0 { (operands[1], operands[2]) } else { (operands[2], operands[1]) }
    }

    pub fn read(&self, frame: &Frame, memory: usize, index: &Bv) -> Bv {
        let mut latest = None;
        let stored = self.stored(frame, memory, |at, word| {
            latest = latest.or((self.bv(frame, at) == *index).then_some(word));
        });
        latest.map_or_else(|| stored.read(index).clone(), |word| self.bv(frame, word))
    }

    /// The gate that gives the word at an index, if any write on top of a memory does.
    pub fn writer(&self, frame: &Frame, memory: usize, index: &Bv) -> Option<usize> {
        let mut latest = None;
        self.stored(frame, memory, |at, word| {
            latest = latest.or((self.bv(frame, at) == *index).then_some(word))
        });
        latest
    }

    /// The value of a register, or of its word at an index, in this cycle and in the next.
    pub fn change(&self, frame: &Frame, register: usize, index: Option<&Bv>) -> (Bv, Bv) {
        let value = |gate| index.map_or_else(|| self.bv(frame, gate), |index| self.read(frame, gate, index));
        (value(self.circuit.registers[register].gate), value(self.circuit.registers[register].next))
    }

    /// A hash of some gates' values.
    pub fn digest(&self, frame: &Frame, gates: &[usize]) -> u64 {
        let mut hasher = FxHasher::default();
        gates.iter().for_each(|&gate| match self.circuit[gate].is_word() {
            true => hasher.write_u64(frame.words[gate]),
            false => self.bv(frame, gate).hash(&mut hasher),
        });
        hasher.finish()
    }

    pub fn value(&self, frame: &Frame, gate: usize) -> Value {
        if !self.circuit[gate].sort.is_array() {
            return Value::Bv(self.bv(frame, gate));
        }
        let mut writes = Vec::new();
        let mut array = self.stored(frame, gate, |index, word| writes.push((index, word))).clone();
        for (index, word) in writes.into_iter().rev() {
            array.write(self.bv(frame, index), self.bv(frame, word));
        }
        Value::Array(array)
    }

    /// The memory under a gate. `write` is shown the writes on top of it, the latest first.
    fn stored<'f>(
        &self,
        frame: &'f Frame,
        mut gate: usize,
        mut write: impl FnMut(usize, usize),
    ) -> &'f Array {
        loop {
            gate = match (&self.circuit[gate].kind, &self.circuit[gate].operands[..]) {
                (Kind::Choice, _) => self.arms(frame, gate).0,
                (Kind::Write, &[before, index, word]) => {
                    write(index, word);
                    before
                }
                _ => return frame.large[self.slots[gate]].array(),
            };
        }
    }

    fn execute(&self, frame: &mut Frame, part: Range<usize>) {
        for &Instruction { code, width, to, from: [a, b, c] } in &self.program[part] {
            let word = |gate: u32| frame.words[gate as usize];
            frame.words[to as usize] = match code {
                Code::Copy => word(a),
                Code::And => word(a) & word(b),
                Code::Or => word(a) | word(b),
                Code::Not => word(a) ^ mask(width),
                Code::Eq => (word(a) == word(b)).into(),
                Code::Choice => word(if word(a) != 0 { b } else { c }),
                Code::Slice => word(a) >> b & mask(width),
                Code::SignExtend => signed(word(a), b) as u64 & mask(width),
                Code::Unary(op) => narrow_unary(op, word(a), width),
                Code::Binary(op) => narrow_binary(op, word(a), word(b), width),
                Code::Large => {
                    self.set(frame, to as usize, self.large(frame, to as usize));
                    continue;
                }
            };
        }
    }

    fn large(&self, frame: &Frame, place: usize) -> Bv {
        let gate = &self.circuit[place];
        let (bv, value) = (|at| self.bv(frame, gate.operands[at]), |at| self.value(frame, gate.operands[at]));
        match gate.kind {
            Kind::Unary(op) => semantics::unary(op, &bv(0)),
            Kind::Binary(BinaryOp::Eq) => (value(0) == value(1)).into(),
            Kind::Binary(op) => semantics::binary(op, &bv(0), &bv(1)),
            Kind::Slice { low } if gate.is_word() => Bv::new(gate.width(), bv(0).window(low)),
            Kind::Slice { low } => semantics::slice(&bv(0), low + gate.width() - 1, low),
            Kind::Extend { signed } => semantics::extend(&bv(0), gate.width() - bv(0).width(), signed),
            Kind::Choice => self.bv(frame, self.arms(frame, place).0),
            Kind::Read => self.read(frame, gate.operands[0], &bv(1)),
            _ => bv(0),
        }
    }
}

fn instruction(circuit: &Circuit, place: usize) -> Instruction {
    let (gate, mut from, mut width) = (&circuit[place], [0; 3], 0);
    for (slot, &operand) in from.iter_mut().zip(&gate.operands) {
        (*slot, width) = (operand as u32, circuit[operand].width());
    }
    let code = match gate.kind {
        _ if !gate.is_word() || !gate.operands.iter().all(|&operand| circuit[operand].is_word()) => {
            Code::Large
        }
        Kind::Unary(UnaryOp::Not) => Code::Not,
        Kind::Unary(op) => Code::Unary(op),
        Kind::Binary(BinaryOp::And) => Code::And,
        Kind::Binary(BinaryOp::Or) => Code::Or,
        Kind::Binary(BinaryOp::Eq) => Code::Eq,
        Kind::Binary(op) => Code::Binary(op),
        Kind::Choice => Code::Choice,
        Kind::Slice { low } => {
            (from[1], width) = (low, gate.width());
            Code::Slice
        }
        Kind::Extend { signed: true } => {
            (from[1], width) = (width, gate.width());
            Code::SignExtend
        }
        _ => Code::Copy,
    };
    Instruction { code, width, to: place as u32, from }
}
