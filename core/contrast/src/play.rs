//! Plays a panel of runs on a model. Stimulus that has become illegal is repaired, or else its row is left out.

use cairn_model::blast::Lit;
use cairn_model::{Model, NodeId, Value};
use cairn_replicas::bits::{Bits, NONE};
use cairn_replicas::{Dice, Repair, Replicas};
use fastrand::Rng;

use crate::stimulus::Panel;
use crate::{Meter, Watch};

/// The cost of building a gate, in gates computed.
const BUILDING: usize = 100;
/// The most gates that fit a processor's cache. More take twice as long each.
const CACHED: usize = 100_000;

pub struct Player {
    pub replicas: Replicas,
    repair: Repair,
    start: Vec<Value>,
    /// For each place in the model's row, the place in a panel's. Other inputs are zero.
    pub sources: Vec<Option<usize>>,
    target: Lit,
    tested: Lit,
    others: Vec<Lit>,
    is_built: bool,
}

/// One cycle of all replicas, with its values computed.
pub struct Cycle<'c> {
    pub number: usize,
    pub replicas: &'c Replicas,
    /// The replicas that take this cycle, and those that could not for an assumption.
    pub legal: Bits,
    pub illegal: Bits,
    /// The replicas in which the target fails, and those in which another assertion does.
    pub fails: Bits,
    pub others_fail: Bits,
    /// The replicas in which the target is put to the test.
    pub tested: Bits,
    pub row: &'c [Bits],
}

/// How a panel is played.
pub struct Play<'p> {
    pub panel: &'p Panel,
    /// How many of the panel's runs are played, over and over across the replicas. It is a power of two.
    pub runs: usize,
    /// Changes to registers: each a cycle, a wire and its bits from then on. The earliest come first.
    pub settings: &'p [(usize, Lit, Bits)],
}

/// The bits of the first `runs` replicas, repeated across all.
#[inline]
pub fn spread(bits: Bits, runs: usize) -> Bits {
    match runs {
        ..64 => Bits::splat((bits.as_array()[0] & ((1 << runs) - 1)) * REPEATERS[runs.ilog2() as usize]),
        64 => Bits::splat(bits.as_array()[0]),
        _ => bits,
    }
}

const REPEATERS: [u64; 6] =
    [u64::MAX, u64::MAX / 0x3, u64::MAX / 0xf, u64::MAX / 0xff, u64::MAX / 0xffff, u64::MAX / 0xffff_ffff];

impl Player {
    pub fn new(model: &Model, watch: &Watch, more: &[NodeId], start: Vec<Value>) -> Player {
        let mut replicas = Replicas::new(model, watch.nodes().chain(more.iter().copied()));
        replicas.netlist.keep_only(watch.nodes().chain(more.iter().copied()), watch.widest_input);
        replicas.load_all(&start);
        Player {
            repair: Repair::new(&replicas.netlist, Repair::PATIENT),
            sources: (0..replicas.netlist.row_length()).map(Some).collect(),
            target: replicas.wires(watch.target)[0],
            tested: watch.tested.map_or(Lit::TRUE, |node| replicas.wires(node)[0]),
            others: watch.others.iter().map(|&node| replicas.wires(node)[0]).collect(),
            is_built: false,
            replicas,
            start,
        }
    }

    /// Shows each cycle to `each`, which gives the gates that it took, or `None` to stop.
    pub async fn play(
        &mut self,
        play: Play<'_>,
        meter: &Meter,
        mut each: impl FnMut(Cycle) -> Option<usize>,
    ) {
        let Player { replicas, repair, sources, .. } = self;
        let slowness = 1 + usize::from(replicas.cost() > CACHED);
        match std::mem::replace(&mut self.is_built, true) {
            true => replicas.load_all(&self.start),
            false => meter.spend(BUILDING * slowness * replicas.cost()).await,
        }
        let (mut row, mut last) = (vec![NONE; sources.len()], vec![NONE; sources.len()]);
        let (mut dice, mut settings, cost) =
            (Dice::new(&mut Rng::with_seed(1)), play.settings, slowness * replicas.cost());
        for (number, &alive) in play.panel.alive.iter().enumerate() {
            let (alive, recorded) = (spread(alive, play.runs), play.panel.row(number));
            if alive == NONE {
                break;
            }
            let due = settings.split_off(..settings.partition_point(|it| it.0 <= number)).unwrap_or_default();
            due.iter().for_each(|&(_, wire, bits)| replicas.set(wire, bits));
            if number == 0 || !due.is_empty() {
                replicas.settle();
            }
            for (bits, source) in row.iter_mut().zip(&*sources) {
                *bits = source.map_or(NONE, |place| spread(recorded[place], play.runs));
            }
            let legal = repair.apply(replicas, alive, &mut row, &last, &mut dice);
            replicas.finish();
            let fails = replicas.bit(self.target) & legal;
            let others_fail = self.others.iter().fold(NONE, |any, &bad| any | replicas.bit(bad)) & legal;
            let tested = replicas.bit(self.tested) & legal;
            let cycle = Cycle {
                number,
                replicas,
                legal,
                illegal: alive & !legal,
                fails,
                others_fail,
                tested,
                row: &row,
            };
            let Some(looking) = each(cycle) else { break };
            last.iter_mut().zip(&row).for_each(|(last, &now)| *last = *last & !legal | now & legal);
            replicas.advance(legal);
            let repairs = std::mem::take(&mut repair.checks) - 1;
            meter.spend(cost + looking + 3 * row.len() + repairs * replicas.check_cost()).await;
        }
    }
}
