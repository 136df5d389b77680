//! Decides which row of a file each cycle of the model replays.
//!
//! The model's resets and its clocks with a period go their own way, so the file is shifted to fit.

use std::collections::BTreeMap;
use std::ops::Range;

use cairn_model::symbols::{Port, Reset};
use cairn_model::{Bv, Design, NodeId};

use crate::clock_sim::ClockSim;
use crate::names::{clocks, ports};
use crate::words::count;
use crate::{Fault, MAX_CYCLES, phases};

/// How far from the end of reset a start is looked for at which the clocks have the model's phase.
const SEARCH: usize = 512;

/// What the resets and clocks do in each row of a file.
pub struct Outline {
    pub rows: usize,
    /// Whether the file has more rows, which are over the limit.
    pub is_cut: bool,
    /// Whether each reset is active in each row.
    pub active: Vec<Vec<bool>>,
    /// The first row at some moment of which each reset is active.
    pub pulses: Vec<Option<usize>>,
    /// A bit for each of [`periodic`] in each row, and after the last if the file shows that.
    pub levels: Vec<u64>,
}

#[derive(Clone, Copy)]
pub enum End {
    File,
    Row(usize),
    Cycle(usize),
}

pub struct Plan {
    /// The row of each cycle, and the row that follows them.
    pub rows: Vec<usize>,
    /// How many of the first cycles stand in for a reset that the file holds too briefly.
    pub stand_ins: usize,
    /// The first value of each counter that gives a clock its phase, by the state's index.
    pub phases: BTreeMap<usize, Bv>,
    pub notes: Vec<String>,
}

/// The clocks that have a period. Any after the 64th are only compared.
pub fn periodic(design: &Design) -> Vec<&Port> {
    let clocks = clocks(design).iter().filter(|(_, period)| period.is_some());
    clocks.filter_map(|(name, _)| ports(design).iter().find(|port| port.name == *name)).take(64).collect()
}

pub fn mask(levels: impl Iterator<Item = bool>) -> u64 {
    levels.fold(0, |mask, level| mask << 1 | u64::from(level))
}

impl Outline {
    pub fn new(design: &Design) -> Outline {
        let resets = design.symbols.resets().len();
        let (active, pulses) = (vec![Vec::new(); resets], vec![None; resets]);
        Outline { rows: 0, is_cut: false, active, pulses, levels: Vec::new() }
    }

    /// The rows in which a reset is first held. A pulse between two samples has none.
    fn held(&self, place: usize, reset: &Reset) -> Result<Range<usize>, Fault> {
        let active = &self.active[place];
        let first =
            active.iter().position(|&active| active).or(self.pulses[place]).filter(|&row| row < self.rows);
        let first = first.ok_or_else(|| Fault::NoReset(reset.name.clone()))?;
        Ok(first..first + active[first..].iter().take_while(|&&active| active).count())
    }
}

impl Plan {
    pub fn cycles(&self) -> usize {
        self.rows.len() - 1
    }
}

