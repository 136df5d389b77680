//! What counts as new. A state is novel if it is the first with some value of a *variable* together
//! with some value of a flag. A landmark is any one-bit node's first 0 or first 1.

use cairn_sdk::model::{Model, NodeId, Sort};
use cairn_search::shape::Shape;
use cairn_search::sim::{Sim, Slot};
use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

const VARIABLES: usize = 24;
const FLAG_WORDS: usize = 4;
const CONTROL: usize = 24;
const LANDMARKS: usize = 2048;
/// A variable with more values than this has shown that it counts.
const VALUES: usize = 1 << 17;

/// The flags that have been false, and those that have been true.
type Seen = [[u64; FLAG_WORDS]; 2];

/// Why a state is novel: a variable has a value that it never had in these circumstances.
#[derive(Clone, Copy)]
pub struct Cause {
    variable: u8,
    given: Given,
}

#[derive(Clone, Copy)]
enum Given {
    Nothing,
    Flag(u16, bool),
    /// Another variable is at its newest value.
    Focus(u8),
}

/// How to go on from a novel state: give `node` a value that is not `known`, while `keep` holds.
pub struct Lead {
    pub node: NodeId,
    /// In order.
    pub known: Vec<u64>,
    /// That a node has a value, or has not.
    pub keep: Option<(NodeId, u64, bool)>,
}

#[derive(Default)]
struct Table {
    seen: FxHashMap<u64, Seen>,
    newest: u64,
    /// The other variables' values beside the newest of this one. It is kept only for a variable
    /// that is slow to move, since its next step may need all the others' steps over again.
    focus: Option<FxHashSet<(u8, u64)>>,
}

pub struct Novelty {
    variables: Vec<(NodeId, Slot)>,
    /// Together these count as one more variable.
    control: Vec<Slot>,
    /// Each is true while its node has this value.
    flags: Vec<(Slot, u64)>,
    flag_nodes: Vec<NodeId>,
    tables: Vec<Table>,
    unseen: Vec<(NodeId, Slot, bool)>,
}

impl Novelty {
    pub fn new(model: &Model, shape: &Shape, sim: &Sim, watched: &[NodeId]) -> Novelty {
        let is_bit = |node: &NodeId| model.sort(*node) == Sort::Bv(1) && model.as_const(*node).is_none();
        let is_state = |node: &NodeId| !shape.reads_inputs[node.index()];
        let slot = |node: NodeId| sim.slot(node);
        let measures = watched.iter().copied().filter(|node| is_state(node) && !is_bit(node));
        let variables = measures.chain(shape.progress()).filter_map(|node| Some((node, slot(node)?)));
        let variables: Vec<_> = variables.take(VARIABLES).collect();

        let registers =
            shape.control.iter().copied().chain(shape.counters.iter().map(|counter| counter.node));
        let small = registers.filter(|&node| (2..=3).contains(&model.width(node)));
        let values = small
            .flat_map(|node| (0..1 << model.width(node)).map(move |value| (node, value)))
            .take(16 * FLAG_WORDS);
        let bits = watched.iter().chain(&shape.nodes).copied().filter(is_bit);
        let flags = values.chain(bits.clone().filter(is_state).map(|node| (node, 1)));
        let flags = flags.filter_map(|(node, value)| Some((node, (slot(node)?, value))));
        let (flag_nodes, flags) = flags.take(64 * FLAG_WORDS).unzip();
        let unseen = bits
            .take(LANDMARKS)
            .flat_map(|node| [false, true].map(|value| slot(node).map(|slot| (node, slot, value))));
        Novelty {
            control: shape.control.iter().copied().filter_map(slot).take(CONTROL).collect(),
            flags,
            flag_nodes,
            tables: (0..=variables.len()).map(|_| Table::default()).collect(),
            unseen: unseen.flatten().collect(),
            variables,
        }
    }

    /// There is one for each variable, and then this one.
    pub fn landmark_queue(&self) -> usize {
        self.tables.len()
    }

    /// Roughly the machine operations of judging one state.
    pub fn cost(&self) -> usize {
        self.flags.len() / 2 + 10 * self.tables.len() + self.unseen.len() / 4
    }

    /// How many values a queue's variable has had.
    pub fn values(&self, queue: usize) -> usize {
        self.tables.get(queue).map_or(0, |table| table.seen.len())
    }

    /// Takes a queue's variable to be slow from now on, or not.
    pub fn focus(&mut self, queue: usize, is_slow: bool) {
        if let Some(table) = self.tables[..self.variables.len()].get_mut(queue) {
            table.focus = is_slow.then(|| table.focus.take().unwrap_or_default());
        }
    }

