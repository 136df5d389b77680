//! `reproduce/README.md`: the verdict, the guide that every bundle has, and what this one cannot reproduce.

use cairn_hunt::DecidingJob;

use crate::document::{Document, code, row};
use crate::findings::{Report, job_scope};

impl Report<'_> {
    pub(super) fn readme(&self) -> String {
        let (design, mut head, mut tail) = (&self.hunt.design, Document::default(), Document::default());
        head.heading(1, "Reproducing this result");
        head.paragraph(self.headline());
        let jobs = self.artefacts.deciding.iter().map(|DecidingJob { task, witness, .. }| {
            let answer = match witness {
                Some((_, true)) => "a witness that reaches the goal",
                Some((_, false)) => "a witness that ends short of the goal",
                None => "a certificate that no run reaches the goal",
            };
            let scope = job_scope(self.hunt, self.hunt.job(*task));
            row![code(format!("jobs/task-{task}.btor2")), scope, answer]
        });
        tail.table(["Job", "Its goal and start", "Beside it"], jobs);
        let added = design.assumed.len()
            + self.recipe_names("assumed_assertions").len()
            + design.changes.len()
            + self.recipe_pairs("ties").len();
        if added + self.recipe_names("cuts").len() + self.recipe_names("blackboxes").len() > 0 {
            tail.paragraph(
                "The hunt had assumptions, ties, cut points or black boxes that are not in the sources. The jobs have \
                 them. The simulators and SymbiYosys read the sources as they are.",
            );
        }
        if !design.selection.skipped.is_empty() {
            tail.paragraph("The hunt skipped assumptions that the simulators and SymbiYosys will apply.");
        }
        if !design.selection.typed.is_empty() {
            tail.paragraph("The target is not in the sources. The simulators get it from properties.sv, and SymbiYosys does not.");
        }
        tail.paragraphs(self.lack_of_testbench().map(|why| format!("There is no testbench, since {why}.")));
        if !self.traces.is_empty() {
            let sentence = |value| format!("The trace relies on {value}, which no testbench can set.");
            tail.paragraphs(self.unsettable(0).into_iter().map(sentence));
        }
        let gap = if tail.blocks.is_empty() { "" } else { "\n" };
        format!("{}\n{}{gap}{}", head.markdown(), include_str!("guide.md"), tail.markdown())
    }
}
