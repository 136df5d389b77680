//! What random runs from the job's start show.

use std::collections::{BTreeMap, BTreeSet};

use cairn_replicas::Fleet;
use cairn_replicas::bits::{ALL, NONE, REPLICAS, count, members};
use cairn_sdk::model::blast::{Lit, Start};
use cairn_sdk::model::symbols::Symbols;
use cairn_sdk::model::{Interpreter, Model, NodeId, Sort, Value, cone};
use cairn_search::probe::{Found, Probe};
use cairn_search::random::{Cycle, Drive, Runs};
use cairn_search::shape::Shape;
use fastrand::Rng;

use crate::condition::Condition;

/// The runs take about so many nanoseconds for each unit of effort, within these limits on their cycles.
const EFFORT: u64 = 20_000_000;
const CYCLES: (u64, u64) = (48, 192);
const CONFLICTS: u32 = 200;
const PER_WORK: u64 = 8_000;
/// How many of the registers that the conditions read are noted, how wide they are, and in one of how many cycles.
const WORDS: usize = 96;
const WIDTHS: std::ops::RangeInclusive<u32> = 5..=32;
const STRIDE: usize = 8;

pub struct Sample {
    pub model: &'static Model,
    runs: Runs,
    drive: Drive,
    pub cycles: usize,
    taken: usize,
    /// The wire of each condition, and whether a run has met it.
    conditions: Vec<u32>,
    met: Vec<bool>,
    /// The wires that are 1 during a reset, and those that are 1 where an assumption holds.
    phases: Vec<u32>,
    assumptions: Vec<u32>,
    /// In how many cycles of all replicas each assumption was broken.
    broken: Vec<u64>,
    /// Registers, the counters first, each with values that it had after reset. The same place is the same moment, and the first is the earliest.
    pub words: Vec<(NodeId, Vec<u64>)>,
}

/// Values for the registers that have no initial one, which the assumptions allow. Zero need not be one.
fn legal_start(model: &'static Model) -> BTreeMap<usize, Value> {
    let is_open = model.states().iter().any(|state| state.init.is_none()) && !model.constraints.is_empty();
    let search = || Probe::new(model, Start::Initial, 0, cairn_sdk::solver()).find(1, Lit::TRUE, CONFLICTS);
    if let Some(Found::Trace(trace)) = is_open.then(search) { trace.initial } else { BTreeMap::new() }
}

impl Sample {
    pub fn new(
        model: &'static Model,
        symbols: &Symbols,
        shape: &Shape,
        conditions: &[Condition],
        effort: u32,
    ) -> Sample {
        let read = cone::combinational(model, conditions.iter().map(|it| it.node));
        let is_word = |&node: &NodeId| matches!(model.sort(node), Sort::Bv(width) if WIDTHS.contains(&width));
        let read =
            BTreeSet::from_iter(read.into_iter().filter(|it| model.as_state(*it).is_some() && is_word(it)));
        let mut words = Vec::from_iter(shape.nodes.iter().copied().filter(|node| read.contains(node)));
        words.sort_by_cached_key(|&node| shape.counters.iter().all(|it| it.node != node));
        words.truncate(WORDS);
        let phases = symbols.resets().iter().map(|reset| reset.phase);
        let watched = conditions.iter().map(|it| it.node).chain(phases.clone()).chain(words.iter().copied());
        let rng = &mut Rng::with_seed(effort.into());
        let mut runs = Runs::new(model, shape, &Vec::from_iter(watched), rng, cairn_sdk::simulator);
        runs.fleet.load(&[(ALL, Interpreter::new(model, &legal_start(model)).state())]);
        runs.fleet.settle();
        let reset = symbols.reset().map_or(0, |reset| reset.cycles as usize);
        let cycles =
            reset + ((EFFORT / runs.cost().max(1)).clamp(CYCLES.0, CYCLES.1) * u64::from(effort)) as usize;
        let drive = runs.drive(&vec![NONE; runs.fleet.groups], cycles, true, rng);
        let wire = |node, value| runs.fleet.netlist.wires(node)[0].is(value).code() as u32;
        Sample {
            conditions: conditions.iter().map(|it| wire(it.node, it.value)).collect(),
            met: vec![false; conditions.len()],
            phases: phases.map(|phase| wire(phase, true)).collect(),
            assumptions: model.constraints.iter().map(|&node| wire(node, true)).collect(),
            broken: vec![0; model.constraints.len()],
            words: words.into_iter().map(|node| (node, Vec::new())).collect(),
            taken: 0,
            model,
            runs,
            drive,
            cycles,
        }
    }

    /// Runs some cycles, unless all have been run.
    pub fn go_on(&mut self, work: u32) -> bool {
        let left = self.cycles - self.taken;
        (0..left.min(1 + (u64::from(work) * PER_WORK / self.runs.cost().max(1)) as usize))
            .for_each(|_| self.cycle());
        left > 0
    }

    fn cycle(&mut self) {
        let (groups, tape) = (self.runs.fleet.groups, vec![NONE; self.runs.fleet.netlist.row_length()]);
        let Cycle { legal, .. } = self.runs.cycle(&mut self.drive, &tape, &vec![ALL; groups]);
        let fleet = &mut self.runs.fleet;
        let [values, phases, assumptions] =
            [&self.conditions, &self.phases, &self.assumptions].map(|it| fleet.get(it));
        let running =
            |group| (0..self.phases.len()).fold(legal[group], |rest, at| rest & !phases.at(at, group));
        let running = Vec::from_iter((0..groups).map(running));
        for (group, &running) in running.iter().enumerate() {
            self.met
                .iter_mut()
                .enumerate()
                .for_each(|(at, met)| *met |= values.at(at, group) & running != NONE);
            let broken = self.broken.iter_mut().enumerate();
            broken.for_each(|(at, broken)| *broken += u64::from(count(!assumptions.at(at, group))));
        }
        for (node, values) in
            self.words.iter_mut().filter(|it| it.1.is_empty() || self.taken.is_multiple_of(STRIDE))
        {
            let numbers = fleet.numbers(&Fleet::codes(fleet.netlist.wires(*node).iter()));
            values.extend(members(running[0]).map(|replica| numbers[replica]));
        }
        fleet.advance(&legal);
        self.taken += 1;
    }

    /// The places of the conditions that no run has met.
    pub fn unmet(&self) -> impl Iterator<Item = usize> {
        (0..self.met.len()).filter(|&place| !self.met[place])
    }

    /// For each assumption, in how many cycles of a hundred it kept a run from going on.
    pub fn broken_percent(&self) -> impl Iterator<Item = u32> {
        let all = (self.taken * self.runs.fleet.groups * REPLICAS).max(1) as u64;
        self.broken.iter().map(move |&broken| (100 * broken / all) as u32)
    }
}
