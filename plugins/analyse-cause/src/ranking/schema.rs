//! A model in which each of some changes is switched on by a selector of its own.

use cairn_contrast::Watch;
use cairn_sdk::model::symbols::Type;
use cairn_sdk::model::{BinaryOp, Model, NodeId, Sort, UnaryOp};
use rustc_hash::FxHashMap;

use super::Study;
use super::change::{Action, Change, Use};
use super::logic::compute;
use crate::circuit::{Circuit, Kind};

pub struct Schema {
    pub model: Model,
    pub watch: Watch,
    pub selectors: Vec<NodeId>,
    /// For each change, the gates that it is made at, each with a bit that is 1 where it alters a value.
    pub effects: Vec<Vec<(usize, NodeId)>>,
}

struct Builder<'b> {
    study: &'b Study,
    changes: &'b [&'b Change],
    model: Model,
    selectors: Vec<NodeId>,
    effects: Vec<Vec<(usize, NodeId)>>,
    values: Vec<NodeId>,
    /// For each gate that a widened variable is computed from, a bit that is 1 if such a change is on.
    widened: FxHashMap<usize, Flag>,
    /// For each gate with a widened value, a bit that is 1 where that value does not fit the gate's own width.
    tops: FxHashMap<usize, Flag>,
}

#[derive(Clone, Copy)]
struct Flag {
    bit: NodeId,
    /// Whether it is about a signed variable.
    is_signed: bool,
}

impl Schema {
    pub fn new(study: &Study, changes: &[&Change]) -> Schema {
        let (circuit, mut model) = (&study.logic.circuit, study.logic.model.clone());
        let selectors = changes.iter().map(|_| model.add_cleared_state(Sort::Bv(1))).collect();
        let (values, effects) = (study.logic.values.clone(), vec![Vec::new(); changes.len()]);
        let (widened, tops) = Default::default();
        let mut builder = Builder { study, changes, model, selectors, effects, values, widened, tops };
        let mut made: FxHashMap<usize, Vec<(usize, Use)>> = FxHashMap::default();
        for (number, change) in changes.iter().enumerate() {
            for &it in &study.sites[change.site].uses {
                match change.action {
                    Action::Widen => builder.widen(number, it.gate),
                    _ => made.entry(it.gate).or_default().push((number, it)),
                }
            }
        }
        (0..circuit.gates.len())
            .for_each(|gate| builder.build(gate, made.get(&gate).map_or(&[], Vec::as_slice)));
        builder.close_tops();
        let Builder { mut model, selectors, effects, values, .. } = builder;
        Schema { watch: study.logic.close(&mut model, &values), model, selectors, effects }
    }
}

/// The operands of a gate that would be as wide as it is, were it widened.
fn carriers(circuit: &Circuit, gate: usize) -> &[usize] {
    use BinaryOp::*;
    match circuit[gate].kind {
        Kind::Choice => &circuit[gate].operands[1..],
        Kind::Assignment | Kind::Binary(Add | Sub | Mul | Shl) => &circuit[gate].operands,
        _ => &[],
    }
}

/// Turns the bit above a value into whether the value overflows, or that back into the bit.
fn overflow(model: &mut Model, bit: NodeId, value: NodeId, is_signed: bool) -> NodeId {
    let extension = if is_signed { model.sign(value) } else { model.boolean(false) };
    model.binary(BinaryOp::Xor, bit, extension)
}

