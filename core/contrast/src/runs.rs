//! Failing and passing runs around a counterexample, with what the design does in them.

use cairn_model::{Bv, Model, Value};
use cairn_replicas::Input;
use cairn_replicas::bits::{ALL, Bits, NONE, REPLICAS, has, members};
use fastrand::Rng;
use rustc_hash::FxHashSet;

use crate::play::{Play, Player};
use crate::stimulus::{Panel, Recorder, Stimulus};
use crate::tally::{Activity, Digest, Movement, Outputs};
use crate::vary::Varier;
use crate::{Meter, Watch};

/// The cycles for which the counterexample itself goes on after its end.
const OVERTIME: usize = 8;
/// The runs are at least this long, or as long as takes this many gates, if that is less.
const USUAL_LENGTH: (usize, usize) = (160, 500_000);
/// The place, in each eight runs of a generation, of the one that is random throughout.
const RANDOM: usize = 7;
/// The random cycles to a failure of a shallow bug, and of a deep one.
const DEPTHS: (f64, f64) = (8.0, 1000.0);
const MOST_FAILING: usize = 64;
/// Failing runs are varied again, at least twice and at most this often, until these gates are spent.
const GENERATIONS: (usize, u64) = (6, 80_000_000);
/// The cost of making, packing and taking down one word of 128 runs, in gates.
const HANDLING: usize = 2500;

/// Up to 128 runs. The first is the counterexample, and any first few have failing and passing ones.
pub struct Runs {
    pub(crate) layout: Vec<Input>,
    stimuli: Vec<Stimulus>,
    /// The values of the inputs that do not matter.
    spare: Vec<Bv>,
    pub(crate) panel: Panel,
    pub(crate) opening: usize,
    cost: usize,
    /// The mean number of random cycles to a failure.
    endurance: f64,
    /// The runs in which the target fails, and those in which another assertion does.
    pub(crate) failing: Bits,
    pub(crate) others_failing: Bits,
    /// For each cycle, the runs in which the target has not failed before it, and the outputs.
    pub(crate) history: Vec<(Bits, Digest)>,
    pub(crate) activity: Vec<Activity>,
}

/// A legal run, and its cycles up to the failure if it has one.
#[derive(Clone)]
struct Run {
    stimulus: Stimulus,
    failure: Option<usize>,
}

impl Runs {
    /// Varies a counterexample of the target, which begins in the state `start`. Its first `opening` cycles hold the
    /// reset, and the inputs with the `steady` indices are not varied.
    pub async fn around(
        (model, watch, start): (&Model, &Watch, Vec<Value>),
        counterexample: &[Vec<Bv>],
        (opening, steady): (usize, &[usize]),
        meter: &Meter,
    ) -> Runs {
        let mut player = Player::new(model, watch, &[], start);
        let layout = player.replicas.netlist.inputs.clone();
        let (mut given, length) = (Stimulus::new(&layout, counterexample), counterexample.len());
        let usual = USUAL_LENGTH.0.min(USUAL_LENGTH.1 / player.replicas.cost().max(1));
        let mut varier = Varier {
            rng: Rng::with_seed(1),
            inputs: layout
                .iter()
                .filter(|it| !steady.contains(&it.index))
                .map(|it| it.places.clone())
                .collect(),
            cycles: (length + (length / 8).max(length.min(64)) + 2 * OVERTIME).max(usual),
            opening,
        };
        let (mut parents, mut generations, begun) = (vec![given.clone()], Vec::new(), meter.spent());
        let mut seen = FxHashSet::from_iter([given.digest()]);
        while generations.len() < 2
            || generations.len() < GENERATIONS.0 && meter.spent() - begun < GENERATIONS.1
        {
            let child = |replica: usize| match &parents
                [parents.len() - 1 - replica % parents.len().min(MOST_FAILING)]
            {
                parent if replica % 8 == 3 => varier.far(parent, false),
                parent if replica % 8 == RANDOM => varier.far(parent, true),
                parent => varier.near(parent),
            };
            let children = legalise(&mut player, &Vec::from_iter((0..REPLICAS).map(child)), meter).await;
            for Run { stimulus, failure } in &children {
                let mut parent = stimulus.clone();
                parent.truncate(failure.unwrap_or(0));
                parents.extend((parent.cycles() > opening && seen.insert(parent.digest())).then_some(parent));
            }
            generations.push(children);
        }
        let random = || generations.iter().flat_map(|runs| runs.iter().skip(RANDOM).step_by(8));
        let cycles: usize = random().map(|run| run.failure.unwrap_or(run.stimulus.cycles())).sum();
        let endurance = cycles as f64 / (1 + random().filter(|run| run.failure.is_some()).count()) as f64;
        given.repeat_to(length + OVERTIME, 1);
        let mut stimuli = vec![given];
        stimuli.extend(choose(generations, &mut varier.rng));
        stimuli.truncate(REPLICAS);
        let panel = Panel::new(&Vec::from_iter(&stimuli), player.sources.len());
        let (spare, history, activity) = (counterexample[0].clone(), Vec::new(), Vec::new());
        let (failing, others_failing, cost) = (NONE, NONE, player.replicas.cost());
        let mut runs = Runs {
            layout,
            stimuli,
            spare,
            panel,
            opening,
            cost,
            endurance,
            failing,
            others_failing,
            history,
            activity,
        };
        runs.observe(&mut player, watch, meter).await;
        runs
    }

