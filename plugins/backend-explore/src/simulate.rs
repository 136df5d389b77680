//! Sends scouts, soaks and pumps out from the states of a queue.

use crate::arm::Ongoing;
use crate::pump::Pump;
use crate::scout::{PARTIES, Party, Trip};
use crate::soak::{self, Soak};
use crate::{Explorer, TURN};

/// The soaks' share of the effort, as one part in so many: at first, and from a deep start or after `YOUTH`. Novelty that lasts
/// so long and does not lead to the goal is a poor guide.
const SOAK_SHARE: [u64; 2] = [12, 2];
const YOUTH: u64 = 500_000_000;
/// The effort before the first soak, so that there are states to start it from.
const BEFORE_SOAKS: u64 = 30_000_000;

impl Explorer {
    /// The length of a loop.
    pub fn period(&mut self) -> usize {
        let rng = &mut self.rng;
        1 + if rng.u8(..6) == 0 { rng.usize(..32) } else { rng.usize(..8).min(rng.usize(..8)) }
    }

    /// A random wait: mostly short, and now and then long enough for a timer. Each doubling gets the same effort.
    pub fn patience(&mut self, least: usize, most: u64) -> usize {
        let longest =
            (4 * self.run.archive.reach() as usize).max(256).min(most.try_into().unwrap_or(usize::MAX));
        let doublings = (longest / least).max(1).ilog2();
        least << (self.rng.u32(..).trailing_zeros() % (doublings + 1))
    }

    pub fn scout(&mut self, queue: usize, retraces: bool) {
        let effort = self.allowance;
        let affordable = (2 * effort / self.scouts.cost()) as usize;
        // Some trips are long enough to take the variable through all its values.
        let (across, usual) = (self.run.novelty.values(queue) + 16, self.patience(16, affordable as u64));
        let mut patience =
            if across < 4 * affordable && self.rng.usize(..across.max(192)) < 48 { across } else { usual };
        let from_reset = self.scouts.has_choice_of_start() && self.rng.bool();
        let mut party = || {
            let (entry, _) = self.run.queues[queue].pick(self.edges, &mut self.rng, &mut self.run.archive);
            if retraces {
                let (start, tape) =
                    self.run.archive.ancestor(entry, if from_reset { 4 * affordable } else { patience });
                let again = (tape.len() / self.run.sim.row_length()).saturating_sub(1);
                return Party { start, tape, again };
            }
            let period = self.period();
            Party { start: entry, tape: self.run.archive.last_rows(entry, period), again: 0 }
        };
        let parties: Vec<Party> = (0..PARTIES).map(|_| party()).collect();
        let longest = parties.iter().map(|party| party.again).max().unwrap_or(0);
        patience = patience.max(longest + longest / 4 + 8);
        let until = self.run.effort + effort + patience as u64 * self.scouts.cost();
        let trip = Trip { parties, queue, retraces, patience, until };
        self.cornered |= !self.scouts.go(&trip, &mut self.run, &mut self.rng);
    }

    pub fn is_soak_due(&self) -> bool {
        let effort = self.run.effort.saturating_sub(BEFORE_SOAKS);
        let early = if self.depth >= soak::SHORTEST { 0 } else { effort.min(YOUTH) };
        self.soaks && self.soaked.1 < early / SOAK_SHARE[0] + (effort - early) / SOAK_SHARE[1]
    }

    /// A soak from states of all queues. It lasts as long again as the way to them, and now and then much longer.
    pub fn soak(&mut self) -> Soak {
        let (run, rng) = (&mut self.run, &mut self.rng);
        let queues = Vec::from_iter(run.queues.iter().filter(|queue| !queue.states.is_empty()));
        let party = |_| {
            let (start, _) = queues[rng.usize(..queues.len())].pick(self.edges, rng, &mut run.archive);
            Party { start, tape: Vec::new(), again: 0 }
        };
        let parties = Vec::from_iter((0..PARTIES).map(party));
        let way = self.depth + parties.iter().map(|it| run.archive.cycles(it.start)).max().unwrap_or(0);
        self.soaked.0 += 1;
        let doublings = if self.arms.all.is_empty() { self.soaked.0 } else { self.soaked.0.trailing_zeros() };
        let length = (way + way / 8 + soak::SHORTEST).min(soak::LONGEST) << doublings.min(10);
        let most = self.job.bound.map_or(soak::LONGEST, |bound| soak::LONGEST.min(bound as usize));
        Soak::new(&mut self.scouts, run, parties, length.min(most), rng.u64(..))
    }

    /// Pumps until `patience` cycles in a row give the queue nothing.
    pub fn pump(&mut self, queue: usize, mut pump: Pump, patience: usize) -> Option<Ongoing> {
        let run = &mut self.run;
        let (patience, mut stale, until) = (patience.max(2 * pump.period(run)), 0, run.effort + TURN);
        while stale < patience {
            let states = run.queues[queue].states.len();
            pump.step(run, &mut self.rng).then_some(())?;
            stale = if run.queues[queue].states.len() > states { 0 } else { stale + 1 };
            if stale == 0 && run.effort > until {
                return Some(Ongoing::Pump(pump));
            }
        }
        None
    }
}
