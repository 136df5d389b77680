//! The steps of a story that tell how a register or a memory's word came by its value.

use cairn_sdk::exchange::Passage;
use cairn_sdk::model::code::bare_name;
use cairn_sdk::model::syntax::Item;
use cairn_sdk::model::{Model, semantics, syntax};
use rustc_hash::FxHashSet;

use crate::circuit::{Kind, Piece};
use crate::deciding::{self, ALL, Bits};
use crate::facts::{Narrator, Reach, Sentence};
use crate::fold::Folder;
use crate::machine::Frame;
use crate::sources::Line;
use crate::walk::{History, Update};
use crate::words::Name;

/// The hops that are added to the distance of changes with no pattern.
const IRREGULAR: u32 = 2;
/// How many of the last writes to a memory are told, and of how many fields of a struct the changes.
const WRITES: usize = 2;
const FIELDS: usize = 2;
/// The most conditions of a statement that are told, and the most cycles in which a reset's statement is looked for.
const CONDITIONS: usize = 2;
const RESET: usize = 16;

/// A register or a word, or the field there that one of its updates changes.
pub struct Field {
    pub name: Name,
    low: u32,
    width: u32,
}

impl Field {
    /// An update as far as it is of this field.
    fn part(&self, update: &Update) -> Update {
        let [old, new] =
            [&update.old, &update.new].map(|it| semantics::slice(it, self.low + self.width - 1, self.low));
        let is_inside = (self.low..self.low + self.width).contains(&update.bit);
        let first = (0..self.width).find(|&bit| old.bit(bit) != new.bit(bit)).unwrap_or(0);
        match is_inside {
            true => Update { old, new, ..update.clone() },
            false => Update { old, new, bit: self.low + first, way: None, ..update.clone() },
        }
    }
}

