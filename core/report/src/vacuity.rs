//! Whether a proof shows anything: if runs go on, and if each assertion is ever checked.

use cairn_hunt::{Antecedent, Proof, Runs};
use serde_json::{Value, json};

use crate::Report;
use crate::scope::listed;
use crate::words::count;

/// One sentence.
pub fn runs(runs: &Runs) -> String {
    match *runs {
        Runs::Unconstrained => "Runs go on, since there is no assumption.".into(),
        Runs::Loop { from, cycles } => {
            format!("Runs go on: one comes back to its state of cycle {from} in cycle {cycles}, a loop.")
        }
        Runs::Satisfiable { .. } => "Runs go on: the assumptions can always be met.".into(),
        Runs::Long { cycles } => format!(
            "Runs are not shown to go on for ever, but a search kept one alive for all its {}.",
            count(cycles, "cycle")
        ),
        Runs::Stuck { cycles } => {
            format!("The assumptions may end every run: no search got beyond {}.", count(cycles, "cycle"))
        }
        Runs::End { cycles: Some(cycles), .. } => {
            format!("The assumptions allow no run of {}.", count(cycles, "cycle"))
        }
        Runs::End { cycles: None, .. } => "The assumptions end every run, sooner or later.".into(),
    }
}

impl Report<'_> {
    /// Of the proved assertions that have one, by their places in the target.
    pub(crate) fn antecedents(&self) -> impl Iterator<Item = (usize, Antecedent)> {
        let is_proved =
            |place| self.state.proof_of(place).is_some_and(|it| !matches!(it, Proof::Exhaustion { .. }));
        let places = (0..self.state.design.target.len()).filter(move |&place| is_proved(place));
        places
            .filter(|&place| self.problem.has_antecedent(place))
            .map(|place| (place, self.state.antecedent(place)))
    }

    pub(crate) fn antecedents_json(&self) -> Vec<Value> {
        let one = |(place, standing): (usize, _)| json!({ "name": self.state.design.target[place], "antecedent": standing });
        self.antecedents().map(one).collect()
    }

    pub(crate) fn runs_json(&self) -> Option<Value> {
        let found = &self.state.endurance.as_ref()?.runs;
        let stored = json!(found);
        Some(json!({ "kind": stored["kind"], "cycles": stored["cycles"], "summary": runs(found) }))
    }

    /// In sentences that each start with a space. `is_told` says that the verdict has said why all is vacuous.
    pub(crate) fn vacuity(&self, is_told: bool) -> String {
        let (state, mut words) = (self.state, String::new());
        let found = state.endurance.as_ref().map(|it| &it.runs);
        if let Some(found) = found.filter(|it| **it != Runs::Unconstrained && !is_told) {
            words += &format!(" {}", runs(found));
            if !found.go_on() && state.design.has_inferred_reset {
                words += " That is with no second reset.";
            }
        }
        for (wanted, what, why) in [
            (Antecedent::Never, "never checked", "never occurs"),
            (Antecedent::NotSeen, "not seen to be checked", "was not reached"),
        ] {
            let names =
                self.antecedents().filter(|it| it.1 == wanted).map(|it| state.design.target[it.0].clone());
            let names: Vec<String> = names.collect();
            if !names.is_empty() && !is_told && found.is_none_or(Runs::go_on) {
                let (verb, each) = if names.len() > 1 { ("are", "each of ") } else { ("is", "") };
                let (number, names) = (count(names.len(), "assertion"), listed(&names));
                words += &format!(" {number} {verb} {what}: the antecedent of {each}{names} {why}.");
            }
        }
        words
    }
}
