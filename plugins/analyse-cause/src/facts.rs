//! The named values that made a line do what it did in one cycle.

use std::collections::VecDeque;
use std::rc::Rc;

use cairn_sdk::model::code::bare_name;
use cairn_sdk::model::{BinaryOp, UnaryOp, semantics};
use rustc_hash::FxHashMap;

use crate::circuit::Kind;
use crate::deciding::{self, ALL, Bits};
use crate::machine::{Frame, Machine};
pub use crate::sentence::{Fact, Sentence};
use crate::sources::Line;
use crate::words::{Name, Words};

/// The most values that a sentence gives, on the subject or on anything else, and the most gates that are looked at to
/// find them.
const FACTS: (usize, usize) = (6, 4);
const LOOKS: usize = 400;
/// The most cycles that a sampled value is followed back, and how many looks each of them takes.
const SAMPLED: usize = 24;
const LOOKS_PER_CYCLE: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// All that a line reads.
    Read,
    /// The values that decided the line's own.
    Deciding,
    /// The values that are the same whenever the line has this value.
    Implied,
}

pub struct Narrator<'t> {
    pub machine: &'t Machine,
    pub words: &'t Words,
    /// A gate that reads each gate: one on the same line if there is one.
    pub readers: Vec<Option<usize>>,
    /// The gates that have bits of each signal.
    pub holders: FxHashMap<&'static str, Vec<usize>>,
    is_constant: Vec<bool>,
}

/// Bits of a gate whose name is looked for.
struct Lead {
    gate: usize,
    bits: Bits,
    /// Whether the line itself reads the gate, and not through what an earlier statement has assigned.
    is_own: bool,
    /// The cycle in which the value was sampled, if that is an earlier one.
    earlier: Option<Rc<Frame>>,
}

