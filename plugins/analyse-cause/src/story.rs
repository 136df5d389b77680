//! The few moments that matter: the subject, the wires that it reads, what the top suspects did, and
//! the histories of the nearest registers.

use std::collections::VecDeque;

use cairn_sdk::exchange::{Passage, Suspect};
use cairn_sdk::model::Model;
use cairn_sdk::model::symbols::Check;

use crate::circuit::Kind;
use crate::facts::{Fact, Narrator, Reach, Sentence};
use crate::fold::{Folder, commonest};
use crate::machine::Frame;
use crate::text::Line;
use crate::walk::{History, Update, Walk};
use crate::words::{Name, times};

const STEPS: usize = 13;
const WIRES: usize = 2;
const SUSPECTS: usize = 3;
/// The hops that are added to the distance of changes with no pattern, and the greatest distance that is told.
const IRREGULAR: u32 = 2;
const FARTHEST: u32 = 5;
/// How many of the last writes to one memory are told one by one.
const WRITES: usize = 2;

pub enum Subject {
    Check(&'static Check),
    Signal(Name),
}

fn passage(cycles: (u32, u32), Sentence { text, signals }: Sentence, at: Option<Line>) -> Passage {
    Passage { first: cycles.0, last: cycles.1, text: text + ".", signals, at: at.map(Into::into) }
}

impl Narrator<'_> {
    /// The steps of the story. `suspects` are those that stand out.
    pub fn story(&self, model: &Model, subject: &Subject, walk: &Walk, suspects: &[Suspect]) -> Vec<Passage> {
        // Each has its distance from the subject, by which it comes earlier within a cycle.
        let mut story = self.ending(subject);
        let mut registers: Vec<_> =
            (0..walk.histories.len()).filter(|&it| walk.histories[it].hops <= FARTHEST).collect();
        registers.sort_by_key(|&register| walk.histories[register].hops);
        let mut told = Vec::new();
        for register in registers.into_iter().take(4 * STEPS) {
            let start = self.start(model, register, &walk.histories[register]).filter(|_| walk.left == 0);
            told.extend(start.into_iter().chain(self.history(register, &walk.histories[register])));
        }
        told.extend(self.attempt(subject, walk));
        told.retain(|(hops, _)| *hops <= FARTHEST);
        told.sort_by_key(|(hops, passage)| (*hops, std::cmp::Reverse(passage.last)));
        told.truncate(STEPS - SUSPECTS - story.len());
        story.extend(told.into_iter().map(|(hops, passage)| (WIRES as u32 + 1 + 2 * hops, passage)));
        for Suspect { at, cycle, fact, signals, .. } in suspects.iter().take(SUSPECTS) {
            let is_it = |it: &Passage| it.text == *fact || it.at.as_ref() == Some(at) && it.last == *cycle;
            let (text, signals, at) = (fact.clone(), signals.clone(), Some(at.clone()));
            let own = Passage { first: *cycle, last: *cycle, text, signals, at };
            if !story.iter().any(|(_, known)| is_it(known)) {
                story.push((u32::MAX, own));
            }
        }
        story.sort_by_key(|(distance, it)| (it.first, it.last, std::cmp::Reverse(*distance)));
        story.into_iter().map(|(_, passage)| passage).collect()
    }

