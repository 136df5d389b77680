//! What a line did in one cycle, and the named values that made it do so.

use std::collections::VecDeque;

use cairn_sdk::model::code::bare_name;
use cairn_sdk::model::{BinaryOp, UnaryOp};

use crate::circuit::Kind;
use crate::deciding::ALL;
use crate::machine::{Frame, Machine};
use crate::text::Line;
use crate::words::{Name, Words, listed};

/// The most values that a sentence gives, and the most gates that are looked at to find them.
const FACTS: usize = 4;
const LOOKS: usize = 400;
const CASES: [&str; 3] = ["case", "casez", "casex"];

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// All that a line reads.
    Read,
    /// The values that decided the line's own.
    Deciding,
    /// The values that are the same whenever the line has this value.
    Implied,
}

pub struct Fact {
    pub gate: usize,
    pub name: String,
    pub value: String,
}

/// Words about some signals.
#[derive(Clone, Default)]
pub struct Sentence {
    pub text: String,
    pub signals: Vec<String>,
}

impl Sentence {
    pub fn new(text: String) -> Sentence {
        Sentence { text, signals: Vec::new() }
    }

    pub fn about(name: &Name, rest: &str) -> Sentence {
        Sentence { text: format!("{} {rest}", name.text), signals: vec![name.text.clone()] }
    }

    /// Adds `, with a = 1 and b = 2` or the like, for the facts that the sentence does not give yet.
    pub fn with(mut self, link: &str, facts: &[Fact]) -> Sentence {
        let facts: Vec<_> = facts.iter().filter(|fact| !self.signals.contains(&fact.name)).collect();
        if !facts.is_empty() {
            let values: Vec<_> = facts.iter().map(|fact| format!("{} = {}", fact.name, fact.value)).collect();
            self.text += &format!(", {link} {}", listed(&values));
        }
        self.signals.extend(facts.iter().map(|fact| fact.name.clone()));
        self
    }
}

pub struct Narrator<'t> {
    pub machine: &'t Machine,
    pub words: &'t Words,
    /// A gate that reads each gate: one on the same line if there is one.
    readers: Vec<Option<usize>>,
}

