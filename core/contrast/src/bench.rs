//! Plays the runs on variants of a design, and scores each.

use std::collections::BTreeMap;

use cairn_model::blast::Lit;
use cairn_model::{Bv, Model, NodeId, Value};
use cairn_replicas::Replicas;
use cairn_replicas::bits::{ALL, Bits, NONE, REPLICAS, count, has, span};

use crate::play::{Play, Player, spread};
use crate::tally::{Counter, Movement, Outputs};
use crate::{Cycle, Meter, Runs, Score, Watch};

/// The fewest runs on which movement is worth comparing.
const MOVEMENT_RUNS: usize = 4;

/// Values for some selectors, which are states that keep their value.
#[derive(Clone, Debug, Default)]
pub struct Variant {
    pub selectors: Vec<(NodeId, Bv)>,
    /// The cycle from which they have these values, and not those of the start.
    pub from: usize,
}

/// A model with selectors, ready to play some runs.
pub struct Bench<'r> {
    runs: &'r Runs,
    player: Player,
    watch: Watch,
    start: Vec<Value>,
    states: BTreeMap<NodeId, usize>,
    /// The cycle before which each play stops.
    pub end: usize,
}

/// What has happened in each replica.
#[derive(Default)]
struct Outcome {
    /// The replicas that failed no later than their run did, and those that failed at all.
    failed_in_time: Bits,
    failed: Bits,
    /// The replicas whose outputs changed before their run failed.
    changed: Bits,
    /// The replicas whose target was put to the test when their run failed, or later.
    tested: Bits,
    undecided_cycles: Counter,
    changed_cycles: Counter,
    cycles: Counter,
    illegal_cycles: Counter,
}