    /// The subject, and the wires that gave it its value.
    fn ending(&self, subject: &Subject) -> Vec<(u32, Passage)> {
        let (circuit, last) = (&self.machine.circuit, self.machine.cycles() - 1);
        // With several clocks, a check fails in the step after its edge.
        let (root, cycle) = match (subject, &circuit[circuit.subject].kind) {
            (Subject::Check(_), &Kind::Register(it))
                if last > 0 && self.words.name(circuit, circuit.subject, None).is_none() =>
            {
                (circuit.registers[it].next, last - 1)
            }
            _ => (circuit.subject, last),
        };
        let frame = self.machine.frame(cycle);
        let (sentence, at, facts) = match subject {
            Subject::Check(check) => {
                let text = format!("{} {}", check.name, if check.is_cover { "is met" } else { "fails" });
                let at = check.at.as_ref().map(Line::from);
                (Sentence::new(text), at, self.facts_at(&frame, &[root], at, Reach::Deciding))
            }
            Subject::Signal(name) => {
                let value = self.words.value(name.ty, &self.machine.bv(&frame, root));
                let is_input = matches!(circuit[root].kind, Kind::Input(_));
                let reason = if is_input { ", as the stimulus says" } else { "" };
                let sentence = Sentence::about(name, &format!("is {value}{reason}"));
                (sentence, circuit[root].line, self.facts(&frame, &[root], Reach::Deciding))
            }
        };
        let mut steps = vec![(0, passage((last as u32, last as u32), sentence.with("with", &facts), at))];
        // The widest first: a value says more than what enabled the check.
        let mut open = VecDeque::from(facts);
        open.make_contiguous().sort_by_key(|fact| std::cmp::Reverse(circuit[fact.gate].width()));
        while let Some(Fact { gate, name, value }) = open.pop_front().filter(|_| steps.len() <= WIRES) {
            let (gate, own) = (circuit.bare(gate), Name { text: name, ty: None });
            let source = self.machine.way(&frame, gate, 0, drop);
            let variable = circuit[source].variable;
            let is_same_variable = variable.is_some() && variable == circuit[gate].variable;
            let at = if is_same_variable { circuit[source].line } else { circuit[gate].line };
            let facts = self.facts(&frame, &[gate], Reach::Deciding);
            let sentence = Sentence::about(&own, &format!("is {value}")).with("with", &facts);
            if at.is_some() && sentence.signals.len() > 1 && circuit[gate].kind != Kind::Read {
                steps.push((steps.len() as u32, passage((cycle as u32, cycle as u32), sentence, at)));
            }
            open.extend(facts.into_iter().filter(|fact| fact.name != own.text));
        }
        steps
    }

    /// Where the attempt of a temporal property began: its monitor's first change that counts.
    fn attempt(&self, subject: &Subject, walk: &Walk) -> Option<(u32, Passage)> {
        let (Subject::Check(check), circuit) = (subject, &self.machine.circuit) else { return None };
        let is_own =
            |name: &str| name.strip_prefix(&check.name).is_some_and(|it| it.starts_with('$') && it != "$hit");
        let (next, update) = (circuit.registers.iter().zip(&walk.histories))
            .filter(|(it, _)| {
                circuit[it.gate].node.is_some_and(|it| self.words.names.of(it).iter().any(|it| is_own(it.0)))
            })
            .filter_map(|(it, history)| Some((it.next, history.updates.iter().find(|it| it.old.is_zero())?)))
            .min_by_key(|(_, update)| update.cycle)?;
        let at = check.at.as_ref().map(Line::from);
        let facts = self.facts_at(&self.machine.frame(update.cycle as usize), &[next], at, Reach::Deciding);
        let sentence = Sentence::new(format!("An attempt of {} is under way", check.name));
        Some((0, passage((update.cycle, update.cycle), sentence.with("with", &facts), at)))
    }

    /// A first value that nothing sets, if the subject depends on one.
    fn start(&self, model: &Model, register: usize, history: &History) -> Option<(u32, Passage)> {
        let register = &self.machine.circuit.registers[register];
        let index = history.inherited().next().filter(|_| model.states()[register.state].init.is_none())?;
        let name = self.name_to_tell(register.gate)?;
        let frame = self.machine.frame(0);
        let (name, value) = match index {
            Some(index) => (self.words.word(&name, index), self.machine.read(&frame, register.gate, index)),
            None => (name, self.machine.bv(&frame, register.gate)),
        };
        let rest =
            format!("starts at {} by chance: it has no initial value", self.words.value(name.ty, &value));
        Some((history.hops, passage((0, 0), Sentence::about(&name, &rest), self.declaration(register.gate))))
    }

