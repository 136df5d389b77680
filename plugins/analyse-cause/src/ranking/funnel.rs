//! Tries many changes on one run, and ever fewer on ever more runs.

use std::collections::BTreeMap;

use cairn_contrast::{Bench, Meter, Runs, Score, Variant};
use cairn_replicas::bits::REPLICAS;
use cairn_sdk::model::{Bv, Model, NodeId, Sort, Value};

use super::Study;
use super::change::Change;
use super::schema::Schema;
use crate::sources::Line;

/// Each round's number of runs, its most changes, and its share of the work that is left.
const ROUNDS: [(usize, usize, f64); 5] =
    [(1, 16_000, 0.4), (4, 2048, 0.35), (16, 384, 0.5), (64, 64, 0.7), (128, 24, 1.0)];
/// The cost of building a gate, over that of the gates which a change adds to one cycle.
const BUILDING: usize = 2;
/// The fewest changes that a round tries, however long that takes.
const FEWEST: [usize; 3] = [2 * REPLICAS, 32, 8];
/// The cost by which each further change in one line waits for those of other lines.
const CROWDING: f64 = 1.5;
/// The length of a long trace, the part of it that gets a glance, the share of the work for that, and the cost of a
/// change that shows so soon.
const LONG: usize = 600;
const GLANCE: (usize, f64) = (16, 0.15);
const SHOWING: f64 = 4.0;
/// The costs for each factor of e in how often a change acts, if the bug is deep, and in the runs that it has not had.
const OFTEN: f64 = 0.2;
const FEW: f64 = 0.5;
/// The work of a node of a schema, in gates.
const NODE: usize = 40;

#[derive(Clone)]
pub struct Trial {
    pub change: Change,
    pub score: Score,
    /// What the runs that it has not had are likely to cost it, going by the changes that have had them.
    pub untried: f64,
}

impl Trial {
    pub fn cost(&self) -> f64 {
        let runs = f64::from(self.score.failing + self.score.passing);
        self.change.cost
            + self.score.cost()
            + self.untried
            + OFTEN * self.score.depth * self.change.often
            + FEW * (REPLICAS as f64 / runs).ln()
    }
}

pub struct Funnel<'f> {
    pub study: &'f Study,
    pub runs: &'f Runs,
    pub start: &'f [Value],
    /// The length of the counterexample.
    pub cycles: usize,
    pub meter: &'f Meter,
}

/// The first state of a model that has more states than `start`, all of which begin at zero.
pub fn extended(start: &[Value], model: &Model) -> Vec<Value> {
    let more = model.states()[start.len()..].iter().map(|state| model.sort(state.node));
    start.iter().cloned().chain(more.map(|sort: Sort| Value::zero(sort))).collect()
}

impl<'f> Funnel<'f> {
    /// Tries changes with about this much work. After each round, `report` is shown the trials.
    pub async fn sift(
        &self,
        changes: Vec<Change>,
        work: u64,
        mut report: impl FnMut(&[Trial]),
    ) -> Vec<Trial> {
        let cycles = self.cycles;
        let (end, mut left_behind) = (self.meter.spent() + work, Vec::<Trial>::new());
        let mut trials: Vec<_> = changes
            .into_iter()
            .map(|change| Trial { change, score: Score::default(), untried: 0.0 })
            .collect();
        spread_over_lines(&mut trials, |it| it.change.hope);
        if cycles >= LONG {
            self.glance(&mut trials, cycles, self.meter.spent() + (work as f64 * GLANCE.1) as u64).await;
            spread_over_lines(&mut trials, |it| it.change.hope);
        }
        for (round, &(runs, most, share)) in ROUNDS.iter().enumerate() {
            let limit = self.meter.spent() + (end.saturating_sub(self.meter.spent()) as f64 * share) as u64;
            let (fewest, mut tried) = (FEWEST.get(round).copied().unwrap_or(0), 0);
            let before = Vec::from_iter(trials.iter().map(Trial::cost));
            for batch in
                trials.chunks_mut(self.batch(runs, if round == 0 { cycles } else { self.runs.cycles() }))
            {
                if tried >= most || tried >= fewest && self.meter.spent() >= limit {
                    break;
                }
                self.score(batch, runs, usize::MAX).await;
                tried += batch.len();
            }
            let rest = trials.split_off(tried);
            if round > 0 {
                left_behind.splice(..0, rest);
                let rise = median(trials.iter().zip(before).map(|(trial, before)| trial.cost() - before));
                left_behind.iter_mut().for_each(|it| it.untried += rise.max(0.0));
            }
            trials.retain(|it| it.score.averts || round == 0 && it.score.put_off > 0);
            if self.study.logic.moment.is_some() {
                return self.nearest(trials);
            }
            report(&[&trials[..], &left_behind].concat());
            spread_over_lines(&mut trials, Trial::cost);
        }
        trials.into_iter().chain(left_behind).collect()
    }

    /// A signal's value need not be wrong, so other runs say nothing of it. The change that touches least explains it best.
    fn nearest(&self, mut trials: Vec<Trial>) -> Vec<Trial> {
        for Trial { change, score, .. } in &mut trials {
            change.cost += change.often + (self.cycles as f64 * (1.0 - score.same)).ln_1p();
            *score = Score { averts: true, failing: 1, same: 1.0, ..Score::default() };
        }
        trials
    }

