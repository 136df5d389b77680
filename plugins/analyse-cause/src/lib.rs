//! Tells the story of a value on a trace, and ranks the lines to suspect.
//!
//! It runs the trace, walks back from the value, and then tries changes to the lines on runs like this one. Its work is
//! counted in gates and not in time, so it ends by itself, and alike everywhere.

mod circuit;
mod deciding;
mod describe;
mod facts;
mod fold;
mod history;
mod machine;
mod ranking;
mod sentence;
mod sources;
mod story;
mod trail;
mod unshare;
mod walk;
mod words;

use std::cell::OnceCell;
use std::pin::Pin;

use cairn_contrast::Meter;
use cairn_sdk::Explainer;
use cairn_sdk::exchange::Explanation;
use cairn_sdk::explainer::{self, Question};
use cairn_sdk::model::{Design, NodeId, Trace};

use facts::Narrator;
use machine::Machine;
use ranking::{Ranking, Study};
use story::Subject;
use walk::Walk;
use words::{Name, Words};

/// The gates that are computed in the time of one conflict, and the gates that one gate of a walk is worth.
const GATES_PER_WORK: u64 = 8000;
const WALK: usize = 12;
const TOO_LARGE: &str =
    "The logic behind this is too large to try changes on, so no line is named as a suspect.";

pub struct Cause {
    case: &'static Case,
    work: Pin<Box<dyn Future<Output = ()>>>,
    is_done: bool,
}

/// The question, and each part of the answer once it is there.
struct Case {
    design: &'static Design,
    subject: Subject,
    words: Words,
    meter: Meter,
    is_too_large: bool,
    walked: OnceCell<(Machine, Walk)>,
    ranking: OnceCell<Ranking>,
}

cairn_sdk::explainer!(Cause);

impl Explainer for Cause {
    fn start(Question { design, sources, trace, subject, node, .. }: Question) -> Cause {
        let symbols = &design.symbols;
        let words = Words::new(symbols, sources);
        let subject = match subject {
            explainer::Subject::Check(place) => Subject::Check(&symbols.assertions[place as usize]),
            explainer::Subject::Signal(text) => {
                Subject::Signal(Name { ty: Some(&symbols.signals[&text].ty), text })
            }
        };
        let (meter, walked, ranking) = Default::default();
        let is_too_large = !subject.is_cover() && !self::ranking::is_feasible(design, node);
        let case: &Case =
            Box::leak(Box::new(Case { design, subject, words, meter, is_too_large, walked, ranking }));
        Cause { case, work: Box::pin(case.explain(node, trace)), is_done: false }
    }

    fn step(&mut self, work: u32) -> bool {
        let gates = u64::from(work) * GATES_PER_WORK;
        self.is_done = self.is_done || self.case.meter.allow(gates, self.work.as_mut()).is_ready();
        !self.is_done
    }

    fn stop(&mut self) -> Explanation {
        let Case { design, subject, words, walked, ranking, .. } = self.case;
        let mut explanation = Explanation { is_partial: !self.is_done, ..Explanation::default() };
        if let Some((machine, walk)) = walked.get() {
            let narrator = Narrator::new(machine, words);
            let (suspects, close) =
                ranking.get().map(|it| it.suspects(&narrator, subject)).unwrap_or_default();
            explanation.story = narrator.story(&design.model, subject, walk, &close);
            explanation.suspects = suspects;
            explanation.summary = self.case.is_too_large.then(|| TOO_LARGE.into());
        }
        explanation
    }
}

impl Subject {
    fn is_cover(&self) -> bool {
        matches!(self, Subject::Check(check) if check.is_cover)
    }
}

impl Case {
    async fn explain(&self, node: NodeId, trace: Trace) {
        let Case { design, words, meter, .. } = self;
        let name = if let Subject::Signal(name) = &self.subject { Some(name.text.as_str()) } else { None };
        let circuit = unshare::build(design, words, node, name, &[]);
        let is_added =
            circuit.registers.iter().map(|it| words.name(&circuit, it.gate, None).is_none()).collect();
        let mut machine = Machine::new(circuit, &design.model, trace);
        let (mut state, mut frame, gates) =
            (machine.kept[0].clone(), machine.blank.clone(), machine.circuit.gates.len());
        for cycle in 0..machine.cycles() {
            machine.step(&mut frame, &mut state, cycle);
            machine.kept.extend(((cycle + 1) % machine.stretch == 0).then(|| state.clone()));
            meter.spend(2 * gates).await;
        }
        let value = name.map(|_| machine.bv(&frame, machine.circuit.subject));
        let mut walk = Walk::new(&machine, is_added);
        while walk.left > 0 {
            walk.step(&machine, name.is_none());
            meter.spend(WALK * gates * machine.stretch.min(machine.cycles())).await;
        }
        let (machine, walk) = self.walked.get_or_init(|| (machine, walk));
        // Nothing is wrong where a cover is met.
        if !self.subject.is_cover() && !self.is_too_large {
            let study = Study::new(design, words, (node, name), walk.tallies.clone());
            let ranking = Ranking::new(design, study, machine.cycles(), value);
            self.ranking.get_or_init(|| ranking).run(machine, meter).await;
        }
    }
}
