//! The few moments that matter: the subject, the wires that it reads, where its data came from, what the top suspects
//! did, and the histories of the nearest registers.

use std::collections::VecDeque;

use cairn_sdk::exchange::{Passage, Suspect};
use cairn_sdk::model::symbols::Check;
use cairn_sdk::model::{Model, syntax};

use crate::circuit::Kind;
use crate::deciding::ALL;
use crate::facts::{Fact, Narrator, Reach, Sentence};
use crate::sources::Line;
use crate::trail::Trail;
use crate::walk::Walk;
use crate::words::Name;

const STEPS: usize = 12;
const WIRES: usize = 2;
const SUSPECTS: usize = 3;
/// The most steps on the way of the data, and the greatest distance of a register whose history is told.
const MOVES: usize = 4;
const FARTHEST: u32 = 5;

pub enum Subject {
    Check(&'static Check),
    Signal(Name),
}

/// Whether two steps tell of the same thing at the same time.
fn is_same(a: &Passage, b: &Passage) -> bool {
    (a.first, a.last) == (b.first, b.last)
        && (a.text == b.text || a.at == b.at && a.signals.first() == b.signals.first())
}

impl Narrator<'_> {
    /// The steps of the story. `suspects` are those that stand out.
    pub fn story(&self, model: &Model, subject: &Subject, walk: &Walk, suspects: &[Suspect]) -> Vec<Passage> {
        // Each has its distance from the subject, by which it comes earlier within a cycle. The first matter most.
        let (mut steps, far) = (self.ending(subject), WIRES as u32 + 1);
        let events = walk.trails.iter().flat_map(|trail| self.events(trail));
        steps.splice(1..1, events.take(MOVES).map(|passage| (far, passage)));
        steps.extend(
            walk.trails.iter().flat_map(|trail| self.moves(trail)).take(MOVES).map(|passage| (far, passage)),
        );
        let suspected = suspects.iter().take(SUSPECTS).filter(|it| {
            !steps.iter().any(|(_, known)| {
                known.at.as_ref() == Some(&it.at) && (known.first, known.last) == (it.cycle, it.cycle)
            })
        });
        let suspected = suspected.map(|Suspect { at, cycle, fact, signals, .. }| {
            let (text, signals, at) = (fact.clone(), signals.clone(), Some(at.clone()));
            (u32::MAX, Passage { first: *cycle, last: *cycle, text, signals, at })
        });
        steps.splice(1..1, suspected.collect::<Vec<_>>());
        steps.extend(self.histories(model, subject, walk).into_iter().map(|(hops, it)| (far + 2 * hops, it)));

        let mut story: Vec<(u32, Passage)> = Vec::new();
        for step in steps {
            if story.len() < STEPS && story.iter().all(|known| !is_same(&known.1, &step.1)) {
                story.push(step);
            }
        }
        story.sort_by_key(|(distance, it)| (it.first, it.last, std::cmp::Reverse(*distance)));
        story.into_iter().map(|(_, passage)| passage).collect()
    }

    pub fn passage(&self, cycles: (u32, u32), sentence: Sentence, at: Option<Line>) -> Passage {
        self.passage_on(None, cycles, sentence, at)
    }

    fn passage_on(
        &self,
        check: Option<&Check>,
        cycles: (u32, u32),
        sentence: Sentence,
        at: Option<Line>,
    ) -> Passage {
        let Sentence { text, signals } = self.words.shortened(sentence, check.map(|it| it.name.as_str()));
        Passage { first: cycles.0, last: cycles.1, text: text + ".", signals, at: at.map(Into::into) }
    }

    /// The steps about the registers near the subject, the nearest first.
    fn histories(&self, model: &Model, subject: &Subject, walk: &Walk) -> Vec<(u32, Passage)> {
        let mut near: Vec<_> =
            walk.histories.iter().enumerate().filter(|(_, it)| it.hops <= FARTHEST).collect();
        near.sort_by_key(|(_, history)| history.hops);
        let mut told = Vec::from_iter(self.attempt(subject, walk));
        for (register, history) in near.into_iter().take(4 * STEPS) {
            told.extend((walk.left == 0).then(|| self.start(model, register, history)).flatten());
            told.extend(self.history(register, history));
        }
        told.retain(|(hops, _)| *hops <= FARTHEST);
        told.sort_by_key(|(hops, passage)| (*hops, std::cmp::Reverse(passage.last)));
        told
    }

    /// What has spoilt the data on its way: an entry that was overwritten too soon, or bits that were cut off.
    fn events(&self, trail: &Trail) -> Vec<Passage> {
        let (circuit, mut events) = (&self.machine.circuit, Vec::new());
        if let Some(entry) = trail.entry.as_ref().filter(|it| it.was_expected() || !it.is_read)
            && let [overwrite, write] = &entry.changes[..]
        {
            let which = if entry.was_expected() { "the check expects" } else { "nothing has read" };
            let remark = format!(
                ". This overwrites the entry from {}, which {which}",
                self.words.moment(write.cycle as usize)
            );
            events.extend(self.remarked(entry.register, overwrite, &remark));
            events.extend(self.update(entry.register, write));
        }
        if let Some((cycle, gate)) = trail.cut {
            let (frame, whole) =
                (self.machine.frame(cycle as usize), circuit[circuit[gate].operands[0]].operands[0]);
            let facts = self
                .fact(&frame, whole, ALL, None)
                .map_or_else(|| self.facts(&frame, &[whole], Reach::Deciding), |it| vec![it]);
            let mut sentence = self.assignment(&frame, gate, &facts);
            sentence.text += ". The upper bits are cut off";
            events.push(self.passage((cycle, cycle), sentence, circuit[gate].line));
        }
        events
    }

