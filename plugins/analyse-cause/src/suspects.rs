//! Ranks lines by what a change to their effect does.
//!
//! Almost any change on the way to a failure averts it, so that alone says little. But a line that is wrong
//! was right, or did not matter, for nearly all of the trace. So a change is the likelier to be a fix the
//! rarer the case in which it acts, the nearer that is to the failure, and the less else it disturbs.

use std::collections::BTreeMap;

use cairn_sdk::exchange::Suspect;

use crate::facts::Narrator;
use crate::machine::Machine;
use crate::site::{Action, Family};
use crate::sources::Line;
use crate::story::Subject;
use crate::trial::{Change, Original, Outcome, Trial};
use crate::walk::{Tally, Walk};
use crate::words::Words;

/// The costs that make a change unlikely. The first four are for each factor of e in a number of cycles: those in which
/// it acts, in which the subject hangs on it, since the last of those, and in which it shows.
const LIVE: f64 = 0.5;
const CRITICAL: f64 = 0.25;
const AGE: f64 = 0.25;
const DISTURBED: f64 = 0.5;
/// The costs of a change that is in a checker, acts in reset, is tried in one cycle alone, or only guesses at a word.
const IN_CHECKER: f64 = 7.0;
const IN_RESET: f64 = 4.5;
const SINGLE: f64 = 3.0;
const GUESS: f64 = 0.5;
/// The cost of a change that stops an overflow. It is negative, since an overflow is seldom meant.
const OVERFLOW: f64 = -1.0;
/// The cost of a line that is blamed only along with the one that was tested.
const ALONG: f64 = 0.3;
/// How close in cost to the first a suspect must be to have a place in the story.
const CLOSE: f64 = 1.0;

/// The gates that all trials together may compute, or else a number of whole runs if that is more.
const LEAST_WORK: usize = 12_000_000;
const RUNS: usize = 12;
const MOST_TRIALS: usize = 2000;
const LISTED: usize = 8;

/// A change that had an effect on the subject.
pub struct Finding {
    cost: f64,
    pub change: Change,
    pub tally: Tally,
    pub outcome: Outcome,
    pub acted: u32,
    pub disturbed: u32,
}

pub struct Suspects {
    /// The changes to try, each with the least that it can cost. The best is last.
    agenda: Vec<(f64, Change, Tally)>,
    running: Option<(f64, Tally, Trial)>,
    /// The best finding of each line.
    found: BTreeMap<Line, Finding>,
    /// The cycles that are left for trials.
    work: usize,
}

impl Suspects {
    /// Plans the trials. `is_design` marks the gates that any output depends on.
    pub fn new(
        machine: &Machine,
        words: &Words,
        subject: &Subject,
        walk: &Walk,
        is_design: &[bool],
    ) -> Suspects {
        let (symbols, last) = (words.symbols, machine.cycles() as u32 - 1);
        let checks = symbols.assertions.iter().chain(&symbols.assumptions);
        let mut checks: Vec<Line> = checks.filter_map(|check| check.at.as_ref().map(Line::from)).collect();
        // To change a check, or the `if` that only guards one, is to stop looking.
        let guards: Vec<_> = symbols.assertions.iter().filter_map(|check| check.guard).collect();
        let gates =
            machine.circuit.gates.iter().filter(|gate| gate.node.is_some_and(|node| guards.contains(&node)));
        let is_reset = |name: &str| symbols.resets().iter().any(|it| name.ends_with(&it.name));
        let is_unnamed = |node| words.names.of(node).iter().all(|(name, _)| is_reset(name));
        checks.extend(gates.filter(|gate| gate.node.is_some_and(is_unnamed)).filter_map(|gate| gate.line));
        let (is_check, mut agenda) = (matches!(subject, Subject::Check(_)), Vec::new());
        for (family, (&Family { site, ref gates }, tallies)) in
            walk.families.iter().zip(&walk.tallies).enumerate()
        {
            let Some(line) = machine.circuit[gates[0]].line.filter(|line| !checks.contains(line)) else {
                continue;
            };
            let is_beside = is_check && checks.iter().any(|check| check.file == line.file);
            for (case, &tally) in tallies.iter().enumerate().filter(|(_, tally)| tally.critical > 0) {
                let is_in_checker = is_beside && !is_design[tally.gate];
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
                            Action::Raise | Action::Lower | Action::Clear | Action::Fill => GUESS,
                        };
                    let change =
                        Change { family, site, case, action, from: tally.first as usize, is_single: false };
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
    pub fn step(&mut self, machine: &Machine, original: &Original, families: &[Family]) -> bool {
        if self.running.is_none() {
            self.running = self.next(machine);
        }
        let Some((cost, tally, trial)) = &mut self.running else { return false };
        self.work = self.work.saturating_sub(1);
        let Some(outcome) = trial.step(machine, original, &families[trial.change.family].gates) else {
            return true;
        };
        let (change, acted, disturbed, tally) = (trial.change, trial.acted, trial.disturbed, *tally);
        // Nothing is known of what comes after the stimulus has become illegal.
        let unknown = if let Outcome::Illegal { cycle, .. } = outcome { machine.cycles() - cycle } else { 0 };
        let cost = *cost + DISTURBED * ln(1.max(disturbed + unknown as u32));
        let line = machine.circuit[tally.gate].line.expect("it is a site");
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
        let is_worthwhile = |(cost, change, tally): &(f64, Change, Tally)| {
            let known = machine.circuit[tally.gate].line.and_then(|line| self.found.get(&line));
            let mut rivals = known.map(|known| known.cost).into_iter().chain(costs.get(LISTED - 1).copied());
            // A long trial leaves time for the short ones.
            rivals.all(|rival| *cost < rival) && 3 * (machine.cycles() - change.from) <= self.work
        };
        let (cost, change, tally) = std::iter::from_fn(|| self.agenda.pop()).find(is_worthwhile)?;
        Some((cost, tally, Trial::new(machine, change)))
    }

    /// The suspects in order, and those among them that stand out and were tested themselves.
    pub fn ranked(&self, narrator: &Narrator, subject: &Subject) -> (Vec<Suspect>, Vec<Suspect>) {
        let mut ranked: Vec<(f64, Suspect)> = Vec::new();
        let mut found: Vec<_> = self.found.iter().collect();
        found.sort_by(|a, b| a.1.cost.total_cmp(&b.1.cost).then(b.1.tally.last.cmp(&a.1.tally.last)));
        let mut close = Vec::new();
        for &(&line, found) in found.iter().take(LISTED) {
            let (own, along) = narrator.suspect(line, found, subject);
            close.extend(ranked.first().is_none_or(|best| found.cost <= best.0 + CLOSE).then(|| own.clone()));
            ranked.extend([(found.cost, own)].into_iter().chain(along.map(|it| (found.cost + ALONG, it))));
        }
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut suspects: Vec<Suspect> = Vec::new();
        for (_, suspect) in ranked {
            if suspects.len() < LISTED && suspects.iter().all(|it| it.at != suspect.at) {
                suspects.push(suspect);
            }
        }
        (suspects, close)
    }
}

fn ln(count: u32) -> f64 {
    f64::from(count).ln()
}
