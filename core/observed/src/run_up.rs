//! Free clocks during reset.
//!
//! A model may assume that each changes in every step of its reset, so that all domains see it. No
//! bench does that, so those steps get clocks that do, and that end at the file's levels.

use cairn_model::{Design, cone};

use crate::logic::Logic;
use crate::names::{Role, Sample, clocks, is_within, ports};
use crate::replay::Row;

pub struct RunUp<'d> {
    clocks: Vec<&'d str>,
    /// The steps of reset, until they are handed on.
    steps: Option<usize>,
    rows: Vec<Row>,
    pub is_made_up: bool,
}

impl<'d> RunUp<'d> {
    pub fn new(design: &'d Design) -> RunUp<'d> {
        let Design { model, symbols } = design;
        let clocks = clocks(design).iter();
        let clocks: Vec<_> = clocks.filter(|(_, period)| period.is_none()).map(|(name, _)| &**name).collect();
        let levels = ports(design).iter().filter(|port| clocks.contains(&&*port.name));
        let is_assumed = |phase| {
            let read = cone::combinational(model, model.constraints.iter().copied());
            read.contains(&phase) && levels.clone().any(|port| read.contains(&port.node))
        };
        let reset = symbols.reset().filter(|reset| !clocks.is_empty() && is_assumed(reset.phase));
        RunUp { steps: reset.map(|reset| reset.cycles as usize), clocks, rows: Vec::new(), is_made_up: false }
    }

    /// Hands a row on, but holds back those of reset until it has the next.
    pub fn pass(&mut self, row: Row, take: &mut dyn FnMut(Row)) {
        let Some(steps) = self.steps else { return take(row) };
        self.rows.push(row);
        if self.rows.len() > steps {
            self.flush(take);
        }
    }

    pub fn flush(&mut self, take: &mut dyn FnMut(Row)) {
        let is_clock = |sample: &&mut Sample| {
            sample.place.role == Role::Port
                && self.clocks.iter().any(|clock| is_within(&sample.place.name, clock))
        };
        let mut later: Vec<Logic> = Vec::new();
        for row in self.rows.iter_mut().rev() {
            let mut levels = Vec::new();
            for (place, sample) in row.samples.iter_mut().filter(is_clock).enumerate() {
                let level =
                    later.get(place).map_or_else(|| sample.value.or_zero().clone().into(), Logic::inverted);
                self.is_made_up |= level.or_zero() != sample.value.or_zero();
                sample.value = level.clone();
                levels.push(level);
            }
            later = levels;
        }
        let last = self.rows.pop();
        self.rows
            .drain(..)
            .for_each(|row| take(Row { is_stand_in: row.is_stand_in || self.is_made_up, ..row }));
        last.into_iter().for_each(take);
        self.steps = None;
    }
}
