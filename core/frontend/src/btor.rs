//! BTOR2 as input: names for its nodes.

use std::collections::{BTreeMap, BTreeSet};

use cairn_model::btor2::{self, Line};
use cairn_model::symbols::{Check, Interface, Kind, Location, Range, Signal, Symbols, Type};
use cairn_model::{Design, Sort};

use crate::naming::{unique, unique_check};
use crate::{Error, Source, decode};

pub fn read(source: &Source) -> Result<Design, Error> {
    let file = &source.path;
    let parsed = btor2::parse(&decode(&source.bytes))
        .map_err(|error| Error::Input(format!("{file}:{}: {}", error.line, error.message)))?;
    if parsed.bads.is_empty() {
        return Err(Error::Input(format!("{file} has no `bad` line, so there is no assertion to check")));
    }
    let at = |line: &Line| Location { file: file.clone(), line: line.number as u32 };
    let checks = |lines: &[Line], prefix: char| {
        let mut taken = BTreeSet::new();
        let check = |(index, line): (usize, &Line)| {
            let name = line.symbol.clone().unwrap_or_else(|| format!("{prefix}{index}"));
            Check { name: unique_check(name, &mut taken), at: Some(at(line)), ..Check::default() }
        };
        lines.iter().enumerate().map(check).collect()
    };
    let mut symbols = Symbols {
        assertions: checks(&parsed.bads, 'b'),
        assumptions: checks(&parsed.constraints, 'c'),
        ..Symbols::default()
    };

    let inputs = parsed.inputs.iter().map(|input| (input.node, Kind::Input));
    let states = parsed.states.iter().map(|state| (state.node, Kind::Register));
    let mut undeclared: BTreeMap<_, _> = inputs.chain(states).collect();
    let mut lines: Vec<_> = parsed.lines.iter().collect();
    lines.sort_by_key(|(_, line)| line.number);
    let mut named = Vec::new();
    let mut seen = BTreeSet::new();
    for (id, line) in lines {
        // The first line with a node makes it; a later one, such as an `output`, only names it.
        let declares = undeclared.remove(&line.node);
        if seen.insert(line.node) {
            symbols.origins.push((line.node, at(line)));
        }
        let ty = type_of(parsed.model.sort(line.node));
        let signal = |kind| Signal { node: line.node, kind, ty: ty.clone(), at: Some(at(line)) };
        if let Some(kind) = declares {
            symbols
                .signals
                .insert(format!("n{id}"), signal(if line.symbol.is_some() { Kind::Wire } else { kind }));
        }
        named.extend(line.symbol.clone().map(|symbol| (symbol, signal(declares.unwrap_or(Kind::Wire)))));
    }
    // Where lines share a symbol, an input or a state keeps it.
    named.sort_by_key(|(_, signal)| signal.kind);
    let mut taken = symbols.signals.keys().cloned().collect();
    for (symbol, signal) in named {
        match symbols.signals.get_mut(&symbol) {
            Some(known) if known.node == signal.node => known.kind = known.kind.min(signal.kind),
            _ => drop(symbols.signals.insert(unique(symbol, &mut taken), signal)),
        }
    }
    symbols.interface = Interface::Btor2 { inputs: parsed.inputs, states: parsed.states };
    Ok(Design { model: parsed.model, symbols })
}

fn type_of(sort: Sort) -> Type {
    match sort {
        Sort::Bv(width) => Type::unsigned(width),
        Sort::Array { index, word } => Type::Array {
            range: Range { left: 0, right: (1 << index.min(62)) - 1 },
            element: Box::new(Type::unsigned(word)),
            packed: false,
            signed: false,
        },
    }
}