    /// Plays the first cycles of a long trace, and puts back the changes that show in those already.
    async fn glance(&self, trials: &mut [Trial], cycles: usize, limit: u64) {
        for batch in trials.chunks_mut(REPLICAS) {
            match self.meter.spent() < limit {
                true => self.score(batch, 1, cycles / GLANCE.0).await,
                false => batch.iter_mut().for_each(|it| it.score.same = 0.5),
            }
            for Trial { change, score, .. } in batch {
                let shows = score.same < 1.0 || score.still_failing > 0;
                change.hope += f64::from(shows) * self.runs.depth() * (SHOWING - (score.same + 0.02).ln());
            }
        }
    }

    /// How many changes to put in one schema. Each makes every play slower, and each schema has to be built.
    fn batch(&self, runs: usize, cycles: usize) -> usize {
        let together = REPLICAS / runs;
        let best = (BUILDING * self.runs.cost() * together / cycles).isqrt();
        best.min(8 * together).div_ceil(together).max(1) * together
    }

    async fn schema(&self, changes: &[&Change]) -> Schema {
        let schema = Schema::new(self.study, changes);
        self.meter.spend(NODE * schema.model.node_count()).await;
        schema
    }

    fn bench(&self, schema: &Schema, more: &[NodeId]) -> Bench<'f> {
        let start = extended(self.start, &schema.model);
        Bench::new(
            (&schema.model, &schema.watch, start),
            &[&schema.selectors, more].concat(),
            self.runs,
            Some,
        )
    }

    async fn score(&self, trials: &mut [Trial], runs: usize, end: usize) {
        let schema = self.schema(&Vec::from_iter(trials.iter().map(|it| &it.change))).await;
        let variants: Vec<_> = (0..trials.len()).map(|number| variant(&schema, number, 0)).collect();
        let mut bench = self.bench(&schema, &[]);
        bench.end = end;
        let scores = bench.score(&variants, runs, self.meter).await;
        trials.iter_mut().zip(scores).for_each(|(trial, score)| trial.score = score);
    }

    /// For each change, the last cycle from which it still averts the counterexample, and a gate that it alters there.
    pub async fn moments(&self, changes: &[&Change]) -> Vec<(usize, usize)> {
        let cycles = self.cycles;
        let schema = self.schema(changes).await;
        let effects: Vec<_> = schema.effects.iter().flatten().map(|it| it.1).collect();
        let mut bench = self.bench(&schema, &effects);
        let (mut ranges, tries) = (vec![0..cycles; changes.len()], REPLICAS / changes.len().max(1));
        while ranges.iter().any(|range| range.len() > 1) {
            let at =
                |range: &std::ops::Range<usize>, step: usize| range.start + range.len() * step / (tries + 1);
            let steps = |(number, range)| (1..=tries).map(move |step| (number, at(range, step)));
            let points: Vec<_> = ranges.iter().enumerate().flat_map(steps).collect();
            let variants: Vec<_> =
                points.iter().map(|&(number, from)| variant(&schema, number, from)).collect();
            let scores = bench.score(&variants, 1, self.meter).await;
            for (range, (points, scores)) in
                ranges.iter_mut().zip(points.chunks(tries).zip(scores.chunks(tries)))
            {
                let next = scores.iter().rposition(|it| it.still_failing == 0).map_or(0, |last| last + 1);
                let start = next.checked_sub(1).map_or(range.start, |last| points[last].1);
                *range = start..points.get(next).map_or(range.end, |it| it.1).max(start + 1);
            }
        }
        let first_gate = |change: &&Change| self.study.sites[change.site].uses[0].gate;
        let mut moments: Vec<_> =
            ranges.iter().map(|range| range.start).zip(changes.iter().map(first_gate)).collect();
        let observed = bench.observe(self.meter, |cycle| {
            for (moment, effects) in
                moments.iter_mut().zip(&schema.effects).filter(|it| it.0.0 == cycle.number)
            {
                let acts = |it: &&(usize, _)| {
                    cycle.replicas.bit(cycle.replicas.wires(it.1)[0]).as_array()[0] & 1 == 1
                };
                moment.1 = effects.iter().find(acts).map_or(moment.1, |it| it.0);
            }
            (cycle.number < cycles).then_some(0)
        });
        observed.await;
        moments
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}

fn variant(schema: &Schema, number: usize, from: usize) -> Variant {
    Variant { selectors: vec![(schema.selectors[number], Bv::from(true))], from }
}

/// Puts trials in order of a cost, but so that no line takes all the room.
fn spread_over_lines(trials: &mut Vec<Trial>, cost: impl Fn(&Trial) -> f64) {
    let mut queued: Vec<_> = trials.drain(..).map(|trial| (cost(&trial), trial)).collect();
    queued.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut counts: BTreeMap<Line, f64> = BTreeMap::new();
    for (cost, trial) in &mut queued {
        let count = counts.entry(trial.change.line).or_default();
        *count += 1.0;
        *cost += CROWDING * count.ln();
    }
    queued.sort_by(|a, b| a.0.total_cmp(&b.0));
    trials.extend(queued.into_iter().map(|it| it.1));
}
