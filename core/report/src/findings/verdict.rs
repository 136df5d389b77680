//! The verdict in words.

use cairn_hunt::words::{count, seconds};
use cairn_hunt::{Proof, Reason, Verdict};

use super::{Report, located, proof_method};

/// The sentence that opens the verdict of a hunt that has not ended.
pub const UNFINISHED: &str =
    "The hunt is unfinished: it is running, was killed, or its ledger was copied too early.";
const VACUOUS: &str = "Inconclusive: the hunt is vacuous.";

fn title(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::FailureConfirmed => "Failure confirmed",
        Verdict::Proved => "Proved",
        Verdict::BoundedPass => "Bounded pass",
        Verdict::Covered => "Covered",
        Verdict::Uncoverable => "Uncoverable",
        Verdict::Inconclusive => "Inconclusive",
    }
}

impl Report<'_> {
    /// The verdict and its caveats in a few sentences.
    pub fn headline(&self) -> String {
        let unfinished = self.hunt.ended.is_none().then(|| UNFINISHED.to_string());
        let finding = if self.hunt.design.selection.is_for_all { self.tally() } else { self.finding() };
        unfinished.into_iter().chain([finding]).chain(self.caveats()).collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn property_kind(&self) -> &'static str {
        if self.hunt.design.selection.is_for_covers { "cover" } else { "assertion" }
    }

    /// How many properties have each verdict.
    fn tally(&self) -> String {
        use Verdict::*;
        let properties = self.properties();
        let parts =
            [FailureConfirmed, Proved, BoundedPass, Covered, Uncoverable, Inconclusive].map(|verdict| {
                let number = properties.iter().filter(|it| it.conclusion.verdict == verdict).count();
                let word = if verdict == FailureConfirmed { "failing".into() } else { verdict.to_string() };
                (number > 0).then(|| format!("{number} {word}"))
            });
        let parts = parts.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let all = count(properties.len(), self.property_kind());
        let so_far = if self.hunt.ended.is_some() { "" } else { " so far" };
        format!("{}{so_far}: of {all}, {parts}.", title(self.hunt.conclusion().verdict))
    }

    fn finding(&self) -> String {
        let (hunt, conclusion) = (self.hunt, self.hunt.conclusion());
        let is_cover = hunt.design.selection.is_for_covers;
        let target = match &hunt.design.target[..] {
            [only] => only.clone(),
            several => format!("each of the {} {}s", several.len(), self.property_kind()),
        };
        let sought = if is_cover { "way to it" } else { "failure" };
        let depth = count(hunt.exhaustive_depth(), "cycle");
        let covered = match hunt.exhaustive_depth() {
            0 => "No bounded search covered a cycle.".into(),
            _ => format!("Bounded search found no {sought} in the first {depth}, which is no proof."),
        };
        let budget = seconds(hunt.run().budget_ms);
        let verb = if is_cover { "is never met" } else { "holds" };
        let holds = |proof| {
            let method = proof_method(proof);
            format!("{target} {verb} under the assumptions, by {method} that the kernel checked.")
        };
        match (conclusion.verdict, hunt.failure().zip(self.failed_assertion()), hunt.proof()) {
            (verdict, Some((failure, check)), _) => {
                let title = match verdict {
                    Verdict::FailureConfirmed | Verdict::Covered => format!("{}:", title(verdict)),
                    _ => "Inconclusive: from the snapshot,".into(),
                };
                let verb = if check.is_cover { "is met" } else { "fails" };
                format!("{title} {} {verb} in cycle {}.", located(check), failure.cycles - 1)
            }
            _ if let Some(finding) = self.depth_finding(&target) => finding,
            (verdict @ (Verdict::Proved | Verdict::Uncoverable), _, Some(proof)) => {
                format!("{}: {}", title(verdict), holds(proof))
            }
            (.., Some(Proof::Induction { .. })) if conclusion.reason == Reason::Vacuous => VACUOUS.into(),
            (.., Some(proof @ Proof::Induction { .. })) if hunt.is_settled() => {
                let from = if hunt.is_from_snapshot() { "from the snapshot, " } else { "" };
                format!("Inconclusive: {from}{}", holds(proof))
            }
            (.., Some(Proof::Exhaustion { cycles, .. })) => format!(
                "{VACUOUS} The assumptions allow no run of {}, so nothing is shown about {target}.",
                count(cycles, "cycle")
            ),
            (.., Some(Proof::NeverEnabled { .. })) => {
                let checks = &self.problem.design.symbols.assertions;
                let why = match self.problem.target.iter().any(|&bad| checks[bad].antecedent.is_some()) {
                    true => format!("The antecedent of {target} never occurs"),
                    false => format!("The condition around {target} is never true once reset has acted"),
                };
                let advice = "Check the assumptions, and the reset and its level.";
                format!("{VACUOUS} {why}, so it is never checked. {advice}")
            }
            _ => match conclusion.reason {
                Reason::BudgetSpent => format!("Inconclusive: the budget of {budget} is spent. {covered}"),
                Reason::Interrupted => format!("Inconclusive: the hunt was interrupted. {covered}"),
                Reason::Unfinished => format!("Inconclusive so far. {covered}"),
                _ => format!("Inconclusive: no plugin has anything left to try. {covered}"),
            },
        }
    }
}
