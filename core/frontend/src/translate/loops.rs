//! Combinational loops. One is false if it settles on the same values from whatever it starts, in every state.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use cairn_model::{BinaryOp, Model, NodeId, Op, Substitution};

use super::Circuit;
use super::draft::{Draft, may_hold};
use super::words::Words;
use crate::Refusal;
use crate::netlist::{Bit, Cell, Signal, Wire};

/// The most rounds in which a loop must settle, and the most nodes that they may make.
const MAX_ROUNDS: u32 = 256;
const MAX_NODES: usize = 1 << 20;
/// How many operators before a loop the first try looks at.
const NEAR: usize = 4;
/// The longest chain of choices that [`matters`] follows.
const MAX_CHOICES: u32 = 1000;
/// The most names in the path of a loop.
const SHOWN: usize = 8;

pub struct Loops<'c> {
    circuit: &'c Circuit,
    questions: Questions,
    /// The signal with the shortest name for each net.
    signals: OnceCell<HashMap<Bit, &'c Wire>>,
}

/// Asks whether bits may be 1, thousands of times over the same large cones.
#[derive(Default)]
struct Questions {
    answers: HashMap<NodeId, bool>,
    /// The logic with every input and register at all zeros, and at all ones.
    samples: [Substitution; 2],
    /// How many nodes the samples know of.
    known: usize,
}

impl Questions {
    fn may_hold(&mut self, model: &mut Model, bit: NodeId) -> bool {
        let is_leaf = |node: &NodeId| {
            matches!(model.op(*node), Op::Input(_) | Op::State(_)) && !model.sort(*node).is_array()
        };
        for leaf in model.nodes().skip(self.known).filter(is_leaf).collect::<Vec<_>>() {
            let zeros = model.number(model.width(leaf), 0);
            self.samples[0].insert(leaf, zeros);
            self.samples[1].insert(leaf, model.not(zeros));
        }
        self.known = model.node_count();
        *self.answers.entry(bit).or_insert_with(|| {
            let samples = self.samples.each_mut().map(|sample| sample.apply(model, bit));
            samples.into_iter().chain([bit]).any(|bit| may_hold(model, bit))
        })
    }
}

