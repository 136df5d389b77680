//! Walks back from the subject through the values that decided it, cycle by cycle: a dynamic slice.

use std::collections::BTreeMap;
use std::hash::Hasher;

use cairn_sdk::model::{BinaryOp, Bv};
use rustc_hash::FxHasher;

use crate::circuit::Kind;
use crate::deciding::{self, ALL, Bits};
use crate::machine::{Frame, Machine};
use crate::trail::Trail;

/// The extra hops from the subject for why a register kept its value, compared with why it changed.
const KEEPING: u32 = 2;
/// The most hops to a register that a story has room for, and the most updates that memory has room for.
const FARTHEST: u32 = 8;
/// The hops that are given to what the story need not tell, though a suspect may lie there.
const ASIDE: u32 = 6;
const MOST_UPDATES: usize = 1 << 20;
/// The most values that are followed back to where they were made.
const TRAILS: usize = 4;

/// What the subject's value takes from a gate.
#[derive(Clone, Copy)]
struct Need {
    bits: Bits,
    /// How many registers lie between the gate and the subject.
    hops: u32,
    /// Whether a change to the gate alone could change the subject.
    is_critical: bool,
}

const NONE: Need = Need { bits: 0, hops: u32::MAX, is_critical: false };

impl Need {
    fn add(&mut self, other: Need) {
        self.bits |= other.bits;
        self.hops = self.hops.min(other.hops);
        self.is_critical |= other.is_critical;
    }
}

/// The number of cycles in which the subject hung on a gate, and the last of those.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub critical: u32,
    pub last: u32,
}

/// A change of a register or of a memory's word.
#[derive(Clone)]
pub struct Update {
    pub cycle: u32,
    pub index: Option<Bv>,
    pub old: Bv,
    pub new: Bv,
    /// The bit that matters, the gate that it came from, and a hash of the choices on the way there.
    pub bit: u32,
    pub source: usize,
    pub way: Option<u64>,
    /// Whether the subject depends on the change.
    pub is_needed: bool,
}

impl Update {
    pub fn new(machine: &Machine, frame: &Frame, register: usize, index: Option<Bv>, bit: u32) -> Update {
        let (old, new) = machine.change(frame, register, index.as_ref());
        let (next, mut way) = (machine.circuit.registers[register].next, FxHasher::default());
        let source = match &index {
            Some(index) => machine.writer(frame, next, index).unwrap_or(next),
            None => machine.way(frame, next, bit, |choice| {
                way.write_usize(machine.arms(frame, choice).0 ^ choice << 16)
            }),
        };
        Update {
            cycle: frame.cycle as u32,
            index,
            old,
            new,
            bit,
            source,
            way: Some(way.finish()),
            is_needed: true,
        }
    }
}

/// What the walk has found of one register.
#[derive(Clone)]
pub struct History {
    pub hops: u32,
    /// The register's updates, from the latest that the subject depends on back. A memory has only such updates.
    pub updates: Vec<Update>,
    /// The need for the register in the earliest cycle that has been walked, or for each word of a memory.
    need: Need,
    words: BTreeMap<Bv, Need>,
}

impl History {
    /// The parts whose value in the earliest cycle walked the subject depends on: the register, or words of it.
    pub fn inherited(&self) -> impl Iterator<Item = Option<&Bv>> {
        (self.need.bits != 0).then_some(None).into_iter().chain(self.words.keys().map(Some))
    }
}

pub struct Walk {
    /// The number of cycles, from cycle 0, that are still to be walked.
    pub left: usize,
    pub tallies: Vec<Tally>,
    pub histories: Vec<History>,
    pub trails: Vec<Trail>,
    /// The registers of monitors and the like, which are no step of a story.
    is_added: Vec<bool>,
    needs: Vec<Need>,
    frames: Vec<Frame>,
    room: usize,
}