impl Builder<'_> {
    fn build(&mut self, gate: usize, made: &[(usize, Use)]) {
        let (circuit, known) = (&self.study.logic.circuit, &self.study.logic.values);
        let own = &circuit[gate].operands;
        let is_wide = self.widened.contains_key(&gate) || own.iter().any(|it| self.tops.contains_key(it));
        if made.is_empty() && !is_wide && own.iter().all(|&it| self.values[it] == known[it]) {
            return;
        }
        let mut operands: Vec<NodeId> = own.iter().map(|&it| self.values[it]).collect();
        let plain = operands.clone();
        for &(number, it) in made {
            if let Some(at) = it.operand {
                operands[at] = self.switch(number, it, plain[at], &[], operands[at]);
            }
        }
        let first = match is_wide {
            true => self.wide(gate, &operands),
            false => compute(&mut self.model, circuit, gate, &operands),
        };
        let results = made.iter().filter(|it| it.1.operand.is_none());
        self.values[gate] =
            results.fold(first, |rest, &(number, it)| self.switch(number, it, first, &plain, rest));
    }

    /// The changed value where the change is on, and otherwise `rest`.
    fn switch(&mut self, number: usize, it: Use, value: NodeId, operands: &[NodeId], rest: NodeId) -> NodeId {
        let (change, model, terms) = (self.changes[number], &mut self.model, &self.study.terms);
        let changed = change.action.apply(model, terms, it, (value, operands));
        let guard = match change.guard.map(|(term, wanted)| (terms.node(term, it.place), wanted)) {
            Some((Some(bit), true)) => bit,
            Some((Some(bit), false)) => model.not(bit),
            guard => model.boolean(guard.is_none()),
        };
        let (is_on, is_same) = (model.and(self.selectors[number], guard), model.equal(changed, value));
        self.effects[number].push((it.gate, model.and_not(guard, is_same)));
        model.ite(is_on, changed, rest)
    }

    /// Marks what a variable's gate is computed from, as far back as other variables.
    fn widen(&mut self, number: usize, root: usize) {
        let (circuit, selector) = (&self.study.logic.circuit, self.selectors[number]);
        let piece = circuit[root].signal.or(circuit[root].target);
        let signal = piece.and_then(|it| self.study.symbols.signals.get(it.name));
        let (is_signed, mut open) = (signal.is_some_and(|it| it.ty.is_signed()), vec![root]);
        if let Kind::Register(register) = circuit[root].kind {
            open.push(circuit.registers[register].next);
        }
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(gate) = open.pop() {
            let is_another = circuit[gate].is_leaf()
                || circuit[gate].signal.is_some()
                    && !circuit[root].is_leaf()
                    && !matches!(circuit[gate].kind, Kind::Slice { .. });
            if seen.insert(gate) && (gate == root || !is_another) {
                let known = self.widened.get(&gate).map_or(selector, |it| it.bit);
                self.widened.insert(gate, Flag { bit: self.model.or(known, selector), is_signed });
                open.extend(carriers(circuit, gate));
            }
        }
    }

    /// A gate's value when it or an operand has a bit more. It notes the gate's own top bit.
    fn wide(&mut self, gate: usize, operands: &[NodeId]) -> NodeId {
        use BinaryOp::*;
        let (circuit, model) = (&self.study.logic.circuit, &mut self.model);
        let (own, zero) = (&circuit[gate], model.boolean(false));
        let plain = compute(model, circuit, gate, operands);
        let top = |at: usize| self.tops.get(&own.operands[at]).copied();
        let whole = |model: &mut Model, at: usize, signed: bool| match top(at) {
            Some(top) if top.is_signed == signed => {
                let top = overflow(model, top.bit, operands[at], signed);
                model.concat(top, operands[at])
            }
            _ => model.resize(operands[at], model.width(operands[at]) + 1, signed),
        };
        let is_signed = self.widened.get(&gate).is_some_and(|it| it.is_signed);
        let whole_signal = own.signal.and_then(|it| self.study.symbols.signals.get(it.name));
        let is_member =
            whole_signal.is_some_and(|it| matches!(it.ty, Type::Struct { .. } | Type::Array { .. }));
        let made = match own.kind {
            _ if own.sort.is_array() => return plain,
            Kind::Extend { .. } | Kind::Unary(UnaryOp::RedOr) => {
                let whole = whole(model, 0, own.kind == Kind::Extend { signed: true });
                return compute(model, circuit, gate, &[whole]);
            }
            Kind::Binary(op @ (Eq | Ult | Slt)) if !circuit[own.operands[0]].sort.is_array() => {
                let signed = op == Slt || op == Eq && top(0).or(top(1)).is_some_and(|it| it.is_signed);
                let (a, b) = (whole(model, 0, signed), whole(model, 1, signed));
                return model.binary(op, a, b);
            }
            Kind::Choice | Kind::Assignment => {
                let (first, last) = (top(1.min(operands.len() - 1)), top(operands.len() - 1));
                let [then, otherwise] = [first, last].map(|it| it.map_or(zero, |it| it.bit));
                let bit = if operands.len() == 1 { then } else { model.ite(operands[0], then, otherwise) };
                self.tops.extend(first.or(last).filter(|_| bit != zero).map(|it| (gate, Flag { bit, ..it })));
                return plain;
            }
            _ if !self.widened.contains_key(&gate) => return plain,
            Kind::Register(_) => model.add_cleared_state(Sort::Bv(1)),
            Kind::Slice { low: 0 } if own.width() < model.width(operands[0]) && !is_member => {
                let top = model.slice(operands[0], own.width(), own.width());
                overflow(model, top, plain, is_signed)
            }
            Kind::Binary(op @ (Add | Sub | Mul | Shl)) => {
                let (a, b) = (whole(model, 0, is_signed), whole(model, 1, is_signed && op != Shl));
                let result = model.binary(op, a, b);
                let top = model.sign(result);
                overflow(model, top, plain, is_signed)
            }
            _ => return plain,
        };
        let is_state = model.as_state(made).is_some() && own.is_leaf();
        let bit = if is_state { made } else { model.and(self.widened[&gate].bit, made) };
        self.tops.insert(gate, Flag { bit, is_signed });
        plain
    }

    /// Gives the top bit of each widened register its next value.
    fn close_tops(&mut self) {
        for register in &self.study.logic.circuit.registers {
            if let (Some(&state), Some(&next)) =
                (self.tops.get(&register.gate), self.tops.get(&register.next))
            {
                let next = self.model.and(self.widened[&register.gate].bit, next.bit);
                self.model.set_next(state.bit, next);
            }
        }
    }
}
