//! A run to the goal, and the edits that keep it one.

use std::collections::BTreeMap;
use std::ops::Range;

use cairn_sdk::backend::Job;
use cairn_sdk::model::{Trace, Value};
use cairn_search::shape::Shape;
use cairn_search::sim::{Sim, Slot, Snapshot};
use rustc_hash::FxHashMap;

const REGISTERS: usize = 48;
/// The cycles from one snapshot to the next.
const STRIDE: usize = 128;
/// How many of the next rows a shortcut tries in each cycle.
const LOOKAHEAD: usize = 4;

pub struct Path {
    sim: Sim,
    goal: Slot,
    /// The counters and control registers, which tell where a run is. Data does not.
    registers: Vec<Slot>,
    initial: BTreeMap<usize, Value>,
    rows: Vec<u64>,
    snapshots: Vec<Snapshot>,
    /// The registers' values in each cycle.
    places: Vec<u64>,
}

impl Path {
    pub fn new(job: &Job, trace: &Trace) -> Path {
        let (mut sim, shape) = (Sim::new(job.model, [job.goal]), Shape::new(job.model, [job.goal]));
        let registers = shape.progress().chain(shape.control.iter().copied());
        sim.begin(&trace.initial);
        let mut path = Path {
            goal: sim.slot(job.goal).expect("the goal is one bit"),
            registers: registers.filter_map(|node| sim.slot(node)).take(REGISTERS).collect(),
            initial: trace.initial.clone(),
            rows: sim.rows(trace),
            snapshots: vec![sim.snapshot()],
            places: Vec::new(),
            sim,
        };
        path.survey(0);
        path
    }

    pub fn cycles(&self) -> usize {
        self.rows.len() / self.sim.row_length()
    }

    pub fn registers(&self) -> usize {
        self.registers.len()
    }

    pub fn trace(&self) -> Trace {
        self.sim.trace(&self.initial, &self.rows)
    }

    /// Leaves out some cycles, if the goal is still reached.
    pub fn cut(&mut self, cycles: Range<usize>) -> bool {
        cycles.is_empty() || {
            self.go_to(cycles.start);
            self.finish(cycles, Vec::new())
        }
    }

    /// Walks some cycles again. In each it takes the row that leads to the latest place on the old run.
    /// Says whether the goal is still reached.
    pub fn shortcut(&mut self, cycles: Range<usize>, ignored: &[usize]) -> bool {
        if cycles.is_empty() {
            return true;
        }
        let heeded: Vec<usize> = (0..self.registers.len()).filter(|place| !ignored.contains(place)).collect();
        let hash = |value: &dyn Fn(usize) -> u64| {
            let mix = |mixed: u64, &at: &usize| {
                (mixed.rotate_left(23) ^ value(at)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            };
            heeded.iter().fold(1, mix)
        };
        let place = |cycle: usize| (hash(&|at| self.places[cycle * self.registers.len() + at]), cycle);
        let latest: FxHashMap<u64, usize> = (cycles.start..=cycles.end).map(place).collect();
        self.go_to(cycles.start);
        let Path { sim, registers, rows, .. } = self;
        let (width, mut cycle, mut taken) = (sim.row_length(), cycles.start, Vec::new());
        let here = |sim: &Sim| latest.get(&hash(&|at| sim.word(registers[at]))).copied().unwrap_or(0);
        cycle = cycle.max(here(sim));
        while cycle < cycles.end {
            let (state, mut best) = (sim.snapshot(), None::<(usize, Vec<u64>, Snapshot)>);
            let coming: Vec<&[u64]> = rows[cycle * width..].chunks(width).take(LOOKAHEAD).collect();
            let mut merged: Vec<u64> =
                coming[0].iter().zip(coming[1]).map(|(this, next)| this | next).collect();
            merged[width - 1] = 0;
            let choices = || coming.iter().copied().chain([&merged[..]]);
            for (number, row) in choices().enumerate() {
                if choices().take(number).any(|earlier| earlier == row) {
                    continue;
                } else if number > 0 {
                    sim.restore(&state);
                }
                let mut row = row.to_vec();
                sim.adapt(&mut row);
                if sim.apply(&row) {
                    sim.advance();
                    let reached = here(sim).max(if number == 0 { cycle + 1 } else { 0 });
                    if reached > best.as_ref().map_or(cycle, |best| best.0) {
                        best = Some((reached, row, sim.snapshot()));
                    }
                }
            }
            let Some((reached, row, state)) = best else { return false };
            sim.restore(&state);
            taken.extend(row);
            cycle = reached;
        }
        taken.len() == cycles.len() * width || self.finish(cycles, taken)
    }

    /// Puts `taken` in the place of some cycles, if the later rows lead from the simulator's state to the
    /// goal. Rows that have become illegal are left out.
    fn finish(&mut self, cycles: Range<usize>, mut taken: Vec<u64>) -> bool {
        let (width, mut row) = (self.sim.row_length(), Vec::new());
        for old in self.rows[cycles.end * width..].chunks(width) {
            old.clone_into(&mut row);
            self.sim.adapt(&mut row);
            if !self.sim.apply(&row) {
                continue;
            }
            taken.extend(&row);
            if self.sim.word(self.goal) != 0 {
                self.rows.splice(cycles.start * width.., taken);
                self.survey(cycles.start);
                return true;
            }
            self.sim.advance();
        }
        false
    }

    fn go_to(&mut self, cycle: usize) {
        self.sim.restore(&self.snapshots[cycle / STRIDE]);
        for row in self.rows.chunks(self.sim.row_length()).take(cycle).skip(cycle / STRIDE * STRIDE) {
            self.sim.apply(row);
            self.sim.advance();
        }
    }

    /// Notes the snapshots and places again from some cycle on, and ends the run where it first meets the goal.
    fn survey(&mut self, changed: usize) {
        let (first, width) = (changed / STRIDE * STRIDE, self.sim.row_length());
        self.go_to(first);
        self.snapshots.truncate(first / STRIDE);
        self.places.truncate(first * self.registers.len());
        for cycle in first..self.cycles() {
            self.snapshots.extend(cycle.is_multiple_of(STRIDE).then(|| self.sim.snapshot()));
            self.places.extend(self.registers.iter().map(|&slot| self.sim.word(slot)));
            self.sim.apply(&self.rows[cycle * width..][..width]);
            self.sim.note(&mut self.rows[cycle * width..][..width]);
            if self.sim.word(self.goal) != 0 {
                return self.rows.truncate((cycle + 1) * width);
            }
            self.sim.advance();
        }
    }
}