impl Narrator<'_> {
    /// A first value that the subject depends on: any that nothing sets, and an initial value if it has lasted.
    pub fn start(&self, model: &Model, register: usize, history: &History) -> Option<(u32, Passage)> {
        let register = &self.machine.circuit.registers[register];
        let (index, is_open) = (history.inherited().next()?, model.states()[register.state].init.is_none());
        let is_lasting = history.hops == 0 && history.updates.is_empty() && index.is_none();
        let (name, frame) =
            (self.name_to_tell(register.gate).filter(|_| is_open || is_lasting)?, self.machine.frame(0));
        let (name, value) = match index {
            Some(index) => (
                self.words.word(&name, self.machine.circuit[register.gate].width(), index)?,
                self.machine.read(&frame, register.gate, index),
            ),
            None => (name, self.machine.bv(&frame, register.gate)),
        };
        if let Some(at) = self.reset_line(register.gate).filter(|_| !is_open) {
            let sentence =
                Sentence::about(&name, &format!("is reset to {}", self.words.value(name.ty, &value)));
            return Some((history.hops + 1, self.passage((0, 0), sentence, Some(at))));
        }
        let why = if is_open { " by chance: it has no initial value" } else { ", its initial value" };
        let sentence =
            Sentence::about(&name, &format!("starts at {}{why}", self.words.value(name.ty, &value)));
        Some((
            history.hops + u32::from(!is_open),
            self.passage((0, 0), sentence, self.declaration(register.gate)),
        ))
    }

    /// The first assignment to a register that the sources give no initial value. Only a reset can have given it one.
    fn reset_line(&self, gate: usize) -> Option<Line> {
        let (at, name) = (self.declaration(gate)?, bare_name(self.machine.circuit[gate].target?.name));
        let all: Vec<_> = self.words.symbols.syntax.file(at.file).assignments_near(name, at.number).collect();
        let is_clocked = |it: &Item| it.within(syntax::Kind::Process).is_some_and(|it| it.text != "initial");
        let is_reset = self.words.symbols.reset().is_some() && all.iter().all(is_clocked);
        all.first()
            .filter(|_| is_reset && !self.machine.circuit[gate].sort.is_array())
            .map(|it| Line { number: it.first_line, ..at })
    }

    /// The changes of a register that the subject depends on, each with its distance from the subject.
    pub fn history(&self, register: usize, history: &History) -> Vec<(u32, Passage)> {
        let (gate, hops) = (self.machine.circuit.registers[register].gate, history.hops);
        let reset = self.words.symbols.reset().map_or(0, |it| it.cycles);
        let mut needed = history.updates.iter().filter(|it| it.is_needed && it.cycle >= reset).peekable();
        if needed.peek().is_none() {
            let is_set = hops == 0 && history.inherited().next().is_none();
            return Vec::from_iter(
                is_set.then(|| self.reset(register, reset as usize)).flatten().map(|it| (hops + 1, it)),
            );
        } else if self.machine.circuit[gate].sort.is_array() {
            return needed.take(WRITES).filter_map(|it| Some((hops, self.update(register, it)?))).collect();
        }
        let mut fields: Vec<Field> = Vec::new();
        for update in needed {
            if fields.len() < FIELDS
                && fields.iter().all(|it| !(it.low..it.low + it.width).contains(&update.bit))
            {
                fields.extend(self.field(register, update));
            }
        }
        let steps = fields.iter().flat_map(|field| {
            let own = history.updates.iter().rev().filter(|it| it.cycle >= reset).map(|it| field.part(it));
            let mut own: Vec<_> = own.filter(|it| it.old != it.new).skip_while(|it| !it.is_needed).collect();
            own.truncate(own.iter().rposition(|it| it.is_needed).map_or(0, |last| last + 1));
            self.changes(register, field, &own, hops)
        });
        steps.collect()
    }

    /// Tells all the changes of a field from some cycle to another: the last by itself if it stands out, and the rest folded.
    fn changes(&self, register: usize, field: &Field, updates: &[Update], hops: u32) -> Vec<(u32, Passage)> {
        let folder = Folder { words: self.words, ty: field.name.ty };
        let is_flag = field.width == 1;
        let apart = match updates.len() {
            all @ ..=1 => all,
            2 if hops > 1 && !is_flag => 0,
            _ => usize::from(
                is_flag || folder.ends_otherwise(updates) || hops <= 1 && folder.fold(updates).is_none(),
            ),
        };
        let (before, last) = updates.split_at(updates.len() - apart);
        let one = |hops, update: &Update| (hops, self.step(register, field, update, ""));
        let mut steps: Vec<_> = last.iter().map(|it| one(hops, it)).collect();
        match before {
            [] => {}
            [only] => steps.push(one(hops + 1, only)),
            // How often a flag went up and down says little.
            _ if is_flag => {}
            _ => {
                let folded = folder.fold(before);
                let further = if folded.is_some() { 0 } else { IRREGULAR };
                let (before, text) = folded.unwrap_or_else(|| (before, folder.irregular(before)));
                steps.push((
                    hops + further,
                    self.stretch(register, Sentence::about(&field.name, &text), before),
                ));
            }
        }
        steps
    }

    /// Gives a sentence on several updates its cycles, its usual line, and what held each time.
    fn stretch(&self, register: usize, sentence: Sentence, updates: &[Update]) -> Passage {
        let (source, _) = crate::fold::commonest(updates.iter().map(|it| it.source)).expect("there are some");
        let usual = updates.iter().rfind(|update| update.source == source).expect("it is the commonest");
        let (frame, register) =
            (self.machine.frame(usual.cycle as usize), &self.machine.circuit.registers[register]);
        let (_, conditions, at) = self.cause(&frame, register.next, usual.bit);
        let is_one_way = updates.iter().all(|it| it.way.is_some() && it.way == usual.way);
        let facts = self.facts(&frame, if is_one_way { &conditions } else { &[] }, Reach::Implied);
        let cycles = (updates[0].cycle, updates[updates.len() - 1].cycle);
        self.passage(cycles, sentence.with("each time with", &facts), at.or(self.declaration(register.gate)))
    }

    /// The step in which the reset gives a register its value.
    fn reset(&self, register: usize, cycles: usize) -> Option<Passage> {
        let (circuit, own) = (&self.machine.circuit, &self.machine.circuit.registers[register]);
        let name = self
            .name_to_tell(own.gate)
            .filter(|_| !circuit[own.gate].sort.is_array() && cycles < self.machine.cycles())?;
        (cycles.saturating_sub(RESET)..cycles).rev().find_map(|cycle| {
            let frame = self.machine.frame(cycle);
            let (source, conditions, at) = self.cause(&frame, own.next, 0);
            (circuit.bare(source) != own.gate).then_some(())?;
            if !self.reads_reset(&frame, conditions.into_iter().chain([source]).collect()) {
                return self.update(register, &Update::new(self.machine, &frame, register, None, 0));
            }
            let value = self.words.value(name.ty, &self.machine.bv(&frame, own.next));
            let sentence = Sentence::about(&name, &format!("is reset to {value}"));
            Some(self.passage((cycle as u32, cycle as u32), sentence, at.or(self.declaration(own.gate))))
        })
    }

    fn reads_reset(&self, frame: &Frame, mut open: Vec<usize>) -> bool {
        let (circuit, symbols, mut seen) = (&self.machine.circuit, self.words.symbols, FxHashSet::default());
        let resets: Vec<_> =
            symbols.resets().iter().filter_map(|it| Some(symbols.signals.get(&it.name)?.node)).collect();
        while let Some(gate) = open.pop() {
            if circuit[gate].node.is_some_and(|node| resets.contains(&node)) {
                return true;
            } else if seen.insert(gate) {
                open.extend(circuit[gate].operands.first().filter(|_| circuit[gate].kind == Kind::Choice));
                self.machine.deciding(frame, gate, ALL, |operand, _, _| open.push(operand));
            }
        }
        false
    }

    /// A register's name, unless it has none or its value goes without saying.
    fn name_to_tell(&self, gate: usize) -> Option<Name> {
        self.words.name(&self.machine.circuit, gate, None).filter(|_| !self.goes_without_saying(gate))
    }

    pub fn field(&self, register: usize, update: &Update) -> Option<Field> {
        let (circuit, gate) = (&self.machine.circuit, self.machine.circuit.registers[register].gate);
        let name = self.name_to_tell(gate)?;
        let name = update
            .index
            .as_ref()
            .map_or(Some(name.clone()), |index| self.words.word(&name, circuit[gate].width(), index))?;
        let part = self.words.narrowed(&name, update.bit..update.bit + 1);
        let (name, low, width) = part.unwrap_or((name, 0, circuit[gate].width()));
        Some(Field { name, low, width })
    }

    pub fn update(&self, register: usize, update: &Update) -> Option<Passage> {
        self.remarked(register, update, "")
    }

    /// The step of one update, with a remark after it.
    pub fn remarked(&self, register: usize, update: &Update, remark: &str) -> Option<Passage> {
        let field = self.field(register, update)?;
        Some(self.step(register, &field, &field.part(update), remark))
    }

    fn step(&self, register: usize, field: &Field, update: &Update, remark: &str) -> Passage {
        let (circuit, frame) = (&self.machine.circuit, self.machine.frame(update.cycle as usize));
        let register = &circuit.registers[register];
        let (source, conditions, at) = match update.index {
            Some(_) => self.cause_of_write(&frame, update.source),
            None => self.cause(&frame, register.next, update.bit),
        };
        let source = self.behind_wire(source);
        let is_whole = circuit[source].width() == circuit[register.gate].width();
        let bits =
            if is_whole { deciding::span(field.low, field.width, circuit[source].width()) } else { ALL };
        let facts = self.facts_of(&frame, &self.roots(source, bits, &conditions), at, Reach::Deciding);
        let verb = match update.old == update.new {
            true => format!("is set to {}", self.words.value(field.name.ty, &update.new)),
            false => self.change(&frame, Some(source), &field.name, &update.old, &update.new),
        };
        let mut sentence = Sentence::about(&field.name, &verb).with("with", &facts);
        sentence.text += remark;
        self.passage((update.cycle, update.cycle), sentence, at.or(self.declaration(register.gate)))
    }

    /// The `assign` that works a value out, if a statement such as `q <= d` only stores it.
    fn behind_wire(&self, source: usize) -> usize {
        let circuit = &self.machine.circuit;
        let (Kind::Assignment, &[value]) = (&circuit[source].kind, &circuit[source].operands[..]) else {
            return source;
        };
        let wire = &circuit[value];
        let is_assigned =
            wire.signal.is_some() && wire.item.is_some_and(|it| it.kind != syntax::Kind::Connection);
        let is_worked_out = wire.kind == Kind::Assignment && circuit[wire.operands[0]].signal.is_none();
        if is_assigned && is_worked_out { value } else { source }
    }

    /// What to tell of a statement: bits of its value, and its innermost conditions.
    pub fn roots(&self, source: usize, bits: Bits, conditions: &[usize]) -> Vec<(usize, Bits)> {
        let mut roots: Vec<_> = conditions.iter().take(CONDITIONS).map(|&it| (it, ALL)).collect();
        roots.insert(
            if self.machine.circuit[source].line.is_some() { 0 } else { roots.len() },
            (source, bits),
        );
        roots
    }

    /// The gate that gave a bit its value, the conditions that led there with the innermost first, and the line.
    pub fn cause(&self, frame: &Frame, gate: usize, bit: u32) -> (usize, Vec<usize>, Option<Line>) {
        let (circuit, mut choices) = (&self.machine.circuit, Vec::new());
        let source = self.machine.way(frame, gate, bit, |choice| choices.push(choice));
        choices.retain(|&choice| {
            circuit[choice].line.is_some() || self.words.symbols.code.operations.is_empty()
        });
        let (condition, innermost) = (|choice: &usize| circuit[*choice].operands[0], choices.last().copied());
        choices.retain(|choice| frame.words[condition(choice)] != 0 || Some(*choice) == innermost);
        let chosen = choices.last().and_then(|&choice| circuit[choice].line);
        let at = if circuit[source].kind == Kind::Assignment {
            circuit[source].line
        } else {
            chosen.or(circuit[source].line)
        };
        (source, choices.iter().rev().map(condition).collect(), at)
    }

    /// Like [`Narrator::cause`] for the word of a write. Its index is among the conditions.
    fn cause_of_write(&self, frame: &Frame, word: usize) -> (usize, Vec<usize>, Option<Line>) {
        let circuit = &self.machine.circuit;
        let write = self.readers[word].filter(|&it| circuit[it].kind == Kind::Write);
        let choice = write.and_then(|it| self.readers[it]).filter(|&it| circuit[it].kind == Kind::Choice);
        let index = write.map(|it| circuit[it].operands[1]);
        let enable = choice.map(|it| circuit[it].operands[0]).filter(|&it| frame.words[it] != 0);
        (word, index.into_iter().chain(enable).collect(), circuit[word].line)
    }

    fn declaration(&self, gate: usize) -> Option<Line> {
        let gate = &self.machine.circuit[gate];
        let own = gate.target.and_then(|Piece { name, .. }| self.words.symbols.signals.get(name));
        own.or_else(|| Some(self.words.names.of(gate.node?).first()?.1))?.at.as_ref().map(Line::from)
    }
}
