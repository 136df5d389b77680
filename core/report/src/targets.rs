//! The verdict on each target, where each has its own.

use std::collections::BTreeSet;

use cairn_hunt::{Conclusion, Proof, Retrial, Verdict};
use cairn_model::symbols::Check;
use serde_json::{Value, json};

use crate::words::{count, located, plain};
use crate::{Report, TARGETS};

/// The longest name of a target's folder, before the number that makes it unique.
const LONGEST_NAME: usize = 100;

pub struct Row<'r> {
    pub check: &'r Check,
    pub conclusion: Conclusion,
    /// Its place among the hunt's catches.
    pub catch: Option<usize>,
    pub cycles: Option<u32>,
    /// Its trace relies on uninitialised state, or on `x`, free or cut values.
    pub is_reliant: bool,
    pub has_second_reset: bool,
    pub depth: u32,
    pub proof: Option<Proof>,
    /// Of its trace files.
    pub folder: Option<String>,
}

impl Row<'_> {
    /// What goes with its verdict.
    pub fn detail(&self) -> String {
        let reason = &self.conclusion.reason;
        match (self.conclusion.verdict, self.cycles, self.proof) {
            (Verdict::Inconclusive, Some(cycles), _) => format!("{reason}, in cycle {}", cycles - 1),
            (_, Some(cycles), _) if self.has_second_reset => {
                format!("in cycle {}, after a second reset", cycles - 1)
            }
            (_, Some(cycles), _) if self.is_reliant => {
                format!("in cycle {}, with uninitialised or free values", cycles - 1)
            }
            (_, Some(cycles), _) => format!("in cycle {}", cycles - 1),
            (Verdict::Proved | Verdict::Uncoverable, _, Some(proof)) => {
                format!("by {}", crate::proofs::method(proof))
            }
            (_, _, None) if self.depth > 0 => {
                format!("{reason}, searched for {}", count(self.depth, "cycle"))
            }
            _ => reason.clone(),
        }
    }

    pub fn line(&self) -> String {
        format!(
            "  {:<17}  {}: {}",
            self.conclusion.verdict.to_string(),
            plain(&located(self.check)),
            self.detail()
        )
    }
}

impl Report<'_> {
    /// With those that the model does not have.
    pub(crate) fn rows(&self) -> Vec<Row<'_>> {
        let (state, symbols, mut taken) = (self.state, &self.problem.design.symbols, BTreeSet::new());
        let cases = state.cases.iter().zip(&self.problem.target).zip(state.depths(|_| true));
        let modelled = cases.enumerate().map(|(place, ((case, &bad), depth))| {
            let check = &symbols.assertions[bad];
            let folder = format!("{TARGETS}/{}", folder_name(&check.name, &mut taken));
            Row {
                check,
                conclusion: state.conclusion_of(place),
                catch: case.catch,
                cycles: case.catch.map(|at| state.catches[at].failure.cycles),
                is_reliant: case
                    .catch
                    .map(|at| &self.traces[at])
                    .is_some_and(|it| it.initial.len() + it.unknowns.len() > 0),
                has_second_reset: case.catch.is_some_and(|at| self.traces[at].second_reset.is_some()),
                depth,
                proof: case.proof,
                folder: case.catch.map(|_| folder),
            }
        });
        let aim = &state.design.aim;
        let missing =
            symbols.omissions.iter().filter(|it| aim.is_for_all && aim.unmodelled.contains(&it.check.name));
        let missing = missing.map(|it| {
            let conclusion = Conclusion::open("not-modelled");
            Row {
                check: &it.check,
                conclusion,
                catch: None,
                cycles: None,
                is_reliant: false,
                has_second_reset: false,
                depth: 0,
                proof: None,
                folder: None,
            }
        });
        modelled.chain(missing).collect()
    }

    pub(crate) fn targets_json(&self) -> Vec<Value> {
        let one = |row: Row| {
            let retrial = row.catch.and_then(|at| self.state.catches[at].retrial.as_ref());
            json!({
                "name": row.check.name,
                "text": row.check.text,
                "at": row.check.at.as_ref().map(ToString::to_string),
                "bound": row.check.bound,
                "verdict": row.conclusion.verdict,
                "reason": row.conclusion.reason,
                "cycles": row.cycles,
                "exhaustive_depth": row.depth,
                "proof": row.proof,
                "waypoints": row.catch.map(|at| self.necessities_json(&self.state.catches[at])),
                "folder": row.folder,
                "legality": row.catch.map(|at| self.legality_json(&self.traces[at])),
                "explanations": row.catch.map(|at| self.explanations_json(at)).unwrap_or_default(),
                "fails_on_original": retrial.map(|it| matches!(it, Retrial::Fails(_))),
            })
        };
        self.rows().into_iter().map(one).collect()
    }
}

/// Safe on any file system, also one that ignores letter case.
fn folder_name(name: &str, taken: &mut BTreeSet<String>) -> String {
    let safe = |c: char| if c.is_ascii_alphanumeric() || "._-".contains(c) { c } else { '_' };
    let stem: String = name.chars().take(LONGEST_NAME).map(safe).collect();
    let stem = Some(stem.trim_matches(['.', '-'])).filter(|stem| !stem.is_empty()).unwrap_or("_");
    let mut names = [stem.to_string()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
    names.find(|name| taken.insert(name.to_ascii_lowercase())).expect("the names have no end")
}
