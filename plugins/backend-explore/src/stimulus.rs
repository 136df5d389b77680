//! Random inputs with a character that lasts for an episode.

use std::ops::Range;

use cairn_sdk::model::{BinaryOp, Model, NodeId, Op, cone};
use cairn_search::shape::Shape;
use cairn_search::sim::{Sim, Slot};
use fastrand::Rng;
use rustc_hash::FxHashMap;

/// Inputs up to this wide may be bundles of unrelated bits.
const BUNDLE: u32 = 8;
/// A wider input may be data.
const NIBBLE: u32 = 4;
const UNIFORM: Source = Source::Noise { rarity: 1, inverted: false };

struct Input {
    limbs: Range<usize>,
    width: u32,
    /// The constants and state that the design compares it with, each with the input's bit where it goes.
    partners: Vec<(Slot, u32)>,
    /// Registers of its width.
    peers: Vec<Slot>,
}

/// How the inputs behave in one episode.
pub struct Policy {
    /// Rows to repeat, if any, and the place of the next.
    pump: Vec<u64>,
    pumped: usize,
    /// Inputs that draw from one of three sources in each cycle, instead.
    drawn: Vec<(usize, [Source; 3])>,
    /// The same for the first cycle alone.
    once: Vec<(usize, [Source; 3])>,
}

impl Policy {
    pub fn period(&self, sim: &Sim) -> usize {
        self.pump.len() / sim.row_length()
    }
}

#[derive(Clone, Copy)]
enum Source {
    Fixed(u64),
    Follow(Slot, u32),
    /// What it would have been, with one bit changed.
    Flip(u32),
    /// Each bit is 1 with a chance of one in two to this power, or 0 with that chance.
    Noise {
        rarity: u8,
        inverted: bool,
    },
}

pub struct Stimulus {
    inputs: Vec<Input>,
    /// For each constraint, the places in `inputs` of those that it reads.
    readers: Vec<Vec<usize>>,
}

impl Stimulus {
    pub fn new(model: &Model, shape: &Shape, sim: &Sim) -> Stimulus {
        let mut partners: FxHashMap<NodeId, Vec<(Slot, u32)>> = FxHashMap::default();
        for &node in &shape.nodes {
            let Op::Binary(BinaryOp::Eq | BinaryOp::Ult | BinaryOp::Slt, a, b) = *model.op(node) else {
                continue;
            };
            for (side, other) in
                [(a, b), (b, a)].into_iter().filter(|(_, other)| !shape.reads_inputs[other.index()])
            {
                let (input, shift) = match *model.op(side) {
                    Op::Extend { arg, .. } => (arg, 0),
                    Op::Slice { arg, low: low @ ..64, .. } => (arg, low),
                    _ => (side, 0),
                };
                partners.entry(input).or_default().extend(sim.slot(other).map(|slot| (slot, shift)));
            }
        }
        let node = |input: usize| model.inputs()[input];
        let input = |&input: &usize| {
            let width = model.width(node(input));
            let peers = model.states().iter().filter(|state| model.width(state.node) == width);
            let peers = peers.filter_map(|state| sim.slot(state.node)).collect();
            let partners = partners.remove(&node(input)).unwrap_or_default();
            Input { limbs: sim.limbs(input), width, partners, peers }
        };
        let places: FxHashMap<NodeId, usize> =
            sim.inputs().iter().enumerate().map(|(at, &input)| (node(input), at)).collect();
        let readers = |&constraint: &NodeId| {
            cone::combinational(model, [constraint])
                .iter()
                .filter_map(|node| places.get(node).copied())
                .collect()
        };
        let readers = model.constraints.iter().map(readers).collect();
        Stimulus { inputs: sim.inputs().iter().map(input).collect(), readers }
    }

