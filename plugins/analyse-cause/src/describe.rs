//! What one statement did in one cycle. Each value is read from the signal that it is said of.

use cairn_sdk::model::symbols::Type;
use cairn_sdk::model::{BinaryOp, Bv, semantics, syntax};

use crate::circuit::{Gate, Kind, Piece};
use crate::deciding::ALL;
use crate::facts::{Fact, Narrator, Reach, Sentence};
use crate::machine::Frame;
use crate::words::Name;

/// The words for a statement whose result has no name.
pub const EVALUATED: &str = "line is evaluated";

/// What became of the bits that a gate is on its way to.
struct Outcome {
    name: Name,
    /// The bits' value in the cycle, and for a register in the next one.
    now: Bv,
    next: Option<Bv>,
    /// Whether that is the gate's own value.
    is_effective: bool,
}

/// Whether a condition is that of an `if` or a `case`.
pub fn is_decision(gate: &Gate) -> bool {
    gate.target.is_some()
        || gate.item.is_some_and(|it| matches!(it.kind, syntax::Kind::If | syntax::Kind::Case))
}

impl Narrator<'_> {
    /// The assignment or the condition that a gate is a part of, or else the last gate of its expression.
    pub fn statement(&self, mut place: usize) -> usize {
        let circuit = &self.machine.circuit;
        loop {
            let gate = &circuit[place];
            let is_written = |it: usize| circuit[it].original.is_some() || circuit[it].item.is_some();
            place = match (&gate.kind, self.readers[place]) {
                (Kind::Write, _) => return gate.operands[2],
                (Kind::Choice, _)
                    if gate.sort.is_array() && circuit[gate.operands[1]].kind == Kind::Write =>
                {
                    gate.operands[1]
                }
                (Kind::Choice, _)
                    if circuit[gate.operands[0]].kind == Kind::Condition && is_decision(gate) =>
                {
                    return gate.operands[0];
                }
                (Kind::Condition, _) if is_decision(gate) => return place,
                (Kind::Assignment, _) if gate.target.is_some() => return place,
                _ if gate.is_leaf()
                    || gate.sort.is_array()
                    || gate.signal.is_some() && !matches!(gate.kind, Kind::Slice { .. }) =>
                {
                    return place;
                }
                (_, Some(reader))
                    if is_written(reader) || circuit[reader].line == gate.line && gate.line.is_some() =>
                {
                    reader
                }
                _ => return place,
            };
        }
    }

    /// A sentence on what the statement around a gate does.
    pub fn describe(&self, frame: &Frame, place: usize, reach: Reach) -> Sentence {
        let (circuit, mut top) = (&self.machine.circuit, self.statement(place));
        if circuit[top].target.is_none() && circuit.registers.iter().any(|it| it.next == top) {
            top = self.statement(self.machine.way(frame, top, 0, drop));
        }
        let facts = self.facts(frame, &[top], reach);
        let sentence = match circuit[top].kind {
            Kind::Condition => self.condition(frame, top, &facts),
            Kind::Assignment if circuit[top].target.is_some() => self.assignment(frame, top, &facts),
            _ => match self.fact(frame, top, ALL, circuit[top].line) {
                Some(Fact { name, value, .. }) => {
                    Sentence { text: format!("{name} is {value}"), signals: vec![name] }.with("with", &facts)
                }
                None => Sentence::new(format!("The {EVALUATED}")).with("with", &facts),
            },
        };
        self.words.shortened(sentence, None)
    }

    fn condition(&self, frame: &Frame, place: usize, facts: &[Fact]) -> Sentence {
        let (circuit, is_true) = (&self.machine.circuit, frame.words[place] != 0);
        let mut sentence = Sentence::new(format!("The condition is {is_true}"));
        if circuit[place].item.is_some_and(|it| it.kind == syntax::Kind::Case) {
            let branch = self.label(circuit[place].operands[0]).map(|it| format!("The branch for {it}"));
            let verb = if is_true { "is taken" } else { "is not taken" };
            sentence.text = format!("{} {verb}", branch.as_deref().unwrap_or("A branch of the case"));
        }
        sentence = sentence.with("with", facts);
        let choice = self.readers[place].filter(|&it| circuit[it].target.is_some());
        let outcome = choice.and_then(|choice| {
            let (taken, other) = self.machine.arms(frame, choice);
            let bit = self.machine.first_difference(frame, taken, other, ALL)?;
            self.outcome(frame, choice, Some(bit)).filter(|it| it.is_effective)
        });
        if let Some(outcome) = outcome {
            sentence.text += &format!(", so {} {}", outcome.name.text, self.verb(frame, None, &outcome));
            sentence.mention(&outcome.name.text);
        }
        sentence
    }

    /// Words such as `state == IDLE`, for the comparison of a case's signal with one constant.
    fn label(&self, test: usize) -> Option<String> {
        let circuit = &self.machine.circuit;
        let (Kind::Binary(BinaryOp::Eq), &[signal, label]) =
            (&circuit[test].kind, &circuit[test].operands[..])
        else {
            return None;
        };
        let (Kind::Constant(value), false) =
            (&circuit[label].kind, circuit[signal].kind == Kind::Extend { signed: true })
        else {
            return None;
        };
        let name = self.words.name(circuit, circuit.bare(signal), circuit[test].line)?;
        let is_as_wide = circuit[circuit.bare(signal)].width() == value.width();
        is_as_wide.then(|| format!("{} == {}", name.text, self.words.value(name.ty, value)))
    }

    pub fn assignment(&self, frame: &Frame, place: usize, facts: &[Fact]) -> Sentence {
        if let Some(memory) = self.memory_of(place) {
            return self.write(frame, place, memory, facts);
        }
        let Some(outcome) = self.outcome(frame, place, None) else {
            return Sentence::new(format!("The {EVALUATED}")).with("with", facts);
        };
        let own = Sentence::about(&outcome.name, &self.verb(frame, Some(place), &outcome));
        match outcome.is_effective {
            true => own.with("with", facts),
            false => Sentence { text: format!("The assignment has no effect, and {}", own.text), ..own },
        }
    }

    fn write(&self, frame: &Frame, word: usize, memory: usize, facts: &[Fact]) -> Sentence {
        let (circuit, memory) = (&self.machine.circuit, &self.machine.circuit.registers[memory]);
        let write = self.readers[word].expect("a word is written");
        let (address, index) =
            (circuit[write].operands[1], self.machine.bv(frame, circuit[write].operands[1]));
        let mut facts = facts.to_vec();
        facts.extend(
            self.fact(frame, address, ALL, None)
                .map_or_else(|| self.facts(frame, &[address], Reach::Read), |it| vec![it]),
        );
        let name = self
            .words
            .name(circuit, memory.gate, None)
            .and_then(|it| self.words.word(&it, circuit[memory.gate].width(), &index));
        let Some(name) = name.filter(|_| frame.cycle + 1 < self.machine.cycles()) else {
            return Sentence::new(format!("The {EVALUATED}")).with("with", &facts);
        };
        let [now, next] = [memory.gate, memory.next].map(|it| self.machine.read(frame, it, &index));
        let changed = Vec::from_iter((0..now.width()).filter(|&it| now.bit(it) != next.bit(it)));
        let part = changed
            .first()
            .zip(changed.last())
            .and_then(|(&low, &high)| self.words.narrowed(&name, low..high + 1));
        let (name, low, width) = part.unwrap_or((name, 0, now.width()));
        let [now, next] = [now, next].map(|it| semantics::slice(&it, low + width - 1, low));
        let own = Sentence::about(&name, &self.change(frame, None, &name, &now, &next));
        match self.machine.writer(frame, memory.next, &index) == Some(word) {
            true => own.with("with", &facts),
            false => Sentence { text: format!("The assignment has no effect, and {}", own.text), ..own },
        }
    }

    /// The memory among the registers that a gate assigns a word of.
    fn memory_of(&self, place: usize) -> Option<usize> {
        let (circuit, target) = (&self.machine.circuit, self.machine.circuit[place].target?);
        circuit
            .registers
            .iter()
            .position(|it| circuit[it.gate].sort.is_array() && circuit[it.gate].target == Some(target))
    }

    /// What became of a gate's target, or of the field there that has a given bit of the gate.
    fn outcome(&self, frame: &Frame, place: usize, bit: Option<u32>) -> Option<Outcome> {
        let circuit = &self.machine.circuit;
        let target = circuit[place].target?;
        let mut bits = target.low..target.low + circuit[place].width();
        if let (Some(bit), Some(ty @ (Type::Struct { .. } | Type::Array { .. }))) =
            (bit, self.words.whole(target.name).ty)
        {
            let (low, width) = self.words.member(ty, target.low + bit, 1);
            bits = bits.start.max(low)..bits.end.min(low + width);
        }
        let shared = |&holder: &usize| {
            let low = circuit[holder].signal?.low;
            Some((holder, low, bits.start.max(low)..bits.end.min(low + circuit[holder].width())))
        };
        let (holder, low, bits) =
            self.holders.get(target.name)?.iter().filter_map(shared).max_by_key(|it| it.2.len())?;
        let name = self
            .words
            .part(Piece { low: bits.start, ..target }, bits.len() as u32)
            .filter(|_| !bits.is_empty())?;
        let of = |frame: &Frame, gate, low| {
            semantics::slice(&self.machine.bv(frame, gate), bits.end - 1 - low, bits.start - low)
        };
        let is_stored = circuit.registers.iter().any(|it| {
            circuit[it.gate].target.is_some_and(|own| {
                own.name == target.name && (own.low..own.low + circuit[it.gate].width()).contains(&bits.start)
            })
        });
        (!is_stored || frame.cycle + 1 < self.machine.cycles()).then_some(())?;
        let (now, next) = (
            of(frame, holder, low),
            is_stored.then(|| of(&self.machine.frame(frame.cycle + 1), holder, low)),
        );
        let is_effective = of(frame, place, target.low) == *next.as_ref().unwrap_or(&now);
        Some(Outcome { name, now, next, is_effective })
    }

    fn verb(
        &self,
        frame: &Frame,
        source: Option<usize>,
        Outcome { name, now, next, .. }: &Outcome,
    ) -> String {
        match next {
            Some(next) => self.change(frame, source, name, now, next),
            None => format!("is {}", self.words.value(name.ty, now)),
        }
    }

    /// The words for a register that has one value in this cycle and another, or the same, in the next.
    pub fn change(&self, frame: &Frame, source: Option<usize>, name: &Name, old: &Bv, new: &Bv) -> String {
        let [from, to] = [old, new].map(|value| self.words.value(name.ty, value));
        match () {
            _ if old == new => format!("stays {to}"),
            _ if source.is_some_and(|source| self.is_wrap(frame, source, name, old, new)) => {
                format!("wraps from {from} to {to}")
            }
            _ if old.width() > 1 => format!("goes from {from} to {to}"),
            _ => format!("is set to {to}"),
        }
    }

    /// Whether a small step up or down has taken a register round the end of its range.
    fn is_wrap(&self, frame: &Frame, source: usize, name: &Name, old: &Bv, new: &Bv) -> bool {
        let circuit = &self.machine.circuit;
        let way = std::iter::successors(Some(source), |&it| match circuit[it].kind {
            Kind::Assignment | Kind::Extend { .. } | Kind::Slice { low: 0 } => Some(circuit[it].operands[0]),
            Kind::Choice => Some(self.machine.arms(frame, it).0),
            _ => None,
        });
        let sum = way
            .last()
            .map(|it| &circuit[it])
            .filter(|it| matches!(it.kind, Kind::Binary(BinaryOp::Add | BinaryOp::Sub)));
        let step =
            self.words.number(name.ty, new).zip(self.words.number(name.ty, old)).map(|(new, old)| new - old);
        let is_own = |&it: &usize| {
            self.machine.bv(frame, it).window(0) & semantics::mask(old.width()) == old.window(0)
        };
        step.is_some_and(|step| step.abs() > 1 << (old.width() - 1))
            && sum.is_some_and(|sum| {
                sum.operands.iter().any(|it| is_own(it) && !matches!(circuit[*it].kind, Kind::Constant(_)))
            })
    }
}
