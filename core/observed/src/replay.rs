//! Runs the model beside a file: takes from it what the model leaves open, and compares the rest.

use std::collections::{BTreeMap, BTreeSet};

use cairn_model::btor2::witness;
use cairn_model::{Bv, Design, Interpreter, NodeId, PackedTrace, Trace, Value};

use crate::align::past_end;
use crate::names::{Role, Sample, is_made_up};
use crate::open::Open;
use crate::origin::{Bits, Through, origins, stored_states};
use crate::run_up::RunUp;
use crate::words::{clip, count, list};
use crate::{Fault, Imported, MAX_CYCLES, MAX_VALUES, Start, snapshot};

/// The most rounds of choosing a cycle's open values. One value may decide which way leads to the next.
const ROUNDS: usize = 4;

/// The most values that a witness or an `initial.csv` may give for one cycle.
pub const MAX_SAMPLES: usize = 1_000_000;

/// The most nodes that are computed in all cycles of a stimulus whose rows last for many.
const MAX_COMPUTED: usize = 1 << 36;

/// The samples that a file has for one cycle, in the order of their roles.
#[derive(Clone, Default)]
pub struct Row {
    pub samples: Vec<Sample>,
    /// Where the row is in the file, such as `before 120ns`.
    pub when: Option<String>,
    /// Whether the row only stands in for a cycle that the file lacks, and so is not compared.
    pub is_stand_in: bool,
}

pub struct Replayed {
    trace: PackedTrace,
    /// The state that follows the last cycle.
    end: Vec<Value>,
    notes: Vec<String>,
    pub disagreement: Option<String>,
    /// Whether a register differs in some cycle, and not just a wire.
    pub registers_differ: bool,
}

pub fn most_cycles(Design { model, .. }: &Design) -> usize {
    let values: usize = model.inputs().iter().map(|&input| model.width(input).div_ceil(64) as usize).sum();
    MAX_CYCLES.min(MAX_VALUES / values.max(1))
}

pub fn check_length(design: &Design, cycles: usize) -> Result<(), Fault> {
    match most_cycles(design) {
        most if cycles <= most => Ok(()),
        MAX_CYCLES => Err(Fault::TooLong),
        most => Err(Fault::TooManyValues(most)),
    }
}

/// Replays a file. `rows` hands over a row for each cycle, and one more if it has one, and may be called twice. `fills`
/// has first values for whole memories, and for the counters that give clocks their phases.
pub fn replay(
    design: &Design,
    cycles: usize,
    fills: BTreeMap<usize, Bv>,
    mut rows: impl FnMut(&mut dyn FnMut(Row)) -> Result<(), Fault>,
) -> Result<Replayed, Fault> {
    check_length(design, cycles)?;
    let mut open = Open::new(&design.model, fills);
    loop {
        let mut replay = Replay {
            design,
            stored: stored_states(design),
            run: Interpreter::new(&design.model, &BTreeMap::new()),
            open,
            inputs: Vec::new(),
            blurred: BTreeMap::new(),
            disagreement: None,
            registers_differ: false,
        };
        let mut held: Option<Row> = None;
        let mut take = |next| {
            if let Some(row) = held.take().filter(|_| replay.inputs.len() < cycles) {
                replay.cycle(&row, Some(&next));
            }
            held = Some(next);
        };
        let mut run_up = RunUp::new(design);
        rows(&mut |row| run_up.pass(row, &mut take))?;
        run_up.flush(&mut take);
        if let Some(row) = held.filter(|_| replay.inputs.len() < cycles) {
            replay.cycle(&row, None);
        }
        if !replay.open.is_stale {
            let mut replayed = replay.finish();
            let note = "During reset the free clocks change in every step, as the model assumes.";
            replayed.notes.extend(run_up.is_made_up.then(|| note.into()));
            return Ok(replayed);
        }
        open = replay.open.again();
    }
}

struct Replay<'d> {
    design: &'d Design,
    stored: BTreeSet<NodeId>,
    run: Interpreter<'d>,
    open: Open<'d>,
    inputs: Vec<Vec<Bv>>,
    /// The ports that were `x` or `z`, each with the last cycle in which it was.
    blurred: BTreeMap<String, usize>,
    disagreement: Option<String>,
    registers_differ: bool,
}

fn of_role(row: &Row, role: Role) -> impl Iterator<Item = &Sample> {
    row.samples.iter().filter(move |sample| sample.place.role == role)
}

