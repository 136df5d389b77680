//! The phases at which the clocks with a period may follow a file.

use std::collections::BTreeMap;

use cairn_model::{Bv, Design, cone};

use crate::align::{Outline, periodic};

/// The most combinations of phases that are tried.
const MOST: usize = 1024;

/// The first values to try for the counters of the clocks whose phase is open, by the states' indices. They begin with
/// the phases of a file that has a row for each step.
pub fn candidates(design: &Design, outline: &Outline) -> impl Iterator<Item = BTreeMap<usize, Bv>> + use<> {
    let (model, clocks) = (&design.model, periodic(design));
    let counter = |(place, port): (usize, &&cairn_model::symbols::Port)| {
        let mut states =
            cone::influence(model, [port.node]).into_iter().filter_map(|it| model.as_state(it.0));
        let state = states.find(|&at| model.states()[at].init.is_none())?;
        let (_, half) = design.symbols.steps.as_ref()?.clocks.iter().find(|(name, _)| *name == port.name)?;
        let rise = outline.levels.iter().position(|levels| levels >> (clocks.len() - 1 - place) & 1 == 1);
        Some((state, model.width(model.states()[state].node), u64::from((*half)?), rise.unwrap_or(1) as u64))
    };
    let counters: Vec<_> = clocks.iter().enumerate().filter_map(counter).collect();
    let combinations = counters.iter().fold(1u64, |all, (_, _, half, _)| all.saturating_mul(2 * half));
    let numbers = [None].into_iter().chain((0..combinations).take(MOST).map(Some));
    numbers.map(move |mut number| {
        let first = |&(state, width, half, rise): &(usize, u32, u64, u64)| {
            let rise = number.map_or(rise, |number| (number % (2 * half) + half - 1) % (2 * half) + 1);
            number = number.map(|number| number / (2 * half));
            (state, Bv::new(width, half.wrapping_sub(rise) & ((1 << width) - 1)))
        };
        counters.iter().map(first).collect()
    })
}
