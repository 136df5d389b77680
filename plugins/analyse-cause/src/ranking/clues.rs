//! What speaks against a line in the sources as they stand. No change can put back a bit or a value that the design never had.

use std::collections::BTreeMap;

use cairn_sdk::model::code::Mismatch;
use cairn_sdk::model::symbols::Symbols;
use cairn_sdk::model::syntax::Kind;

use super::logic::Logic;
use super::scopes::{Role, Scopes};
use super::{stuck, widths};
use crate::sources::Line;
use crate::walk::Tally;

/// The weight of a flaw that the subject never hung on.
pub const ASIDE: f64 = 0.3;

#[derive(Clone, Copy)]
pub enum Flaw {
    Width(&'static Mismatch),
    /// A variable that is given one constant and nothing else, or no value at all.
    Stuck {
        name: &'static str,
        is_assigned: bool,
    },
}

/// The flaws that speak against one line.
#[derive(Clone)]
pub struct Clue {
    pub weight: f64,
    /// The weightiest, a gate at which it shows, and the number of flaws.
    pub flaw: Flaw,
    pub gate: usize,
    pub count: usize,
}

/// The subject's logic, as flaws are looked for in it.
pub struct Scene<'s> {
    pub symbols: &'static Symbols,
    pub logic: &'s Logic,
    pub scopes: &'s Scopes,
    pub tallies: &'s [Tally],
    /// For each line of the design, the gate that the subject hung on last.
    pub gates: BTreeMap<Line, usize>,
}

pub fn clues(
    symbols: &'static Symbols,
    logic: &Logic,
    scopes: &Scopes,
    tallies: &[Tally],
) -> BTreeMap<Line, Clue> {
    let mut gates: BTreeMap<Line, usize> = BTreeMap::new();
    for (place, gate) in logic.circuit.gates.iter().enumerate().take(tallies.len()) {
        let is_port = gate.item.is_some_and(|it| it.kind == Kind::Connection);
        let Some(line) = gate.line.filter(|_| scopes.roles[place] == Role::Design || is_port) else {
            continue;
        };
        let known = gates.entry(line).or_insert(place);
        *known = std::cmp::max_by_key(*known, place, |&it| (tallies[it].critical > 0, tallies[it].last));
    }
    let scene = Scene { symbols, logic, scopes, tallies, gates };
    let mut all = [widths::mismatches(&scene), stuck::variables(&scene)].concat();
    all.sort_by(|a, b| b.1.weight.total_cmp(&a.1.weight));
    let mut clues = BTreeMap::<Line, Clue>::new();
    for (line, clue) in all {
        let add = |sum: &mut Clue| (sum.weight, sum.count) = (sum.weight + clue.weight, sum.count + 1);
        clues.entry(line).and_modify(add).or_insert(clue);
    }
    clues
}

impl Clue {
    pub fn new(flaw: Flaw, weight: f64, gate: usize) -> Clue {
        Clue { weight, flaw, gate, count: 1 }
    }
}
