//! Changes the inputs that a broken assumption reads, until it holds.

use crate::bits::{Bits, NONE, select};
use crate::{BUNDLE, Dice, Fleet, Generator, Netlist, Replicas};

#[derive(Clone, Copy)]
pub enum Remedy {
    Flip,
    Clear,
    /// Every bit that the assumption reads goes back to its last legal value.
    Restore,
    Scramble,
}

pub struct Repair {
    /// The places in a row that each constraint reads: single bits and small fields, and words.
    constraints: Vec<(Vec<usize>, Vec<usize>)>,
    remedies: &'static [Remedy],
    /// How many rows have been checked.
    pub checks: usize,
}

impl Repair {
    /// The remedies for random stimulus, which should keep changing.
    pub const BOLD: &[Remedy] =
        &[Remedy::Flip, Remedy::Clear, Remedy::Restore, Remedy::Flip, Remedy::Scramble, Remedy::Flip];
    /// The remedies for recorded stimulus, which most often has to wait for the design.
    pub const PATIENT: &[Remedy] = &[Remedy::Restore, Remedy::Flip, Remedy::Clear, Remedy::Flip];

    pub fn new(netlist: &Netlist, remedies: &'static [Remedy]) -> Repair {
        let sorted = netlist.constraints.iter().map(|(_, support)| {
            let input = |place: &usize| netlist.inputs.partition_point(|it| it.places.end <= *place);
            let (fields, words): (Vec<_>, Vec<_>) =
                support.chunk_by(|a, b| input(a) == input(b)).partition(|bits| bits.len() <= BUNDLE);
            (fields.concat(), words.concat())
        });
        Repair { constraints: sorted.collect(), remedies, checks: 0 }
    }

    /// Checks the row, and gives those of the `alive` replicas in which it is legal in the end.
    pub fn apply(
        &mut self,
        replicas: &mut Replicas,
        alive: Bits,
        row: &mut [Bits],
        last: &[Bits],
        dice: &mut Dice,
    ) -> Bits {
        let mut legal = replicas.check(row);
        self.checks += 1;
        for &remedy in self.remedies {
            if alive & !legal == NONE {
                break;
            }
            self.mend(remedy, |place| replicas.bit(replicas.netlist.constraints[place].0), row, last, dice);
            legal = replicas.check(row);
            self.checks += 1;
        }
        legal & alive
    }

    /// Like [`Repair::apply`], with an entry in each list for each group of the fleet. A generator has the first try.
    pub fn apply_in_groups(
        &self,
        fleet: &mut Fleet,
        generator: Option<&mut Generator>,
        alive: &[Bits],
        rows: &mut [Vec<Bits>],
        last: &[Vec<Bits>],
        dice: &mut Dice,
    ) -> Vec<Bits> {
        let (mut values, mut legal) = fleet.check(rows);
        let broken = |legal: &[Bits]| {
            Vec::from_iter((0..alive.len()).filter(|&group| alive[group] & !legal[group] != NONE))
        };
        if let Some(generator) = generator.filter(|_| !broken(&legal).is_empty()) {
            let given = fleet.get(&generator.given);
            for group in broken(&legal) {
                generator.mend(
                    |at| given.at(at, group),
                    &mut rows[group],
                    alive[group] & !legal[group],
                    dice,
                );
            }
            (values, legal) = fleet.check(rows);
        }
        for &remedy in self.remedies {
            let broken = broken(&legal);
            if broken.is_empty() {
                break;
            }
            for group in broken {
                self.mend(remedy, |place| values.at(place, group), &mut rows[group], &last[group], dice);
            }
            (values, legal) = fleet.check(rows);
        }
        legal.iter().zip(alive).map(|(&legal, &alive)| legal & alive).collect()
    }

    /// Tries one remedy. `holds` gives the replicas in which the constraint at a place holds.
    fn mend(
        &self,
        remedy: Remedy,
        holds: impl Fn(usize) -> Bits,
        row: &mut [Bits],
        last: &[Bits],
        dice: &mut Dice,
    ) {
        for (constraint, (fields, words)) in self.constraints.iter().enumerate() {
            let broken = !holds(constraint);
            let with_words = fields.is_empty() || matches!(remedy, Remedy::Restore | Remedy::Scramble);
            for &place in fields.iter().chain(words.iter().filter(|_| with_words)).filter(|_| broken != NONE)
            {
                let new = match remedy {
                    Remedy::Flip => row[place] ^ dice.rare(fields.len().clamp(1, 4).ilog2()),
                    Remedy::Clear => NONE,
                    Remedy::Restore => last[place],
                    Remedy::Scramble => dice.half(),
                };
                row[place] = select(broken, new, row[place]);
            }
        }
    }
}
