//! What counts as new. A state is novel if it is the first with some value of a variable together
//! with some value of a flag. A landmark is passed when it is first 0, and when it is first 1.

use cairn_sdk::model::NodeId;
use cairn_search::sim::{Sim, Slot};
use fastrand::Rng;
use rustc_hash::FxHashMap;

use crate::signs::{FLAGS, Signs};

/// The most values that are kept of a variable. One with more has shown that it counts.
const VALUES: usize = 1 << 17;
const SMALL: u64 = 1 << 16;

pub type Flags = [u64; FLAGS / 64];

/// Why a state is novel: a variable has a value that it never had in these circumstances.
#[derive(Clone, Copy, PartialEq)]
pub struct Cause {
    /// The variable whose queue gets the state. If that is another, it is slow and at its newest value.
    queue: u8,
    variable: u8,
    given: Given,
}

#[derive(Clone, Copy, PartialEq)]
enum Given {
    Nothing,
    Flag(u16, bool),
}

/// How to go on from a novel state: give `node` a value that is not `known`, while `keep` holds.
pub struct Lead {
    pub node: NodeId,
    /// The values that `node` has had, in order.
    pub known: Vec<u64>,
    /// Nodes with their values.
    pub keep: Vec<(NodeId, u64)>,
}

#[derive(Default)]
struct Table {
    /// Each value, with the flags that have been false with it and those that have been true.
    seen: Vec<(u64, [Flags; 2])>,
    /// Indices into `seen`, by value. The small values are in a list, which is quicker.
    small: Vec<u32>,
    large: FxHashMap<u64, u32>,
    newest: u64,
}

pub struct Novelty {
    variables: Vec<(NodeId, Slot)>,
    flags: Vec<(NodeId, Slot)>,
    tables: Vec<Table>,
    /// A second set of tables for each slow variable, for the states in which it has its newest value, since its next
    /// step may need all the others' steps over again.
    focuses: Vec<Vec<Table>>,
    /// The variables' values in the state that was last judged.
    values: Vec<u64>,
    raised: Flags,
    /// The landmarks that no run has passed.
    pub unseen: Vec<(NodeId, Slot, bool)>,
}

impl Novelty {
    pub fn new(signs: &Signs, sim: &Sim) -> Novelty {
        let slots = |nodes: &[NodeId]| -> Vec<_> {
            nodes.iter().map(|&node| (node, sim.slot(node).expect("a sign fits a word"))).collect()
        };
        let unseen = slots(&signs.landmarks).into_iter();
        Novelty {
            variables: slots(&signs.variables),
            flags: slots(&signs.flags),
            tables: signs.variables.iter().map(|_| Table::default()).collect(),
            focuses: signs.variables.iter().map(|_| Vec::new()).collect(),
            values: Vec::new(),
            raised: Flags::default(),
            unseen: unseen.flat_map(|(node, slot)| [false, true].map(|value| (node, slot, value))).collect(),
        }
    }

