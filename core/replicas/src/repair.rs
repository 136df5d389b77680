//! Changes the inputs that a broken assumption reads, until it holds.

use cairn_model::blast::Lit;

use crate::bits::{Bits, NONE, select};
use crate::{BUNDLE, Dice, Replicas};

#[derive(Clone, Copy)]
pub enum Remedy {
    Flip,
    Clear,
    /// Every bit that the assumption reads goes back to its last legal value.
    Restore,
    Scramble,
}

pub struct Repair {
    /// Each constraint, with the places in a row that it reads: single bits and small fields, and words.
    constraints: Vec<(Lit, Vec<usize>, Vec<usize>)>,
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

    pub fn new(replicas: &Replicas, remedies: &'static [Remedy]) -> Repair {
        let sorted = replicas.constraints.iter().map(|(constraint, support)| {
            let input = |place: &usize| replicas.inputs.partition_point(|(_, bits)| bits.end <= *place);
            let (fields, words): (Vec<_>, Vec<_>) =
                support.chunk_by(|a, b| input(a) == input(b)).partition(|bits| bits.len() <= BUNDLE);
            (*constraint, fields.concat(), words.concat())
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
        for remedy in self.remedies {
            if alive & !legal == NONE {
                break;
            }
            for (constraint, fields, words) in &self.constraints {
                let broken = !replicas.bit(*constraint);
                let with_words = fields.is_empty() || matches!(remedy, Remedy::Restore | Remedy::Scramble);
                for &place in
                    fields.iter().chain(words.iter().filter(|_| with_words)).filter(|_| broken != NONE)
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
            legal = replicas.check(row);
            self.checks += 1;
        }
        legal & alive
    }
}