    async fn observe(&mut self, player: &mut Player, watch: &Watch, meter: &Meter) {
        let outputs = Outputs::new(&player.replicas, &watch.outputs);
        let mut movement = Movement::new(&player.replicas, &watch.moving);
        let (play, cost) = (Play { panel: &self.panel, runs: REPLICAS, settings: &[] }, movement.cost());
        let played = player.play(play, meter, |cycle| {
            self.history.push((!self.failing & cycle.legal, outputs.digest(cycle.replicas)));
            movement.note(
                &cycle,
                if cycle.number > self.opening { cycle.legal } else { NONE },
                !self.failing,
            );
            self.failing |= cycle.fails;
            self.others_failing |= cycle.others_fail;
            Some(cost + outputs.cost())
        });
        played.await;
        self.activity = movement.activity;
    }

    pub fn count(&self) -> usize {
        self.stimuli.len()
    }

    /// Roughly the gates of one cycle.
    pub fn cost(&self) -> usize {
        self.cost
    }

    /// How long random runs take to fail, on a logarithmic scale from 0 for a shallow bug to 1 for a deep one.
    pub fn depth(&self) -> f64 {
        ((self.endurance / DEPTHS.0).ln() / (DEPTHS.1 / DEPTHS.0).ln()).clamp(0.0, 1.0)
    }

    /// The runs in which the target fails.
    pub fn failing(&self) -> Bits {
        self.failing
    }

    /// The runs that have a cycle, and in which the target has not failed before it.
    pub fn undecided(&self, cycle: usize) -> Bits {
        self.history.get(cycle).map_or(NONE, |it| it.0)
    }

    /// The length of the longest run.
    pub fn cycles(&self) -> usize {
        self.panel.alive.len()
    }

    /// The value of each of the model's inputs in each cycle of a run, which goes on after any failure.
    pub fn inputs(&self, run: usize) -> Vec<Vec<Bv>> {
        let stimulus = &self.stimuli[run];
        let row = |cycle| {
            let mut row = self.spare.clone();
            for input in &self.layout {
                row[input.index] = input.value(&row[input.index], |place| stimulus.bit(cycle, place));
            }
            row
        };
        (0..stimulus.cycles()).map(row).collect()
    }

    pub fn fails(&self, run: usize) -> bool {
        has(self.failing, run)
    }
}

/// Plays stimuli, and gives the legal runs that they come to.
async fn legalise(player: &mut Player, stimuli: &[Stimulus], meter: &Meter) -> Vec<Run> {
    let panel = Panel::new(&Vec::from_iter(stimuli), player.sources.len());
    let (mut recorder, mut failures, mut undecided) = (Recorder::new(&stimuli[0]), vec![None; REPLICAS], ALL);
    let played = player.play(Play { panel: &panel, runs: REPLICAS, settings: &[] }, meter, |cycle| {
        recorder.record(cycle.row, cycle.legal);
        members(cycle.fails & undecided).for_each(|run| failures[run] = Some(recorder.0[run].cycles()));
        undecided &= !cycle.fails;
        Some(HANDLING * cycle.row.len().div_ceil(64))
    });
    played.await;
    let runs = recorder.0.into_iter().zip(failures).map(|(stimulus, failure)| Run { stimulus, failure });
    runs.collect()
}

/// Failing and passing runs by turns. The failing ones are the latest, since those have come furthest from the first.
fn choose(generations: Vec<Vec<Run>>, rng: &mut Rng) -> Vec<Stimulus> {
    let (mut failing, mut passing): (Vec<_>, Vec<_>) = generations
        .into_iter()
        .flatten()
        .filter(|run| run.stimulus.cycles() > 0)
        .partition(|run| run.failure.is_some());
    rng.shuffle(&mut passing);
    let latest = failing.len().saturating_sub(2 * MOST_FAILING);
    rng.shuffle(&mut failing[latest..]);
    let (mut chosen, mut seen) = (Vec::new(), FxHashSet::default());
    for turn in 0.. {
        let (own, other) =
            if turn % 2 == 0 { (&mut failing, &mut passing) } else { (&mut passing, &mut failing) };
        let Some(run) = own.pop().or_else(|| other.pop()).filter(|_| chosen.len() < REPLICAS) else { break };
        chosen.extend(seen.insert(run.stimulus.digest()).then_some(run.stimulus));
    }
    chosen
}
