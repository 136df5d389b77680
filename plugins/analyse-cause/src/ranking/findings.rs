//! Adds up, for each line, all that speaks against it.

use std::collections::BTreeMap;

use cairn_sdk::model::syntax::{Item, Kind};

use super::Study;
use super::change::Mistake;
use super::clues::Clue;
use super::funnel::Trial;
use super::scopes::Role;
use crate::sources::Line;

const LISTED: usize = 8;
/// The most changes in one line that count for it.
const COUNTED: usize = 5;
/// The cost of a flaw in the sources over what the best change has left unexplained, and for each factor of e in weight.
const FLAW: (f64, f64) = (3.0, -2.8);
/// The cost of blaming a parameter for a line that reads it.
const PARAMETER: f64 = 2.0;

#[derive(Clone)]
pub enum Evidence {
    Change(Trial),
    /// A change to the value of a parameter, where another line reads it.
    Parameter(Trial),
    Flaw(Clue),
}

/// A line's best evidence, and the gate and the cycle at which that shows in the trace.
#[derive(Clone)]
pub struct Finding {
    pub line: Line,
    pub cost: f64,
    pub evidence: Evidence,
    pub cycle: usize,
    pub gate: usize,
}

impl Finding {
    pub fn trial(&self) -> Option<&Trial> {
        match &self.evidence {
            Evidence::Change(trial) | Evidence::Parameter(trial) => Some(trial),
            Evidence::Flaw(_) => None,
        }
    }

    /// Whether the finding accounts for a good part of the failures.
    pub fn explains(&self) -> bool {
        match &self.evidence {
            Evidence::Change(Trial { score, .. }) => {
                4 * (score.still_failing + score.put_off) < 3 * score.failing
            }
            Evidence::Parameter(_) => false,
            Evidence::Flaw(clue) => clue.weight >= 1.0,
        }
    }
}

pub fn rank(study: &Study, trials: &[Trial]) -> Vec<Finding> {
    let mut trials: Vec<_> = trials.iter().map(|it| (it.cost(), it)).collect();
    trials.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut lines: BTreeMap<Line, Vec<(f64, Evidence)>> = BTreeMap::new();
    for &(cost, trial) in &trials {
        let own = lines.entry(trial.change.line).or_default();
        if own.len() < COUNTED {
            own.push((cost, Evidence::Change(trial.clone())));
            for line in parameters(study, trial) {
                lines.entry(line).or_default().push((cost + PARAMETER, Evidence::Parameter(trial.clone())));
            }
        }
    }
    let unexplained = trials.first().map_or(0.0, |&(cost, trial)| cost - trial.change.cost);
    for (&line, clue) in &study.clues {
        let cost = unexplained + FLAW.0 + FLAW.1 * clue.weight.ln();
        lines.entry(line).or_default().push((cost, Evidence::Flaw(clue.clone())));
    }
    let mut findings: Vec<_> =
        lines.into_iter().filter_map(|(line, all)| finding(study, line, all)).collect();
    findings.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    // Once a line of the design explains the failure, no less likely line of the checker is worth a look.
    let mut is_explained = false;
    findings.retain(|finding| {
        let role = finding.trial().map(|it| study.found[it.change.site].role);
        let is_checker = matches!(role, Some(Role::Tester | Role::Checker));
        is_explained |= !is_checker && finding.explains();
        !(is_checker && is_explained)
    });
    findings.truncate(LISTED);
    findings
}

fn finding(study: &Study, line: Line, all: Vec<(f64, Evidence)>) -> Option<Finding> {
    let cost = -all.iter().map(|it| (-it.0).exp()).sum::<f64>().ln();
    let (_, evidence) = all.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
    let gate = match &evidence {
        Evidence::Change(trial) | Evidence::Parameter(trial) => study.sites[trial.change.site].uses[0].gate,
        Evidence::Flaw(clue) => clue.gate,
    };
    Some(Finding { line, cost, evidence, cycle: study.tallies[gate].last as usize, gate })
}

/// The lines that compute a parameter which a changed constant or width is written with.
fn parameters(study: &Study, Trial { change, .. }: &Trial) -> Vec<Line> {
    let (tree, line) = (study.symbols.syntax.file(change.line.file), change.line);
    let is_constant = study.found[change.site].constant.is_some() && change.guard.is_none();
    if !is_constant && change.mistake != Mistake::Width {
        return Vec::new();
    }
    let (names, unit) = (tree.names_on(line.number), tree.unit_at(line.number));
    let is_it = |it: &Item| {
        it.kind == Kind::Declarator
            && it.parent().is_some_and(|it| it.text == "localparam")
            && it.value().is_some_and(|it| it.kind != Kind::Literal)
            && names.iter().any(|name| name.text == it.text)
    };
    let found = unit.iter().filter(|_| !names.is_empty()).flat_map(|it| it.descendants()).filter(is_it);
    found.map(|it| Line { number: it.first_line, ..line }).collect()
}
