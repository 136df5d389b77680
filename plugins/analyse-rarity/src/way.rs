//! The way to a rare condition: a counter, or the distance between two, that must leave the range which the runs gave it.

use cairn_sdk::model::blast::{Answer, Circuit, Lit, Solver, Start, Unrolling, Word};
use cairn_sdk::model::semantics::{mask, signed};
use cairn_sdk::model::{BinaryOp, Bv, Model, NodeId, cone};
use cairn_search::shape::Shape;
use cairn_search::wording::Wording;

use crate::condition::Condition;
use crate::sample::Sample;

const CONFLICTS: u32 = 100;
/// How many of the registers that a condition reads are tried, alone and in pairs.
const COUNTERS: usize = 4;
/// The longest way that is worth a climb.
const LONGEST: u64 = 1 << 20;
/// A word that moves further than this in each cycle of the runs is loaded, and so has no way to go.
const LONGEST_STEP: u64 = 64;
/// Ways that end so near each other are one.
const ALIKE: u64 = 2;

pub struct Way {
    /// What moves: a register, less another one if there is one.
    moving: (NodeId, Option<NodeId>),
    length: u64,
    pub measure: String,
}

impl Way {
    pub fn is_like(&self, other: &Way) -> bool {
        self.moving == other.moving && self.length.abs_diff(other.length) <= ALIKE
    }
}

/// One cycle from any state.
pub struct Ways {
    unrolling: Unrolling<'static>,
    solver: Solver,
}

impl Ways {
    pub fn new(model: &'static Model) -> Ways {
        let mut unrolling = Unrolling::new(model, Start::Anywhere, 0);
        let legal = unrolling.legal(0);
        unrolling.circuit.require(legal);
        Ways { unrolling, solver: cairn_sdk::solver() }
    }

    fn solve(&mut self, wanted: &[Lit]) -> Answer {
        self.solver.solve(&self.unrolling.circuit, wanted, CONFLICTS)
    }

    fn holds(&mut self, condition: &Condition) -> Lit {
        self.unrolling.bit(0, condition.node).is(condition.value)
    }

    pub fn is_possible(&mut self, condition: &Condition) -> bool {
        let holds = self.holds(condition);
        !matches!(self.solve(&[holds]), Answer::Unsat)
    }

    pub fn to(
        &mut self,
        condition: &Condition,
        shape: &Shape,
        sample: &Sample,
        wording: &Wording,
    ) -> Option<Way> {
        let model = sample.model;
        if let Some(set) = condition.set {
            // It falls with each new member, and is easier for a solver than their number.
            let measure = format!("~{}", wording.word(set)?);
            return Some(Way { moving: (set, None), length: 0, measure });
        }
        let cone = cone::combinational(model, [condition.node]);
        let read = Vec::from_iter(sample.words.iter().filter(|it| cone.contains(&it.0)).take(COUNTERS));
        let pairs =
            read.iter().enumerate().flat_map(|(at, a)| read[at + 1..].iter().map(move |b| (*a, Some(*b))));
        let pairs = pairs.filter(|(a, b)| b.is_some_and(|b| model.width(a.0) == model.width(b.0)));
        read.iter().map(|&it| (it, None)).chain(pairs).find_map(|((a, values), other)| {
            let (width, mut word) = (model.width(*a), self.unrolling.word(0, *a));
            let mut values = values.clone();
            if let Some((b, less)) = other {
                let subtrahend = self.unrolling.word(0, *b);
                word = self.unrolling.circuit.binary(BinaryOp::Sub, &word, &subtrahend);
                values
                    .iter_mut()
                    .zip(less)
                    .for_each(|(value, less)| *value = value.wrapping_sub(*less) & mask(width));
            }
            let rises = shape.counters.iter().any(|it| it.node == *a && it.rises);
            let (is_up, length) = self.beyond(condition, &word, &values, rises, sample.cycles as u64)?;
            let end = if is_up { values[0].wrapping_add(length) } else { values[0].wrapping_sub(length) };
            let moving = (*a, other.map(|it| it.0));
            Some(Way { measure: measure(wording, moving, Bv::new(width, end), is_up)?, moving, length })
        })
    }

    /// Whether a word must rise from its first value for the condition to hold, and how far it must go. `None` if one of
    /// the `values` that it had will do.
    fn beyond(
        &mut self,
        condition: &Condition,
        word: &Word,
        values: &[u64],
        rises: bool,
        cycles: u64,
    ) -> Option<(bool, u64)> {
        let (width, first) = (word.len() as u32, *values.first()?);
        let offsets = values.iter().map(|value| signed(value.wrapping_sub(first) & mask(width), width));
        let (down, up) = (offsets.clone().min()?.unsigned_abs(), offsets.max()?.unsigned_abs());
        (up.max(down) <= LONGEST_STEP * cycles).then_some(())?;
        let is_up = up > down || up == down && rises;
        let (holds, circuit) = (self.holds(condition), &mut self.unrolling.circuit);
        let number = |value| Circuit::constant(&Bv::new(width, value));
        let from_lowest = circuit.binary(BinaryOp::Sub, word, &number(first.wrapping_sub(down)));
        let is_new = circuit.less(&number(down + up), &from_lowest);
        let (high, low) = if is_up { (word, &number(first)) } else { (&number(first), word) };
        let way = circuit.binary(BinaryOp::Sub, high, low);
        matches!(self.solve(&[holds, !is_new]), Answer::Unsat).then_some(())?;
        let (mut wanted, mut length) = (vec![holds], 0);
        for &bit in way.iter().rev() {
            let is_set = !matches!(self.solve(&[&wanted[..], &[!bit]].concat()), Answer::Sat(_));
            wanted.push(bit.is(is_set));
            length = 2 * length + u64::from(is_set);
        }
        (length <= LONGEST).then_some((is_up, length))
    }
}

/// How far `a`, or `a - b`, has yet to go to `end`.
fn measure(wording: &Wording, (a, b): (NodeId, Option<NodeId>), end: Bv, is_up: bool) -> Option<String> {
    let (a, end) = (wording.word(a)?, format!("{}'d{}", end.width(), end.to_big()));
    let now = match b {
        Some(b) => format!("({a} - {})", wording.word(b)?),
        None => a,
    };
    Some(if is_up { format!("{end} - {now}") } else { format!("{now} - {end}") })
}