    fn history(&self, register: usize, history: &History) -> Vec<(u32, Passage)> {
        let (circuit, hops) = (&self.machine.circuit, history.hops);
        let (gate, reset) =
            (circuit.registers[register].gate, self.words.symbols.reset().map_or(0, |it| it.cycles));
        let Some(name) = self.name_to_tell(gate) else {
            return Vec::new();
        };
        let updates: Vec<Update> =
            history.updates.iter().rev().filter(|it| it.cycle >= reset).cloned().collect();
        let folder = Folder { words: self.words, ty: name.ty };
        let apart = match updates.len() {
            0 if hops == 0 && self.is_reset(gate, history, reset as usize) => {
                let value = folder.show(&self.machine.bv(&self.machine.frame(reset as usize), gate));
                let sentence = Sentence::about(&name, &format!("is reset to {value}"));
                return vec![(hops + 1, passage((reset - 1, reset - 1), sentence, self.declaration(gate)))];
            }
            0 => return Vec::new(),
            all if circuit[gate].sort.is_array() => all.min(WRITES),
            1 => 1,
            2 if hops > 1 => 0,
            _ => usize::from(folder.ends_otherwise(&updates) || hops <= 1 && folder.fold(&updates).is_none()),
        };
        let (before, last) = updates.split_at(updates.len() - apart);
        let mut steps: Vec<_> = last.iter().map(|it| (hops, self.update(register, &name, it))).collect();
        let (text, further) = match before {
            [] => return steps,
            [only] => {
                return steps.into_iter().chain([(hops + 1, self.update(register, &name, only))]).collect();
            }
            _ if circuit[gate].sort.is_array() => (format!("is written {}", times(before.len())), IRREGULAR),
            _ => folder.fold(before).map_or_else(|| (folder.irregular(before), IRREGULAR), |text| (text, 0)),
        };
        let (source, share) = commonest(before.iter().map(|update| update.source)).expect("there are some");
        let usual = before.iter().rfind(|update| update.source == source).expect("it is the commonest");
        let frame = self.machine.frame(usual.cycle as usize);
        let (conditions, at) = self.statement_of(&frame, register, usual);
        let is_one_way = share == before.len() && circuit[source].kind == Kind::Assignment;
        let facts = self.facts(&frame, if is_one_way { &conditions } else { &[] }, Reach::Implied);
        let cycles = (before[0].cycle, before[before.len() - 1].cycle);
        let sentence = Sentence::about(&name, &text).with("each time with", &facts);
        steps.push((hops + further, passage(cycles, sentence, at)));
        steps
    }

    /// A register's name, unless it has none or its value goes without saying.
    fn name_to_tell(&self, gate: usize) -> Option<Name> {
        self.words.name(&self.machine.circuit, gate, None).filter(|_| !self.goes_without_saying(gate))
    }

    /// Whether the subject takes a register's value from the reset.
    fn is_reset(&self, gate: usize, history: &History, reset: usize) -> bool {
        let is_word = !self.machine.circuit[gate].sort.is_array();
        is_word && (1..self.machine.cycles()).contains(&reset) && history.inherited().next().is_none()
    }

    fn update(&self, register: usize, name: &Name, update: &Update) -> Passage {
        let (circuit, frame) = (&self.machine.circuit, self.machine.frame(update.cycle as usize));
        let name = update.index.as_ref().map_or(name.clone(), |index| self.words.word(name, index));
        let [old, new] = [&update.old, &update.new].map(|value| self.words.value(name.ty, value));
        let is_counted = self.words.number(name.ty, &update.old).is_some_and(|old| old != 0);
        let rest = if is_counted && old != new {
            format!("goes from {old} to {new}")
        } else {
            format!("is set to {new}")
        };
        let (mut roots, at) = self.statement_of(&frame, register, update);
        roots.truncate(2);
        roots.insert(0, update.source);
        if circuit[update.source].line.is_none() {
            roots.rotate_left(1);
        }
        let facts = self.facts_at(&frame, &roots, at, Reach::Deciding);
        passage((update.cycle, update.cycle), Sentence::about(&name, &rest).with("with", &facts), at)
    }

    /// The conditions that led to an update, the innermost first, and the line that made it.
    fn statement_of(&self, frame: &Frame, register: usize, update: &Update) -> (Vec<usize>, Option<Line>) {
        let (circuit, mut choices) = (&self.machine.circuit, Vec::new());
        let register = &circuit.registers[register];
        self.machine.way(frame, register.next, update.bit(), |choice| choices.push(choice));
        let condition = |choice: &usize| circuit[*choice].operands[0];
        let is_true = |choice: &usize| frame.words[condition(choice)] != 0;
        let innermost = choices.last().copied().filter(|_| update.index.is_none());
        choices.retain(|choice| is_true(choice) || Some(*choice) == innermost);
        let chosen = choices.last().and_then(|&choice| circuit[choice].line);
        let at = match &circuit[update.source] {
            source if source.kind == Kind::Assignment => source.line,
            source => chosen.or(source.line),
        };
        (choices.iter().rev().map(condition).collect(), at.or(self.declaration(register.gate)))
    }

    fn declaration(&self, gate: usize) -> Option<Line> {
        self.words.names.of(self.machine.circuit[gate].node?).first()?.1.at.as_ref().map(Line::from)
    }
}
