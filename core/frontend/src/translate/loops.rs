//! Combinational loops. One is false if it settles on the same values from whatever it starts, in every state.

use std::collections::{BTreeSet, HashSet};

use cairn_model::{Model, NodeId, Substitution};

use super::Circuit;
use super::draft::{Draft, may_hold};
use super::words::Words;
use crate::Refusal;
use crate::netlist::{Bit, Cell, Signal};

/// The most rounds in which a loop must settle, and the most nodes that they may make.
const MAX_ROUNDS: usize = 256;
const MAX_NODES: usize = 1 << 20;
/// How many operators before a loop the first try looks at.
const NEAR: usize = 4;
/// The most names in the path of a loop.
const SHOWN: usize = 8;

/// Translates the cells of one loop. The outputs of a true loop are not modelled.
pub fn translate(
    words: &mut Words,
    draft: &mut Draft,
    circuit: &Circuit,
    cells: &[Cell],
    mut one: impl FnMut(&mut Words, &mut Draft, &Cell),
) {
    let (feedback, tests) = (feedback(cells), draft.x_tests.len());
    let holes: Vec<NodeId> = feedback.iter().map(|bits| words.model.add_input(bits.len() as u32)).collect();
    feedback.iter().zip(&holes).for_each(|(bits, hole)| words.drive(bits, *hole));
    cells.iter().for_each(|cell| one(words, draft, cell));
    let nexts: Vec<NodeId> = feedback.iter().map(|bits| words.word(bits)).collect();

    let rounds = feedback.iter().map(Vec::len).sum::<usize>().min(MAX_ROUNDS);
    let values = settled(&mut words.model, &holes, &nexts, rounds).filter(|_| draft.x_tests.len() == tests);
    let values = values.unwrap_or_else(|| {
        let cause = cause(circuit, cells);
        words.at.clone_from(&cause.at);
        feedback.iter().map(|bits| words.unmodelled(bits.len() as u32, &cause)).collect()
    });
    let mut substitution: Substitution = holes.into_iter().zip(values).collect();
    for output in cells.iter().map(Cell::output) {
        let node = words.word(output);
        let node = substitution.apply(&mut words.model, node);
        words.drive(output, node);
    }
    draft.x_tests[tests..]
        .iter_mut()
        .for_each(|test| test.operand = substitution.apply(&mut words.model, test.operand));
}

/// The outputs that are read before they are computed, for each cell that has some.
fn feedback(cells: &[Cell]) -> Vec<Signal> {
    let mut read = HashSet::new();
    let early = |cell: &Cell| {
        read.extend(cell.inputs().flat_map(|(_, bits)| bits).copied());
        cell.output().iter().copied().filter(|bit| read.contains(bit)).collect::<Signal>()
    };
    cells.iter().map(early).filter(|bits| !bits.is_empty()).collect()
}

/// The values on which the holes settle, if a run from zeros and a run from any values come to agree.
fn settled(model: &mut Model, holes: &[NodeId], nexts: &[NodeId], rounds: usize) -> Option<Vec<NodeId>> {
    let (limit, (kept, mut nearby)) = (model.node_count() + MAX_NODES, surroundings(model, holes, nexts));
    let zeros: Vec<NodeId> = holes.iter().map(|hole| model.number(model.width(*hole), 0)).collect();
    let mut runs = [zeros, holes.to_vec()];
    for round in 1..=rounds {
        for run in &mut runs {
            let mut substitution = kept.clone();
            holes.iter().zip(run.iter()).for_each(|(hole, value)| substitution.insert(*hole, *value));
            *run = nexts.iter().map(|next| substitution.apply(model, *next)).collect();
        }
        let is_last = round == rounds || model.node_count() > limit;
        if round.is_power_of_two() || is_last || runs[0] == runs[1] {
            let each: Vec<NodeId> = runs[0].iter().zip(&runs[1]).map(|(a, b)| model.equal(*a, *b)).collect();
            let agree = model.all(each);
            let differ = model.not(agree);
            let roughly = nearby.apply(model, differ);
            crate::tm(&format!("round {round}/{rounds} holes {} nodes {}", holes.len(), model.node_count())); //TM
            if !may_hold(model, roughly) || is_last && !may_hold(model, differ) {
                return Some(std::mem::take(&mut runs[0]));
            } else if is_last {
                break;
            }
        }
    }
    None
}

