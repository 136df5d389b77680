//! What counts as new. A state is novel if it is the first with some value of a counter together
//! with some value of a flag. A landmark is any one-bit node's first 0 or first 1.

use cairn_sdk::model::{Model, NodeId, Sort};
use cairn_search::shape::Shape;
use cairn_search::sim::{Sim, Slot};
use fastrand::Rng;
use rustc_hash::FxHashMap;

const COUNTERS: usize = 24;
const FLAG_WORDS: usize = 4;
const CONTROL: usize = 24;
const LANDMARKS: usize = 2048;
/// A counter with more values than this has shown that it counts.
const VALUES: usize = 1 << 17;

/// The flags that have been true, and those that have been false.
type Seen = [[u64; FLAG_WORDS]; 2];

pub struct Novelty {
    counters: Vec<Slot>,
    /// Together these count as one more counter.
    control: Vec<Slot>,
    /// Each is true while its node has this value.
    flags: Vec<(Slot, u64)>,
    seen: Vec<FxHashMap<u64, Seen>>,
    unseen: Vec<(NodeId, Slot, bool)>,
}

impl Novelty {
    pub fn new(model: &Model, shape: &Shape, sim: &Sim, watched: &[NodeId]) -> Novelty {
        let is_bit = |node: &NodeId| model.sort(*node) == Sort::Bv(1) && model.as_const(*node).is_none();
        let is_state = |node: &NodeId| !shape.reads_inputs[node.index()];
        let slot = |node: NodeId| sim.slot(node);
        let measures = watched.iter().copied().filter(|node| is_state(node) && !is_bit(node));
        let counters = measures.chain(shape.counters.iter().map(|counter| counter.node));
        let counters: Vec<Slot> = counters.filter_map(slot).take(COUNTERS).collect();

        let registers =
            shape.control.iter().copied().chain(shape.counters.iter().map(|counter| counter.node));
        let small = registers.filter(|&node| (2..=3).contains(&model.width(node)));
        let values = small
            .flat_map(|node| (0..1 << model.width(node)).map(move |value| (node, value)))
            .take(16 * FLAG_WORDS);
        let bits = watched.iter().chain(&shape.nodes).copied().filter(is_bit);
        let flags = values.chain(bits.clone().filter(is_state).map(|node| (node, 1)));
        let unseen = bits
            .take(LANDMARKS)
            .flat_map(|node| [false, true].map(|value| slot(node).map(|slot| (node, slot, value))));
        Novelty {
            control: shape.control.iter().copied().filter_map(slot).take(CONTROL).collect(),
            flags: flags
                .filter_map(|(node, value)| Some((slot(node)?, value)))
                .take(64 * FLAG_WORDS)
                .collect(),
            seen: vec![FxHashMap::default(); counters.len() + 1],
            unseen: unseen.flatten().collect(),
            counters,
        }
    }

    pub fn queues(&self) -> usize {
        self.seen.len() + 1
    }

    pub fn landmark_queue(&self) -> usize {
        self.seen.len()
    }

    /// Roughly the machine operations of judging one state.
    pub fn cost(&self) -> usize {
        self.flags.len() + 10 * self.seen.len()
    }

    /// The queues for which the simulator's state is novel. It is not novel again.
    pub fn judge(&mut self, sim: &Sim) -> Vec<usize> {
        let mut flags = [0; FLAG_WORDS];
        for (word, chunk) in flags.iter_mut().zip(self.flags.chunks(64)) {
            *word =
                chunk.iter().fold(0, |word, &(slot, value)| word << 1 | u64::from(sim.word(slot) == value));
        }
        let mix = |mixed: u64, &slot: &Slot| {
            (mixed.rotate_left(23) ^ sim.word(slot)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let values =
            self.counters.iter().map(|&slot| sim.word(slot)).chain([self.control.iter().fold(1, mix)]);
        let mut queues = Vec::new();
        for (queue, (seen, value)) in self.seen.iter_mut().zip(values).enumerate() {
            let seen =
                if seen.len() < VALUES { Some(seen.entry(value).or_default()) } else { seen.get_mut(&value) };
            let Some(seen) = seen else { continue };
            let now = [
                std::array::from_fn(|at| seen[0][at] | flags[at]),
                std::array::from_fn(|at| seen[1][at] | !flags[at]),
            ];
            if std::mem::replace(seen, now) != now {
                queues.push(queue);
            }
        }
        queues
    }

    /// Whether the cycle last computed is the first at some landmark.
    pub fn passes_landmark(&mut self, sim: &Sim) -> bool {
        let before = self.unseen.len();
        self.unseen.retain(|&(_, slot, value)| sim.word(slot) != u64::from(value));
        self.unseen.len() < before
    }

    /// A few of the landmarks that no run has passed, or none. Some never will be, and asking for all
    /// at once would make every probe a hard proof.
    pub fn some_unseen(&self, rng: &mut Rng) -> Vec<(NodeId, bool)> {
        let count = [0, 4, 16, 64][rng.usize(..4)];
        rng.choose_multiple(self.unseen.iter().map(|&(node, _, value)| (node, value)), count)
    }
}