impl Walk {
    pub fn new(machine: &Machine, is_added: Vec<bool>) -> Walk {
        let history = History { hops: u32::MAX, updates: Vec::new(), need: NONE, words: BTreeMap::new() };
        Walk {
            left: machine.cycles(),
            tallies: vec![Tally::default(); machine.circuit.gates.len()],
            histories: vec![history; is_added.len()],
            trails: Vec::new(),
            needs: vec![NONE; machine.circuit.gates.len()],
            frames: vec![machine.blank.clone(); machine.stretch.min(machine.cycles())],
            room: MOST_UPDATES,
            is_added,
        }
    }

    /// Walks the last stretch that is left.
    pub fn step(&mut self, machine: &Machine, is_check: bool) {
        let stretch = (self.left - 1) / machine.stretch;
        let (cycles, mut state) = (stretch * machine.stretch..self.left, machine.kept[stretch].clone());
        let mut frames = std::mem::take(&mut self.frames);
        cycles.clone().zip(&mut frames).for_each(|(cycle, frame)| machine.step(frame, &mut state, cycle));
        for (cycle, frame) in cycles.clone().zip(&frames).rev() {
            self.registers(machine, frame);
            if cycle + 1 == machine.cycles() {
                self.needs[machine.circuit.subject] = Need { bits: ALL, hops: 0, is_critical: true };
            }
            // A design that should have held the stimulus back is at fault through the assumptions.
            let hops = if cycle + 1 == machine.cycles() { 1 } else { ASIDE };
            for &assumption in machine.circuit.assumptions.iter().filter(|_| is_check) {
                self.needs[assumption].add(Need { bits: 1, hops, is_critical: true });
            }
            let subject = machine.circuit.subject;
            if cycle + 1 == machine.cycles() && machine.circuit[subject].width() > 1 {
                self.trails.push(Trail::new(machine, frame, subject, None));
            }
            self.gates(machine, frame, cycle as u32);
            self.trails.iter_mut().for_each(|trail| trail.step(machine, frame));
        }
        (self.frames, self.left) = (frames, cycles.start);
    }

    /// Passes the need for each register in the cycle after on to its next value in this one.
    fn registers(&mut self, machine: &Machine, frame: &Frame) {
        let mut moved = Vec::new();
        for (place, register) in machine.circuit.registers.iter().enumerate() {
            let (need, step) = (self.histories[place].need, u32::from(!self.is_added[place]));
            if !self.histories[place].words.is_empty() {
                let mut words = std::mem::take(&mut self.histories[place].words);
                let stored = self.memory(machine, frame, register.next, &mut words, Some(place));
                moved.push((stored, words));
            } else if need.bits != 0
                || !self.histories[place].updates.is_empty()
                    && !machine.circuit[register.gate].sort.is_array()
            {
                let changed = machine.differing(frame, register.gate, register.next);
                let is_needed = changed & need.bits != 0;
                if need.bits != 0 {
                    let hops = need.hops + step * if is_needed { 1 } else { 1 + KEEPING };
                    self.needs[register.next].add(Need { hops, ..need });
                }
                if is_needed || changed != 0 && !self.histories[place].updates.is_empty() {
                    self.record(place, || {
                        let bits = if is_needed { need.bits } else { ALL };
                        let bit = machine
                            .first_difference(frame, register.gate, register.next, bits)
                            .expect("it changes");
                        Update { is_needed, ..Update::new(machine, frame, place, None, bit) }
                    });
                }
            }
        }
        moved.into_iter().for_each(|(memory, words)| self.need_words(memory, words));
    }

