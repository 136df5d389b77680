//! Chooses the guards that are worth a run, from the many that a statement could be given.
//!
//! One play of all runs shows, for each place and each term, the runs in which a guarded action would have altered a
//! value that was in use. The right guard does so in every failing run, and seldom otherwise.

use cairn_contrast::{Bench, Meter, Runs};
use cairn_replicas::bits::Bits;
use cairn_sdk::model::blast::Lit;
use cairn_sdk::model::{NodeId, Value};
use rustc_hash::FxHashMap;

use super::Study;
use super::change::{Change, Given, Mistake};
use super::terms::{Choice, Place, TermId};

/// The most pairs of a place and a term, times cycles.
const MOST_PAIRS: usize = 400_000_000;
/// The most guards that are kept for one action at one site.
const KEPT: usize = 24;
/// The costs of a guard that misses all failing runs, that acts in all passing ones, and for each factor of e in how
/// often it acts.
const MISSED: f64 = 12.0;
const NEEDLESS: f64 = 2.0;
const OFTEN: f64 = 0.5;

/// A change that still lacks its guard, and the terms to choose that from.
pub struct Opening {
    pub change: Change,
    pub guards: Choice,
}

/// The first 64 runs in which an action would have been taken with a term at 0, and at 1, and how often at 1.
#[derive(Clone, Copy, Default)]
struct Hits {
    runs: [u64; 2],
    ones: u32,
}

struct Probe {
    /// Each copy's wire that is 1 where the action would alter a value in use, and its list of terms.
    copies: Vec<(Lit, usize)>,
    hits: Vec<Hits>,
    count: u32,
}

fn first(bits: Bits) -> u64 {
    bits.as_array()[0]
}

pub async fn guarded(study: &Study, mut openings: Vec<Opening>, (runs, start): (&Runs, &[Value]), meter: &Meter) -> Vec<Change> {
    openings.sort_by(|a, b| a.change.hope.total_cmp(&b.change.hope));
    let mut room = MOST_PAIRS / runs.cycles();
    openings.retain(|it| {
        let left = room.checked_sub(study.sites[it.change.site].uses.len() * (it.guards.len() + 40));
        left.inspect(|&left| room = left).is_some()
    });
    let mut model = study.logic.model.clone();
    let (mut lists, mut known): (Vec<Vec<NodeId>>, FxHashMap<(*const [TermId], Place), usize>) = Default::default();
    let mut copies: Vec<Vec<(NodeId, usize)>> = Vec::new();
    for Opening { change, guards } in &openings {
        let copy = |it: &super::change::Use| {
            let value = study.logic.values[it.operand.map_or(it.gate, |at| study.logic.circuit[it.gate].operands[at])];
            let changed = change.action.apply(&mut model, &study.terms, Given { value, operands: &[], low: 0, place: it.place });
            let (is_same, is_used) = (model.equal(value, changed), study.flow.is_used(&mut model, &study.logic, it));
            let list = *known.entry((&raw const **guards, it.place)).or_insert_with(|| {
                let never = model.boolean(false);
                lists.push(guards.iter().map(|&term| study.terms.node(term, it.place).unwrap_or(never)).collect());
                lists.len() - 1
            });
            (model.and_not(is_used, is_same), list)
        };
        copies.push(study.sites[change.site].uses.iter().map(copy).collect());
    }
    let watch = study.logic.close(&mut model, &study.logic.values);
    let nodes: Vec<_> = copies.iter().flatten().map(|it| it.0).chain(lists.iter().flatten().copied()).collect();
    let mut bench = Bench::new((&model, &watch, start.to_vec()), &nodes, runs, Some);
    let wire = |node: NodeId| bench.replicas().wires(node)[0];
    let lists: Vec<Vec<Lit>> = lists.iter().map(|list| list.iter().map(|&node| wire(node)).collect()).collect();
    let probe = |(copies, opening): (&Vec<(NodeId, usize)>, &Opening)| Probe {
        copies: copies.iter().map(|&(node, list)| (wire(node), list)).collect(),
        hits: vec![Hits::default(); opening.guards.len()],
        count: 0,
    };
    let mut probes: Vec<Probe> = copies.iter().zip(&openings).map(probe).collect();
    count(&mut bench, &lists, &mut probes, runs, meter).await;
    openings.iter().zip(&probes).flat_map(|(opening, probe)| best(study, opening, probe, runs)).collect()
}

async fn count(bench: &mut Bench<'_>, lists: &[Vec<Lit>], probes: &mut [Probe], runs: &Runs, meter: &Meter) {
    let mut values: Vec<Vec<u64>> = lists.iter().map(|list| vec![0; list.len()]).collect();
    let observed = bench.observe(meter, |cycle| {
        let (undecided, mut cost) = (first(runs.undecided(cycle.number)), probes.len());
        for (values, list) in values.iter_mut().zip(lists) {
            values.iter_mut().zip(list).for_each(|(value, &wire)| *value = first(cycle.replicas.bit(wire)));
            cost += list.len();
        }
        for Probe { copies, hits, count } in probes.iter_mut() {
            for &(wire, list) in &*copies {
                let acts = first(cycle.replicas.bit(wire)) & undecided;
                if acts == 0 {
                    continue;
                }
                for (hits, &term) in hits.iter_mut().zip(&values[list]) {
                    hits.runs = [hits.runs[0] | acts & !term, hits.runs[1] | acts & term];
                    hits.ones += (acts & term).count_ones();
                }
                (*count, cost) = (*count + acts.count_ones(), cost + hits.len());
            }
        }
        (undecided != 0).then_some(cost)
    });
    observed.await;
}

fn best(study: &Study, opening: &Opening, probe: &Probe, runs: &Runs) -> Vec<Change> {
    let (all, failing) = (u64::MAX >> (64 - runs.count().min(64)), first(runs.failing()));
    let share = |part: u64, whole: u64| f64::from((part & whole).count_ones()) / f64::from(whole.count_ones().max(1));
    let is_missing = opening.change.mistake == Mistake::MissingAssignment;
    let mut found = Vec::new();
    for (&term, hits) in opening.guards.iter().zip(&probe.hits) {
        for (wanted, count) in [(true, hits.ones), (false, probe.count - hits.ones)] {
            let hit = hits.runs[usize::from(wanted)];
            if hit & 1 == 0 || is_missing && !wanted || !is_missing && count == probe.count {
                continue;
            }
            let (own, change) = (&study.terms[term], &opening.change);
            let rarity = MISSED * (1.0 - share(hit, failing))
                + NEEDLESS * share(hit, all & !failing)
                + OFTEN * (f64::from(count) / f64::from(hit.count_ones())).ln();
            let (line, cost, hope) =
                (if is_missing { own.line } else { change.line }, change.cost + own.cost, change.hope + own.cost + rarity);
            found.push(((hit, count), Change { guard: Some((term, wanted)), line, cost, hope, ..change.clone() }));
        }
    }
    // Terms that act alike in all runs are one guess, and the likeliest stands for it.
    found.sort_by(|a, b| a.1.hope.total_cmp(&b.1.hope));
    let mut seen = rustc_hash::FxHashSet::default();
    found.into_iter().filter(|it| seen.insert((it.0, it.1.line))).take(KEPT).map(|it| it.1).collect()
}