    /// Random inputs, or a loop of the last rows with a few inputs changed.
    pub fn choose(&self, rng: &mut Rng, last_rows: impl FnOnce(usize) -> Vec<u64>) -> Policy {
        let period =
            1 + rng.usize(..8).min(rng.usize(..8)) * if rng.u8(..8) == 0 { 1 + rng.usize(..4) } else { 1 };
        let pump = if rng.u8(..3) == 0 { Vec::new() } else { last_rows(period) };
        if pump.is_empty() || self.inputs.is_empty() {
            let drawn = self.inputs.iter().map(|input| input.sources(rng)).enumerate().collect();
            return Policy { pump, pumped: 0, drawn, once: Vec::new() };
        }
        let is_exact = rng.u8(..4) == 0;
        let mut policy = self.repeat(rng, pump, is_exact);
        for _ in 0..rng.usize(..3) {
            let place = rng.usize(..self.inputs.len());
            let input = &self.inputs[place];
            let flips = input.width <= BUNDLE && rng.bool();
            let sources = if flips { [Source::Flip(rng.u32(..input.width)); 3] } else { input.sources(rng) };
            (if rng.u8(..3) == 0 { &mut policy.once } else { &mut policy.drawn }).push((place, sources));
        }
        policy
    }

    /// Repeats rows. Unless that is exact, words that look like data are new in each cycle, because a
    /// lost word goes unnoticed among equal ones.
    pub fn repeat(&self, rng: &mut Rng, pump: Vec<u64>, is_exact: bool) -> Policy {
        let is_data = |(_, input): &(usize, &Input)| {
            !is_exact && input.width > NIBBLE && rng.u8(..8) < if input.partners.is_empty() { 7 } else { 1 }
        };
        let drawn = self.inputs.iter().enumerate().filter(is_data).map(|(place, _)| (place, [UNIFORM; 3]));
        Policy { pump, pumped: 0, drawn: drawn.collect(), once: Vec::new() }
    }

    pub fn draw(&self, policy: &mut Policy, rng: &mut Rng, sim: &Sim, row: &mut [u64]) {
        if !policy.pump.is_empty() {
            row.copy_from_slice(&policy.pump[policy.pumped..][..row.len()]);
            policy.pumped = (policy.pumped + row.len()) % policy.pump.len();
        }
        for (place, sources) in policy.drawn.iter().copied().chain(policy.once.drain(..)) {
            self.inputs[place].set(sources[rng.usize(..3)], rng, sim, row);
        }
    }

    /// Draws some of the inputs that a broken assumption reads again, and more with each attempt.
    pub fn repair(&self, rng: &mut Rng, sim: &Sim, row: &mut [u64], attempt: usize) {
        let readers = sim.broken().map_or(&[][..], |constraint| &self.readers[constraint]);
        for _ in 0..attempt.min(2 * readers.len()) {
            let input = &self.inputs[readers[rng.usize(..readers.len())]];
            let source =
                if input.width == 1 { Source::Fixed(!row[input.limbs.start] & 1) } else { input.source(rng) };
            input.set(source, rng, sim, row);
        }
    }
}

impl Input {
    fn sources(&self, rng: &mut Rng) -> [Source; 3] {
        let is_steady = self.width == 1 || rng.bool();
        if is_steady { [self.source(rng); 3] } else { std::array::from_fn(|_| self.source(rng)) }
    }

    fn source(&self, rng: &mut Rng) -> Source {
        let noise = |rng: &mut Rng| Source::Noise { rarity: rng.u8(1..6), inverted: rng.bool() };
        match rng.u8(..8) {
            0..3 if self.width == 1 => Source::Fixed(0),
            3..5 if self.width == 1 => Source::Fixed(1),
            _ if self.width == 1 => noise(rng),
            0..3 if let Some(&(slot, shift)) = rng.choice(&self.partners) => Source::Follow(slot, shift),
            3 if let Some(&slot) = rng.choice(&self.peers) => Source::Follow(slot, 0),
            0 | 4 => Source::Fixed([0, 0, 1, u64::MAX][rng.usize(..4)]),
            1 | 5 => Source::Fixed(rng.u64(..)),
            2 | 6 if self.width <= BUNDLE => noise(rng),
            _ => UNIFORM,
        }
    }

    fn set(&self, source: Source, rng: &mut Rng, sim: &Sim, row: &mut [u64]) {
        for (at, limb) in row[self.limbs.clone()].iter_mut().enumerate() {
            *limb = match source {
                Source::Fixed(word) => word,
                Source::Flip(bit) => *limb ^ 1 << bit,
                Source::Follow(slot, shift) => {
                    if at == 0 {
                        sim.word(slot) << shift
                    } else {
                        0
                    }
                }
                Source::Noise { rarity, inverted } => {
                    let rare = (0..rarity).fold(u64::MAX, |bits, _| bits & rng.u64(..));
                    if inverted { !rare } else { rare }
                }
            };
        }
    }
}
