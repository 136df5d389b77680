//! Builds legal inputs from the assumptions' own gates.
//!
//! It works back from each assumption to the inputs, as test generators do (Goel's PODEM), in all replicas at once.
//! Where several ways make a gate true, each replica takes its own, so a legal instruction is any of the legal ones.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::bits::{ALL, Bits, NONE, select};
use crate::{Dice, Netlist};

/// How often the generator goes back to choices that contradict each other.
const ROUNDS: usize = 3;
/// Assumptions with more gates than this are left to chance.
const MOST_GATES: usize = 20_000;

/// The generator numbers its wires afresh: the constant, the given wires, the inputs, and the gates.
pub struct Generator {
    /// The netlist's wires that the assumptions read and that no input drives through gates.
    pub given: Vec<u32>,
    /// The places in a row of the inputs.
    places: Vec<usize>,
    /// Each gate's condition, and the two literals that it chooses between.
    gates: Vec<[usize; 3]>,
    assumptions: Vec<usize>,
    /// For each literal: where it is true, where the pinned inputs still let it be, and where it is wanted.
    is: Vec<Bits>,
    can: Vec<Bits>,
    wanted: Vec<Bits>,
    pinned: Vec<Bits>,
    /// How many gates have been looked at.
    pub effort: u64,
}

impl Generator {
    /// `None` if no assumption reads an input, or they are too large.
    pub fn new(netlist: &Netlist) -> Option<Generator> {
        let roots = netlist.constraints.iter().filter(|it| !it.1.is_empty()).map(|it| it.0.code() as u32);
        let mut driven = FxHashSet::from_iter(netlist.row.iter().map(|it| it.code() as u32 / 2));
        let mut gates = netlist.gates.clone();
        gates.retain(|[out, from @ ..]| {
            from.iter().any(|it| driven.contains(&(it / 2))) && driven.insert(out / 2)
        });
        let mut needed = FxHashSet::from_iter(roots.clone().map(|it| it / 2));
        gates.reverse();
        gates.retain(|[out, from @ ..]| {
            let is_needed = needed.contains(&(out / 2));
            needed.extend(from.iter().filter(|_| is_needed).map(|it| it / 2));
            is_needed
        });
        gates.reverse();
        let mut given =
            Vec::from_iter(needed.iter().filter(|&it| *it > 0 && !driven.contains(it)).map(|it| 2 * it));
        given.sort();
        let input = |place: usize| netlist.row[place].code() as u32;
        let places = Vec::from_iter((0..netlist.row.len()).filter(|&it| needed.contains(&(input(it) / 2))));
        (!places.is_empty() && gates.len() <= MOST_GATES).then_some(())?;

        let wires = [0].into_iter().chain(given.iter().copied()).chain(places.iter().map(|&it| input(it)));
        let own: FxHashMap<u32, usize> = wires.chain(gates.iter().map(|it| it[0])).zip(0..).collect();
        let literal = |code: u32| 2 * own[&(code & !1)] + (code & 1) as usize;
        let constant = [NONE, ALL].repeat(own.len());
        Some(Generator {
            gates: gates.iter().map(|[_, from @ ..]| from.map(literal)).collect(),
            assumptions: roots.map(literal).collect(),
            wanted: constant.clone(),
            is: constant.clone(),
            can: constant,
            pinned: vec![NONE; places.len()],
            effort: 0,
            given,
            places,
        })
    }

    /// Changes the row of the `broken` replicas, so that most of them keep to the assumptions. `given` has the value of
    /// each of [`Generator::given`].
    pub fn mend(&mut self, given: impl Fn(usize) -> Bits, row: &mut [Bits], broken: Bits, dice: &mut Dice) {
        for place in 0..self.given.len() {
            self.put(1 + place, given(place), ALL);
        }
        self.pinned.fill(NONE);
        for chooses in [false, true].repeat(ROUNDS) {
            self.evaluate(row);
            let all = |values: &[Bits]| self.assumptions.iter().fold(ALL, |all, &it| all & values[it]);
            let (open, possible) = (broken & !all(&self.is), all(&self.can));
            if open == NONE {
                return;
            }
            self.pinned.iter_mut().for_each(|it| *it &= possible);
            self.trace_back(open & possible, chooses, dice);
            let first = 1 + self.given.len();
            for ((wire, &place), pinned) in (first..).zip(&self.places).zip(&mut self.pinned) {
                let [one, zero] = [0, 1].map(|negated| self.wanted[2 * wire + negated] & !*pinned);
                row[place] = select(one | zero, one & !(zero & dice.half()), row[place]);
                *pinned |= one ^ zero;
            }
        }
    }

    fn put(&mut self, wire: usize, value: Bits, is_fixed: Bits) {
        (self.is[2 * wire], self.is[2 * wire + 1]) = (value, !value);
        (self.can[2 * wire], self.can[2 * wire + 1]) = (value | !is_fixed, !value | !is_fixed);
    }

    fn first_gate(&self) -> usize {
        1 + self.given.len() + self.places.len()
    }

    fn evaluate(&mut self, row: &[Bits]) {
        for input in 0..self.places.len() {
            self.put(1 + self.given.len() + input, row[self.places[input]], self.pinned[input]);
        }
        let (first, is, can) = (self.first_gate(), &mut self.is, &mut self.can);
        for (wire, &[c, t, e]) in (first..).zip(&self.gates) {
            let value = select(is[c], is[t], is[e]);
            (is[2 * wire], is[2 * wire + 1]) = (value, !value);
            for negated in 0..2 {
                can[2 * wire + negated] = can[c] & can[t ^ negated] | can[c ^ 1] & can[e ^ negated];
            }
        }
        self.effort += self.gates.len() as u64;
    }

    /// Works out what the assumptions want of each wire. Unless it `chooses`, it stops at a gate with two ways. A gate
    /// that is right already keeps its way.
    fn trace_back(&mut self, replicas: Bits, chooses: bool, dice: &mut Dice) {
        self.wanted.fill(NONE);
        self.assumptions.iter().for_each(|&it| self.wanted[it] = replicas);
        let (first, is, can, wanted) = (self.first_gate(), &self.is, &self.can, &mut self.wanted);
        for (gate, &[c, t, e]) in self.gates.iter().enumerate().rev() {
            for negated in 0..2 {
                let (out, t, e) = (2 * (first + gate) + negated, t ^ negated, e ^ negated);
                let due = wanted[out] & can[out ^ 1];
                if due == NONE {
                    continue;
                }
                let (by_then, by_else) = (can[c] & can[t], can[c ^ 1] & can[e]);
                let either = by_then & by_else;
                let due = if chooses { due } else { due & !either };
                let then = select(either, select(is[out], is[c], dice.half()), by_then);
                let (by_then, by_else) = (due & then, due & !then & by_else);
                wanted[t] |= by_then;
                wanted[e] |= by_else;
                wanted[c] |= by_then & can[e ^ 1];
                wanted[c ^ 1] |= by_else & can[t ^ 1];
            }
        }
    }
}
