//! AIGER as input.

use std::collections::BTreeMap;

use cairn_model::Design;
use cairn_model::aiger::{self, Item};
use cairn_model::symbols::{Declared, Interface, Kind, Location, Signal, Symbols, Type};

use super::names;
use crate::{Error, Source, decode};

/// The width of the widest word that gets a name. Wider words keep only the names of their bits.
const WIDEST_WORD: usize = 4096;

/// The names of each word's bits, the least significant first.
pub type Words = BTreeMap<String, Vec<String>>;

pub fn design(Source { path, bytes }: &Source) -> Result<Design, Error> {
    let parsed = match bytes.starts_with(b"aig") {
        true => aiger::parse(bytes),
        false => aiger::parse(decode(bytes).as_bytes()),
    };
    let parsed = parsed.map_err(|error| Error::Input(format!("{path}:{}: {}", error.line, error.message)))?;
    let at = |item: &Item| Location { file: path.clone(), line: item.line as u32 };
    let checks = |items: &[Item], prefix| names::checks(items.iter().map(|it| (&it.symbol, at(it))), prefix);
    let declared = |item: &Item, free_at_first, free_later| Declared {
        node: item.node,
        symbol: item.symbol.clone(),
        free_at_first,
        free_later,
    };
    let latches = parsed.latches.iter().zip(parsed.model.states());
    let mut symbols = Symbols {
        interface: Interface::Btor2 {
            inputs: parsed.inputs.iter().map(|input| declared(input, true, true)).collect(),
            states: latches.map(|(latch, state)| declared(latch, state.init.is_none(), false)).collect(),
            is_aiger: true,
        },
        assertions: checks(&parsed.bads, 'b'),
        assumptions: checks(&parsed.constraints, 'c'),
        ..Symbols::default()
    };
    let mut named = Vec::new();
    for (letter, kind, items) in [
        ('i', Kind::Input, &parsed.inputs),
        ('l', Kind::Register, &parsed.latches),
        ('o', Kind::Wire, &parsed.outputs),
    ] {
        for (index, item) in items.iter().enumerate() {
            let is_computed = kind == Kind::Register && item.node != parsed.model.states()[index].node;
            let kind = if is_computed { Kind::Wire } else { kind };
            let signal = |kind| Signal { node: item.node, kind, ty: Type::unsigned(1), at: Some(at(item)) };
            let by_place = signal(if item.symbol.is_some() { Kind::Wire } else { kind });
            symbols.signals.insert(format!("{letter}{index}"), by_place);
            // Yosys lists all of a latch's names in its one symbol.
            let mut aliases = item.symbol.iter().flat_map(|symbol| symbol.split_ascii_whitespace());
            named.extend(aliases.next().map(|name| (name.into(), signal(kind))));
            named.extend(aliases.map(|name| (name.into(), signal(Kind::Wire))));
        }
    }
    named.extend(hidden_states(&parsed));
    names::add_signals(&mut symbols, named);
    Ok(Design { model: parsed.model, symbols })
}

/// Names the states behind the latches that have a reset function.
fn hidden_states(parsed: &aiger::Parsed) -> impl Iterator<Item = (String, Signal)> {
    parsed.model.states().iter().enumerate().filter_map(|(index, state)| {
        let name = match parsed.latches.get(index) {
            Some(latch) if latch.node == state.node => return None,
            Some(_) => format!("l{index}$later"),
            None => "$started".into(),
        };
        Some((name, Signal { node: state.node, kind: Kind::Register, ty: Type::unsigned(1), at: None }))
    })
}

/// Finds the words: signals `name[0]`, `name[1]` and so on, with no gap and with no signal `name`.
pub fn words(symbols: &Symbols) -> Words {
    let mut counts = BTreeMap::new();
    for (word, _) in symbols.signals.keys().filter_map(|name| name.strip_suffix(']')?.rsplit_once('[')) {
        *counts.entry(word).or_insert(0) += 1;
    }
    let word = |(word, count): (&str, usize)| {
        let bits: Vec<_> = (0..count).map(|index| format!("{word}[{index}]")).collect();
        let is_whole = bits.iter().all(|bit| symbols.signals.contains_key(bit));
        (is_whole && !symbols.signals.contains_key(word)).then(|| (word.to_string(), bits))
    };
    let fits = |(word, count): &(&str, usize)| !word.is_empty() && (2..=WIDEST_WORD).contains(count);
    counts.into_iter().filter(fits).filter_map(word).collect()
}

/// Adds a signal for each word, so that a predicate can speak of a counter as a number.
pub fn name_words(Design { model, symbols }: &mut Design, words: Words) {
    for (word, bits) in words {
        let Signal { node, at, .. } = symbols.signals[&bits[0]].clone();
        let node = bits[1..].iter().fold(node, |low, bit| model.concat(symbols.signals[bit].node, low));
        let ty = Type::unsigned(bits.len() as u32);
        symbols.signals.insert(word, Signal { node, kind: Kind::Wire, ty, at });
    }
}