    /// The index of the landmarks' queue, which follows those of the variables.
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
        if let Some(focus) = self.focuses.get_mut(queue) {
            focus.resize_with(if is_slow { self.tables.len() } else { 0 }, Table::default);
        }
    }

    pub fn is_slow(&self, variable: usize) -> bool {
        !self.focuses[variable].is_empty()
    }

    /// Whether a value of a variable would be novel with these flags.
    #[inline]
    pub fn is_novel(&self, variable: usize, value: u64, flags: &Flags) -> bool {
        self.tables[variable].lacks(value, flags)
    }

    /// Like `is_novel`, among the states in which another variable, if it is slow, has `its_value`.
    #[inline]
    pub fn is_novel_beside(
        &self,
        (slow, its_value): (usize, u64),
        variable: usize,
        value: u64,
        flags: &Flags,
    ) -> bool {
        let table = self.focuses[slow]
            .get(variable)
            .filter(|_| self.tables[slow].newest == its_value && variable != slow);
        table.is_some_and(|table| table.lacks(value, flags))
    }

    /// Lists the queues for which the simulator's state is novel. It is not novel again.
    pub fn judge(&mut self, sim: &Sim, novel: &mut Vec<(usize, Option<Cause>)>) {
        let mut flags = Flags::default();
        for (word, chunk) in flags.iter_mut().zip(self.flags.chunks(64)) {
            *word = chunk.iter().rfold(0, |word, &(_, slot)| word << 1 | sim.word(slot));
        }
        self.raised = flags;
        self.values.clear();
        self.values.extend(self.variables.iter().map(|&(_, slot)| sim.word(slot)));
        for ((variable, table), &value) in (0..).zip(&mut self.tables).zip(&self.values) {
            let given = table.judge(value, &flags);
            let mut cause = given.map(|given| Cause { queue: variable, variable, given });
            let focus = &mut self.focuses[usize::from(variable)];
            if given == Some(Given::Nothing) {
                focus.fill_with(Table::default);
            }
            for ((other, beside), &its_value) in
                (0..).zip(focus).zip(&self.values).filter(|_| table.newest == value)
            {
                if let Some(given) = (other != variable).then(|| beside.judge(its_value, &flags)).flatten() {
                    cause.get_or_insert(Cause { queue: variable, variable: other, given });
                }
            }
            novel.extend(cause.map(|cause| (variable.into(), Some(cause))));
        }
    }

    /// The value of the variable for which a state was novel, and each flag's.
    pub fn last_judged(&self, cause: Cause) -> (u64, impl ExactSizeIterator<Item = bool>) {
        let flags = (0..self.flags.len()).map(|flag| self.raised[flag / 64] >> (flag % 64) & 1 == 1);
        (self.values[usize::from(cause.queue)], flags)
    }

    pub fn lead(&self, cause: Cause) -> Lead {
        let [queue, variable] = [cause.queue, cause.variable].map(usize::from);
        let focus = self.focuses[queue].get(variable).filter(|_| queue != variable);
        let mut keep: Vec<_> =
            focus.map(|_| (self.variables[queue].0, self.tables[queue].newest)).into_iter().collect();
        let mut seen: Vec<_> = focus.unwrap_or(&self.tables[variable]).seen.iter().collect();
        if let Given::Flag(flag, is) = cause.given {
            let flag = usize::from(flag);
            seen.retain(|(_, seen)| seen[usize::from(is)][flag / 64] >> (flag % 64) & 1 == 1);
            keep.push((self.flags[flag].0, is.into()));
        }
        let mut known: Vec<u64> = seen.into_iter().map(|&(value, _)| value).collect();
        known.sort_unstable();
        Lead { node: self.variables[variable].0, known, keep }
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

impl Lead {
    /// Whether the simulator's state follows this lead. Its value is known from then on.
    pub fn is_followed(&mut self, sim: &Sim) -> bool {
        let value = |node| sim.word(sim.slot(node).expect("a sign fits a word"));
        let place = self.known.binary_search(&value(self.node)).err();
        let place = place.filter(|_| self.keep.iter().all(|&(node, kept)| value(node) == kept));
        place.inspect(|&place| self.known.insert(place, value(self.node))).is_some()
    }
}

impl Table {
    /// A value's index in `seen`, or an index past the end if it is not there.
    #[inline]
    fn place(&self, value: u64) -> usize {
        let place = if value < SMALL { self.small.get(value as usize) } else { self.large.get(&value) };
        *place.unwrap_or(&u32::MAX) as usize
    }

    #[inline]
    fn lacks(&self, value: u64, flags: &Flags) -> bool {
        self.seen.get(self.place(value)).map_or(self.seen.len() < VALUES, |(_, [low, high])| {
            (0..flags.len()).fold(0, |new, at| new | flags[at] & !high[at] | !flags[at] & !low[at]) != 0
        })
    }

    fn judge(&mut self, value: u64, flags: &Flags) -> Option<Given> {
        let now = [flags.map(|word| !word), *flags];
        let (place, end) = (self.place(value), self.seen.len() as u32);
        let Some((_, seen)) = self.seen.get_mut(place) else {
            (self.seen.len() < VALUES).then_some(())?;
            self.seen.push((value, now));
            if value < SMALL {
                self.small.resize(self.small.len().max(value as usize + 1), u32::MAX);
                self.small[value as usize] = end;
            } else {
                self.large.insert(value, end);
            }
            self.newest = value;

            return Some(Given::Nothing);
        };
        let mut first = None;
        for at in 0..flags.len() {
            for is in [true, false] {
                let (seen, now) = (&mut seen[usize::from(is)][at], now[usize::from(is)][at]);
                let new = now & !*seen;
                if new != 0 {
                    first.get_or_insert(Given::Flag(64 * at as u16 + new.trailing_zeros() as u16, is));
                    *seen |= now;
                }
            }
        }
        first
    }
}
