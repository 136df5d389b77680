//! Long random runs that look for the goal and for nothing else.
//!
//! What went wrong in a full queue shows only when the queue has drained, and no state on the way is worth keeping. A soak
//! stores no inputs. If a replica meets the goal, the same dice are thrown again, and the run follows that replica.

use cairn_replicas::bits::{ALL, NONE, count, has, members};
use cairn_replicas::{Dice, Fleet};
use cairn_sdk::model::NodeId;
use cairn_search::random::{Cycle, Drive};
use cairn_search::shape::Shape;
use cairn_search::sim::Sim;
use fastrand::Rng;

use crate::run::Run;
use crate::scout::{Party, Scouts};

pub const SHORTEST: usize = 256;
pub const LONGEST: usize = 1 << 18;
/// A soak ends once the replicas have written so much to their memories.
const MOST_BYTES: usize = 160 << 20;

pub struct Soak {
    parties: Vec<Party>,
    seed: u64,
    drive: Drive,
    length: usize,
    left: usize,
    /// The cycles since a replica last took a step.
    idle: usize,
    /// The group and the replica that met the goal the first time round, and the rows that it has taken since.
    finder: Option<(usize, usize)>,
    rows: Vec<u64>,
}

/// How far the counters of the simulator's state are from zero, as a guess at the cycles that led there. The
/// `timers` do not count, since they jump.
pub fn depth(shape: &Shape, sim: &Sim, timers: &[NodeId]) -> usize {
    let way = |(node, width): (NodeId, u32)| {
        let value = sim.bv(node).window(0);
        // A counter of all ones may just as well have been loaded so.
        value.min((1u128 << width).wrapping_sub(value.into()) as u64)
    };
    let counters = shape.counters.iter().filter(|it| !it.sums && !timers.contains(&it.node));
    counters.map(|it| way((it.node, it.width))).filter(|&way| way <= LONGEST as u64).max().unwrap_or(0)
        as usize
}

impl Soak {
    pub fn new(scouts: &mut Scouts, run: &mut Run, parties: Vec<Party>, length: usize, seed: u64) -> Soak {
        let drive = Soak::set_out(scouts, run, &parties, length, seed, None);
        Soak { parties, seed, drive, length, left: length, idle: 0, finder: None, rows: Vec::new() }
    }

    fn set_out(
        scouts: &mut Scouts,
        run: &mut Run,
        parties: &[Party],
        length: usize,
        seed: u64,
        finder: Option<(usize, usize)>,
    ) -> Drive {
        let rng = &mut Rng::with_seed(seed);
        scouts.runs.dice = Dice::new(rng);
        let (mut tracks, generates) = (scouts.set_out(parties, run), scouts.generates(rng));
        if let Some((group, replica)) = finder {
            tracks[group].go_back(replica, &scouts.layout, run);
        }
        scouts.runs.drive(&vec![NONE; tracks.len()], length, generates, rng)
    }

    /// Whether the soak takes so long that a scheduler might lose patience with it.
    pub fn is_long(&self) -> bool {
        self.length > 16 * SHORTEST
    }

    /// Goes on until the run's effort is `until`, and says whether there is more to do. Nothing else may use the scouts or
    /// the run meanwhile.
    pub fn go_on(&mut self, scouts: &mut Scouts, run: &mut Run, until: u64) -> bool {
        let fleet = &scouts.runs.fleet;
        let (tape, all) = (vec![NONE; fleet.netlist.row_length()], vec![ALL; fleet.groups]);
        let (goal, cost) = (Fleet::codes(fleet.netlist.wires(scouts.goal).iter()), scouts.runs.cost());
        while self.left > 0 && run.effort < until {
            let Cycle { legal, rows, effort } = scouts.runs.cycle(&mut self.drive, &tape, &all);
            let met = scouts.runs.fleet.get(&goal);
            let first = |group| Some((group, members(met.at(0, group) & legal[group]).next()?));
            let finder = (0..legal.len()).find_map(first);
            scouts.runs.fleet.advance(&legal);
            (self.left, run.effort) = (self.left - 1, run.effort + cost + effort);
            run.simulated += legal.iter().map(|&it| u64::from(count(it))).sum::<u64>();
            self.idle = if legal.iter().all(|&it| it == NONE) { self.idle + 1 } else { 0 };
            match self.finder {
                _ if self.idle == SHORTEST => return false,
                None if finder.is_some() => {
                    (self.finder, self.left) = (finder, self.length - self.left);
                    self.drive = Soak::set_out(scouts, run, &self.parties, self.length, self.seed, finder);
                }
                Some((group, replica)) if has(legal[group], replica) => {
                    let start = self.rows.len();
                    scouts.layout.push_row(&mut self.rows, run.sim.row_length(), &rows[group], replica);
                    if !run.pass(&self.rows, start) {
                        return false;
                    }
                }
                _ => {}
            }
        }
        self.left > 0 && scouts.runs.fleet.bytes() < MOST_BYTES
    }
}
