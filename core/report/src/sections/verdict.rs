//! The sections on the verdicts, and on the proofs and the trace that they rest on.

use cairn_hunt::TaskId;

use crate::artefacts::{TARGETS, certificate_path};
use crate::document::{Document, Inline, MOST_NAMES, Text, code, codes, join, optional, row, text};
use crate::findings::{Report, located, proof_method, warnings};

impl Report<'_> {
    pub(super) fn write_verdict(&self, doc: &mut Document) {
        doc.paragraph(Inline::Strong(self.headline()));
        if let Some((check, trace)) = self.failed_assertion().zip(self.traces.first()) {
            let (kind, files) = (self.property_kind(), codes(trace.files.iter().map(|file| file.0)));
            if self.hunt.design.selection.is_for_all {
                let first = text!["The first, that of ", code(&check.name), ", is also in ", files, "."];
                doc.paragraph(text!["The traces are in ", code(format!("{TARGETS}/")), ". ", first]);
            } else {
                doc.paragraphs(check.text.as_ref().map(|it| text!["The ", kind, " is ", code(it), "."]));
                doc.paragraph(text!["The trace is in ", files, "."]);
            }
        }
        if !self.artefacts.deciding.is_empty() || !self.traces.is_empty() {
            doc.paragraph(text![code("reproduce/"), " is for checking this without cairn."]);
        }
        doc.paragraphs(self.clocking().sentence());
        doc.paragraphs(self.configuration());
        doc.paragraphs(
            warnings::brief(warnings::with_kinds(&self.hunt.design.warnings))
                .iter()
                .map(|line| text!["Warning: ", line]),
        );
        doc.paragraph("cairn is a debugger. This report signs nothing off.");
    }

    /// The parameters, the macros and the target that the design was read with.
    fn configuration(&self) -> Option<Text> {
        let given = |kind| self.recipe_pairs(kind).into_iter().map(|(name, value)| format!("{name}={value}"));
        let parameters: Vec<String> = given("parameters").collect();
        let parameters =
            if parameters.is_empty() { "its default parameters".into() } else { codes(parameters) };
        let defines = codes(["FORMAL".to_string()].into_iter().chain(given("defines")));
        let design =
            self.top().map(|_| text!["It is read with ", parameters, ", and with ", defines, " defined."]);
        let target = &self.hunt.design.target;
        let target = (target.len() > 1 && !self.hunt.design.selection.is_for_all)
            .then(|| text!["The target is any of ", codes(target), "."]);
        design.into_iter().chain(target).reduce(|design, target| text![design, " ", target])
    }

    pub(super) fn write_properties(&self, doc: &mut Document) {
        let rows = self.properties().into_iter().map(|it| {
            let folder = optional(it.folder.as_ref().map(code));
            row![located(it.check), it.conclusion.verdict, self.verdict_detail(&it), folder]
        });
        doc.table(["Target", "Verdict", "Detail", "Trace"], rows);
    }

    pub(super) fn write_proofs(&self, doc: &mut Document) {
        let hunt = self.hunt;
        let statement = |id| self.statement(hunt.job(id));
        let backend = |id: TaskId| &hunt.plugin_of(&hunt[id]).name;
        let checked = hunt.certified().map(|(id, _, proof)| {
            let premises = join(self.premises(hunt.job(id)).map(|(name, _)| name.into()), ", ");
            row![statement(id), proof_method(proof), premises, backend(id), code(certificate_path(id))]
        });
        let claimed = self.claims().map(|id| row![statement(id), "merely claimed", "", backend(id), ""]);
        if doc.table(["Statement", "By", "Leans on", "Backend", "Certificate"], checked.chain(claimed)) {
            doc.paragraph(
                "Each holds under the assumptions above, and for this model revision alone. The kernel has checked \
                 each certificate, and any SMT-LIB solver can check its file. A claim decides nothing.",
            );
        }
    }

    pub(super) fn write_legality(&self, doc: &mut Document) {
        let Some(trace) = self.traces.first() else { return };
        if self.failures.len() > 1 {
            doc.paragraph(text![
                "This is about the first trace, that of ",
                code(&self.check_of(0).name),
                "."
            ]);
        }
        let reachable = match self.hunt.is_from_snapshot() {
            true => "reachable from the snapshot, which is not known to be reachable from reset, and",
            false => "reachable from reset, and",
        };
        doc.paragraph("The kernel replayed the whole trace, and found it");
        doc.list(["consistent with the model,", reachable, "within the assumptions above in every cycle."]);
        doc.paragraph(match &trace.initial[..] {
            [] => "It relies on no uninitialised state.".into(),
            all => text!["It relies on the uninitialised values of ", codes(all.iter().map(|it| &it.0)), "."],
        });
        let unknowns = trace.unknowns.iter().take(MOST_NAMES);
        doc.paragraphs(unknowns.map(|it| format!("It relies on {it}, which a simulator may show as X.")));
    }
}