    /// Where the data first entered a register, and the last entry that held it. The subject's own registers have
    /// their histories.
    fn moves(&self, trail: &Trail) -> Vec<Passage> {
        let entry =
            trail.moves.iter().find(|(register, _)| self.machine.circuit.registers[*register].is_entry);
        let reset = self.words.symbols.reset().map_or(0, |it| it.cycles);
        let moves = trail.moves.last().into_iter().chain(entry).filter(|(_, update)| update.cycle >= reset);
        let is_far = trail.moves.len() > 1 || entry.is_some();
        moves.filter(|_| is_far).filter_map(|(register, update)| self.update(*register, update)).collect()
    }

    /// The subject, and the wires that gave it its value.
    fn ending(&self, subject: &Subject) -> Vec<(u32, Passage)> {
        let (circuit, last) = (&self.machine.circuit, self.machine.cycles() as u32 - 1);
        let (root, frame) = (circuit.subject, self.machine.frame(last as usize));
        let (check, sentence, at, facts) = match subject {
            Subject::Check(check) => {
                let text = format!("{} {}", check.name, if check.is_cover { "is met" } else { "fails" });
                let at = check.at.as_ref().map(Line::from);
                let own = self.fact(&frame, root, ALL, at).filter(|_| circuit[root].signal.is_some());
                let facts =
                    own.map_or_else(|| self.facts_at(&frame, &[root], at, Reach::Deciding), |it| vec![it]);
                (Some(*check), Sentence::new(text), at, facts)
            }
            Subject::Signal(name) => {
                let value = self.words.value(name.ty, &self.machine.bv(&frame, root));
                let is_input = matches!(circuit[root].kind, Kind::Input(_));
                let reason = if is_input { ", as the stimulus says" } else { "" };
                let (source, conditions, at) = self.cause(&frame, root, 0);
                let roots = if circuit[root].signal.is_some() {
                    self.roots(source, ALL, &conditions)
                } else {
                    vec![(root, ALL)]
                };
                let facts = self.facts_of(&frame, &roots, at, Reach::Deciding);
                (None, Sentence::about(name, &format!("is {value}{reason}")), at, facts)
            }
        };
        let mut steps = vec![(0, self.passage_on(check, (last, last), sentence.with("with", &facts), at))];
        // The widest first: a value says more than what enabled the check.
        let mut open = VecDeque::from(facts);
        open.make_contiguous().sort_by_key(|fact| std::cmp::Reverse(circuit[fact.gate].width()));
        let mut seen = vec![root];
        while let Some(fact) = open.pop_front().filter(|_| steps.len() <= WIRES) {
            let gate = self.behind_copies(fact.gate, check.is_some());
            if !seen.contains(&gate) {
                seen.push(gate);
                if let Some((passage, facts)) = self.wire(gate, fact.cycle) {
                    steps.push((steps.len() as u32, passage));
                    open.extend(facts);
                }
            }
        }
        steps
    }

    /// The signal that ports hand on to a gate, and with `any` also other lines that only copy it.
    fn behind_copies(&self, mut gate: usize, any: bool) -> usize {
        let circuit = &self.machine.circuit;
        while let (Kind::Assignment, &[source]) = (&circuit[gate].kind, &circuit[gate].operands[..])
            && circuit[source].signal.is_some()
            && (any || circuit[gate].item.is_none_or(|it| it.kind == syntax::Kind::Connection))
        {
            gate = source;
        }
        gate
    }

    /// The step in which a wire gets its value from other signals, and those.
    fn wire(&self, gate: usize, cycle: usize) -> Option<(Passage, Vec<Fact>)> {
        let (circuit, frame) = (&self.machine.circuit, self.machine.frame(cycle));
        let Fact { name, value, .. } = self.fact(&frame, gate, ALL, None)?;
        let (source, conditions, at) = self.cause(&frame, gate, 0);
        (!matches!(circuit[source].kind, Kind::Register(_) | Kind::Input(_) | Kind::Read)).then_some(())?;
        let mut facts = self.facts_of(&frame, &self.roots(source, ALL, &conditions), at, Reach::Deciding);
        facts.retain(|fact| fact.name != name);
        let sentence =
            Sentence { text: format!("{name} is {value}"), signals: vec![name] }.with("with", &facts);
        at.filter(|_| !facts.is_empty())?;
        Some((self.passage((cycle as u32, cycle as u32), sentence, at), facts))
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
            .filter_map(|(it, history)| {
                Some((it.next, history.updates.iter().find(|it| it.is_needed && it.old.is_zero())?))
            })
            .min_by_key(|(_, update)| update.cycle)?;
        let at = check.at.as_ref().map(Line::from);
        let facts = self.facts_at(&self.machine.frame(update.cycle as usize), &[next], at, Reach::Deciding);
        let sentence = Sentence::new(format!("An attempt of {} is under way", check.name));
        Some((
            0,
            self.passage_on(Some(check), (update.cycle, update.cycle), sentence.with("with", &facts), at),
        ))
    }
}
