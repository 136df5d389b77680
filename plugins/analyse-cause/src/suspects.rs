//! Ranks lines by what a change to their effect does.
//!
//! Almost any change on the way to a failure averts it, so that alone says little. But a line that is wrong
//! was right, or did not matter, for nearly all of the trace. So a change is the likelier to be a fix the
//! rarer the case in which it acts, the nearer that is to the failure, and the less else it disturbs.

use std::collections::BTreeMap;

use cairn_sdk::exchange::{Explanation, Suspect};
use cairn_sdk::model::code::bare_name;

use crate::circuit::Kind;
use crate::facts::{Reach, Teller};
use crate::machine::Machine;
use crate::site::{Action, Site};
use crate::story::Subject;
use crate::text::Line;
use crate::trial::{Change, MOST_DISTURBED, Original, Outcome, Trial};
use crate::walk::{Tally, Walk};
use crate::words::Words;

/// What makes a change unlikely. The first four are for each factor of e in a number of cycles: those in
/// which it acts, in which the subject hangs on it, since the last of those, and in which it shows.
const LIVE: f64 = 0.5;
const CRITICAL: f64 = 0.25;
const AGE: f64 = 0.15;
const DISTURBED: f64 = 0.5;
/// It is in a checker, it acts in reset, it is tried in one cycle alone, or it is no more than a guess at a word.
const IN_CHECKER: f64 = 4.0;
const IN_RESET: f64 = 2.0;
const SINGLE: f64 = 3.0;
const GUESS: f64 = 0.5;
/// An overflow is seldom meant.
const OVERFLOW: f64 = -1.0;
/// The line is blamed only along with the one that was tested.
const ALONG: f64 = 0.3;

/// All trials together may compute so many gates, or so many whole runs if that is more.
const LEAST_WORK: usize = 12_000_000;
const RUNS: usize = 10;
const MOST_TRIALS: usize = 2000;
const LISTED: usize = 8;

struct Finding {
    cost: f64,
    change: Change,
    tally: Tally,
    outcome: Outcome,
    acted: u32,
    disturbed: u32,
}

pub struct Suspects {
    /// The changes to try, each with the least that it can cost. The best is last.
    agenda: Vec<(f64, Change, Tally)>,
    running: Option<(f64, Tally, Trial)>,
    /// The best of each line.
    found: BTreeMap<Line, Finding>,
    /// In cycles.
    work: usize,
}

impl Suspects {
    /// `is_design` tells the gates that any output depends on.
    pub fn new(
        machine: &Machine,
        words: &Words,
        subject: &Subject,
        walk: &Walk,
        is_design: &[bool],
    ) -> Suspects {
        let (symbols, last) = (words.symbols, machine.cycles() as u32 - 1);
        let checks = symbols.assertions.iter().chain(&symbols.assumptions);
        let checks: Vec<Line> = checks.filter_map(|check| check.at.as_ref().map(Line::from)).collect();
        let (is_check, mut agenda) = (matches!(subject, Subject::Check(_)), Vec::new());
        for (gate, (site, tallies)) in walk.sites.iter().zip(&walk.tallies).enumerate() {
            let Some((site, line)) =
                site.zip(machine.circuit[gate].line).filter(|it| !checks.contains(&it.1))
            else {
                continue;
            };
            let is_in_checker =
                is_check && !is_design[gate] && checks.iter().any(|check| check.file == line.file);
            for (case, &tally) in tallies.iter().enumerate().filter(|(_, tally)| tally.critical > 0) {
                let is_in_reset = symbols.reset().is_some_and(|reset| tally.last < reset.cycles);
                let cost = LIVE * ln(tally.live)
                    + CRITICAL * ln(tally.critical)
                    + AGE * ln(1 + last - tally.last)
                    + if is_in_checker { IN_CHECKER } else { 0.0 }
                    + if is_in_reset { IN_RESET } else { 0.0 };
                for &action in site.actions(case) {
                    let cost = cost
                        + match action {
                            Action::Invert => 0.0,
                            Action::Saturate => OVERFLOW,
                            Action::Raise | Action::Lower | Action::Clear => GUESS,
                        };
                    let change =
                        Change { gate, site, case, action, from: tally.first as usize, is_single: false };
                    let single = Change { from: tally.last as usize, is_single: true, ..change };
                    agenda.push((cost, change, tally));
                    agenda.push((cost + SINGLE, single, tally));
                }
            }
        }
        agenda.sort_by(|a, b| b.0.total_cmp(&a.0));
        agenda.drain(..agenda.len().saturating_sub(MOST_TRIALS));
        let work = (LEAST_WORK / machine.circuit.gates.len()).max(RUNS * machine.cycles());
        Suspects { agenda, running: None, found: BTreeMap::new(), work }
    }