impl Replay<'_> {
    fn cycle(&mut self, row: &Row, next: Option<&Row>) {
        let (model, cycle) = (&self.design.model, self.inputs.len());
        self.open.begin_cycle();
        for sample in of_role(row, Role::Port) {
            self.learn(origins(model, sample.bits(), Through::Gates));
            if !sample.value.is_known() {
                self.blurred.insert(sample.place.name.clone(), cycle);
            }
        }
        // A port that is a state gets its value one cycle ahead. After the last row it stays.
        for sample in of_role(next.unwrap_or(row), Role::Port) {
            let sources = origins(model, sample.bits(), Through::Gates);
            for bits in sources.into_iter().filter_map(|bits| bits.before(model)) {
                let mut inputs = origins(model, bits, Through::Nothing);
                inputs.retain(|bits| model.as_state(bits.node).is_none());
                self.learn(inputs);
            }
        }
        let shown = row.samples.iter().filter(|_| cycle == 0 || !row.is_stand_in).map(Sample::bits);
        let registers =
            next.filter(|next| !next.is_stand_in).into_iter().flat_map(|next| of_role(next, Role::Register));
        let stored =
            registers.flat_map(|sample| origins(model, sample.bits(), Through::Bypass(&self.stored)));
        let wanted: Vec<_> = shown.chain(stored.filter_map(|bits| bits.before(model))).collect();
        self.open.evaluate(&mut self.run);
        if cycle == 0 || !wanted.iter().all(|bits| bits.hold(&self.run)) {
            self.mend(&wanted);
            if !row.is_stand_in {
                self.disagreement = self.disagreement.take().or_else(|| self.compare(row));
                self.registers_differ |= of_role(row, Role::Register).any(|sample| self.differs(sample));
            }
        }
        self.inputs.push(self.open.end_cycle(&self.run));
        self.run.advance();
    }

    fn learn(&mut self, origins: Vec<Bits>) -> bool {
        origins.into_iter().fold(false, |changed, bits| self.open.learn(bits) | changed)
    }

    /// Chooses open values so that more of `wanted` holds. Plain copies go first, being certain.
    fn mend(&mut self, wanted: &[Bits]) {
        let model = &self.design.model;
        if self.learn(wanted.iter().flat_map(|bits| origins(model, bits.clone(), Through::Nothing)).collect())
        {
            self.open.evaluate(&mut self.run);
        }
        for _ in 0..ROUNDS {
            let wrong = wanted.iter().filter(|bits| !bits.hold(&self.run));
            let causes =
                wrong.flat_map(|bits| origins(model, bits.clone(), Through::Chosen(&self.run))).collect();
            if !self.learn(causes) {
                break;
            }
            self.open.evaluate(&mut self.run);
        }
    }

    fn differs(&self, sample: &Sample) -> bool {
        !sample.bits().hold(&self.run) && !is_made_up(self.design, &sample.place.name)
    }

    fn compare(&self, row: &Row) -> Option<String> {
        let sample = row.samples.iter().find(|sample| self.differs(sample))?;
        Some(format!(
            "In cycle {}{}, `{}` is {} in the file and {} in the replay.",
            self.inputs.len(),
            row.when.as_ref().map(|when| format!(" ({when})")).unwrap_or_default(),
            sample.place.name,
            clip(&sample.value.to_string()),
            clip(&sample.bits().actual(&self.run).to_string()),
        ))
    }

    fn finish(self) -> Replayed {
        let Design { model, symbols } = self.design;
        let mut notes = Vec::new();
        if let Some(last) = self.blurred.values().max() {
            let inputs = list(self.blurred.keys());
            notes.push(format!(
                "An x or z on an input is taken as 0. That concerns {inputs}, last in cycle {last}."
            ));
        }
        let names = symbols.names();
        let states = model.states().iter().enumerate();
        let unseen = states.filter(|(index, state)| state.init.is_none() && !self.open.has_seen(*index));
        let unseen = unseen.filter_map(|(_, state)| names.get(&state.node));
        let unseen = unseen.map(|name| name.replace("$stored", "").replace("$start", ""));
        let unseen: Vec<_> = unseen.filter(|name| !is_made_up(self.design, name)).collect();
        if !unseen.is_empty() {
            let unseen = list(unseen);
            notes.push(format!(
                "Uninitialised state starts at 0 where the file has no value for it: {unseen}."
            ));
        }
        let trace = Trace { initial: self.open.initial(), inputs: self.inputs }.into();
        let Replay { run, disagreement, registers_differ, .. } = self;
        Replayed { trace, end: run.state(), notes, disagreement, registers_differ }
    }
}

impl Replayed {
    /// Makes each cycle last for so many more, and then ends the run after `at` cycles.
    pub fn lengthen(
        &mut self,
        design: &Design,
        more: &[usize],
        at: Option<usize>,
        is_snapshot: bool,
    ) -> Result<(), Fault> {
        let cycles = more.iter().fold(self.trace.inputs.len(), |all, &more| all.saturating_add(more));
        let most = (MAX_COMPUTED / design.model.node_count()).clamp(MAX_CYCLES, witness::MAX_CYCLES);
        if at.unwrap_or(cycles).min(cycles) > most {
            return Err(Fault::Limit(format!("{most} cycles of this design")));
        }
        let mut left = at.unwrap_or(cycles);
        if left > cycles {
            return Err(past_end(left, cycles));
        }
        let stretches = self.trace.inputs.iter().zip(more).map(|(row, more)| {
            let cycles = more.saturating_add(1).min(left);
            left -= cycles;
            (row, cycles)
        });
        self.trace.inputs = stretches.collect();
        if is_snapshot {
            let mut run = Interpreter::new(&design.model, &self.trace.initial);
            for inputs in self.trace.inputs.iter() {
                run.evaluate(&inputs);
                run.advance();
            }
            self.end = run.state();
        }
        Ok(())
    }

    pub fn imported(self, design: &Design, mut notes: Vec<String>, is_snapshot: bool) -> Imported {
        let Replayed { trace, end, disagreement, .. } = self;
        notes.push(format!("The replay has {}.", count(trace.inputs.len(), "cycle")));
        notes.extend(self.notes);
        let start =
            if is_snapshot { Start::Snapshot(snapshot::of_state(design, end)) } else { Start::Run(trace) };
        Imported { start, notes, disagreement }
    }
}
