//! Whether the assumptions are too tight, whether runs go on, and whether each assertion is ever checked.

use cairn_hunt::words::{conflict, count};
use cairn_hunt::{Antecedent, Proof, Runs};

use super::{Report, listed};

/// Whether the assumptions let runs go on, in a sentence.
pub fn describe_runs(runs: &Runs) -> String {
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
    /// Whether the antecedent of each proved assertion occurs, with the assertion's index in the target.
    pub(crate) fn antecedents(&self) -> impl Iterator<Item = (usize, Antecedent)> {
        let is_proved = |index| {
            self.hunt.property_at(index).proof.is_some_and(|it| !matches!(it, Proof::Exhaustion { .. }))
        };
        let proved = (0..self.hunt.design.target.len()).filter(move |&index| is_proved(index));
        proved.filter(|&it| self.problem.has_antecedent(it)).map(|it| (it, self.hunt.antecedent(it)))
    }

    /// The assumptions that over-constrain the design.
    pub(crate) fn over_constraints(&self) -> Vec<String> {
        let checks = self.hunt.overconstraints.iter();
        checks.filter_map(|(check, found)| Some(conflict(self.hunt, *check, found.as_ref()?))).collect()
    }

    pub(super) fn vacuity_caveats(&self) -> Vec<String> {
        let (hunt, mut caveats) = (self.hunt, Vec::new());
        let runs = hunt.dead_ends.as_ref().map(|it| &it.runs);
        caveats.extend(runs.filter(|it| **it != Runs::Unconstrained).map(describe_runs));
        if !runs.is_none_or(Runs::go_on) {
            caveats.extend(hunt.design.has_inferred_reset.then(|| "That is with no second reset.".into()));
            return caveats;
        }
        for (wanted, what, why) in [
            (Antecedent::Never, "never checked", "never occurs"),
            (Antecedent::NotSeen, "not seen to be checked", "was not reached"),
        ] {
            let properties = self.antecedents().filter(|it| it.1 == wanted);
            let names: Vec<String> = properties.map(|it| hunt.design.target[it.0].clone()).collect();
            if !names.is_empty() {
                let (verb, each) = if names.len() > 1 { ("are", "each of ") } else { ("is", "") };
                let (number, names) = (count(names.len(), "assertion"), listed(&names));
                caveats.push(format!("{number} {verb} {what}: the antecedent of {each}{names} {why}."));
            }
        }
        caveats
    }
}
