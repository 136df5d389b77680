//! VCD and FST. One scan finds the cycles, and another replays them, so no file is held as values.

mod cycles;
mod file;
mod scope;
mod screen;
mod values;

use cairn_model::{Bv, Design};

use crate::align::{self, End, Plan};
use crate::at::At;
use crate::names::Role;
use crate::replay::{Replayed, Row, replay};
use crate::words::{clip, count, list, missing};
use crate::{Fault, Imported, Observation, snapshot};
use cycles::{Cycles, RowEnd};
use file::File;
use scope::Found;
use values::Values;

const LATE: &str = "Inputs that change with an edge count with their new values, since only then do the \
                    registers agree. Wires are not compared.";

pub fn vcd(design: &Design, observation: &Observation, at: At) -> Result<Imported, Fault> {
    let bytes = observation.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(observation.bytes);
    import(design, observation, at, &File::open(bytes, screen::vcd(bytes)?)?)
}

pub fn fst(design: &Design, observation: &Observation, at: At) -> Result<Imported, Fault> {
    let (bytes, end) = screen::fst(observation.bytes)?;
    import(design, observation, at, &File::open(&bytes, end)?)
}

fn import(design: &Design, observation: &Observation, at: At, file: &File) -> Result<Imported, Fault> {
    let found = scope::find(design, &file.hierarchy, observation.scope, observation.is_snapshot)?;
    let mut notes = vec![format!(
        "The top module is the scope `{}`, where the file has {} of the design.",
        clip(&found.path),
        count(found.columns.len(), "signal")
    )];
    if !found.misfits.is_empty() {
        let misfits = list(found.misfits.keys());
        notes.push(format!("Signals have another width there than in the design: {misfits}."));
    }
    let wave = Wave { design, file, time: time(file, at)?, at, found };
    if observation.is_snapshot { wave.snapshot(notes) } else { wave.run(notes) }
}

/// The time that `at` gives, if any, in the file's unit.
fn time(file: &File, at: At) -> Result<Option<u64>, Fault> {
    let At::Femtoseconds(time) = at else { return Ok(None) };
    let no_unit = || Fault::At("it has no unit of time, so --at takes a cycle number".into());
    let tick = file.tick().ok_or_else(no_unit)?;
    let time = u64::try_from(time / tick).ok().filter(|&time| time <= file.end);
    time.map(Some)
        .ok_or_else(|| Fault::At(format!("--at is past its end, which is at {}", file.show(file.end))))
}

struct Wave<'a> {
    design: &'a Design,
    file: &'a File<'a>,
    found: Found<'a>,
    at: At,
    time: Option<u64>,
}

