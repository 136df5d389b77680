//! Screens changes, and chooses their guards, by where they would act in the runs as they are.
//!
//! One play of all runs shows, for each change, the cycles in which it would have altered a value that was in use. A
//! fix does so in every failing run, and seldom otherwise.

use cairn_contrast::{Bench, Meter, Runs};
use cairn_replicas::bits::Bits;
use cairn_sdk::model::blast::{Lit, Word};
use cairn_sdk::model::{Model, NodeId, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Study;
use super::change::{Action, Change, Mistake, Use};
use super::terms::{Choice, Place, TermId};

/// The pairs of a place and a term, times cycles, for the changes with guards and for those without. They get a quarter
/// each of the work that is left, within these bounds.
const PAIRS: (usize, usize) = (30_000_000, 130_000_000);
/// A change that has acted this often, and in all runs, is taken to go on at that rate.
const ENOUGH: u32 = 2000;
/// The most guards that are kept for one action at one site.
const KEPT: usize = 24;
/// The costs of a change that misses all failing runs, that is not screened, and that acts in all passing ones. Then those
/// for each factor of e in how often it acts, and in how soon.
const MISSED: f64 = 12.0;
const UNSCREENED: f64 = 7.0;
const NEEDLESS: f64 = 1.0;
const OFTEN: f64 = 0.8;
const SOON: f64 = 0.7;

/// A change, and the terms to choose its guard from if it needs one.
pub struct Opening {
    pub change: Change,
    pub guards: Option<Choice>,
}

/// Of the first 64 runs, those in which a change would act, the sum of the first such cycles, and how many there are.
#[derive(Clone, Copy, Default)]
struct Hits {
    runs: u64,
    first: u32,
    count: u32,
}

impl Hits {
    #[inline]
    fn add(&mut self, runs: u64, cycle: u32) {
        self.count += runs.count_ones();
        if runs & !self.runs != 0 {
            self.first += cycle * (runs & !self.runs).count_ones();
            self.runs |= runs;
        }
    }
}

/// One copy of a site: a bit that is 1 where the change may act, two values that must then differ, and its guards.
struct Copy<Bit, Value> {
    acts: Bit,
    pair: Option<[Value; 2]>,
    list: usize,
}

struct Probe {
    copies: Vec<Copy<Lit, Word>>,
    all: Hits,
    /// The hits with each guard at 0 and at 1.
    guarded: Vec<[Hits; 2]>,
}

/// Builds the logic of probes.
struct Prober<'p> {
    study: &'p Study,
    model: Model,
    /// The nodes of each list of guards, as a place reads them. The first list is empty.
    lists: Vec<Vec<NodeId>>,
    known: FxHashMap<(*const [TermId], Place), usize>,
}

fn first(bits: Bits) -> u64 {
    bits.as_array()[0]
}