/// Chooses the row of each cycle. `when` says where a row is in the file, as in `before 120ns`.
pub fn plan(
    design: &Design,
    outline: &Outline,
    end: End,
    when: &dyn Fn(usize) -> String,
) -> Result<Plan, Fault> {
    let resets = design.symbols.resets();
    if outline.rows == 0 {
        return Err(Fault::At("it has no whole cycle to replay".into()));
    }
    let held = resets.iter().enumerate().map(|(place, reset)| Ok((reset, outline.held(place, reset)?)));
    let held: Vec<_> = held.collect::<Result<_, Fault>>()?;
    let (mut start, mut padding) = start(&held, outline.rows);
    let mut phases = BTreeMap::new();
    if !periodic(design).is_empty() {
        let rated = phases::candidates(design, outline)
            .filter_map(|phases| Some((Walker::new(design, outline, &phases).start(&held, start)?, phases)));
        let best = rated.min_by_key(|(fit, _)| *fit).ok_or_else(|| Fault::Periods(when(start)))?;
        (start, padding, phases) = (best.0.start, 0, best.1);
    }
    let mut walker = Walker::new(design, outline, &phases);

    let (last, most) = match end {
        End::File => (outline.rows, MAX_CYCLES + 1),
        End::Row(row) => (row, MAX_CYCLES + 1),
        End::Cycle(cycle) => (outline.rows, cycle.min(MAX_CYCLES + 1)),
    };
    if most == 0 || last <= start {
        return Err(Fault::At(format!("--at leaves no cycle to replay: cycle 0 is the one {}", when(start))));
    }
    let mut rows = vec![start; padding.min(most)];
    rows.extend(walker.walk(start, last, most - rows.len()).map_err(|row| Fault::Periods(when(row)))?);
    let (cycles, next) = (rows.len() - 1, rows[rows.len() - 1]);
    match end {
        _ if cycles > MAX_CYCLES => return Err(Fault::TooLong),
        End::Cycle(cycle) if cycle == cycles => {}
        End::Row(row) if row < outline.rows => {}
        _ if outline.is_cut => return Err(Fault::TooLong),
        End::Cycle(cycle) => return Err(past_end(cycle, cycles)),
        _ => {}
    }

    let mut notes = Vec::new();
    for ((reset, rows_held), active) in held.iter().zip(&outline.active) {
        if let Some(row) = (rows_held.end..next).find(|&row| active[row]).filter(|_| !reset.returns) {
            return Err(Fault::ResetReturns { name: reset.name.clone(), when: when(row), flag: flag(reset) });
        }
        notes.extend(describe(reset, rows_held, &rows, outline.rows));
    }
    if start > 0 {
        notes.push(format!(
            "Cycle 0 is the one {}, and the replay leaves out the file's {} before it.",
            when(start),
            count(start, "cycle")
        ));
    }
    if padding > 0 {
        let more = count(padding, "more cycle");
        notes.push(format!("The inputs of cycle 0 are repeated for {more} of reset."));
    }
    let longest = design.symbols.reset().map_or(0, |reset| reset.cycles as usize);
    let outlasts = held.iter().any(|(reset, held)| lag(reset, held, &rows).is_some_and(|lag| lag < 0));
    Ok(Plan { rows, stand_ins: if padding > 0 || outlasts { longest } else { 0 }, phases, notes })
}

pub fn past_end(cycle: usize, cycles: usize) -> Fault {
    Fault::At(format!("--at {cycle} is past its end: it has {}", count(cycles, "cycle")))
}

/// The first row, and how often it comes again before the file goes on. No reset ends later in the
/// model than in the file, so that nothing which the bench does after it is lost.
fn start(held: &[(&Reset, Range<usize>)], rows: usize) -> (usize, usize) {
    let Some(first) = held.iter().map(|(_, held)| held.start).min() else { return (0, 0) };
    let latest = |(reset, held): &(&Reset, Range<usize>)| match held.end as i64 - i64::from(reset.cycles) {
        row if held.end == rows => row.max(first as i64),
        row => row,
    };
    match held.iter().map(latest).min().unwrap_or(0) {
        row if row < first as i64 => (first, (first as i64 - row) as usize),
        _ if held.iter().all(|(reset, _)| !reset.is_usually_once()) => (first, 0),
        row => (row as usize, 0),
    }
}

/// How many cycles after the model the file ends a reset, of those that the model cannot follow.
fn lag(reset: &Reset, held: &Range<usize>, rows: &[usize]) -> Option<i64> {
    let lag = rows.iter().position(|&row| row >= held.end)? as i64 - i64::from(reset.cycles);
    Some(if reset.returns { lag.min(0) } else { lag })
}

