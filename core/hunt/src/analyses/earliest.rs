//! A monitor with local variables follows the one attempt that its choices pick, so a trace may pass over the
//! failure of another. This finds the choices under which the same stimulus fails soonest.

use std::collections::BTreeMap;

use cairn_model::blast::{Answer, Assignment, Circuit, Lit, Solver, Start, Unrolling};
use cairn_model::{Design, Interpreter, LONG, Model, NodeId, Op, PackedTrace, Trace};
use cairn_sat::Cadical;

use crate::problem::Problem;

const CONFLICTS: u32 = 1_000_000;

impl Problem {
    /// Cuts the trace at the first cycle in which some choices make the target fail, and gives it those choices. The
    /// kernel has yet to replay it. `None` if no choices do that within [`LONG`] cycles, or none matter.
    pub fn earliest(&self, properties: &[usize], trace: &PackedTrace) -> Option<Trace> {
        let Design { model, symbols } = &self.design;
        let bads: Vec<NodeId> = self.bads(properties).into_iter().map(|bad| model.bads[bad]).collect();
        let part = ChoiceLogic::new(model, &symbols.choices, &bads)?;
        let inputs = trace.inputs.slice(0..trace.inputs.len().min(LONG));
        let trace = PackedTrace { initial: trace.initial.clone(), inputs }.unpacked()?;
        let mut run = Interpreter::new(model, &trace.initial);
        let start = Start::At(part.states.iter().map(|&state| run.value(state).clone()).collect());
        let (mut unrolling, mut hits, mut chosen) =
            (Unrolling::new(&part.model, start, 0), Vec::new(), Vec::new());
        for (cycle, inputs) in trace.inputs.iter().enumerate() {
            run.evaluate(inputs);
            for (&own, &node) in part.model.inputs().iter().zip(&part.fed) {
                match *model.op(node) {
                    Op::Input(place) if symbols.choices.contains(&node) => {
                        chosen.push((cycle, place as usize, unrolling.word(cycle, own)));
                    }
                    _ => unrolling.replace(cycle, own, Circuit::constant(run.value(node).bv())),
                }
            }
            hits.push(unrolling.bit(cycle, part.goal));
            run.advance();
        }
        let (cycle, assignment) = soonest(&mut unrolling.circuit, &hits)?;
        let mut sooner = Trace { initial: trace.initial.clone(), inputs: trace.inputs[..=cycle].to_vec() };
        for (at, place, word) in chosen.into_iter().filter(|&(at, ..)| at <= cycle) {
            sooner.inputs[at][place] = assignment.word(&word);
        }
        Some(sooner)
    }
}

/// Finds the first of `hits` that can be true, by binary search.
fn soonest(circuit: &mut Circuit, hits: &[Lit]) -> Option<(usize, Assignment)> {
    let (mut solver, mut best) = (Solver::new(Box::new(Cadical::new())), None);
    let (mut low, mut high) = (0, hits.len());
    while low < high {
        let middle = (low + high).div_ceil(2);
        let any = circuit.any(hits[low..middle].iter().copied());
        match solver.solve(circuit, &[any], CONFLICTS) {
            Answer::Sat(assignment) => {
                high = hits.iter().position(|&hit| assignment.bit(hit))?;
                best = Some((high, assignment));
            }
            Answer::Unsat | Answer::Open => low = middle,
        }
    }
    best
}

/// The logic between the choices and the target. The stimulus fixes all else, so the interpreter computes that.
struct ChoiceLogic {
    model: Model,
    goal: NodeId,
    /// The nodes of the whole model that this part's inputs and states stand for.
    fed: Vec<NodeId>,
    states: Vec<NodeId>,
}

impl ChoiceLogic {
    fn new(whole: &Model, choices: &[NodeId], bads: &[NodeId]) -> Option<ChoiceLogic> {
        choices.first()?;
        let next = |node| whole.as_state(node).map(|place| whole.states()[place].next);
        let needs = |node| whole.op(node).operands().chain(next(node));
        let mut users = vec![Vec::new(); whole.node_count()];
        whole.nodes().for_each(|node| needs(node).for_each(|need| users[need.index()].push(node)));
        let is_chosen = spread(whole, choices, |node| users[node.index()].clone());
        let bads: Vec<NodeId> = bads.iter().copied().filter(|bad| is_chosen[bad.index()]).collect();
        bads.first()?;
        // No input can carry a memory.
        let is_inner = |node: NodeId| {
            (is_chosen[node.index()] || whole.sort(node).is_array())
                && !matches!(whole.op(node), Op::Input(_))
        };
        let is_needed = spread(whole, &bads, |node| needs(node).filter(|_| is_inner(node)).collect());

        let (mut model, mut copies) = (Model::default(), BTreeMap::new());
        let (mut fed, mut states) = (Vec::new(), Vec::new());
        for node in whole.nodes().filter(|node| is_needed[node.index()]) {
            let copy = if !is_inner(node) {
                fed.push(node);
                model.add_input(whole.width(node))
            } else if whole.as_state(node).is_some() {
                states.push(node);
                model.add_state(whole.sort(node))
            } else {
                model.build(whole.op(node).map(|operand| copies[&operand]))
            };
            copies.insert(node, copy);
        }
        for state in &states {
            model.set_next(copies[state], copies[&next(*state)?]);
        }
        let goal = model.any(bads.iter().map(|bad| copies[bad]));
        Some(ChoiceLogic { model, goal, fed, states })
    }
}

/// Says of each node whether `edges` lead to it from `roots`.
fn spread(model: &Model, roots: &[NodeId], edges: impl Fn(NodeId) -> Vec<NodeId>) -> Vec<bool> {
    let (mut seen, mut stack) = (vec![false; model.node_count()], roots.to_vec());
    while let Some(node) = stack.pop() {
        if !std::mem::replace(&mut seen[node.index()], true) {
            stack.extend(edges(node));
        }
    }
    seen
}
