//! Guesses at the conditions that an invariant may be made of, from the design's structure and from sampled states.
//! A wrong guess costs only time.

mod bounds;
mod copies;
mod distances;
mod followed;
mod linear;
mod vocabulary;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cairn_model::{BinaryOp, Bv, Model, NodeId, Op, Sort, cone};
use vocabulary::Vocabulary;

use crate::Pace;
use crate::sample::{Samples, Table, is_light};
use crate::sum::Sum;
use crate::system::{Cube, Fact, System};

const FLAGS: usize = 192;
/// How many flags are tried as the guards of other guesses, and how many samples a guard needs.
const GUARDS: usize = 64;
const LEAST_SAMPLES: usize = 8;
const ORDERS: usize = 12;
/// A *mode* is a value of the narrow registers nearest the goal, which have at most so many bits each and together.
const NARROW: u32 = 4;
const MODE_BITS: u32 = 12;
const WORDS: usize = 256;
const MOST_LEMMAS: usize = 2500;

pub struct Guesses {
    /// One-bit nodes. The first `flags` of them are the design's own.
    conditions: Vec<NodeId>,
    flags: usize,
    given: Vec<NodeId>,
    /// Wider nodes whose bits may say more than those of the registers.
    terms: Vec<NodeId>,
    /// The registers whose bits most likely matter only through the conditions, the narrowest first.
    pub wide: Vec<NodeId>,
}

/// A node of at most 64 bits, with its value in each sample.
#[derive(Clone)]
struct Observed {
    node: NodeId,
    values: Rc<[u64]>,
}

struct Guesser<'g> {
    model: &'g mut Model,
    samples: Samples,
    pace: &'g Pace,
    vocabulary: Vocabulary,
    /// Those of the vocabulary that change. The counters are the words that the design does arithmetic with.
    flags: Vec<Observed>,
    words: Vec<Observed>,
    counters: Vec<Observed>,
    /// Sets of samples, with a bit for each: first all, and then those in which a flag has some value.
    guards: Vec<Vec<u64>>,
    /// The numbers of the guards that compare two words. What holds under those is mostly a restatement of them.
    relating: BTreeSet<usize>,
    conditions: Vec<NodeId>,
    terms: Vec<NodeId>,
}

impl Guesses {
    /// Adds the guesses to the model. The `given` conditions are among them. No sample may be from reset.
    pub async fn new(
        model: &mut Model,
        (goal, given): (NodeId, &[NodeId]),
        registers: &[NodeId],
        samples: Samples,
        pace: &Pace,
    ) -> Guesses {
        let mut vocabulary = Vocabulary::new(model, goal, given, registers);
        vocabulary.flags.truncate(FLAGS);
        vocabulary.orders.truncate(ORDERS);
        vocabulary.words.truncate(WORDS);
        for nodes in [&mut vocabulary.flags, &mut vocabulary.orders] {
            nodes.retain(|&it| is_light(model, it));
        }
        pace.spend(50 * model.node_count()).await;
        let (conditions, guards) =
            (vocabulary.flags.clone(), vec![crate::sample::bits(samples.len(), |_| true)]);
        let (flags, words, counters, relating, terms) = Default::default();
        let mut guesser = Guesser {
            model,
            samples,
            pace,
            vocabulary,
            flags,
            words,
            counters,
            guards,
            relating,
            conditions,
            terms,
        };
        guesser.conditions.extend(given);
        guesser.conditions.extend(&guesser.vocabulary.orders);
        if guesser.samples.len() >= LEAST_SAMPLES {
            guesser.look().await;
            guesser.equations().await;
            guesser.followed_words().await;
            guesser.pointer_distances().await;
            guesser.ranges().await;
            guesser.copies().await;
            guesser.inequalities().await;
        }
        let (Guesser { mut conditions, terms, vocabulary, .. }, mut seen) = (guesser, BTreeSet::new());
        conditions.retain(|&it| model.as_const(it).is_none() && seen.insert(it));
        let mut wide = Vec::from_iter(registers.iter().copied().filter(|&it| model.width(it) > NARROW));
        wide.sort_by_key(|&it| model.width(it));
        let given = given.iter().copied().filter(|it| conditions.contains(it)).collect();
        Guesses { conditions, given, flags: vocabulary.flags.len(), terms, wide }
    }

