//! The registers that climb through many values on a failing trace, and what would have sent them back.

use cairn_sdk::exchange::{Candidate, Evidence};
use cairn_sdk::model::{BinaryOp, Design, Model, NodeId, Op, Trace, cone};
use cairn_search::names::Names;
use cairn_search::shape::Shape;
use cairn_search::sim::Sim;
use rustc_hash::FxHashSet;

use crate::{equals, id, plain};

/// How many of the nearest registers are looked at, and the fewest values that make a climb.
const REGISTERS: usize = 12;
const FEWEST_VALUES: usize = 6;
/// The most changes for each new value. A register that changes more often wanders, and does not climb.
const CHANGES_PER_VALUE: usize = 16;

struct Ascent {
    register: NodeId,
    /// Whether the register is a set, whose value is its number of ones.
    is_set: bool,
    values: FxHashSet<u64>,
    first: Option<u64>,
    latest: u64,
    changes: usize,
    /// The register's last new value, and the cycle of that.
    summit: (u64, usize),
    /// The conditions that load the register with a constant, each with whether it has been false since the register
    /// last had its first value, and those of which that was so at the summit.
    setbacks: Vec<(NodeId, bool)>,
    avoided: Vec<NodeId>,
}

/// A waypoint at the top of each climb that goes on late into the trace, the nearest to the target first.
pub fn summits(design: &'static Design, shape: &Shape, trace: &Trace) -> Vec<Candidate> {
    let (model, names) = (&design.model, Names::new(design));
    let numbers = shape.progress().filter(|register| !shape.sets.contains(register));
    let ascents = shape.sets.iter().copied().chain(numbers).take(REGISTERS).map(|register| Ascent {
        register,
        is_set: shape.sets.contains(&register),
        values: FxHashSet::default(),
        first: None,
        latest: 0,
        changes: 0,
        summit: (0, 0),
        setbacks: setbacks(design, register).into_iter().map(|setback| (setback, true)).collect(),
        avoided: Vec::new(),
    });
    let mut ascents: Vec<Ascent> = ascents.collect();
    let mut sim = Sim::new(model, ascents.iter().map(|ascent| ascent.register));
    let (rows, reset) = (sim.rows(trace), design.symbols.reset().map_or(0, |reset| reset.cycles as usize));
    sim.begin(&trace.initial);
    // The last cycle is the failure itself.
    for (cycle, row) in rows.chunks(sim.row_length()).enumerate().take(trace.inputs.len() - 1) {
        sim.apply(row);
        ascents.iter_mut().filter(|_| cycle >= reset).for_each(|ascent| ascent.follow(&sim, cycle));
        sim.advance();
    }
    ascents.retain(|Ascent { values, changes, summit, .. }| {
        values.len() >= FEWEST_VALUES
            && *changes <= CHANGES_PER_VALUE * values.len()
            && 3 * summit.1 >= trace.inputs.len()
    });
    ascents.iter().filter_map(|ascent| candidate(&names, ascent)).collect()
}

impl Ascent {
    fn follow(&mut self, sim: &Sim, cycle: usize) {
        let bits = sim.bv(self.register);
        let value = if self.is_set { bits.bits().filter(|&bit| bit).count() as u64 } else { bits.window(0) };
        self.changes += usize::from(std::mem::replace(&mut self.latest, value) != value);
        if self.values.insert(value) {
            self.summit = (value, cycle);
            self.avoided =
                self.setbacks.iter().filter(|setback| setback.1).map(|setback| setback.0).collect();
        }
        let is_back = *self.first.get_or_insert(value) == value;
        for (setback, is_avoided) in &mut self.setbacks {
            *is_avoided = (is_back || *is_avoided) && sim.bv(*setback).is_zero();
        }
    }
}

fn candidate(names: &Names, ascent: &Ascent) -> Option<Candidate> {
    let name = names.of(ascent.register)?;
    let (signal, value) = &match ascent.is_set {
        true => (format!("$countones({})", name.text), ascent.summit.0.to_string()),
        false => (name.text.clone(), names.value(ascent.register, ascent.summit.0)),
    };
    let avoided: Vec<String> = ascent.avoided.iter().filter_map(|&setback| names.of_wire(setback)).collect();
    let mut rationale = format!(
        "On the way to the failure {signal} goes through {} values, and {} is the last new one.",
        ascent.values.len(),
        plain(value)
    );
    if !avoided.is_empty() {
        rationale += &format!(
            " It would be set back by {}, which stays false on the last way up.",
            avoided.join(" or ")
        );
    }
    Some(Candidate {
        id: id(signal, value),
        predicate: equals(signal, value),
        holding: avoided.iter().map(|setback| format!("!{setback}")).collect(),
        rationale,
        evidence: name.at.map(|at| Evidence::Source(at.to_string())).into_iter().collect(),
        ..Candidate::default()
    })
}

/// The conditions, other than reset, under which a register loads a constant before all else.
fn setbacks(design: &Design, register: NodeId) -> Vec<NodeId> {
    let model: &Model = &design.model;
    let (mut next, mut conditions) =
        (model.states()[model.as_state(register).expect("a register")].next, Vec::new());
    while let Op::Ite(condition, constant, otherwise) = *model.op(next)
        && model.as_const(constant).is_some()
    {
        conditions.push(condition);
        next = otherwise;
    }
    let mut setbacks = Vec::new();
    while let Some(condition) = conditions.pop() {
        match *model.op(condition) {
            Op::Binary(BinaryOp::Or, a, b) => conditions.extend([a, b]),
            _ => setbacks.push(condition),
        }
    }
    let reset = design.symbols.reset().map(|reset| reset.phase);
    setbacks
        .retain(|&setback| reset.is_none_or(|phase| !cone::combinational(model, [setback]).contains(&phase)));
    setbacks
}