    /// Runs one cycle of a trial, and says whether there is more to do.
    pub fn step(&mut self, machine: &Machine, original: &Original) -> bool {
        if self.running.is_none() {
            self.running = self.next(machine);
        }
        let Some((cost, tally, trial)) = &mut self.running else { return false };
        self.work = self.work.saturating_sub(1);
        let Some(outcome) = trial.step(machine, original) else { return true };
        let (change, acted, disturbed, tally) = (trial.change, trial.acted, trial.disturbed, *tally);
        // Nothing is known of what comes after the stimulus has become illegal.
        let unknown = if let Outcome::Illegal { cycle, .. } = outcome { machine.cycles() - cycle } else { 0 };
        let cost = *cost + DISTURBED * ln((disturbed + unknown as u32).clamp(1, MOST_DISTURBED));
        let line = machine.circuit[change.gate].line.expect("it is a site");
        if outcome != Outcome::Useless && self.found.get(&line).is_none_or(|known| cost < known.cost) {
            self.found.insert(line, Finding { cost, change, tally, outcome, acted, disturbed });
        }
        self.running = None;
        true
    }

    /// The next change that there is time for, and that could better its line's place in the list.
    fn next(&mut self, machine: &Machine) -> Option<(f64, Tally, Trial)> {
        let mut costs: Vec<f64> = self.found.values().map(|found| found.cost).collect();
        costs.sort_by(f64::total_cmp);
        let is_worthwhile = |(cost, change, _): &(f64, Change, Tally)| {
            let known = machine.circuit[change.gate].line.and_then(|line| self.found.get(&line));
            let mut rivals = known.map(|known| known.cost).into_iter().chain(costs.get(LISTED - 1).copied());
            rivals.all(|rival| *cost < rival) && machine.cycles() - change.from <= self.work
        };
        let (cost, change, tally) = std::iter::from_fn(|| self.agenda.pop()).find(is_worthwhile)?;
        Some((cost, tally, Trial::new(machine, change)))
    }

    pub fn ranked(&self, teller: &Teller, subject: &Subject) -> Vec<Suspect> {
        let mut ranked: Vec<(f64, Suspect)> = Vec::new();
        for (&line, found) in &self.found {
            let (own, along) = teller.suspect(line, found, subject);
            ranked.extend([(found.cost, own)].into_iter().chain(along.map(|it| (found.cost + ALONG, it))));
        }
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cycle.cmp(&a.1.cycle)));
        let mut suspects: Vec<Suspect> = Vec::new();
        for (_, suspect) in ranked {
            if suspects.len() < LISTED.min(Explanation::MOST_SUSPECTS)
                && suspects.iter().all(|it| it.at != suspect.at)
            {
                suspects.push(suspect);
            }
        }
        suspects
    }
}

fn ln(count: u32) -> f64 {
    f64::from(count).ln()
}