impl<'r> Bench<'r> {
    /// `more` has the selectors and any other nodes to compute. For each of this model's inputs, `input` gives the
    /// index of the same input in the model of the runs.
    pub fn new(
        (model, watch, start): (&Model, &Watch, Vec<Value>),
        more: &[NodeId],
        runs: &'r Runs,
        input: impl Fn(usize) -> Option<usize>,
    ) -> Bench<'r> {
        let mut player = Player::new(model, watch, more, start.clone());
        let known: BTreeMap<_, _> = runs.layout.iter().map(|it| (it.index, it)).collect();
        let sources = player.replicas.netlist.inputs.iter().flat_map(|own| {
            let theirs = input(own.index).and_then(|it| known.get(&it));
            (own.low..).take(own.places.len()).map(move |bit| theirs?.place(bit))
        });
        player.sources = sources.collect();
        let states = more.iter().filter_map(|&node| Some((node, model.as_state(node)?))).collect();
        Bench { runs, player, watch: watch.clone(), start, states, end: usize::MAX }
    }

    pub fn replicas(&self) -> &Replicas {
        &self.player.replicas
    }

    /// Shows each cycle of all the runs to `each`, with no selector changed. It gives the gates that it took, or `None`
    /// to stop.
    pub async fn observe(&mut self, meter: &Meter, each: impl FnMut(Cycle) -> Option<usize>) {
        self.player.play(Play { panel: &self.runs.panel, runs: REPLICAS, settings: &[] }, meter, each).await;
    }

    /// Scores each variant on the first `runs` runs, which is a power of two. One play takes 128 / `runs` variants.
    pub async fn score(&mut self, variants: &[Variant], runs: usize, meter: &Meter) -> Vec<Score> {
        let mut scores = Vec::new();
        for variants in variants.chunks(REPLICAS / runs) {
            let (outcome, movement) = self.play(variants, runs, meter).await;
            meter.spend(variants.len() * (200 + 100 * movement.activity.len())).await;
            let replicas = |place: usize| place * runs..place * runs + runs.min(self.runs.count());
            scores.extend(
                (0..variants.len()).map(|place| self.sum_up(&outcome, &movement, replicas(place), runs)),
            );
        }
        scores
    }

    /// The changes to the selectors' wires, in the order of their cycles.
    fn settings(&self, variants: &[Variant], runs: usize) -> Vec<(usize, Lit, Bits)> {
        let mut variants: Vec<_> = variants.iter().enumerate().collect();
        variants.sort_by_key(|(_, variant)| variant.from);
        let (mut now, mut settings) = (BTreeMap::new(), Vec::new());
        for (place, variant) in variants {
            let own = span(place * runs..(place + 1) * runs);
            for (node, value) in &variant.selectors {
                let bits = value.bits().zip(self.start[self.states[node]].bv().bits());
                for (&wire, (bit, first)) in self.replicas().wires(*node).iter().zip(bits) {
                    let bits = now.entry(wire).or_insert(if first { ALL } else { NONE });
                    *bits = if bit { *bits | own } else { *bits & !own };
                    settings.push((variant.from, wire, *bits));
                }
            }
        }
        settings
    }

    async fn play(&mut self, variants: &[Variant], runs: usize, meter: &Meter) -> (Outcome, Movement) {
        let (known, settings, used) =
            (self.runs, self.settings(variants, runs), span(0..variants.len() * runs));
        let (outputs, end) = (Outputs::new(self.replicas(), &self.watch.outputs), self.end);
        let moving = if runs < MOVEMENT_RUNS { &[][..] } else { &self.watch.moving };
        let (mut movement, mut outcome) = (Movement::new(self.replicas(), moving), Outcome::default());
        let (cost, excused) = (outputs.cost() + movement.cost() + 60, spread(known.others_failing, runs));
        let played =
            self.player.play(Play { panel: &known.panel, runs, settings: &settings }, meter, |cycle| {
                let (undecided, digest) = &known.history[cycle.number];
                let (undecided, fails) =
                    (spread(*undecided, runs), cycle.fails | cycle.others_fail & !excused);
                outcome.failed |= fails;
                outcome.tested |= cycle.tested & !spread(known.undecided(cycle.number + 1), runs);
                outcome.failed_in_time |= fails & undecided;
                let pairs = outputs.digest(cycle.replicas).into_iter().zip(digest);
                let differ =
                    pairs.fold(cycle.illegal, |differ, (new, &old)| differ | new ^ spread(old, runs));
                if cycle.number >= known.opening {
                    outcome.changed |= differ & undecided;
                    outcome.undecided_cycles.add(undecided);
                    outcome.changed_cycles.add(undecided & outcome.changed);
                }
                outcome.cycles.add(cycle.legal | cycle.illegal);
                outcome.illegal_cycles.add(cycle.illegal);
                movement.note(
                    &cycle,
                    if cycle.number > known.opening { cycle.legal } else { NONE },
                    undecided,
                );
                (cycle.number + 1 < end && (runs > 1 || used & !outcome.failed != NONE)).then_some(cost)
            });
        played.await;
        (outcome, movement)
    }

    fn sum_up(
        &self,
        it: &Outcome,
        movement: &Movement,
        replicas: std::ops::Range<usize>,
        runs: usize,
    ) -> Score {
        let (own, theirs) = (span(replicas.clone()), span(0..replicas.len()));
        let failing = spread(self.runs.failing, runs) & own;
        let passing = own & !failing;
        let share = |part: &Counter, whole: &Counter, of| part.sum(of) as f64 / whole.sum(of).max(1) as f64;
        let mut score = Score {
            averts: !has(it.failed, replicas.start),
            failing: count(failing),
            still_failing: count(failing & it.failed_in_time),
            put_off: count(failing & it.failed & !it.failed_in_time),
            untested: count(failing & !it.tested),
            passing: count(passing),
            broken: count(passing & it.failed),
            disturbed: count(passing & it.changed),
            same: 1.0
                - share(
                    &it.changed_cycles,
                    &it.undecided_cycles,
                    if 8 * count(passing) < count(failing) { own } else { passing },
                ),
            depth: self.runs.depth(),
            illegal: share(&it.illegal_cycles, &it.cycles, own),
            ..Score::default()
        };
        let weight = 1.0 / movement.activity.len().max(1) as f64;
        let fall = |old: u64, new: u64| {
            if old > new { weight * ((old + 2) as f64 / (new + 2) as f64).ln() } else { 0.0 }
        };
        for (old, new) in self.runs.activity.iter().zip(&movement.activity) {
            let (before, after) = (old.all.sum(theirs), new.all.sum(own));
            score.early_loss += fall(old.early.sum(theirs), new.early.sum(own));
            score.loss += fall(before, after);
            score.gain += fall(after, before);
            score.frozen += u32::from(before > 1 && after == 0);
            score.woken += u32::from(after > 1 && before == 0);
        }
        score
    }
}
