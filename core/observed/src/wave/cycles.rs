//! Cuts a waveform into rows, from its clocks and resets alone.

use cairn_model::Bv;
use cairn_model::symbols::Interface;
use wellen::SignalRef;

use super::Wave;
use super::scope::{self, Column};
use super::values::Values;
use crate::align::{self, Outline};
use crate::logic::Logic;
use crate::names::{Role, Sample, clocks, is_within};
use crate::origin::{Through, origins};
use crate::words::{clip, list};
use crate::{Fault, MAX_CYCLES};

/// The length of a cycle in cairn's own waveforms, in nanoseconds.
const PERIOD: u64 = 10;

/// What ends a row.
pub enum RowEnd<'f> {
    /// The clock reaches this level.
    Edge(SignalRef, bool),
    /// One of these columns changes.
    Change(Vec<&'f Column>),
    /// cairn wrote the file, so it has a row in each period, also where no clock changes.
    Period,
}

pub struct Cycles {
    pub outline: Outline,
    /// The time at which each row ends.
    pub ends: Vec<u64>,
    /// The time at which a clock became `x`, as it does where dumping is turned off.
    pub gap: Option<u64>,
}

/// Decides what ends a row, and describes that in a sentence.
pub fn row_end<'f>(Wave { design, file, found, .. }: &'f Wave) -> Result<(RowEnd<'f>, String), Fault> {
    let lacks = |name| Fault::Misfit(format!("`{}` lacks the clock `{name}`", clip(&found.path)));
    let clocks = clocks(design);
    if let Some((name, _)) = clocks.iter().find(|(name, _)| found.missing.contains(&name.as_str())) {
        return Err(lacks(name));
    } else if let Some(clock) = scope::clock(design) {
        let signal = found.clock.ok_or_else(|| lacks(&clock.name))?;
        let note = format!("Values are sampled just before each `{clock}`.");
        return Ok((RowEnd::Edge(signal, clock.rising), note));
    } else if file.hierarchy.version() == "cairn" && file.tick() == Some(1_000_000) {
        let note = format!("A cycle lasts {PERIOD}ns, as in every waveform that cairn writes.");
        return Ok((RowEnd::Period, note));
    } else if let Interface::Btor2 { .. } = design.symbols.interface {
        return Err(Fault::Misfit(
            "this model has no clock by which to sample a waveform; give a witness".into(),
        ));
    }
    // An input that gates a clock or opens a latch acts at once. Declared periods leave no step for that.
    let (model, is_free) = (&design.model, align::periodic(design).is_empty());
    let is_trigger = |column: &&Column| {
        let sample = Sample { place: column.place.clone(), value: Logic::blank(column.place.width) };
        let is_ahead = || {
            let sources = |bits| origins(model, bits, Through::Nothing).into_iter();
            let earlier = sources(sample.bits()).filter_map(|bits| bits.before(model));
            earlier.flat_map(sources).any(|bits| model.as_state(bits.node).is_none())
        };
        design.symbols.steps.is_none()
            || clocks.iter().any(|(name, _)| is_within(&column.place.name, name))
            || is_free && is_ahead()
    };
    let triggers: Vec<_> =
        found.columns.iter().filter(|column| column.place.role == Role::Port).filter(is_trigger).collect();
    let names = list(triggers.iter().map(|column| &column.place.name));
    Ok((RowEnd::Change(triggers), format!("Values are sampled just before each change among {names}.")))
}