/// The changes that act in the counterexample, each with its hope. Those that there is no time to screen get a usual one.
pub async fn screen(
    study: &Study,
    mut openings: Vec<Opening>,
    (runs, start): (&Runs, &[Value]),
    (meter, work): (&Meter, u64),
) -> Vec<Change> {
    let size = |it: &Opening| {
        study.sites[it.change.site].uses.len() * (2 + it.guards.as_ref().map_or(0, |it| it.len()))
    };
    openings.sort_by(|a, b| a.change.hope.total_cmp(&b.change.hope));
    let mut rooms = [(work as usize / 4).clamp(PAIRS.0, PAIRS.1) / runs.cycles(); 2];
    let is_screened = |it: &Opening| {
        let room = &mut rooms[usize::from(it.guards.is_some())];
        it.change.action != Action::Widen
            && room.checked_sub(size(it)).inspect(|&left| *room = left).is_some()
    };
    let (openings, rest): (Vec<_>, Vec<_>) = openings.into_iter().partition(is_screened);
    let mut prober = Prober {
        study,
        model: study.logic.model.clone(),
        lists: vec![Vec::new()],
        known: FxHashMap::default(),
    };
    let copies =
        |it: &Opening| Vec::from_iter(study.sites[it.change.site].uses.iter().map(|at| prober.copy(it, at)));
    let copies: Vec<_> = openings.iter().map(copies).collect();
    let Prober { mut model, lists, .. } = prober;
    let watch = study.logic.close(&mut model, &study.logic.values);
    let nodes = copies.iter().flatten().flat_map(|it| it.pair.into_iter().flatten().chain([it.acts]));
    let nodes: FxHashSet<_> = nodes.chain(lists.iter().flatten().copied()).collect();
    meter.spend(600 * openings.len()).await;
    let mut bench = Bench::new((&model, &watch, start.to_vec()), &Vec::from_iter(nodes), runs, Some);
    let wires = |node: NodeId| bench.replicas().wires(node).clone();
    let lists: Vec<Vec<Lit>> =
        lists.iter().map(|list| list.iter().map(|&node| wires(node)[0]).collect()).collect();
    let probe = |copies: &Vec<Copy<NodeId, NodeId>>| Probe {
        guarded: vec![Default::default(); lists[copies[0].list].len()],
        copies: copies
            .iter()
            .map(|it| Copy { acts: wires(it.acts)[0], pair: it.pair.map(|it| it.map(wires)), list: it.list })
            .collect(),
        all: Hits::default(),
    };
    let mut probes: Vec<Probe> = copies.iter().map(probe).collect();
    count(&mut bench, &lists, &mut probes, runs, meter).await;
    let judge = Judge::new(study, runs);
    let late = |Opening { change, guards }: Opening| {
        let delay = if change.action == Action::Widen { 0.0 } else { UNSCREENED };
        guards.is_none().then_some(Change { hope: change.hope + delay, ..change })
    };
    let screened = openings.iter().zip(&probes).flat_map(|(opening, probe)| judge.best(opening, probe));
    screened.chain(rest.into_iter().filter_map(late)).collect()
}

impl Prober<'_> {
    fn copy(&mut self, Opening { change, guards }: &Opening, it: &Use) -> Copy<NodeId, NodeId> {
        let (Study { logic, terms, flow, .. }, model) = (self.study, &mut self.model);
        let operands: Vec<_> = logic.circuit[it.gate].operands.iter().map(|&it| logic.values[it]).collect();
        let value = it.operand.map_or(logic.values[it.gate], |at| operands[at]);
        let list = guards.as_ref().map_or(0, |guards| {
            *self.known.entry((&raw const **guards, it.place)).or_insert_with(|| {
                let never = model.boolean(false);
                self.lists
                    .push(guards.iter().map(|&term| terms.node(term, it.place).unwrap_or(never)).collect());
                self.lists.len() - 1
            })
        });
        let always = matches!(change.action, Action::Invert | Action::Step(_) | Action::FlipBit(_));
        let changed = (!always).then(|| change.action.apply(model, terms, *it, (value, &operands)));
        Copy { acts: flow.is_used(model, logic, it), pair: changed.map(|changed| [value, changed]), list }
    }
}

async fn count(bench: &mut Bench<'_>, lists: &[Vec<Lit>], probes: &mut [Probe], runs: &Runs, meter: &Meter) {
    let mut values: Vec<Vec<u64>> = lists.iter().map(|list| vec![0; list.len()]).collect();
    let mut probes: Vec<&mut Probe> = probes.iter_mut().collect();
    let observed = bench.observe(meter, |cycle| {
        let (undecided, mut cost) = (first(runs.undecided(cycle.number)), probes.len());
        let (bit, number) = (|wire: &Lit| first(cycle.replicas.bit(*wire)), cycle.number as u32);
        for (values, list) in values.iter_mut().zip(lists) {
            values.iter_mut().zip(list).for_each(|(value, wire)| *value = bit(wire));
            cost += list.len() / 2;
        }
        probes.retain_mut(|Probe { all, guarded, .. }| {
            let is_known = guarded.is_empty() && all.count > ENOUGH && undecided & !all.runs == 0;
            if is_known {
                all.count = all.count.saturating_mul(runs.cycles() as u32 / number.max(1));
            }
            !is_known
        });
        for Probe { copies, all, guarded } in probes.iter_mut().map(|it| &mut **it) {
            for Copy { acts, pair, list } in &*copies {
                let mut acts = bit(acts) & undecided;
                if let Some([old, new]) = pair.as_ref().filter(|_| acts != 0) {
                    acts &= old.iter().zip(&**new).fold(0, |differ, (old, new)| differ | bit(old) ^ bit(new));
                    cost += 1 + old.len() / 2;
                }
                if acts != 0 {
                    all.add(acts, number);
                    for ([low, high], &term) in guarded.iter_mut().zip(&values[*list]) {
                        low.add(acts & !term, number);
                        high.add(acts & term, number);
                    }
                    cost += 1 + 3 * guarded.len() / 2;
                }
            }
        }
        (undecided != 0).then_some(cost)
    });
    observed.await;
}

