//! The bare state that a file shows at one time.

use std::collections::BTreeMap;

use cairn_model::{Bv, Design, Value};

use crate::logic::Logic;
use crate::names::{Role, Sample, is_made_up, is_stored};
use crate::origin::{Through, origins, stored_states};
use crate::words::{count, list};
use crate::{Fault, Imported, Start};

/// The states that stand for something in the sources, by their indices.
pub fn named_states(design: &Design) -> BTreeMap<usize, &str> {
    let names =
        design.symbols.names().into_iter().filter(|(_, name)| is_stored(name) || !is_made_up(design, name));
    names.filter_map(|(node, name)| Some((design.model.as_state(node)?, name))).collect()
}

/// The snapshot of a replay's state. It leaves out the monitors, as a waveform would.
pub fn of_state(design: &Design, state: Vec<Value>) -> Vec<(usize, Value)> {
    let (names, named) = (design.symbols.names(), named_states(design));
    let is_kept =
        |index: usize| named.contains_key(&index) || !names.contains_key(&design.model.states()[index].node);
    state.into_iter().enumerate().filter(|(index, _)| is_kept(*index)).collect()
}

pub fn of_samples(design: &Design, samples: &[Sample], mut notes: Vec<String>) -> Result<Imported, Fault> {
    let (model, stored) = (&design.model, stored_states(design));
    let mut shown: BTreeMap<(usize, Option<Bv>), Logic> = BTreeMap::new();
    for sample in samples {
        let through =
            if sample.place.role == Role::Register { Through::Bypass(&stored) } else { Through::Nothing };
        for bits in origins(model, sample.bits(), through).into_iter().filter(|bits| !bits.value.is_blank()) {
            if let Some(index) = model.as_state(bits.node) {
                let value =
                    shown.entry((index, bits.word)).or_insert_with(|| Logic::blank(model.width(bits.node)));
                value.learn(bits.low, &bits.value);
            }
        }
    }
    let mut values = BTreeMap::new();
    for ((index, word), value) in
        shown.into_iter().filter(|((_, word), value)| word.is_some() || value.is_known())
    {
        let zero = || Value::zero(model.sort(model.states()[index].node));
        match (values.entry(index).or_insert_with(zero), word) {
            (Value::Array(array), Some(word)) => array.write(word, value.or_zero().clone()),
            (whole, _) => *whole = Value::Bv(value.or_zero().clone()),
        }
    }

    let (given, open): (Vec<_>, Vec<_>) =
        named_states(design).into_iter().partition(|(index, _)| values.contains_key(index));
    if given.is_empty() {
        return Err(Fault::Misfit("it has a value for none of the design's registers at that time".into()));
    }
    let all = count(given.len() + open.len(), "register");
    notes.push(format!("The snapshot gives {} of {all}.", given.len()));
    if !open.is_empty() {
        let names = list(open.iter().map(|(_, name)| name.replace("$stored", "")));
        notes
            .push(format!("Those that the file lacks, or that have an x or z, may have any value: {names}."));
    }
    if values.values().any(|value| value.sort().is_array()) {
        notes.push(
            "In a memory that the file shows, missing words and bits that are x or z are taken as 0.".into(),
        );
    }
    Ok(Imported { start: Start::Snapshot(values.into_iter().collect()), notes, disagreement: None })
}