impl<'t> Narrator<'t> {
    pub fn new(machine: &'t Machine, words: &'t Words) -> Narrator<'t> {
        let (circuit, mut readers) = (&machine.circuit, vec![None; machine.circuit.gates.len()]);
        for (place, gate) in circuit.gates.iter().enumerate() {
            for &operand in &gate.operands {
                let is_beside = |reader: usize| circuit[reader].line == circuit[operand].line;
                if readers[operand].is_none_or(|known| !is_beside(known) && is_beside(place)) {
                    readers[operand] = Some(place);
                }
            }
        }
        Narrator { machine, words, readers }
    }

    pub fn facts(&self, frame: &Frame, roots: &[usize], reach: Reach) -> Vec<Fact> {
        self.facts_at(frame, roots, None, reach)
    }

    /// The nearest named values behind some gates, each gate's in turn. `at` is for those that have no line.
    pub fn facts_at(&self, frame: &Frame, roots: &[usize], at: Option<Line>, reach: Reach) -> Vec<Fact> {
        let (circuit, mut facts, mut looks) = (&self.machine.circuit, Vec::<Fact>::new(), 0);
        for &root in roots {
            let known = facts.len();
            let (line, mut open) = (circuit[root].line.or(at), VecDeque::from([root]));
            while let Some(place) = open.pop_front().filter(|_| facts.len() < FACTS && looks < LOOKS) {
                let (gate, is_own) = (&circuit[place], place == root || circuit[place].line == line);
                let is_part = is_own && !gate.is_leaf() && !matches!(gate.kind, Kind::Slice { .. });
                let name =
                    self.words.term(circuit, place, line).filter(|_| !is_part && !gate.sort.is_array());
                let word = name.is_none().then(|| self.word_read(frame, place, line)).flatten();
                if let Some(Name { text, ty }) = name.clone().or(word)
                    && !self.goes_without_saying(place)
                    && facts.iter().all(|known| known.name != text)
                {
                    let value = self.words.value(ty, &self.machine.bv(frame, place));
                    facts.push(Fact { gate: place, name: text, value });
                }
                looks += 1;
                match reach {
                    _ if name.is_some() => {}
                    Reach::Read if is_own => open.extend(&gate.operands),
                    Reach::Implied => open.extend(self.implied(frame, place)),
                    _ => self.machine.deciding(frame, place, ALL, |operand, _, _| open.push_back(operand)),
                }
            }
            let position = |fact: &Fact| Some(self.words.text.find(line?, bare_name(&fact.name))?.0);
            facts[known..].sort_by_cached_key(|fact| position(fact).unwrap_or(usize::MAX));
        }
        facts
    }

    fn word_read(&self, frame: &Frame, read: usize, line: Option<Line>) -> Option<Name> {
        let (circuit, gate) = (&self.machine.circuit, &self.machine.circuit[read]);
        let memory =
            self.words.name(circuit, *gate.operands.first().filter(|_| gate.kind == Kind::Read)?, line)?;
        Some(self.words.word(&memory, &self.machine.bv(frame, gate.operands[1])))
    }

    /// The operands that can have no other value while the gate has this one.
    fn implied(&self, frame: &Frame, place: usize) -> Vec<usize> {
        let (circuit, is_set) = (&self.machine.circuit, frame.words[place] != 0);
        let is_constant = |&gate: &usize| matches!(circuit[gate].kind, Kind::Constant(_));
        let is_implied = match circuit[place].kind {
            Kind::Condition | Kind::Extend { .. } | Kind::Unary(UnaryOp::Not) => true,
            Kind::Binary(BinaryOp::And) => is_set && circuit[place].width() == 1,
            Kind::Binary(BinaryOp::Or) => !is_set && circuit[place].width() == 1,
            Kind::Binary(BinaryOp::Eq) => is_set && circuit[place].operands.iter().any(is_constant),
            _ => false,
        };
        if is_implied { circuit[place].operands.clone() } else { Vec::new() }
    }

    pub fn goes_without_saying(&self, gate: usize) -> bool {
        let symbols = self.words.symbols;
        let clocks = symbols.steps.iter().flat_map(|steps| &steps.clocks).map(|clock| &clock.0);
        let mut given =
            clocks.chain(symbols.resets().iter().filter(|it| it.is_usually_once()).map(|it| &it.name));
        let Some(node) = self.machine.circuit[gate].node else { return false };
        symbols.domains().iter().any(|domain| domain.level == node)
            || given.any(|name| symbols.signals.get(name).is_some_and(|signal| signal.node == node))
    }

    /// The gate that gives the result of the statement or the condition that this one is a part of.
    pub fn statement(&self, mut place: usize) -> usize {
        let circuit = &self.machine.circuit;
        while let Some(reader) = self.readers[place]
            && circuit[reader].line == circuit[place].line
            && circuit[place].variable.is_none()
            && !circuit[reader].sort.is_array()
        {
            place = reader;
        }
        place
    }

    /// The variable that a gate's value is on its way to.
    pub fn variable(&self, place: usize) -> Option<Name> {
        let (circuit, words) = (&self.machine.circuit, self.words);
        let (bare, line) = (circuit[place].variable?, circuit[place].line);
        let mut onward = std::iter::successors(Some(place), |&gate| self.readers[gate]).take(LOOKS);
        let named = onward.find_map(|gate| {
            let registers = circuit.registers.iter().filter(|it| it.next == gate).map(|it| it.gate);
            let mut names = registers.chain([gate]).filter_map(|gate| words.name(circuit, gate, line));
            names.find(|name| bare_name(&name.text) == bare)
        });
        named.or(Some(Name { text: bare.into(), ty: None }))
    }

    /// The assignment that a choice passes over, if it makes none.
    pub fn skipped(&self, frame: &Frame, condition: usize) -> Option<Line> {
        let (circuit, choice) = (&self.machine.circuit, self.readers[condition]?);
        let (taken, other) = self.machine.arms(frame, choice);
        let [taken, other] = [taken, other].map(|arm| &circuit[self.machine.way(frame, arm, 0, drop)]);
        other.line.filter(|_| other.kind == Kind::Assignment && taken.kind != Kind::Assignment)
    }

    /// A sentence on what the statement around a gate does.
    pub fn describe(&self, frame: &Frame, place: usize, reach: Reach) -> Sentence {
        let (circuit, top) = (&self.machine.circuit, self.statement(place));
        let value = |name: &Name, gate| self.words.value(name.ty, &self.machine.bv(frame, gate));
        let facts = self.facts(frame, &[top], reach);
        let subject = self.variable(top).or_else(|| self.words.name(circuit, top, circuit[top].line));
        match (&circuit[top].kind, subject) {
            (Kind::Condition, variable) => {
                let is_case = |line| CASES.iter().any(|word| self.words.text.find(line, word).is_some());
                let text = if circuit[top].line.is_some_and(is_case) {
                    let label = self.words.expression(circuit, top).map(|it| format!("The branch for {it}"));
                    let verb = if frame.words[top] != 0 { "is taken" } else { "is not taken" };
                    format!("{} {verb}", label.as_deref().unwrap_or("A branch of the case"))
                } else {
                    format!("The condition is {}", frame.words[top] != 0)
                };
                let mut sentence = Sentence::new(text).with("with", &facts);
                if let Some((variable, choice)) = variable.zip(self.readers[top]).filter(|_| top == place) {
                    let is_kept = circuit[self.machine.way(frame, choice, 0, drop)].kind != Kind::Assignment;
                    let verb = if is_kept { "stays" } else { "is set to" };
                    sentence.text += &format!(", so {} {verb} {}", variable.text, value(&variable, choice));
                    sentence.signals.push(variable.text);
                }
                sentence
            }
            (Kind::Assignment, Some(name)) => {
                let mut sentence = Sentence::about(&name, &format!("is set to {}", value(&name, top)));
                // Its old value is worth telling too.
                sentence.signals.retain(|_| facts.iter().all(|fact| fact.name != name.text));
                sentence.with("with", &facts)
            }
            (_, Some(name)) => {
                Sentence::about(&name, &format!("is {}", value(&name, top))).with("with", &facts)
            }
            (_, None) => {
                let value = self.words.value(None, &self.machine.bv(frame, top));
                Sentence::new(format!("The line gives {value}")).with("with", &facts)
            }
        }
    }
}
