//! BTOR2 and AIGER as input: names for their nodes.

mod aiger;
mod names;
mod replace;
mod weight;

use std::collections::{BTreeMap, BTreeSet};

use cairn_model::btor2::{self, Line};
use cairn_model::symbols::{Interface, Kind, Location, Range, Signal, Symbols, Type};
use cairn_model::{Design, Sort};

use crate::{Error, Language, Recipe, Source, decode};

pub fn read(source: &Source, recipe: &Recipe) -> Result<Design, Error> {
    if let Some(module) = recipe.blackboxes.first() {
        let language = recipe.language;
        return Err(Error::Input(format!("cannot black-box `{module}`: {language} has no modules")));
    }
    let is_aiger = recipe.language == Language::Aiger;
    let mut design = if is_aiger { aiger::design(source)? } else { design(source)? };
    let words = if is_aiger { aiger::words(&design.symbols) } else { BTreeMap::new() };
    replace::apply(&mut design, recipe, &words)?;
    aiger::name_words(&mut design, words);
    recipe.assumed_assertions.iter().for_each(|name| assume(&mut design, name));
    Ok(design)
}

fn assume(Design { model, symbols }: &mut Design, name: &str) {
    if let Some(place) = symbols.assertions.iter().position(|check| check.name == name) {
        let bad = model.bads.remove(place);
        let holds = model.not(bad);
        model.constraints.push(holds);
        symbols.assumptions.push(symbols.assertions.remove(place));
    }
}

fn design(source: &Source) -> Result<Design, Error> {
    let (file, text) = (&source.path, decode(&source.bytes));
    let parsed = weight::check(&text)
        .and_then(|()| btor2::parse(&text))
        .map_err(|error| Error::Input(format!("{file}:{}: {}", error.line, error.message)))?;
    drop(text);
    let at = |line: &Line| Location { file: file.clone(), line: line.number as u32 };
    let checks = |lines: &[Line], prefix| names::checks(lines.iter().map(|it| (&it.symbol, at(it))), prefix);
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
            let by_id = signal(if line.symbol.is_some() { Kind::Wire } else { kind });
            symbols.signals.insert(format!("n{id}"), by_id);
        }
        named.extend(line.symbol.clone().map(|symbol| (symbol, signal(declares.unwrap_or(Kind::Wire)))));
    }
    names::add_signals(&mut symbols, named);
    symbols.interface = Interface::Btor2 { inputs: parsed.inputs, states: parsed.states, is_aiger: false };
    Ok(Design { model: parsed.model, symbols })
}

pub fn type_of(sort: Sort) -> Type {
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