    /// Lists the queues for which the simulator's state is novel. It is not novel again.
    pub fn judge(&mut self, sim: &Sim, novel: &mut Vec<(usize, Option<Cause>)>) {
        let mut flags = [0; FLAG_WORDS];
        for (word, chunk) in flags.iter_mut().zip(self.flags.chunks(64)) {
            let bits = chunk.iter().rev().map(|&(slot, value)| u64::from(sim.word(slot) == value));
            *word = bits.fold(0, |word, bit| word << 1 | bit);
        }
        let mix = |mixed: u64, &slot: &Slot| {
            (mixed.rotate_left(23) ^ sim.word(slot)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let values = || self.variables.iter().map(|&(_, slot)| sim.word(slot));
        let control = self.control.iter().fold(1, mix);
        for ((variable, table), value) in (0..).zip(&mut self.tables).zip(values().chain([control])) {
            let mut cause = table.judge(value, &flags).map(|given| Cause { variable, given });
            if let Some(focus) =
                table.focus.as_mut().filter(|focus| table.newest == value && focus.len() < VALUES)
            {
                for (other, value) in (0..).zip(values()).filter(|&(other, _)| other != variable) {
                    if focus.insert((other, value)) {
                        cause.get_or_insert(Cause { variable: other, given: Given::Focus(variable) });
                    }
                }
            }
            let has_node = |cause: &Cause| usize::from(cause.variable) < self.variables.len();
            novel.extend(cause.map(|cause| (variable.into(), Some(cause).filter(has_node))));
        }
    }

    pub fn lead(&self, Cause { variable, given }: Cause) -> Lead {
        let seen = self.tables[usize::from(variable)].seen.iter();
        let (mut known, keep): (Vec<u64>, _) = match given {
            Given::Nothing => (seen.map(|(&value, _)| value).collect(), None),
            Given::Flag(flag, is) => {
                let flag = usize::from(flag);
                let with_flag =
                    seen.filter(|(_, seen)| seen[usize::from(is)][flag / 64] >> (flag % 64) & 1 == 1);
                (
                    with_flag.map(|(&value, _)| value).collect(),
                    Some((self.flag_nodes[flag], self.flags[flag].1, is)),
                )
            }
            Given::Focus(slow) => {
                let (table, (node, _)) = (&self.tables[usize::from(slow)], self.variables[usize::from(slow)]);
                let beside = table.focus.iter().flatten().filter(|&&(other, _)| other == variable);
                (beside.map(|&(_, value)| value).collect(), Some((node, table.newest, true)))
            }
        };
        known.sort_unstable();
        Lead { node: self.variables[usize::from(variable)].0, known, keep }
    }

    /// Whether the cycle last computed is the first at some landmark.
    pub fn passes_landmark(&mut self, sim: &Sim) -> bool {
        let passes = |&(_, slot, value): &(NodeId, Slot, bool)| sim.word(slot) == u64::from(value);
        let any = self.unseen.iter().any(passes);
        if any {
            self.unseen.retain(|landmark| !passes(landmark));
        }
        any
    }

    /// A few of the landmarks that no run has passed, or none. Some never will be, and asking for all
    /// at once would make every probe a hard proof.
    pub fn some_unseen(&self, rng: &mut Rng) -> Vec<(NodeId, bool)> {
        let count = [0, 4, 16, 64][rng.usize(..4)];
        rng.choose_multiple(self.unseen.iter().map(|&(node, _, value)| (node, value)), count)
    }
}

impl Table {
    fn judge(&mut self, value: u64, flags: &[u64; FLAG_WORDS]) -> Option<Given> {
        let now = [flags.map(|word| !word), *flags];
        let Some(seen) = self.seen.get_mut(&value) else {
            (self.seen.len() < VALUES).then_some(())?;
            self.seen.insert(value, now);
            self.newest = value;
            self.focus.iter_mut().for_each(FxHashSet::clear);
            return Some(Given::Nothing);
        };
        let mut first = None;
        for at in 0..FLAG_WORDS {
            for is in [true, false] {
                let (seen, now) = (&mut seen[usize::from(is)][at], now[usize::from(is)][at]);
                if now & !*seen != 0 {
                    first.get_or_insert(Given::Flag(
                        64 * at as u16 + (now & !*seen).trailing_zeros() as u16,
                        is,
                    ));
                    *seen |= now;
                }
            }
        }
        first
    }
}
