//! Cuts and ties in BTOR2 and AIGER: all that reads a signal reads a new input or a constant in its place.

use std::collections::BTreeMap;

use cairn_model::symbols::{Interface, Kind, Signal, Unknown};
use cairn_model::{Bv, Design, MAX_WIDTH, Model, NodeId, Op};

use super::aiger::Words;
use crate::ast::values;
use crate::{CUT, Error, Recipe};

struct Replacement {
    name: String,
    signal: Signal,
    /// The value of a tie, or `None` for a cut.
    value: Option<Bv>,
}

pub fn apply(design: &mut Design, recipe: &Recipe, words: &Words) -> Result<(), Error> {
    let mut replacements = BTreeMap::new();
    let cuts = recipe.cuts.iter().map(|name| (name, None));
    for (name, value) in cuts.chain(recipe.ties.iter().map(|(name, value)| (name, Some(value.as_str())))) {
        let verb = if value.is_some() { "tie" } else { "cut" };
        let cannot = |why: String| Error::Input(format!("cannot {verb} `{name}`: {why}"));
        for replacement in plan(design, words, name, value).map_err(cannot)? {
            let value = replacement.value.clone();
            let first = replacements.entry(replacement.signal.node).or_insert(replacement);
            if first.value != value {
                let fate = if first.value.is_some() { "tied to another value" } else { "cut" };
                return Err(cannot(format!("it is {fate} already, as `{}`", first.name)));
            }
        }
    }
    if !replacements.is_empty() {
        replace(design, replacements);
    }
    Ok(())
}

fn plan(design: &Design, words: &Words, name: &str, value: Option<&str>) -> Result<Vec<Replacement>, String> {
    let Design { model, symbols } = design;
    let one = |name: &str, signal: &Signal, value: Option<Bv>| match model.op(signal.node) {
        _ if model.sort(signal.node).is_array() => Err("it is a memory".to_string()),
        Op::Input(_) | Op::Const(_) if value.is_none() => Err("it is an input or a constant".into()),
        Op::Const(_) => Err("it is a constant".into()),
        _ => Ok(Replacement { name: name.into(), signal: signal.clone(), value }),
    };
    let sized = |width: u32| {
        let read = |text| number(text, width).ok_or(format!("`{text}` is not a number of {width} bits"));
        value.map(read).transpose()
    };
    if let Some(signal) = symbols.signals.get(name) {
        return Ok(vec![one(name, signal, sized(model.width(signal.node))?)?]);
    }
    let bits = words.get(name).ok_or("the model has no such signal")?;
    let value = sized(bits.len() as u32)?;
    let bit = |(index, name): (u32, &String)| {
        one(name, &symbols.signals[name], value.as_ref().map(|value| value.bit(index).into()))
    };
    (0..).zip(bits).map(bit).collect()
}

/// Parses an unsigned SystemVerilog literal that fits in `width` bits.
fn number(text: &str, width: u32) -> Option<Bv> {
    let text = text.replace(['_', ' '], "").to_lowercase();
    let (size, based) = match text.split_once('\'') {
        None => return Bv::parse(width, &text, 10),
        Some(("", "0")) => return Some(Bv::zero(width)),
        Some(("", "1")) => return Some(Bv::ones(width)),
        Some(("", based)) => (width, based),
        Some((size, based)) => (size.parse().ok().filter(|size| (1..=MAX_WIDTH).contains(size))?, based),
    };
    values::based(size, based).and(values::based(width, based))
}

fn replace(Design { model, symbols }: &mut Design, replacements: BTreeMap<NodeId, Replacement>) {
    let nodes: Vec<_> = model.nodes().collect();
    let stand_in = |(&node, it): (&NodeId, &Replacement)| match it.value.clone() {
        Some(value) => (node, model.constant(value)),
        None => (node, model.add_input(model.width(node))),
    };
    let all: BTreeMap<_, _> = replacements.iter().map(stand_in).collect();
    let mut ties = all.clone();
    ties.retain(|_, stand_in| model.as_const(*stand_in).is_some());
    // An initial value cannot depend on an input, so only ties reach it.
    let (copies, first_copies) = (copy(model, &nodes, &all), copy(model, &nodes, &ties));
    for state in model.states().to_vec() {
        model.set_next(state.node, copies[state.next.index()]);
        if let Some(init) = state.init {
            model.set_init(state.node, first_copies[init.index()]);
        }
    }
    for signal in symbols.signals.values_mut().filter(|signal| all.contains_key(&signal.node)) {
        signal.kind = Kind::Wire;
    }
    // A witness then gives a tied input its value.
    let inputs =
        if let Interface::Btor2 { inputs, .. } = &mut symbols.interface { &mut inputs[..] } else { &mut [] };
    let named = symbols.signals.values_mut().map(|signal| &mut signal.node);
    let named = named.chain(inputs.iter_mut().map(|input| &mut input.node));
    named.chain(&mut model.bads).chain(&mut model.constraints).for_each(|node| *node = copies[node.index()]);
    for (node, Replacement { name, signal, value }) in replacements {
        if value.is_none() {
            let what = format!("`{name}`{CUT}");
            let at = signal.at.clone();
            symbols.unknowns.push(Unknown {
                node: all[&node],
                what,
                at,
                is_intended: false,
                is_unmodelled: false,
            });
        }
        // Every state has a name.
        if model.as_state(node).is_some() {
            symbols.signals.insert(format!("{name}$stored"), Signal { kind: Kind::Register, ..signal });
        }
    }
}

/// Copies `nodes`, with the stand-ins in place of the nodes that they replace.
fn copy(model: &mut Model, nodes: &[NodeId], stand_ins: &BTreeMap<NodeId, NodeId>) -> Vec<NodeId> {
    let mut copies: Vec<NodeId> = Vec::new();
    for &node in nodes {
        copies.push(match (stand_ins.get(&node), model.op(node).map(|operand| copies[operand.index()])) {
            (Some(stand_in), _) => *stand_in,
            (_, Op::Input(_) | Op::State(_)) => node,
            (_, op) => model.add(op).expect("it fitted before"),
        });
    }
    copies
}
