//! Walks back from the subject through the values that decided it, cycle by cycle: a dynamic slice.

use std::collections::BTreeMap;

use cairn_sdk::model::Bv;

use crate::circuit::Kind;
use crate::deciding::{ALL, Bits};
use crate::machine::{Frame, Machine};

/// The extra hops from the subject for why a register kept its value, compared with why it changed.
const KEEPING: u32 = 2;
/// The most hops to a register that a story has room for, and the most updates that memory has room for.
const FARTHEST: u32 = 8;
/// The hops that are given to what the story need not tell, though a suspect may lie there.
const ASIDE: u32 = 6;
const MOST_UPDATES: usize = 1 << 20;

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

/// A change of a register or of a memory's word, on which the subject depends.
#[derive(Clone)]
pub struct Update {
    pub cycle: u32,
    pub index: Option<Bv>,
    pub old: Bv,
    pub new: Bv,
    /// The gate that the value came from.
    pub source: usize,
}

impl Update {
    /// The lowest bit that changed.
    pub fn bit(&self) -> u32 {
        let differing = |low| Some(self.old.window(low) ^ self.new.window(low)).filter(|&bits| bits != 0);
        (0..self.old.width())
            .step_by(64)
            .find_map(|low| Some(low + differing(low)?.trailing_zeros()))
            .unwrap_or(0)
    }
}

/// What the walk has found of one register.
#[derive(Clone)]
pub struct History {
    pub hops: u32,
    /// The register's updates, the latest first.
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
            self.registers(machine, frame, cycle as u32);
            if cycle + 1 == machine.cycles() {
                self.needs[machine.circuit.subject] = Need { bits: ALL, hops: 0, is_critical: true };
            }
            // A design that should have held the stimulus back is at fault through the assumptions.
            let hops = if cycle + 1 == machine.cycles() { 1 } else { ASIDE };
            for &assumption in machine.circuit.assumptions.iter().filter(|_| is_check) {
                self.needs[assumption].add(Need { bits: 1, hops, is_critical: true });
            }
            self.gates(machine, frame, cycle as u32);
        }
        (self.frames, self.left) = (frames, cycles.start);
    }

    /// Passes the need for each register in the cycle after on to its next value in this one.
    fn registers(&mut self, machine: &Machine, frame: &Frame, cycle: u32) {
        let mut moved = Vec::new();
        for (place, register) in machine.circuit.registers.iter().enumerate() {
            let (need, step) = (self.histories[place].need, u32::from(!self.is_added[place]));
            if !self.histories[place].words.is_empty() {
                let mut words = std::mem::take(&mut self.histories[place].words);
                let stored = self.memory(machine, frame, register.next, &mut words, Some((place, cycle)));
                moved.push((stored, words));
            } else if need.bits != 0 {
                let changes = match machine.circuit[register.gate].is_word() {
                    true => (frame.words[register.gate] ^ frame.words[register.next]) & need.bits != 0,
                    false => machine.bv(frame, register.gate) != machine.bv(frame, register.next),
                };
                let hops = need.hops + step * if changes { 1 } else { 1 + KEEPING };
                self.needs[register.next].add(Need { hops, ..need });
                if changes {
                    let (old, new) = (machine.bv(frame, register.gate), machine.bv(frame, register.next));
                    let update = Update { cycle, index: None, old, new, source: 0 };
                    let source = machine.way(frame, register.next, update.bit(), drop);
                    self.record(place, Update { source, ..update });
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
            match (&gate.kind, &gate.operands[..]) {
                _ if gate.is_leaf() || need.bits == 0 => {}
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
    /// `stored` is the register and the cycle, if this is a next value.
    fn memory(
        &mut self,
        machine: &Machine,
        frame: &Frame,
        mut place: usize,
        words: &mut BTreeMap<Bv, Need>,
        stored: Option<(usize, u32)>,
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
                        let (old, new) = (machine.read(frame, before, &at), machine.bv(frame, word));
                        if let Some((register, cycle)) = stored {
                            self.record(register, Update { cycle, index: Some(at), old, new, source: word });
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

    fn need_words(&mut self, memory: usize, words: BTreeMap<Bv, Need>) {
        match &mut self.histories[memory].words {
            known if known.is_empty() => *known = words,
            known => words.into_iter().for_each(|(index, need)| known.entry(index).or_insert(NONE).add(need)),
        }
    }

    fn record(&mut self, register: usize, update: Update) {
        if self.room > 0 && self.histories[register].hops <= FARTHEST {
            self.histories[register].updates.push(update);
            self.room -= 1;
        }
    }
}
