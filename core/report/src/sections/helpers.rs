//! The sections on helpers: where each given one stands, those of each proof, and why a proof does not close.

use cairn_hunt::{FailedStep, Origin, Standing, WaypointId};

use crate::artefacts::{breach_path, certificate_path};
use crate::document::{Column, Document, Text, code, row, text};
use crate::findings::{Helpers, Report, llm};

/// How many helpers the summary in a terminal lists.
const MOST_LISTED: usize = 12;

impl Report<'_> {
    fn invariant(&self, helper: WaypointId) -> Text {
        let waypoint = &self.hunt.graph[helper];
        text![llm::label(self.hunt, waypoint), code(waypoint.invariant().unwrap_or_default())]
    }

    fn standing(&self, helper: WaypointId) -> String {
        self.hunt.standing(helper).name().replace('-', " ")
    }

    /// The file that shows a helper to be proved or false.
    pub(crate) fn helper_evidence(&self, helper: WaypointId) -> Option<String> {
        match self.hunt.standing(helper) {
            Standing::Proved(job) => Some(certificate_path(job)),
            Standing::False(Some(Origin::Job(job, _)), _) => self
                .artefacts
                .breaches
                .iter()
                .find(|it| it.0 == job)
                .map(|(_, trace)| breach_path(job, trace)),
            _ => None,
        }
    }

    pub(super) fn summarise_helpers(&self, doc: &mut Document) {
        let helpers = Vec::from_iter(self.hunt.helpers().map(|it| it.0));
        if !helpers.is_empty() {
            doc.heading(2, "Helpers");
        }
        let rows = helpers.iter().take(MOST_LISTED).map(|&id| row![self.standing(id), self.invariant(id)]);
        doc.table([Column::Left("Standing", 13), "Invariant".into()], rows);
        let more = helpers.len().saturating_sub(MOST_LISTED);
        doc.list((more > 0).then(|| format!("and {more} more in the report")));
    }

    pub(super) fn write_helpers(&self, doc: &mut Document) {
        let rows = self.hunt.helpers().map(|(id, waypoint)| {
            let file = self.helper_evidence(id).map(code);
            let evidence = match (self.hunt.standing(id), file) {
                (Standing::False(_, cycle), Some(file)) => text!["in cycle ", cycle, " of ", file],
                (Standing::False(_, cycle), None) => text!["in cycle ", cycle, " of the counterexample"],
                (Standing::NotInductive(_), _) => {
                    "one step breaks it, from a state that may be unreachable".into()
                }
                (_, file) => file.unwrap_or_default(),
            };
            row![&waypoint.candidate().id, self.invariant(id), self.standing(id), evidence]
        });
        doc.table(["Id", "Invariant", "Standing", "Evidence"], rows);
        for helpers in self.helpers() {
            let (statement, file) =
                (self.statement(self.hunt.job(helpers.job)), code(certificate_path(helpers.job)));
            doc.paragraph(text![
                statement,
                " The proof in ",
                file,
                " shows these to hold in every cycle too:"
            ]);
            doc.list(helper_items(&helpers));
        }
    }

    /// The counterexamples to induction that still stand, that of the target first.
    pub(crate) fn failed_steps(&self) -> impl Iterator<Item = &FailedStep> {
        let of_helper = |(id, _)| {
            if let Standing::NotInductive(step) = self.hunt.standing(id) { Some(step) } else { None }
        };
        let is_open = !self.hunt.is_settled() && !self.hunt.induction_question().properties.is_empty();
        self.hunt
            .failed_step(None)
            .into_iter()
            .chain(self.hunt.helpers().filter_map(of_helper))
            .filter(move |_| is_open)
    }

    pub(super) fn write_failed_steps(&self, doc: &mut Document) {
        for (number, step) in self.failed_steps().enumerate() {
            doc.paragraphs((number == 0).then_some(
                "Each step below starts in a state where the assertions and the helpers hold, which no run is known to reach. \
                 If none can, a helper that rules the state out is what the proof lacks. Values that do not matter are left out.",
            ));
            let broken = step.helper.map_or_else(
                || code(step.assertion.as_deref().unwrap_or("the target")),
                |it| self.invariant(it),
            );
            doc.paragraph(text!["This step breaks ", broken, ":"]);
            let value = |it: &Option<String>| it.as_ref().map(code).unwrap_or_default();
            doc.table(
                ["Signal", "Before", "After"],
                step.signals.iter().map(|it| row![code(&it.signal), value(&it.before), value(&it.after)]),
            );
        }
    }
}

pub fn helper_items(Helpers { own, unwritten, premises, .. }: &Helpers) -> Vec<Text> {
    let premise =
        |(predicate, file): &(String, String)| text!["never ", code(predicate), ", by ", code(file)];
    let rest = (*unwritten > 0).then(|| text![unwritten, " more, which only the certificate has"]);
    own.iter().map(code).chain(premises.iter().map(premise)).chain(rest).collect()
}