/// Reads as far as the row that ends after `until`. With `is_late`, inputs count as they are after an edge.
pub fn cut(wave: &Wave, row_end: &RowEnd, until: Option<u64>, is_late: bool) -> Result<Cycles, Fault> {
    let Wave { design, file, found, .. } = wave;
    let ports = || found.columns.iter().filter(|column| column.place.role == Role::Port);
    let column = |name: &str| ports().find(|column| is_within(&column.place.name, name));
    let mut columns = Vec::new();
    let mut resets = Vec::new();
    for reset in design.symbols.resets() {
        resets.push(column(&reset.name).map(|_| (columns.len(), reset.active_high)));
        columns.extend(column(&reset.name));
    }
    columns.extend(align::periodic(design).iter().filter_map(|port| column(&port.name)));
    let periodic = resets.iter().flatten().count()..columns.len();
    let mut clock = None;
    match row_end {
        RowEnd::Edge(signal, _) => clock = Some(*signal),
        RowEnd::Change(triggers) => columns.extend(triggers),
        RowEnd::Period => {}
    }
    let triggers = periodic.end..columns.len();
    let is_clock = |at: &usize| clocks(design).iter().any(|(name, _)| columns[*at].place.name == *name);
    let clocks: Vec<_> = triggers.clone().filter(is_clock).collect();
    let (mut values, signals) = Values::new(clock, columns.iter().copied());

    let seen = |values: &Values| Levels {
        active: resets
            .iter()
            .map(|reset| reset.is_some_and(|(at, level)| values.get(at).level() == Some(level)))
            .collect(),
        levels: align::mask(periodic.clone().map(|at| values.get(at).level() == Some(true))),
        clock: clock.and_then(|_| values.clock()),
        has_clocks: clock.is_none_or(|_| values.clock().is_some())
            && clocks.iter().all(|&at| values.get(at).is_known()),
        triggers: triggers.clone().map(|at| values.get(at).or_zero().clone()).collect(),
    };
    let mut cycles = Cycles { outline: Outline::new(design), ends: Vec::new(), gap: None };
    let (mut before, mut has_begun) = (seen(&values), false);
    file.scan(&signals, |time, changes| {
        values.apply(changes.drain(..));
        let after = seen(&values);
        match *row_end {
            _ if before.has_clocks && !after.has_clocks && !cycles.ends.is_empty() => cycles.gap = Some(time),
            RowEnd::Edge(_, level)
                if has_begun && before.clock != Some(level) && after.clock == Some(level) =>
            {
                cycles.add(time, if is_late { &after } else { &before });
            }
            RowEnd::Change(_) if has_begun && before.triggers != after.triggers => cycles.add(time, &before),
            RowEnd::Period => cycles.add_periods(time, until, &before),
            _ => {}
        }
        if cycles.is_complete(until) {
            return false;
        }
        for (pulse, _) in cycles.outline.pulses.iter_mut().zip(&after.active).filter(|(_, active)| **active) {
            pulse.get_or_insert(cycles.ends.len());
        }
        (before, has_begun) = (after, true);
        true
    })?;
    if let RowEnd::Period = row_end {
        cycles.add_periods(file.end, until, &before);
    }
    if !cycles.is_complete(until) {
        cycles.outline.levels.push(before.levels);
    }
    Ok(cycles)
}

/// The clocks and resets at one time.
struct Levels {
    active: Vec<bool>,
    levels: u64,
    clock: Option<bool>,
    has_clocks: bool,
    triggers: Vec<Bv>,
}

impl Cycles {
    fn add(&mut self, time: u64, seen: &Levels) {
        let outline = &mut self.outline;
        outline.is_cut = outline.rows >= MAX_CYCLES;
        outline.rows += 1;
        outline.active.iter_mut().zip(&seen.active).for_each(|(rows, active)| rows.push(*active));
        outline.levels.push(seen.levels);
        self.ends.push(time);
    }

    fn add_periods(&mut self, time: u64, until: Option<u64>, seen: &Levels) {
        while (self.ends.len() as u64 + 1) * PERIOD <= time && !self.is_complete(until) {
            self.add((self.ends.len() as u64 + 1) * PERIOD, seen);
        }
    }

    fn is_complete(&self, until: Option<u64>) -> bool {
        let Outline { is_cut, active, pulses, .. } = &self.outline;
        // Cycles are counted from where reset ends, however early the replay is to stop.
        let is_reset =
            || pulses.iter().all(Option::is_some) && active.iter().all(|rows| rows.last() == Some(&false));
        self.gap.is_some()
            || *is_cut
            || until.zip(self.ends.last()).is_some_and(|(until, &last)| last > until) && is_reset()
    }
}
