//! Random inputs with a character that lasts for an episode.

use std::ops::Range;

use cairn_sdk::model::{BinaryOp, Model, NodeId, Op, cone};
use cairn_search::shape::Shape;
use cairn_search::sim::{Sim, Slot};
use fastrand::Rng;
use rustc_hash::FxHashMap;

/// Inputs up to this wide may be bundles of unrelated bits.
const BUNDLE: u32 = 8;

struct Input {
    limbs: Range<usize>,
    width: u32,
    /// The constants and state that the design compares it with, each with the input's bit where it goes.
    partners: Vec<(Slot, u32)>,
    /// Registers of its width.
    peers: Vec<Slot>,
    /// Each cycle draws from one of these.
    pool: [Source; 3],
}

#[derive(Clone, Copy)]
enum Source {
    Fixed(u64),
    Follow(Slot, u32),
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
    /// Rows to repeat, if this episode pumps.
    pump: Vec<u64>,
    pumped: usize,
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
            Input { limbs: sim.limbs(input), width, partners, peers, pool: [Source::Fixed(0); 3] }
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
        Stimulus { inputs: sim.inputs().iter().map(input).collect(), readers, pump: Vec::new(), pumped: 0 }
    }

    /// Starts an episode, which repeats the rows of `pump` if there are any.
    pub fn choose_policy(&mut self, rng: &mut Rng, pump: Vec<u64>) {
        (self.pump, self.pumped) = (pump, 0);
        for input in &mut self.inputs {
            let steady = input.width == 1 || rng.bool();
            input.pool =
                if steady { [input.source(rng); 3] } else { std::array::from_fn(|_| input.source(rng)) };
        }
    }

    pub fn draw(&mut self, rng: &mut Rng, sim: &Sim, row: &mut [u64]) {
        if self.pump.is_empty() {
            return self.inputs.iter().for_each(|input| input.set(input.pool[rng.usize(..3)], rng, sim, row));
        }
        row.copy_from_slice(&self.pump[self.pumped..][..row.len()]);
        self.pumped = (self.pumped + row.len()) % self.pump.len();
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
            _ => Source::Noise { rarity: 1, inverted: false },
        }
    }

    fn set(&self, source: Source, rng: &mut Rng, sim: &Sim, row: &mut [u64]) {
        for (at, limb) in row[self.limbs.clone()].iter_mut().enumerate() {
            *limb = match source {
                Source::Fixed(word) => word,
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