    fn gates(&mut self, machine: &Machine, frame: &Frame, cycle: u32) {
        for (place, gate) in machine.circuit.gates.iter().enumerate().rev() {
            let need = std::mem::replace(&mut self.needs[place], NONE);
            if let Kind::Register(register) = gate.kind {
                // A register that goes on from its own value gets no further from the subject.
                let history = &mut self.histories[register];
                let hops = need.hops.min(history.need.hops);
                history.need = if need.bits == 0 { NONE } else { Need { hops, ..need } };
                history.hops = history.hops.min(need.hops);
            }
            if need.is_critical {
                let tally = &mut self.tallies[place];
                (tally.critical, tally.last) = (tally.critical + 1, tally.last.max(cycle));
            }
            if gate.is_leaf() || need.bits == 0 {
                continue;
            } else if need.hops == 0 {
                self.start_trails(machine, frame, place);
            }
            match (&gate.kind, &gate.operands[..]) {
                (Kind::Read, &[memory, index]) => {
                    self.needs[index].add(Need { bits: ALL, ..need });
                    let mut words = BTreeMap::from([(machine.bv(frame, index), need)]);
                    let stored = self.memory(machine, frame, memory, &mut words, None);
                    self.histories[stored].hops = self.histories[stored].hops.min(need.hops);
                    self.need_words(stored, words);
                }
                _ => machine.deciding(frame, place, need.bits, |operand, bits, is_critical| {
                    let is_critical = is_critical && need.is_critical;
                    if !machine.circuit[operand].sort.is_array() {
                        self.needs[operand].add(Need { bits, is_critical, ..need });
                    }
                }),
            }
        }
    }

    /// Follows words down through a cycle's writes, and gives the memory that the rest of them come from.
    /// `stored` is the register, if this is a next value.
    fn memory(
        &mut self,
        machine: &Machine,
        frame: &Frame,
        mut place: usize,
        words: &mut BTreeMap<Bv, Need>,
        stored: Option<usize>,
    ) -> usize {
        let further =
            |need: Need, hops| Need { hops: need.hops + hops * u32::from(stored.is_some()), ..need };
        loop {
            place = match (&machine.circuit[place].kind, &machine.circuit[place].operands[..]) {
                (Kind::Register(register), _) => return *register,
                (Kind::Write, &[before, index, word]) => {
                    if let Some((at, need)) = words.remove_entry(&machine.bv(frame, index)) {
                        self.needs[index].add(Need { bits: ALL, ..further(need, 1) });
                        self.needs[word].add(further(need, 1));
                        if let Some(register) = stored {
                            let bit = deciding::covered(need.bits, machine.circuit[word].width()).start;
                            self.record(register, || Update::new(machine, frame, register, Some(at), bit));
                        }
                    }
                    before
                }
                (_, operands) => {
                    let (taken, other) = machine.arms(frame, place);
                    for (arm, hops) in [(taken, 1), (other, 1 + KEEPING)] {
                        if machine.circuit[arm].kind == Kind::Write
                            && let Some(&need) =
                                words.get(&machine.bv(frame, machine.circuit[arm].operands[1]))
                        {
                            self.needs[operands[0]].add(Need { bits: 1, ..further(need, hops) });
                        }
                    }
                    taken
                }
            };
        }
    }

    /// Starts to follow the words that a gate compares.
    fn start_trails(&mut self, machine: &Machine, frame: &Frame, place: usize) {
        let circuit = &machine.circuit;
        if let (Kind::Binary(op @ (BinaryOp::Eq | BinaryOp::Ult | BinaryOp::Slt)), &[a, b]) =
            (&circuit[place].kind, &circuit[place].operands[..])
            && !circuit[a].sort.is_array()
            && circuit[a].width() > 1
        {
            let sides = [(a, b), (b, a)]
                .into_iter()
                .filter(|(own, _)| !matches!(circuit[*own].kind, Kind::Constant(_)));
            let trails = sides
                .map(|(own, other)| Trail::new(machine, frame, own, (*op == BinaryOp::Eq).then_some(other)));
            let room = TRAILS.saturating_sub(self.trails.len());
            self.trails.extend(trails.take(room));
        }
    }

    fn need_words(&mut self, memory: usize, words: BTreeMap<Bv, Need>) {
        match &mut self.histories[memory].words {
            known if known.is_empty() => *known = words,
            known => words.into_iter().for_each(|(index, need)| known.entry(index).or_insert(NONE).add(need)),
        }
    }

    fn record(&mut self, register: usize, update: impl FnOnce() -> Update) {
        if self.room > 0 && self.histories[register].hops <= FARTHEST {
            self.histories[register].updates.push(update());
            self.room -= 1;
        }
    }
}