struct Judge<'j> {
    study: &'j Study,
    depth: f64,
    failing: u64,
    passing: u64,
    /// The cycles of each run up to its failure.
    lengths: [u32; 64],
}

impl Judge<'_> {
    fn new<'j>(study: &'j Study, runs: &Runs) -> Judge<'j> {
        let (all, failing, mut lengths) =
            (u64::MAX >> (64 - runs.count().min(64)), first(runs.failing()), [0; 64]);
        for undecided in (0..runs.cycles()).map(|cycle| first(runs.undecided(cycle))) {
            lengths.iter_mut().enumerate().for_each(|(run, length)| *length += (undecided >> run & 1) as u32);
        }
        Judge { study, depth: runs.depth(), failing, passing: all & !failing, lengths }
    }

    fn with_hope(&self, change: Change, hits: &Hits) -> Change {
        let share = |of: u64| f64::from((hits.runs & of).count_ones()) / f64::from(of.count_ones().max(1));
        let untouched =
            (0..64).filter(|run| hits.runs >> run & 1 == 0).map(|run| self.lengths[run]).sum::<u32>();
        let soon =
            (f64::from(self.lengths.iter().sum::<u32>()) / f64::from(64 + untouched + hits.first)).ln();
        let often = (f64::from(hits.count) / f64::from(hits.runs.count_ones())).ln();
        let needless = NEEDLESS * share(self.passing) + OFTEN * often + SOON * soon;
        let rarity = MISSED * (1.0 - share(self.failing)) + self.depth.max(0.3) * needless;
        Change { hope: change.hope + rarity, often, ..change }
    }

    fn best(&self, Opening { change, guards }: &Opening, probe: &Probe) -> Vec<Change> {
        let Some(guards) = guards else {
            return Vec::from_iter(
                (probe.all.runs & 1 == 1).then(|| self.with_hope(change.clone(), &probe.all)),
            );
        };
        let (is_missing, mut found) = (change.mistake == Mistake::MissingAssignment, Vec::new());
        for (&term, hits) in guards.iter().zip(&probe.guarded) {
            for (wanted, hits) in [false, true].into_iter().zip(hits).filter(|it| it.1.runs & 1 == 1) {
                let cost = match is_missing {
                    true => self.study.found[change.site].lacking(&self.study.terms[term]).filter(|_| wanted),
                    false => (hits.count < probe.all.count).then(|| self.study.guard_cost(change.site, term)),
                };
                if let Some(cost) = cost {
                    let line = if is_missing { self.study.terms[term].line } else { change.line };
                    let (guard, hope, cost) = (Some((term, wanted)), change.hope + cost, change.cost + cost);
                    found.push((
                        (hits.runs, hits.count, line),
                        self.with_hope(Change { guard, line, cost, hope, ..change.clone() }, hits),
                    ));
                }
            }
        }
        // Terms that act alike in all runs are one guess, and the likeliest stands for it.
        found.sort_by(|a, b| a.1.hope.total_cmp(&b.1.hope));
        let mut seen = FxHashSet::default();
        found.into_iter().filter(|it| seen.insert(it.0)).take(KEPT).map(|it| it.1).collect()
    }
}