    /// The likeliest to be of use first.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        let (flags, others) = self.conditions.split_at(self.flags);
        others.iter().chain(flags).chain(&self.terms).copied()
    }

    /// The lemmas that no sample breaks: that a condition is constant or follows from a flag, if need be once `reset` is
    /// over. Where `inductive` is given and lacks one of the first kind, those of the second kind take its place.
    pub fn lemmas(
        &self,
        (system, table): (&System, &Table),
        reset: Option<NodeId>,
        inductive: Option<&[Cube]>,
        pace: &Pace,
    ) -> Vec<Cube> {
        let running = reset.map(|it| system.fact(it, false));
        let facts = |nodes: &[NodeId]| {
            Vec::from_iter(nodes.iter().flat_map(|&it| [true, false].map(|value| system.fact(it, value))))
        };
        let cube = |facts: &[Fact]| Vec::from_iter(BTreeSet::from_iter(facts.iter().copied().chain(running)));
        let (flags, others) = self.conditions.split_at(self.flags);
        let is_unseen = |cube: &Cube| !table.meets(cube, pace) && cube.windows(2).all(|it| it[0] != !it[1]);
        let is_constant = |&fact: &Fact| {
            is_unseen(&cube(&[fact])) && inductive.is_none_or(|all| all.contains(&cube(&[fact])))
        };
        let mut lemmas = Vec::from_iter(
            [facts(others), facts(flags)].concat().into_iter().filter(is_constant).map(|it| cube(&[it])),
        );
        let varies = |&fact: &Fact| !is_constant(&fact) && !is_constant(&!fact);
        let is_seen = |&fact: &Fact| table.meets(&cube(&[fact]), pace);
        let guards = Vec::from_iter(facts(flags).into_iter().filter(varies).filter(is_seen).take(2 * GUARDS));
        let guarded = facts(others).into_iter().filter(varies).map(|fact| (fact, guards.len()));
        for (fact, count) in guarded.chain(guards.iter().copied().zip(0..)) {
            lemmas.extend(guards[..count].iter().map(|&guard| cube(&[guard, fact])).filter(is_unseen));
        }
        lemmas.truncate(MOST_LEMMAS);
        lemmas.extend(self.given.iter().map(|&it| vec![system.fact(it, false)]).filter(is_unseen));
        // A register that reset does not clear has only its initial value to go by.
        let stored = (0..system.features.len()).filter(|&it| system.features[it].is_stored);
        let changed =
            stored.flat_map(|it| [Fact::of(it), !Fact::of(it)]).filter(|&it| system.excludes_start(it));
        let kept = changed.filter_map(|fact| Some(Vec::from_iter(BTreeSet::from([fact, !running?]))));
        lemmas.extend(kept.filter(is_unseen).take(MOST_LEMMAS));
        lemmas
    }
}

