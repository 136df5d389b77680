//! Looks for replicas that are novel in a few variables.

use cairn_replicas::Fleet;
use cairn_replicas::bits::{REPLICAS, has};
use cairn_sdk::model::semantics::mask;
use fastrand::Rng;

use crate::novelty::Flags;
use crate::run::Run;
use crate::tracks::{Layout, Tracks};

/// How many variables are judged besides the queue's own.
pub const OTHERS: usize = 2;

pub struct Judge {
    queue: usize,
    /// The wires of the flags and of the variables. No variable lies across a multiple of 64.
    wires: Vec<u32>,
    flags: usize,
    judged: Vec<Judged>,
}

struct Judged {
    variable: usize,
    /// The first of the variable's wires, and their number.
    first: usize,
    width: u32,
    /// The replica that was last novel in the variable, which is the cheapest to replay.
    latest: usize,
}

impl Judge {
    /// Chooses the variables for a trip of so many replicas.
    pub fn new(queue: usize, flags: &[u32], variables: &[Vec<u32>], replicas: usize, rng: &mut Rng) -> Judge {
        let others = rng.choose_multiple((0..variables.len()).filter(|&variable| variable != queue), OTHERS);
        let mut wires = flags.to_vec();
        let judged = others.into_iter().chain((queue < variables.len()).then_some(queue)).map(|variable| {
            let own = &variables[variable];
            if wires.len() % 64 + own.len() > 64 {
                wires.resize(wires.len().next_multiple_of(64), 0);
            }
            let (first, width) = (wires.len(), own.len() as u32);
            wires.extend(own);
            Judged { variable, first, width, latest: rng.usize(..replicas) }
        });
        let judged = judged.collect();
        Judge { queue, wires, flags: flags.len(), judged }
    }

    /// Judges only the queue's own variable from now on.
    pub fn drop_others(&mut self) {
        self.judged.retain(|it| it.variable == self.queue);
    }

    /// Reports one novel replica at most for each variable.
    pub fn judge(&mut self, fleet: &Fleet, tracks: &mut [Tracks], layout: &Layout, run: &mut Run) {
        let (numbers, all, queue) = (fleet.numbers(&self.wires), fleet.groups * REPLICAS, self.queue);
        let mut flags = vec![Flags::default(); all];
        for (word, numbers) in numbers.chunks(all).enumerate().take(self.flags.div_ceil(64)) {
            let own = mask((self.flags - 64 * word).min(64) as u32);
            flags.iter_mut().zip(numbers).for_each(|(flags, number)| flags[word] = number & own);
        }
        let values = self.judged.iter().map(|it| {
            let (numbers, shift, mask) =
                (&numbers[it.first / 64 * all..][..all], it.first % 64, mask(it.width));
            (it.variable, move |replica: usize| numbers[replica] >> shift & mask)
        });
        let values = Vec::from_iter(values);
        for (Judged { latest, .. }, (variable, own)) in self.judged.iter_mut().zip(&values) {
            let others = if *variable == queue && run.novelty.is_slow(queue) { &values[..] } else { &[] };
            let is_novel = |&replica: &usize| {
                let (novelty, value, flags) = (&run.novelty, own(replica), &flags[replica]);
                let mut others = others.iter().map(|(other, values)| (*other, values(replica)));
                (novelty.is_novel(*variable, value, flags)
                    || others.any(|(other, its)| novelty.is_novel_beside((queue, value), other, its, flags)))
                    && has(tracks[replica / REPLICAS].alive, replica % REPLICAS)
            };
            if let Some(replica) = (*latest..all).chain(0..*latest).find(is_novel) {
                *latest = replica;
                tracks[replica / REPLICAS].report(replica % REPLICAS, layout, run);
            }
        }
    }
}
