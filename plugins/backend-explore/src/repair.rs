//! Changes the inputs that a broken assumption reads, until it holds.

use cairn_sdk::model::blast::Lit;
use cairn_search::replicas::Replicas;
use cairn_search::replicas::bits::{Bits, NONE, select};

use crate::dice::Dice;
use crate::stimulus::BUNDLE;

#[derive(Clone, Copy)]
enum Remedy {
    Flip,
    Clear,
    /// Every bit that the assumption reads goes back to its last legal value.
    Restore,
    Scramble,
}

const REMEDIES: [Remedy; 6] =
    [Remedy::Flip, Remedy::Clear, Remedy::Restore, Remedy::Flip, Remedy::Scramble, Remedy::Flip];

/// Each constraint, with the places in a row that it reads: single bits and small fields, and words.
pub struct Repair(Vec<(Lit, Vec<usize>, Vec<usize>)>);

impl Repair {
    pub fn new(replicas: &Replicas) -> Repair {
        let sorted = replicas.constraints.iter().map(|(constraint, support)| {
            let input = |place: &usize| replicas.inputs.partition_point(|(_, bits)| bits.end <= *place);
            let (fields, words): (Vec<_>, Vec<_>) =
                support.chunk_by(|a, b| input(a) == input(b)).partition(|bits| bits.len() <= BUNDLE);
            (*constraint, fields.concat(), words.concat())
        });
        Repair(sorted.collect())
    }

    /// Checks the row, and gives those of the `alive` replicas in which it is legal in the end.
    pub fn apply(
        &self,
        replicas: &mut Replicas,
        alive: Bits,
        row: &mut [Bits],
        last: &[Bits],
        dice: &mut Dice,
    ) -> Bits {
        let mut legal = replicas.check(row);
        for remedy in REMEDIES {
            if alive & !legal == NONE {
                break;
            }
            for (constraint, fields, words) in &self.0 {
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
        }
        legal & alive
    }
}