impl Wave<'_> {
    fn run(&self, mut notes: Vec<String>) -> Result<Imported, Fault> {
        if let Some(misfit) = self.found.misfit(self.design) {
            return Err(misfit);
        }
        let (row_end, sampling) = cycles::row_end(self)?;
        let (mut replayed, mut course) = self.replay(&row_end, false)?;
        // A C++ bench may set the inputs and the clock together, and the design then sees the new values.
        if replayed.registers_differ
            && matches!(row_end, RowEnd::Edge(..))
            && let Ok(late) = self.replay(&row_end, true)
            && late.0.disagreement.is_none()
        {
            (replayed, course) = late;
            course.insert(0, LATE.into());
        }
        notes.push(sampling);
        notes.extend(course);
        notes.extend(missing(&self.found.missing));
        let mut imported = replayed.imported(self.design, notes, false);
        imported.notes.push("Bits that are x or z in the file are not compared.".into());
        Ok(imported)
    }

    fn when(&self, cycles: &Cycles, row: usize) -> String {
        match cycles.ends.get(row) {
            Some(&end) => format!("before {}", self.file.show(end)),
            None => "at the end".into(),
        }
    }

    fn plan(&self, cycles: &Cycles) -> Result<Plan, Fault> {
        let end = match (self.at, self.time) {
            (At::Cycle(cycle), _) => End::Cycle(cycle),
            (_, Some(time)) => End::Row(cycles.ends.partition_point(|&end| end <= time)),
            _ => End::File,
        };
        let mut plan = align::plan(self.design, &cycles.outline, end, &|row| self.when(cycles, row))?;
        if let Some(gap) = cycles.gap.filter(|_| plan.rows[plan.cycles()] == cycles.ends.len()) {
            let what =
                format!("a clock becomes x or z at {}, as where dumping is turned off", self.file.show(gap));
            if self.time.is_some_and(|time| time > gap) {
                return Err(Fault::At(format!("it cannot be replayed as far as --at: {what}")));
            }
            plan.notes.push(format!("The replay ends early: {what}."));
        }
        Ok(plan)
    }

    fn replay(&self, row_end: &RowEnd, is_late: bool) -> Result<(Replayed, Vec<String>), Fault> {
        let cycles = cycles::cut(self, row_end, self.time, is_late)?;
        let plan = self.plan(&cycles)?;
        let replayed = replay(self.design, plan.cycles(), plan.phases.clone(), |take| {
            let columns =
                self.found.columns.iter().filter(|column| !is_late || column.place.role != Role::Wire);
            let (mut values, signals) = Values::new(None, columns);
            let (is_port, mut rows) = (values.ports(), plan.rows.iter().copied().enumerate().peekable());
            // Hands over the rows that end before `time`, and says whether more are to come.
            let mut give = |values: &Values, time: u128| {
                let end = |row: usize| {
                    cycles.ends.get(row).or(cycles.gap.as_ref()).map_or(u128::MAX - 1, |&end| end.into())
                };
                while let Some((cycle, row)) = rows.next_if(|&(_, row)| end(row) < time) {
                    let is_stand_in = cycle < plan.stand_ins || row == cycles.ends.len();
                    take(self.row(values, self.when(&cycles, row), is_stand_in));
                }
                rows.peek().is_some()
            };
            self.file.scan(&signals, |time, changes| {
                if is_late {
                    give(&values, time.into());
                    values.apply(changes.extract_if(.., |(variable, _)| is_port[*variable]));
                }
                let goes_on = give(&values, u128::from(time) + 1);
                values.apply(changes.drain(..));
                goes_on
            })?;
            give(&values, u128::MAX);
            Ok(())
        })?;
        Ok((replayed, plan.notes))
    }

    fn row(&self, values: &Values, when: String, is_stand_in: bool) -> Row {
        let mut samples = values.samples();
        // Taken as 0, an unknown reset would be active or not by its polarity.
        for sample in samples.iter_mut().filter(|sample| sample.value.is_blank()) {
            if let Some(reset) =
                self.design.symbols.resets().iter().find(|reset| reset.name == sample.place.name)
            {
                sample.value = Bv::from(!reset.active_high).into();
            }
        }
        Row { samples, when: Some(when), is_stand_in }
    }

    fn snapshot(&self, mut notes: Vec<String>) -> Result<Imported, Fault> {
        let time = match self.at {
            At::Cycle(cycle) => self.end_of(cycle, &mut notes)?,
            _ => self.time.unwrap_or(self.file.end),
        };
        let (mut values, signals) = Values::new(None, &self.found.columns);
        self.file.scan(&signals, |now, changes| {
            values.apply(changes.drain(..).filter(|_| now <= time));
            now <= time
        })?;
        notes.push(format!("The snapshot is the state at {}.", self.file.show(time)));
        snapshot::of_samples(self.design, &values.samples(), notes)
    }

    /// The last moment of a cycle. Cycles count as in a replay, or from the start if there can be none.
    fn end_of(&self, cycle: usize, notes: &mut Vec<String>) -> Result<u64, Fault> {
        let (row_end, _) = cycles::row_end(self)?;
        let cycles = cycles::cut(self, &row_end, None, false)?;
        let row = match self.plan(&cycles) {
            Ok(plan) => plan.rows[cycle],
            Err(fault @ Fault::At(_)) if cycle > 0 => return Err(fault),
            Err(_) => {
                notes.push("Cycles are counted from the start of the file.".into());
                cycle
            }
        };
        match cycles.ends.get(row).or(cycles.gap.as_ref().filter(|_| row == cycles.ends.len())) {
            Some(end) => Ok(end.saturating_sub(1)),
            None if cycles.outline.is_cut => Err(Fault::TooLong),
            None if row == cycles.ends.len() => Ok(self.file.end),
            None => Err(align::past_end(cycle, cycles.ends.len())),
        }
    }
}
