//! Bits that tell, in each cycle, whether a gate's value is in use and whether its branch is taken.

use cairn_sdk::model::{BinaryOp, Model, NodeId};
use rustc_hash::FxHashMap;

use super::change::Use;
use super::logic::Logic;
use crate::circuit::{Gate, Kind};

pub struct Flow {
    /// Whether a register, an output or a check takes something from each gate.
    used: Vec<NodeId>,
    /// Whether each choice or assignment of a variable is what gives the variable its value.
    pub taken: Vec<NodeId>,
    /// The same for the two arms of each choice.
    pub arms: FxHashMap<usize, Vec<NodeId>>,
}

impl Flow {
    pub fn new(logic: &mut Logic) -> Flow {
        let mut model = std::mem::take(&mut logic.model);
        let (circuit, never, always) = (&logic.circuit, model.boolean(false), model.boolean(true));
        let mut flow = Flow {
            arms: FxHashMap::default(),
            used: vec![never; circuit.gates.len()],
            taken: vec![never; circuit.gates.len()],
        };
        let ends =
            circuit.registers.iter().map(|it| &it.next).chain(&circuit.assumptions).chain(&circuit.more);
        ends.chain([&circuit.subject]).for_each(|&gate| flow.used[gate] = always);
        for (place, gate) in circuit.gates.iter().enumerate().rev() {
            if logic.is_root(place) {
                flow.taken[place] = always;
            }
            for (at, &operand) in gate.operands.iter().enumerate() {
                let passes = passes(&mut model, logic, place, at);
                let used = model.and(flow.used[place], passes);
                flow.used[operand] = model.or(flow.used[operand], used);
                if gate.kind == Kind::Choice && at > 0 || is_wiring(gate) {
                    let taken = model.and(flow.taken[place], passes);
                    flow.arms.entry(place).or_default().push(taken);
                    flow.taken[operand] = model.or(flow.taken[operand], taken);
                }
            }
        }
        logic.model = model;
        flow
    }

    pub fn is_used(&self, model: &mut Model, logic: &Logic, it: &Use) -> NodeId {
        let Some(at) = it.operand else { return self.used[it.gate] };
        let passes = passes(model, logic, it.gate, at);
        model.and(self.used[it.gate], passes)
    }
}

/// A bit that is 1 when a change to an operand could change its gate.
fn passes(model: &mut Model, logic: &Logic, place: usize, at: usize) -> NodeId {
    let gate = &logic.circuit[place];
    let operand = |at: usize| logic.values[gate.operands[at]];
    match (&gate.kind, at) {
        (Kind::Choice, 0) if gate.is_word() && !logic.circuit.overrules_itself(place) => {
            let is_same = model.equal(operand(1), operand(2));
            model.not(is_same)
        }
        (Kind::Choice, 1) => operand(0),
        (Kind::Choice, 2) => model.not(operand(0)),
        (Kind::Binary(BinaryOp::And), _) if gate.width() == 1 => operand(1 - at),
        (Kind::Binary(BinaryOp::Or), _) if gate.width() == 1 => model.not(operand(1 - at)),
        _ => model.boolean(true),
    }
}

impl Logic {
    /// Whether a gate gives a variable its value after all the statements that assign it.
    pub fn is_root(&self, place: usize) -> bool {
        let gate = &self.circuit[place];
        let is_valued = gate.variable.is_some() && gate.kind != Kind::Condition;
        is_valued && !self.goes_on(place, gate.variable)
    }

    fn goes_on(&self, place: usize, variable: Option<&str>) -> bool {
        self.readers[place].iter().any(|&reader| match &self.circuit[reader] {
            gate if is_wiring(gate) => self.goes_on(reader, variable),
            gate => gate.kind == Kind::Choice && gate.variable == variable,
        })
    }
}

/// Whether a gate only gathers or splits the pieces of a variable.
fn is_wiring(gate: &Gate) -> bool {
    gate.variable.is_none() && matches!(gate.kind, Kind::Slice { .. } | Kind::Binary(BinaryOp::Concat))
}
