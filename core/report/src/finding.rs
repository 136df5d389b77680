//! The verdict in words.

use cairn_hunt::{Proof, Verdict};
use cairn_model::symbols::Check;

use crate::Report;
use crate::proofs::method;
use crate::words::{count, located, seconds};

/// The first words about a hunt that has not ended, whatever it has found so far.
pub const UNFINISHED: &str =
    "The hunt is unfinished: it is running, was killed, or its ledger was copied too early.";

impl Report<'_> {
    pub(crate) fn check_of(&self, catch: usize) -> &Check {
        &self.problem.design.symbols.assertions[self.failures[catch].assertion()]
    }

    /// The verdict in a few sentences.
    pub fn headline(&self) -> String {
        let finding = if self.state.design.aim.is_for_all { self.tally() } else { self.finding() };
        let opening = if self.state.ended.is_none() { format!("{UNFINISHED} ") } else { String::new() };
        [opening, finding, self.needs(), self.likeness(), self.reservations(), self.limits(), self.caveat()]
            .concat()
    }

    /// Of the hunt's first trace.
    pub(crate) fn failed_assertion(&self) -> Option<&Check> {
        self.state.failure().map(|failure| &self.problem.design.symbols.assertions[failure.assertion])
    }

    pub(crate) fn kind(&self) -> &'static str {
        if self.state.design.aim.is_for_covers { "cover" } else { "assertion" }
    }

    fn tally(&self) -> String {
        use Verdict::*;
        let rows = self.rows();
        let words = [
            (FailureConfirmed, "failing"),
            (Proved, "proved"),
            (Covered, "covered"),
            (Uncoverable, "uncoverable"),
            (Inconclusive, "inconclusive"),
        ];
        let numbers = words
            .map(|(verdict, word)| (rows.iter().filter(|it| it.conclusion.verdict == verdict).count(), word));
        let parts: Vec<_> =
            numbers.iter().filter(|it| it.0 > 0).map(|(number, word)| format!("{number} {word}")).collect();
        let title = match self.state.conclusion().verdict {
            FailureConfirmed => "Failure confirmed",
            Proved => "Proved",
            Covered => "Covered",
            Uncoverable => "Uncoverable",
            Inconclusive => "Inconclusive",
        };
        let so_far = if self.state.ended.is_some() { "" } else { " so far" };
        format!("{title}{so_far}: of {}, {}.", count(rows.len(), self.kind()), parts.join(", "))
    }

    fn finding(&self) -> String {
        let (state, conclusion, is_cover) =
            (self.state, self.state.conclusion(), self.state.design.aim.is_for_covers);
        let target = match &state.design.target[..] {
            [only] => only.clone(),
            several => format!("each of the {} {}s", several.len(), self.kind()),
        };
        let (depth, sought) =
            (count(state.exhaustive_depth(), "cycle"), if is_cover { "way to it" } else { "failure" });
        let covered = match state.exhaustive_depth() {
            0 => "No bounded search covered a cycle.".into(),
            _ => format!("Bounded search found no {sought} in the first {depth}, which is no proof."),
        };
        let holds = |proof| {
            let holds = if is_cover { "is never met" } else { "holds" };
            format!("{target} {holds} under the assumptions, by {} that the kernel checked.", method(proof))
        };
        match (conclusion.verdict, state.failure().zip(self.failed_assertion()), state.proof()) {
            (verdict, Some((failure, check)), _) => {
                let title = match verdict {
                    Verdict::FailureConfirmed => "Failure confirmed:",
                    Verdict::Covered => "Covered:",
                    _ => "Inconclusive: from the snapshot,",
                };
                let verb = if check.is_cover { "is met" } else { "fails" };
                format!("{title} {} {verb} in cycle {}.", located(check), failure.cycles - 1)
            }
            (Verdict::Proved, _, Some(proof)) => format!("Proved: {}", holds(proof)),
            (Verdict::Uncoverable, _, Some(proof)) => {
                format!("Uncoverable: {}", holds(proof))
            }
            (.., Some(Proof::Induction { .. })) if conclusion.reason == "vacuous" => {
                "Inconclusive: the hunt is vacuous.".into()
            }
            (.., Some(proof @ Proof::Induction { .. })) if state.is_settled() => {
                let from = if state.is_from_snapshot() { "from the snapshot, " } else { "" };
                format!("Inconclusive: {from}{}", holds(proof))
            }
            (.., Some(Proof::Exhaustion { cycles, .. })) => format!(
                "Inconclusive: the hunt is vacuous. The assumptions allow no run of {}, so nothing is shown about {target}.",
                count(cycles, "cycle")
            ),
            (.., Some(Proof::Dormant { .. })) => {
                let checks = &self.problem.design.symbols.assertions;
                let why = match self.problem.target.iter().any(|&bad| checks[bad].antecedent.is_some()) {
                    true => format!("The antecedent of {target} never occurs"),
                    false => format!("The condition around {target} is never true once reset has acted"),
                };
                format!(
                    "Inconclusive: the hunt is vacuous. {why}, so it is never checked. Check the assumptions, and the reset and its level."
                )
            }
            _ => match conclusion.reason.as_str() {
                "budget-spent" => format!(
                    "Inconclusive: the budget of {} is spent. {covered}",
                    seconds(state.run().budget_ms)
                ),
                "interrupted" => format!("Inconclusive: the hunt was interrupted. {covered}"),
                "unfinished" => format!("Inconclusive so far. {covered}"),
                _ => format!("Inconclusive: no plugin has anything left to try. {covered}"),
            },
        }
    }
}