fn describe(reset: &Reset, held: &Range<usize>, rows: &[usize], all: usize) -> Option<String> {
    let (name, cycles) = (&reset.name, reset.cycles as usize);
    let lengths = format!(
        "The file holds the reset `{name}` for {}, and the model for {cycles}",
        count(held.len(), "cycle")
    );
    match lag(reset, held, rows) {
        _ if held.end == all && held.len() > cycles => {
            Some(format!("The reset `{name}` stays active to the end of what is read; check its polarity."))
        }
        _ if held.is_empty() => Some(format!("The file's reset `{name}` is a pulse within one cycle.")),
        Some(0) if held.len() == cycles || !reset.is_usually_once() => None,
        Some(0) => Some(format!("{lengths}; they are aligned where it ends.")),
        Some(lag) if lag > 0 => Some(format!(
            "{lengths}, which ends it {} earlier; `--reset {}` would let it follow the file.",
            count(lag as usize, "cycle"),
            flag(reset)
        )),
        Some(lag) if held.len() >= cycles => {
            Some(format!("{lengths}, which ends it {} later.", count(-lag as usize, "cycle")))
        }
        _ => (held.end < all).then(|| format!("{lengths}.")),
    }
}

fn flag(reset: &Reset) -> String {
    if reset.active_high { format!("{}:free", reset.name) } else { format!("'!{}:free'", reset.name) }
}

/// A walk through the rows in step with the model's clocks.
struct Walker<'a> {
    outline: &'a Outline,
    clocks: Vec<NodeId>,
    clock_sim: ClockSim<'a>,
    /// The clocks' levels in the cycles so far.
    wanted: Vec<u64>,
}

/// How well the model follows a file from one row on. Less is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    /// How far the model's resets end from where the file's do.
    lag: u64,
    is_before_reset: bool,
    start: usize,
    /// The cycles in which the file does not move on.
    waits: usize,
}

impl<'a> Walker<'a> {
    fn new(design: &'a Design, outline: &'a Outline, phases: &BTreeMap<usize, Bv>) -> Walker<'a> {
        let clocks: Vec<_> = periodic(design).iter().map(|port| port.node).collect();
        let clock_sim = ClockSim::new(&design.model, clocks.clone(), phases);
        Walker { outline, clocks, clock_sim, wanted: Vec::new() }
    }

    fn wanted(&mut self, cycle: usize) -> u64 {
        while self.wanted.len() <= cycle {
            self.wanted.push(mask(self.clocks.iter().map(|&clock| self.clock_sim.holds(clock))));
            self.clock_sim.advance();
        }
        self.wanted[cycle]
    }

    /// The row of each cycle and the next, or else the first row that the clocks cannot follow. A
    /// row lasts several cycles where no clock of the model changes.
    fn walk(&mut self, mut row: usize, last: usize, most: usize) -> Result<Vec<usize>, usize> {
        let levels = &self.outline.levels;
        if levels[row] != self.wanted(0) {
            return Err(row);
        }
        let mut rows = vec![row];
        while row < last && rows.len() <= most {
            let wanted = self.wanted(rows.len());
            match levels.get(row + 1) {
                Some(&next) if next != wanted && levels[row] == wanted => {}
                Some(&next) if next != wanted => return Err(row + 1),
                _ => row += 1,
            }
            rows.push(row);
        }
        Ok(rows)
    }

    /// The row to start from: of those about `near` where the clocks are as in cycle 0, the best for the resets.
    /// A reset had better end late than early, since a bench often ends it just after an edge.
    fn start(&mut self, held: &[(&Reset, Range<usize>)], near: usize) -> Option<Fit> {
        let (rows, first) = (self.outline.rows, held.iter().map(|(_, held)| held.start).min().unwrap_or(0));
        let most = held.iter().map(|(reset, _)| reset.cycles as usize).max().unwrap_or(0).min(MAX_CYCLES)
            + 2 * SEARCH;
        let latest =
            held.iter().map(|(_, held)| held.end).min().unwrap_or(rows - 1).min(rows - 1).min(near + SEARCH);
        let rated = (near.saturating_sub(SEARCH)..=latest).filter_map(|start| {
            let walk = self.walk(start, rows, most).ok()?;
            let lags = held.iter().map(|(reset, held)| match lag(reset, held, &walk) {
                None if reset.returns || held.end == rows => 0,
                lag => lag.map_or(u32::MAX.into(), |lag| 2 * lag.unsigned_abs() + u64::from(lag > 0)),
            });
            let waits = walk.windows(2).filter(|pair| pair[0] == pair[1]).count();
            Some(Fit { lag: lags.sum(), is_before_reset: start < first, start, waits })
        });
        rated.min()
    }
}
