//! The present value of each column, while a waveform is scanned.

use std::collections::BTreeMap;

use wellen::SignalRef;

use super::scope::Column;
use crate::logic::Logic;
use crate::names::{Role, Sample};

pub struct Values<'c> {
    /// The columns, each with its variable's index in `values`.
    columns: Vec<(&'c Column, usize)>,
    values: Vec<Option<Logic>>,
}

impl<'c> Values<'c> {
    /// Blank values for the columns, and the variables to scan. `clock` comes first among those.
    pub fn new(
        clock: Option<SignalRef>,
        columns: impl IntoIterator<Item = &'c Column>,
    ) -> (Values<'c>, Vec<SignalRef>) {
        let (mut signals, mut places) = (Vec::new(), BTreeMap::new());
        let mut place = |signal| {
            *places.entry(signal).or_insert_with(|| {
                signals.push(signal);
                signals.len() - 1
            })
        };
        clock.into_iter().for_each(|clock| _ = place(clock));
        let columns = columns.into_iter().map(|column| (column, place(column.signal))).collect();
        (Values { columns, values: vec![None; signals.len()] }, signals)
    }

    pub fn apply(&mut self, changes: impl IntoIterator<Item = (usize, Logic)>) {
        changes.into_iter().for_each(|(place, value)| self.values[place] = Some(value));
    }

    pub fn clock(&self) -> Option<bool> {
        self.values[0].as_ref().and_then(Logic::level)
    }

    pub fn get(&self, column: usize) -> Logic {
        let (Column { low, place, .. }, variable) = self.columns[column];
        // A damaged file may give one variable two widths.
        let value = self.values[variable].as_ref().filter(|value| low + place.width <= value.width());
        value.map_or_else(|| Logic::blank(place.width), |value| value.part(*low, place.width))
    }

    /// Whether a port is read from each variable.
    pub fn ports(&self) -> Vec<bool> {
        let mut is_port = vec![false; self.values.len()];
        let ports = self.columns.iter().filter(|(column, _)| column.place.role == Role::Port);
        ports.for_each(|(_, variable)| is_port[*variable] = true);
        is_port
    }

    /// The samples of every port, and of each other column that has a 0 or a 1.
    pub fn samples(&self) -> Vec<Sample> {
        let columns = self.columns.iter().enumerate();
        let all =
            columns.map(|(at, (column, _))| Sample { place: column.place.clone(), value: self.get(at) });
        all.filter(|sample| sample.place.role == Role::Port || !sample.value.is_blank()).collect()
    }
}