impl<'c> Loops<'c> {
    pub fn new(circuit: &'c Circuit) -> Loops<'c> {
        Loops { circuit, questions: Questions::default(), signals: OnceCell::new() }
    }

    /// Translates the cells of one loop. The outputs of a true loop are not modelled.
    pub fn translate(
        &mut self,
        words: &mut Words,
        draft: &mut Draft,
        cells: &'c [Cell],
        mut one: impl FnMut(&mut Words, &mut Draft, &'c Cell),
    ) {
        let (feedback, tests) = (feedback(cells), draft.x_tests.len());
        let holes: Vec<NodeId> =
            feedback.iter().map(|bits| words.model.add_input(bits.len() as u32)).collect();
        feedback.iter().zip(&holes).for_each(|(bits, hole)| words.drive(bits, *hole));
        cells.iter().for_each(|cell| one(words, draft, cell));
        let nexts: Vec<NodeId> = feedback.iter().map(|bits| words.word(bits)).collect();

        let (kept, nearby) = surroundings(&mut words.model, &holes, &nexts);
        let values = self
            .settled(&mut words.model, &holes, &nexts, &kept, nearby)
            .filter(|_| draft.x_tests.len() == tests);
        let values = values.unwrap_or_else(|| {
            let cause = self.cause(cells);
            words.at.clone_from(&cause.at);
            feedback.iter().map(|bits| words.unmodelled(bits.len() as u32, &cause)).collect()
        });
        let mut substitution = with(&kept, &holes, &values);
        for output in cells.iter().map(Cell::output) {
            let node = words.word(output);
            let node = substitution.apply(&mut words.model, node);
            words.drive(output, node);
        }
        draft.x_tests[tests..]
            .iter_mut()
            .for_each(|test| test.operand = substitution.apply(&mut words.model, test.operand));
    }

    /// The values on which the holes settle, if a run from zeros and a run from any other values come to agree.
    fn settled(
        &mut self,
        model: &mut Model,
        holes: &[NodeId],
        nexts: &[NodeId],
        kept: &Substitution,
        mut nearby: Substitution,
    ) -> Option<Vec<NodeId>> {
        let (limit, bits) =
            (model.node_count() + MAX_NODES, holes.iter().map(|hole| model.width(*hole)).sum::<u32>());
        let zeros: Vec<NodeId> = holes.iter().map(|hole| model.number(model.width(*hole), 0)).collect();
        let mut ask = |model: &mut Model, bit| self.questions.may_hold(model, bit);
        if bits == 1 {
            let mut levels = [false, true].map(|level| with(kept, holes, &[model.boolean(level)]));
            let matters = matters(model, nexts[0], &mut levels, MAX_CHOICES);
            return (!ask(model, matters)).then(|| vec![levels[0].apply(model, nexts[0])]);
        }
        let mut runs = [zeros, holes.to_vec()];
        for round in 1u32.. {
            for run in &mut runs {
                let mut substitution = with(kept, holes, run);
                *run = nexts.iter().map(|next| substitution.apply(model, *next)).collect();
            }
            let is_last = round == bits.min(MAX_ROUNDS) || model.node_count() > limit;
            if round.is_power_of_two() || is_last || runs[0] == runs[1] {
                let each: Vec<NodeId> =
                    runs[0].iter().zip(&runs[1]).map(|(a, b)| model.equal(*a, *b)).collect();
                let agree = model.all(each);
                let differ = model.not(agree);
                let roughly = nearby.apply(model, differ);
                if !ask(model, roughly) || is_last && !ask(model, differ) {
                    return Some(std::mem::take(&mut runs[0]));
                } else if is_last {
                    break;
                }
            }
        }
        None
    }

    /// A loop as the named signals on its shortest way round, in the direction of the data.
    fn cause(&self, cells: &[Cell]) -> Refusal {
        let signals = self.signals.get_or_init(|| {
            let mut named: Vec<_> =
                self.circuit.netlist.wires.iter().filter(|wire| wire.is_named()).collect();
            named.sort_by_key(|wire| std::cmp::Reverse(wire.name.len()));
            let nets = |wire: &'c Wire| {
                self.circuit.roots.of_all(&wire.bits()).into_iter().map(move |bit| (bit, wire))
            };
            named.into_iter().flat_map(nets).collect()
        });
        let path = shortest_cycle(cells);
        let named: Vec<_> =
            path.iter().filter_map(|cell| cell.output().iter().find_map(|bit| signals.get(bit))).collect();
        let mut names: Vec<_> = named.iter().map(|wire| format!("`{}`", wire.name)).collect();
        names.dedup();
        if names.len() > SHOWN {
            names.splice(SHOWN - 1.., ["...".into()]);
        }
        names.extend(names.first().cloned());
        let at = path.iter().filter_map(|cell| cell.at()).min().or_else(|| named.first()?.at.clone());
        Refusal {
            at,
            what: format!("a combinational loop or latch {}", names.join(" -> ")).trim_end().into(),
        }
    }
}

fn with(kept: &Substitution, holes: &[NodeId], values: &[NodeId]) -> Substitution {
    let mut substitution = kept.clone();
    holes.iter().zip(values).for_each(|(hole, value)| substitution.insert(*hole, *value));
    substitution
}

/// A bit that is 1 when a node differs between the two levels of a hole. It does not read the other arms of choices.
fn matters(model: &mut Model, node: NodeId, levels: &mut [Substitution; 2], depth: u32) -> NodeId {
    let mut both = |model: &mut Model, node| levels.each_mut().map(|level| level.apply(model, node));
    match (both(model, node), model.op(node).clone()) {
        ([low, high], Op::Ite(test, then, otherwise))
            if low != high
                && depth > 0
                && both(model, test) == [test; 2]
                && [then, otherwise].iter().any(|&arm| both(model, arm) == [arm; 2]) =>
        {
            let [then, otherwise] = [then, otherwise].map(|arm| matters(model, arm, levels, depth - 1));
            model.ite(test, then, otherwise)
        }
        ([low, high], _) => model.binary(BinaryOp::Xor, low, high),
    }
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
        border = border
            .iter()
            .flat_map(|&node| model.op(node).operands())
            .filter(|it| !near.contains(it))
            .collect();
    }
    border.retain(|&node| model.op(node).operands().next().is_some() && !model.sort(node).is_array());
    (kept, border.into_iter().map(|node| (node, model.add_input(model.width(node)))).collect())
}

/// The cells on the shortest way from the last one back to itself.
fn shortest_cycle(cells: &[Cell]) -> Vec<&Cell> {
    let drivers: HashMap<Bit, usize> = cells
        .iter()
        .enumerate()
        .flat_map(|(at, cell)| cell.output().iter().map(move |bit| (*bit, at)))
        .collect();
    let (last, mut readers) = (cells.len() - 1, vec![None; cells.len()]);
    let mut open = VecDeque::from([last]);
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