impl Guesser<'_> {
    fn observe(&mut self, node: NodeId) -> Observed {
        Observed { node, values: self.samples.column(self.model, node, self.pace).numbers().into() }
    }

    /// Finds the flags and words that change, and the guards.
    async fn look(&mut self) {
        let all = 0..self.samples.len();
        for node in self.vocabulary.words.clone() {
            let word = self.observe(node);
            let twin = self.words.iter().find(|it| it.values == word.values).map(|it| it.node);
            if let Some(twin) = twin {
                let sum = Sum { terms: vec![(twin, 1), (node, -1)], constant: 0 };
                self.conditions.push(sum.is_zero(self.model, sum.full_width(self.model)));
            } else if word.takes(2, all.clone()) {
                self.words.push(word);
            }
            self.pace.spend(all.len()).await;
        }
        let is_counter = |it: &&Observed| self.vocabulary.is_number(it.node) && !self.is_field(it.node);
        self.counters = self.words.iter().filter(is_counter).cloned().collect();
        for node in [self.vocabulary.flags.clone(), self.laps()].concat() {
            let flag = self.observe(node);
            let rows = [1, 0].map(|value| crate::sample::bits(all.len(), |it| flag.values[it] == value));
            if flag.takes(2, all.clone()) && !self.guards.contains(&rows[0]) {
                let has_room = self.flags.len() < GUARDS;
                for row in rows.into_iter().filter(|it| has_room && members(it).count() >= LEAST_SAMPLES) {
                    self.relating.extend(self.relates_words(node).then_some(self.guards.len()));
                    self.guards.push(row);
                }
                self.flags.push(flag);
            }
            self.pace.spend(2 * all.len()).await;
        }
    }

    /// The samples of each mode.
    fn modes(&mut self) -> Vec<Vec<usize>> {
        let (mut keys, mut bits) = (vec![0; self.samples.len()], 0);
        for node in self.vocabulary.nodes.clone() {
            if let (Some(_), Sort::Bv(width @ ..=NARROW)) = (self.model.as_state(node), self.model.sort(node))
                && bits + width <= MODE_BITS
            {
                keys.iter_mut()
                    .zip(&*self.observe(node).values)
                    .for_each(|(key, value)| *key |= value << bits);
                bits += width;
            }
        }
        let mut modes = BTreeMap::<u64, Vec<usize>>::new();
        keys.into_iter().enumerate().for_each(|(sample, key)| modes.entry(key).or_default().push(sample));
        modes.into_values().collect()
    }

    fn relates_words(&self, flag: NodeId) -> bool {
        let is_word = |it: NodeId| self.model.width(it) > 1 && self.model.as_const(it).is_none();
        self.model.op(flag).operands().filter(|&it| is_word(it)).count() == 2
    }

    fn is_field(&self, node: NodeId) -> bool {
        matches!(self.model.op(node), Op::Slice { .. })
    }

    /// A counter's greatest value, if that is short of its range and the design tests for it.
    fn early_wrap(&self, counter: &Observed) -> Option<u64> {
        let (last, model) = (counter.greatest(), &*self.model);
        let is_test = |&flag: &NodeId| match *model.op(flag) {
            Op::Binary(BinaryOp::Eq | BinaryOp::Ult, a, b) => {
                let is_limit =
                    |it| model.as_const(it).and_then(Bv::to_u64).is_some_and(|it| it.wrapping_sub(last) < 2);
                (is_limit(a) || is_limit(b)) && cone::combinational(model, [flag]).contains(&counter.node)
            }
            _ => false,
        };
        (!last.wrapping_add(1).is_power_of_two() && self.vocabulary.flags.iter().any(is_test)).then_some(last)
    }

    /// Which of two pointers is behind the other. That tells their distance if they wrap before their range ends.
    fn laps(&mut self) -> Vec<NodeId> {
        let pointers = Vec::from_iter(
            self.counters.iter().filter_map(|it| Some((it.node, self.early_wrap(it)?))).take(8),
        );
        let mut laps = Vec::new();
        for (place, &(one, last)) in pointers.iter().enumerate() {
            for &(other, _) in pointers[..place].iter().filter(|it| it.1 == last) {
                laps.extend(
                    (self.model.sort(one) == self.model.sort(other))
                        .then(|| self.model.binary(BinaryOp::Ult, one, other)),
                );
            }
        }
        self.conditions.extend(&laps);
        laps
    }
}

impl Observed {
    /// Whether it takes at least so many values in these samples.
    fn takes(&self, count: usize, samples: impl Iterator<Item = usize>) -> bool {
        let mut seen = Vec::new();
        samples.map(|it| self.values[it]).any(|value| {
            if !seen.contains(&value) {
                seen.push(value);
            }
            seen.len() >= count
        })
    }

    fn greatest(&self) -> u64 {
        self.values.iter().copied().max().unwrap_or(0)
    }
}

fn has(set: &[u64], sample: usize) -> bool {
    set[sample / 64] >> (sample % 64) & 1 == 1
}

fn members(set: &[u64]) -> impl Iterator<Item = usize> {
    (0..64 * set.len()).filter(|&sample| has(set, sample))
}