impl Teller<'_> {
    /// With another line that the same test speaks against: the declaration of what overflows, or the
    /// assignment that a condition skips.
    fn suspect(&self, line: Line, found: &Finding, subject: &Subject) -> (Suspect, Option<Suspect>) {
        let (circuit, Change { gate, action, .. }) = (&self.machine.circuit, found.change);
        let frame = self.machine.frame(found.tally.last as usize);
        let mut sentence = self.describe(&frame, gate, Reach::Read);
        let part = self.words.expression(circuit, gate);
        let width = circuit[gate].width();
        if action == Action::Saturate {
            sentence.text +=
                &format!(": {} overflows its {width} bits", part.as_deref().unwrap_or("a result"));
        }
        let test = self.test(&frame, part, found, subject);
        let (fact, signals, cycle) = (sentence.text + ".", sentence.signals, found.tally.last);
        let own = Suspect { at: line.into(), cycle, fact, test, signals };
        let along = match (action, &circuit[gate].kind) {
            (Action::Saturate, _) => self.declared_with(line, width).map(|(name, at)| {
                (at, format!("{name} has {width} bits, too few for what line {} gives it.", line.number))
            }),
            (_, Kind::Condition) => self.skipped(&frame, gate).map(|at| {
                (at, format!("This assignment is skipped by the condition in line {}.", line.number))
            }),
            _ => None,
        };
        let along = along.map(|(at, fact)| Suspect { at: at.into(), fact, ..own.clone() });
        (own, along)
    }

    /// A variable of this width that a line assigns, and where it is declared.
    fn declared_with(&self, line: Line, width: u32) -> Option<(&'static str, Line)> {
        let signals = self.words.symbols.signals.iter().filter(|(name, signal)| {
            signal.ty.width() == u64::from(width) && self.words.text.assigns(line, bare_name(name))
        });
        let places =
            signals.filter_map(|(name, signal)| Some((name.as_str(), Line::from(signal.at.as_ref()?))));
        places.filter(|(_, at)| at.file == line.file && *at <= line).max_by_key(|(_, at)| *at)
    }

    fn test(
        &self,
        frame: &crate::machine::Frame,
        part: Option<String>,
        found: &Finding,
        subject: &Subject,
    ) -> String {
        let (Change { gate, site, action, .. }, circuit) = (found.change, &self.machine.circuit);
        let variable = self.variable(gate).map(|name| name.text);
        let (part, scope) = match (&circuit[gate].kind, variable) {
            (Kind::Assignment, _) => ("the assigned value".into(), String::new()),
            (Kind::Condition, Some(variable)) => ("the condition".into(), format!(" for {variable}")),
            _ => (part.unwrap_or("a part of the line".into()), String::new()),
        };
        let how = match action {
            Action::Invert => format!("taken as {}{scope}", frame.words[gate] == 0),
            Action::Raise => "raised by 1".into(),
            Action::Lower => "lowered by 1".into(),
            Action::Clear => "taken as 0".into(),
            Action::Saturate => format!("held at {}", {
                let value = site.changed(self.machine, frame, gate, action);
                let is_signed = site == Site::Arithmetic { is_signed: true };
                let word = value.window(0);
                if is_signed {
                    cairn_sdk::model::semantics::signed(word, value.width()).to_string()
                } else {
                    word.to_string()
                }
            }),
        };
        let when = match found.acted.min(found.tally.live) {
            ..=1 => "in that cycle",
            _ => "in every such cycle",
        };
        let then = match (&found.outcome, subject) {
            (Outcome::Illegal { assumption, cycle }, _) => {
                let name = &self.words.symbols.assumptions[*assumption].name;
                format!("the stimulus is no longer legal: it breaks {name} in cycle {cycle}")
            }
            (Outcome::Differs(value), Subject::Signal(name)) => {
                format!("{} is {}", name.text, self.words.value(name.ty, value))
            }
            (Outcome::Delayed(1), _) => "the failure comes 1 cycle later".into(),
            (Outcome::Delayed(cycles), _) => format!("the failure comes {cycles} cycles later"),
            _ => "the trace no longer fails".into(),
        };
        let shows = match found.disturbed {
            _ if matches!(found.outcome, Outcome::Illegal { .. }) => String::new(),
            0 => ", and no output changes".into(),
            1 => ", and outputs change in 1 cycle".into(),
            cycles => format!(", and outputs change in {cycles} cycles"),
        };
        format!("With {part} {how} {when}, {then}{shows}.")
    }
}
