//! Unique names from a file's symbols, any number of which may be the same.

use cairn_model::symbols::{Check, Location, Signal, Symbols};

use crate::naming::Taken;

/// Checks with unique names. A check with no symbol is named by `prefix` and its index.
pub fn checks<'s>(symbols: impl Iterator<Item = (&'s Option<String>, Location)>, prefix: char) -> Vec<Check> {
    let mut taken = Taken::default();
    let check = |(index, (symbol, at)): (usize, (&Option<String>, Location))| {
        let name = symbol.clone().unwrap_or_else(|| format!("{prefix}{index}"));
        Check { name: taken.take(name, '#'), at: Some(at), ..Check::default() }
    };
    symbols.enumerate().map(check).collect()
}

/// Adds signals under unique names. Where several share a symbol, an input or a state keeps it.
pub fn add_signals(symbols: &mut Symbols, mut named: Vec<(String, Signal)>) {
    named.sort_by_key(|(_, signal)| signal.kind);
    let mut taken = Taken::new(symbols.signals.keys().cloned());
    for (symbol, signal) in named {
        match symbols.signals.get_mut(&symbol) {
            Some(known) if known.node == signal.node => known.kind = known.kind.min(signal.kind),
            _ => drop(symbols.signals.insert(taken.take(symbol, '_'), signal)),
        }
    }
}