/// Two substitutions for the logic that a loop reads. The first keeps all of it as it is, without looking into it. The
/// second frees all but the nearest, which mostly shows that selects exclude each other, for far less work.
fn surroundings(model: &mut Model, holes: &[NodeId], nexts: &[NodeId]) -> (Substitution, Substitution) {
    let (mut inside, mut open) = (HashSet::<NodeId>::from_iter(holes.iter().copied()), nexts.to_vec());
    // Nothing that was made before the holes can read them.
    let mut later = BTreeSet::new();
    while let Some(node) = open.pop() {
        if node > holes[0] && later.insert(node) {
            open.extend(model.op(node).operands());
        }
    }
    let mut border = BTreeSet::new();
    for node in later {
        if model.op(node).operands().any(|operand| inside.contains(&operand)) {
            border.extend(model.op(node).operands().filter(|operand| !inside.contains(operand)));
            inside.insert(node);
        }
    }
    let (kept, mut near) = (border.iter().map(|&node| (node, node)).collect(), HashSet::new());
    for _ in 0..NEAR {
        near.extend(border.iter().copied());
        border = border.iter().flat_map(|&node| model.op(node).operands()).filter(|it| !near.contains(it)).collect();
    }
    border.retain(|&node| model.op(node).operands().next().is_some() && !model.sort(node).is_array());
    (kept, border.into_iter().map(|node| (node, model.add_input(model.width(node)))).collect())
}

/// A loop as the named signals on its shortest way round, in the direction of the data.
fn cause(Circuit { netlist, roots, .. }: &Circuit, cells: &[Cell]) -> Refusal {
    let path = shortest_cycle(cells);
    let nets: BTreeSet<Bit> = path.iter().flat_map(|cell| cell.output()).copied().collect();
    let named = netlist.wires.iter().filter(|wire| wire.is_named());
    let named: Vec<_> =
        named.filter(|wire| wire.bits().iter().any(|bit| nets.contains(&roots.of(*bit)))).collect();
    let name = |cell: &&Cell| {
        let holders =
            named.iter().filter(|wire| wire.bits().iter().any(|bit| cell.output().contains(&roots.of(*bit))));
        holders.min_by_key(|wire| wire.name.len()).map(|wire| format!("`{}`", wire.name))
    };
    let mut names: Vec<String> = path.iter().filter_map(name).collect();
    names.dedup();
    if names.len() > SHOWN {
        names.splice(SHOWN - 1.., ["...".into()]);
    }
    names.extend(names.first().cloned());
    let at = path.iter().filter_map(|cell| cell.at()).min().or_else(|| named.first()?.at.clone());
    Refusal { at, what: format!("a combinational loop or latch {}", names.join(" -> ")).trim_end().into() }
}

/// The cells on the shortest way from the last one back to itself.
fn shortest_cycle(cells: &[Cell]) -> Vec<&Cell> {
    let drivers: std::collections::HashMap<Bit, usize> = cells
        .iter()
        .enumerate()
        .flat_map(|(at, cell)| cell.output().iter().map(move |bit| (*bit, at)))
        .collect();
    let (last, mut readers) = (cells.len() - 1, vec![None; cells.len()]);
    let mut open = std::collections::VecDeque::from([last]);
    while let Some(at) = open.pop_front() {
        for &driver in cells[at].inputs().flat_map(|(_, bits)| bits).filter_map(|bit| drivers.get(bit)) {
            if readers[driver].is_none() {
                readers[driver] = Some(at);
                open.push_back(driver);
            }
        }
    }
    let way = std::iter::successors(Some(last), |&at| readers[at].filter(|&reader| reader != last));
    way.map(|at| &cells[at]).collect()
}
