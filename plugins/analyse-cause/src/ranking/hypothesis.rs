//! A suspect in words: what its line did, how that was changed, and what came of it.

use cairn_contrast::Score;
use cairn_sdk::exchange::Suspect;

use super::Ranking;
use super::clues::{Clue, Flaw};
use super::findings::{Evidence, Finding};
use super::phrases::Phrases;
use crate::circuit::Kind;
use crate::describe::EVALUATED;
use crate::facts::{Narrator, Reach};
use crate::story::Subject;

/// How close in cost to the first a suspect must be to have a place in the story.
const CLOSE: f64 = 1.0;

impl Ranking {
    /// The suspects in order, and those among them that stand out.
    pub fn suspects(&self, narrator: &Narrator, subject: &Subject) -> (Vec<Suspect>, Vec<Suspect>) {
        let findings = self.findings.borrow();
        let suspects: Vec<_> = findings.iter().map(|it| self.suspect(it, narrator, subject)).collect();
        let close = findings.iter().zip(&suspects).take_while(|it| it.0.cost <= findings[0].cost + CLOSE);
        // Only a fact that the suspect's own line has brought about is a step of a story.
        let is_step = |(finding, suspect): &(&Finding, &Suspect)| {
            narrator.machine.circuit[finding.gate].line == Some(finding.line)
                && !suspect.fact.contains(EVALUATED)
        };
        let close = close.filter(is_step).map(|it| it.1.clone()).collect();
        (suspects, close)
    }

    fn suspect(&self, finding: &Finding, narrator: &Narrator, subject: &Subject) -> Suspect {
        let circuit = &narrator.machine.circuit;
        let gate = if let Kind::Register(it) = circuit[finding.gate].kind {
            circuit.registers[it].next
        } else {
            finding.gate
        };
        let frame = narrator.machine.frame(finding.cycle);
        // A choice is the site of a variable as a whole, and its condition is beside the point.
        let sentence = match circuit[gate].kind {
            Kind::Choice if circuit[gate].target.is_some() && !circuit[gate].sort.is_array() => {
                narrator.words.shortened(narrator.assignment(&frame, gate, &[]), None)
            }
            _ => narrator.describe(&frame, gate, Reach::Read),
        };
        let test = match &finding.evidence {
            Evidence::Flaw(clue) => format!("No change was tried, but {}.", flaw(clue)),
            Evidence::Change(trial) | Evidence::Parameter(trial) => {
                let uses = &self.study.sites[trial.change.site].uses;
                let own = uses.iter().find(|it| it.gate == finding.gate).unwrap_or(&uses[0]);
                let phrases =
                    Phrases { study: &self.study, words: narrator.words, change: &trial.change, at: *own };
                let (change, line) = (phrases.change(), trial.change.line);
                let place =
                    if line == finding.line { String::new() } else { format!(" in line {}", line.number) };
                format!("With {change}{place}, {}.", outcome(&trial.score, subject))
            }
        };
        let (fact, signals) = (sentence.text + ".", sentence.signals);
        Suspect { at: finding.line.into(), cycle: finding.cycle as u32, fact, test, signals }
    }
}

fn flaw(clue: &Clue) -> String {
    let mismatch = match clue.flaw {
        Flaw::Stuck { name, is_assigned: false } => return format!("nothing assigns {name}"),
        Flaw::Stuck { name, .. } => return format!("{name} is never assigned anything but one constant"),
        Flaw::Width(mismatch) => mismatch,
    };
    let what = match mismatch.widths {
        Some((from, to)) => format!("{} {from} bits to {to}", if from > to { "cuts" } else { "extends" }),
        None => "selects past the end".into(),
    };
    let more =
        if clue.count > 1 { format!(", one of {} such mismatches", clue.count) } else { String::new() };
    format!("the widths do not match: {} {what}{more}", mismatch.at)
}

fn outcome(score: &Score, subject: &Subject) -> String {
    let Score { failing, passing, broken, disturbed, .. } = *score;
    let mended = failing - score.still_failing - score.put_off;
    let mut text = match (subject, failing) {
        (Subject::Signal(name), _) => return format!("{} has another value", name.text),
        _ if mended == 0 => "the failure comes later".into(),
        (_, 1) => "the trace no longer fails".into(),
        _ if mended == failing => format!("all {failing} failing runs pass"),
        _ => format!("{mended} of {failing} failing runs {}", if mended == 1 { "passes" } else { "pass" }),
    };
    text += &match (passing, broken, disturbed) {
        (0, ..) => String::new(),
        (_, 0, 0) => ", and no passing run changes".into(),
        (_, 0, _) => {
            format!(", and no passing run fails, though the outputs change in {disturbed} of {passing}")
        }
        _ => format!(", but a check now fails in {broken} of {passing} passing runs"),
    };
    text
}
