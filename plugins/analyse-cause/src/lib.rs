//! Tells the story of a value on a trace, and ranks the lines to suspect.
//!
//! It runs the trace, walks back from the value, and then runs the trace again with one line after another
//! changed. Its work is counted in gates and not in time, so it ends by itself, and alike everywhere.

mod circuit;
mod deciding;
mod describe;
mod facts;
mod fold;
mod history;
mod hypothesis;
mod machine;
mod sentence;
mod site;
mod sources;
mod story;
mod suspects;
mod trail;
mod trial;
mod unshare;
mod walk;
mod words;

use cairn_sdk::Explainer;
use cairn_sdk::exchange::Explanation;
use cairn_sdk::explainer::{self, Question};
use cairn_sdk::model::Design;

use facts::Narrator;
use machine::{Frame, Machine};
use story::Subject;
use suspects::Suspects;
use trial::Original;
use walk::Walk;
use words::{Name, Words};

/// The gates that are computed in the time of one conflict, and how many times as long a walk takes as a run.
const GATES_PER_WORK: usize = 4000;
const WALK: usize = 6;

pub struct Cause {
    design: &'static Design,
    subject: Subject,
    words: Words,
    machine: Machine,
    original: Original,
    /// The state and the values of the first run.
    run: (Frame, Frame),
    walk: Walk,
    /// The ranking of suspects, which starts once the walk is over.
    suspects: Option<Suspects>,
    is_done: bool,
}

cairn_sdk::explainer!(Cause);

impl Explainer for Cause {
    fn start(Question { design, sources, trace, subject, node, .. }: Question) -> Cause {
        let symbols = &design.symbols;
        let words = Words::new(symbols, sources);
        let name = if let explainer::Subject::Signal(name) = &subject { Some(name.as_str()) } else { None };
        let circuit = unshare::build(design, &words, node, name, &[]);
        let subject = match subject {
            explainer::Subject::Check(place) => Subject::Check(&symbols.assertions[place as usize]),
            explainer::Subject::Signal(text) => {
                Subject::Signal(Name { ty: Some(&symbols.signals[&text].ty), text })
            }
        };
        let families = site::families(&circuit, &words.names);
        let is_added =
            circuit.registers.iter().map(|it| words.name(&circuit, it.gate, None).is_none()).collect();
        let outputs = circuit.outputs(symbols);
        let machine = Machine::new(circuit, &design.model, trace);
        Cause {
            original: Original { outputs, digests: Vec::new(), value: None },
            run: (machine.kept[0].clone(), machine.blank.clone()),
            walk: Walk::new(&machine, families, is_added),
            suspects: None,
            is_done: false,
            design,
            subject,
            words,
            machine,
        }
    }

    fn step(&mut self, work: u32) -> bool {
        let mut cycles = (work as usize * GATES_PER_WORK).div_ceil(self.machine.circuit.gates.len());
        while cycles > 0 && !self.is_done {
            cycles = cycles.saturating_sub(self.advance());
        }
        !self.is_done
    }

    fn stop(&mut self) -> Explanation {
        let mut explanation = Explanation { is_partial: !self.is_done, ..Explanation::default() };
        if self.original.digests.len() == self.machine.cycles() {
            let narrator = Narrator::new(&self.machine, &self.words);
            let ranked = self.suspects.as_ref().map(|suspects| suspects.ranked(&narrator, &self.subject));
            let (suspects, close) = ranked.unwrap_or_default();
            explanation.story = narrator.story(&self.design.model, &self.subject, &self.walk, &close);
            explanation.suspects = suspects;
        }
        explanation
    }
}

impl Cause {
    /// Does a little, and gives how many cycles could have been run in that time.
    fn advance(&mut self) -> usize {
        if self.original.digests.len() < self.machine.cycles() {
            self.run_cycle();
        } else if self.walk.left > 0 {
            self.walk.step(&self.machine, &self.original);
            return WALK * self.machine.stretch;
        } else if let Some(suspects) = &mut self.suspects {
            self.is_done = !suspects.step(&self.machine, &self.original, &self.walk.families);
        } else if matches!(self.subject, Subject::Check(check) if check.is_cover) {
            // Nothing is wrong where a cover is met.
            self.is_done = true;
        } else {
            let is_design = self.machine.circuit.influence(self.original.outputs.clone());
            self.suspects =
                Some(Suspects::new(&self.machine, &self.words, &self.subject, &self.walk, &is_design));
        }
        1
    }

    fn run_cycle(&mut self) {
        let (machine, (state, frame), cycle) =
            (&mut self.machine, &mut self.run, self.original.digests.len());
        machine.step(frame, state, cycle);
        self.original.digests.push(machine.digest(frame, &self.original.outputs));
        if (cycle + 1) % machine.stretch == 0 {
            machine.kept.push(state.clone());
        }
        if let Subject::Signal(_) = self.subject {
            self.original.value = Some(machine.bv(frame, machine.circuit.subject));
        }
    }
}