impl<'t> Narrator<'t> {
    pub fn new(machine: &'t Machine, words: &'t Words) -> Narrator<'t> {
        let (circuit, mut readers) = (&machine.circuit, vec![None; machine.circuit.gates.len()]);
        let (mut holders, mut is_constant) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        for (place, gate) in circuit.gates.iter().enumerate() {
            for &operand in &gate.operands {
                let is_beside = |reader: usize| circuit[reader].line == circuit[operand].line;
                if readers[operand].is_none_or(|known| !is_beside(known) && is_beside(place)) {
                    readers[operand] = Some(place);
                }
            }
            gate.signal.into_iter().for_each(|piece| holders.entry(piece.name).or_default().push(place));
            let is_free = matches!(gate.kind, Kind::Input(_) | Kind::Register(_));
            is_constant.push(!is_free && gate.operands.iter().all(|&operand| is_constant[operand]));
        }
        Narrator { machine, words, readers, holders, is_constant }
    }

    pub fn facts(&self, frame: &Frame, roots: &[usize], reach: Reach) -> Vec<Fact> {
        self.facts_at(frame, roots, None, reach)
    }

    /// The nearest named values behind some gates, each gate's in turn. `at` is for those that have no line.
    pub fn facts_at(&self, frame: &Frame, roots: &[usize], at: Option<Line>, reach: Reach) -> Vec<Fact> {
        self.facts_of(frame, &roots.iter().map(|&root| (root, ALL)).collect::<Vec<_>>(), at, reach)
    }

    pub fn facts_of(
        &self,
        frame: &Frame,
        roots: &[(usize, Bits)],
        at: Option<Line>,
        reach: Reach,
    ) -> Vec<Fact> {
        let (circuit, mut facts, mut looks) = (&self.machine.circuit, Vec::<Fact>::new(), 0);
        let most = if roots.iter().any(|it| it.0 == circuit.subject) { FACTS.0 } else { FACTS.1 };
        for &(root, bits) in roots {
            let (known, line) = (facts.len(), circuit[root].line.or(at));
            let mut open = VecDeque::from([Lead { gate: root, bits, is_own: true, earlier: None }]);
            while let Some(lead) = open.pop_front().filter(|_| facts.len() < most && looks < LOOKS) {
                let (gate, then) = (&circuit[lead.gate], lead.earlier.as_deref().unwrap_or(frame));
                let is_result =
                    lead.gate == root && !gate.is_leaf() && !matches!(gate.kind, Kind::Slice { .. });
                let fact = self
                    .fact(then, lead.gate, lead.bits, line)
                    .filter(|_| !is_result || gate.kind == Kind::Read);
                looks += 1;
                if fact.is_none() || gate.kind == Kind::Read {
                    open.extend(self.leads(then, &lead, lead.gate == root, reach, &mut looks));
                }
                let is_idle = self.is_constant[lead.gate] || self.goes_without_saying(lead.gate);
                if let Some(fact) = fact.filter(|_| !is_idle || reach == Reach::Read && lead.is_own)
                    && facts.iter().all(|known| (&known.name, known.cycle) != (&fact.name, fact.cycle))
                {
                    let sampled = lead.earlier.map(|_| self.words.moment(fact.cycle));
                    facts.push(Fact { sampled, ..fact });
                }
            }
            let position = |fact: &Fact| self.words.sources.position(line?, bare_name(&fact.name));
            facts[known..].sort_by_cached_key(|fact| position(fact).unwrap_or(usize::MAX));
        }
        facts
    }

    /// Where to look next, behind a gate with no name.
    fn leads(&self, frame: &Frame, lead: &Lead, is_root: bool, reach: Reach, looks: &mut usize) -> Vec<Lead> {
        let (gate, mut operands) = (&self.machine.circuit[lead.gate], Vec::new());
        let is_own = lead.is_own && (is_root || gate.target.is_none());
        match (reach, &gate.kind) {
            (Reach::Implied, _) => {
                operands.extend(self.implied(frame, lead.gate).iter().map(|&it| (it, ALL)))
            }
            (_, &Kind::Register(register)) => {
                return Vec::from_iter(self.sample(frame, register, lead.bits, looks));
            }
            (Reach::Read, _) if is_own => operands.extend(gate.operands.iter().map(|&it| (it, ALL))),
            // Of two structs that differ, the fields that do are worth telling.
            (_, Kind::Binary(BinaryOp::Eq))
                if frame.words[lead.gate] == 0 && !self.machine.circuit[gate.operands[0]].sort.is_array() =>
            {
                let bits = self.machine.differing(frame, gate.operands[0], gate.operands[1]);
                let is_named = |it: usize| self.machine.circuit[it].signal.is_some();
                operands.extend(gate.operands.iter().map(|&it| (it, if is_named(it) { bits } else { ALL })));
            }
            _ => self.machine.deciding(frame, lead.gate, lead.bits, |it, bits, _| operands.push((it, bits))),
        }
        operands
            .into_iter()
            .map(|(gate, bits)| Lead { gate, bits, is_own, earlier: lead.earlier.clone() })
            .collect()
    }

    /// What a register of `$past`, or the one that delays a check to its clock's edge, has last taken.
    fn sample(&self, frame: &Frame, register: usize, bits: Bits, looks: &mut usize) -> Option<Lead> {
        let (circuit, register) = (&self.machine.circuit, &self.machine.circuit.registers[register]);
        let names = self.words.names.of(circuit[register.gate].node?);
        names.iter().find(|(name, _)| name.contains("$past") || name.ends_with("$hit"))?;
        (frame.cycle.saturating_sub(SAMPLED)..frame.cycle).rev().find_map(|cycle| {
            *looks += LOOKS_PER_CYCLE;
            let earlier = self.machine.frame(cycle);
            let is_gate = |&it: &usize| {
                circuit[it].kind == Kind::Choice && circuit[it].line.is_none() && circuit[it].signal.is_none()
            };
            let way = std::iter::successors(Some(register.next), |it| {
                is_gate(it).then(|| self.machine.arms(&earlier, *it).0)
            });
            let gate = way.last().filter(|&gate| gate != register.gate)?;
            Some(Lead { gate, bits, is_own: false, earlier: Some(Rc::new(earlier)) })
        })
    }

    /// A gate's value under its name, if it has one. Of a struct or an array it takes the part that has these bits.
    pub fn fact(&self, frame: &Frame, place: usize, bits: Bits, line: Option<Line>) -> Option<Fact> {
        let (circuit, gate) = (&self.machine.circuit, &self.machine.circuit[place]);
        (!gate.sort.is_array()).then_some(())?;
        let mut value = self.machine.bv(frame, place);
        let mut name = match gate.kind {
            Kind::Read if gate.signal.is_none() => {
                let memory = self.words.name(circuit, gate.operands[0], line)?;
                self.words.word(&memory, gate.width(), &self.machine.bv(frame, gate.operands[1]))?
            }
            _ => self.words.name(circuit, place, line)?,
        };
        let needed = deciding::covered(bits, gate.width());
        if let Some((part, low, width)) = self.words.narrowed(&name, needed)
            && (gate.signal.is_some() || gate.kind == Kind::Read)
        {
            (name, value) = (part, semantics::slice(&value, low + width - 1, low));
        }
        let Name { text, ty } = name;
        Some(Fact {
            gate: place,
            cycle: frame.cycle,
            name: text,
            value: self.words.value(ty, &value),
            sampled: None,
        })
    }

    /// The operands that can have no other value while the gate has this one.
    fn implied(&self, frame: &Frame, place: usize) -> &[usize] {
        let (circuit, is_set) = (&self.machine.circuit, frame.words[place] != 0);
        let is_constant = |&gate: &usize| matches!(circuit[gate].kind, Kind::Constant(_));
        let is_implied = match circuit[place].kind {
            Kind::Condition | Kind::Assignment | Kind::Extend { .. } | Kind::Unary(UnaryOp::Not) => true,
            Kind::Binary(BinaryOp::And) => is_set && circuit[place].width() == 1,
            Kind::Binary(BinaryOp::Or) => !is_set && circuit[place].width() == 1,
            Kind::Binary(BinaryOp::Eq) => is_set && circuit[place].operands.iter().any(is_constant),
            _ => false,
        };
        if is_implied { &circuit[place].operands } else { &[] }
    }

    /// Whether a gate is a clock, or a reset that is over after the first cycles.
    pub fn goes_without_saying(&self, gate: usize) -> bool {
        let (symbols, circuit) = (self.words.symbols, &self.machine.circuit);
        let clocks = symbols.steps.iter().flat_map(|steps| &steps.clocks).map(|clock| &clock.0);
        let given: Vec<_> = clocks
            .chain(symbols.resets().iter().filter(|it| it.is_usually_once()).map(|it| &it.name))
            .collect();
        let is_copy = |it: &usize| matches!(circuit[*it].kind, Kind::Assignment | Kind::Unary(UnaryOp::Not));
        let way = std::iter::successors(Some(gate), |it| is_copy(it).then(|| circuit[*it].operands[0]));
        way.filter_map(|gate| circuit[gate].node).any(|node| {
            symbols.domains().iter().any(|domain| domain.level == node)
                || given
                    .iter()
                    .any(|name| symbols.signals.get(*name).is_some_and(|signal| signal.node == node))
        })
    }
}
