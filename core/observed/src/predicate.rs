//! A snapshot in the language of waypoints.

use cairn_model::semantics::slice;
use cairn_model::symbols::{Kind, Type};
use cairn_model::{Bv, Design, Value};
use cairn_sva::{MAX_LENGTH, spell};

use crate::snapshot::named_states;

/// A snapshot as a predicate over the design's names, to serve as a waypoint. Of a memory it has the
/// words that differ from the rest. What does not fit a predicate's length is left out, words first.
pub fn predicate(design: &Design, values: &[(usize, Value)]) -> String {
    let names = named_states(design);
    let (mut registers, mut words) = (Vec::new(), Vec::new());
    for (name, value) in values.iter().filter_map(|(index, value)| Some((*names.get(index)?, value))) {
        let signal = &design.symbols.signals[name];
        match value {
            _ if signal.kind == Kind::Input => {}
            Value::Bv(value) => compare(spell(name), &signal.ty, value, &mut registers),
            Value::Array(array) => {
                for (address, word) in array.words() {
                    if let Some((indices, ty)) = subscripts(&signal.ty, word.width().into(), address) {
                        compare(spell(name) + &indices, ty, word, &mut words);
                    }
                }
            }
        }
    }
    // Printed anew, it may be a little longer.
    let mut room = MAX_LENGTH / 4 * 3;
    let fits = |term: &String| room.checked_sub(term.len() + 4).map(|left| room = left).is_some();
    let terms: Vec<_> = registers.into_iter().chain(words).filter(fits).collect();
    if terms.is_empty() { "1".into() } else { terms.join(" && ") }
}

/// Adds the terms that compare a signal with a value. An unpacked array has no value as a whole.
fn compare(name: String, ty: &Type, value: &Bv, terms: &mut Vec<String>) {
    let Type::Array { range, element, packed: false, .. } = ty else {
        return terms.push(format!("{name} == {value}"));
    };
    let width = element.width() as u32;
    for place in 0..value.width() / width {
        let index = range.right + i64::from(place) * (range.left - range.right).signum();
        let part = slice(value, (place + 1) * width - 1, place * width);
        compare(format!("{name}[{index}]"), element, &part, terms);
    }
}

/// The indices of a memory's word and its type, unless it lies outside the declared range.
fn subscripts<'t>(mut ty: &'t Type, word_width: u64, address: &Bv) -> Option<(String, &'t Type)> {
    let (mut text, mut rest) = (String::new(), address.to_u64()?);
    while let Type::Array { range, element, .. } = ty
        && (text.is_empty() || ty.width() > word_width)
    {
        let words = (element.width() / word_width).max(1);
        let place = Some(rest / words).filter(|&place| place < range.count())?;
        text += &format!("[{}]", range.low() + place as i64);
        (ty, rest) = (element, rest % words);
    }
    Some((text, ty))
}
