//! The sections on how the hunt ran: the LLM's replies, the plugins, and the ledger.

use cairn_hunt::words::{count, miscited, seconds};
use cairn_hunt::{Change, StartId};

use crate::document::{Document, code, join, row, text};
use crate::findings::{Report, llm};

impl Report<'_> {
    pub(super) fn write_llm_replies(&self, doc: &mut Document) {
        let rows = self.hunt.llm_replies.iter().map(|record| {
            let remarks = &record.reply.remarks;
            let changes =
                remarks.wishes.iter().map(|it| text![" It wishes to ", Change::from(it), ": ", &it.reason]);
            let remarks = text![&remarks.critique, join(changes, ""), miscited(&record.reply, None)];
            row![record.event, llm::describe_reply(record), record.candidates, remarks]
        });
        doc.paragraphs(self.llm_usage());
        if doc.table(["Event", "Reply", "Candidates", "Model-written remarks, unchecked"], rows) {
            doc.paragraph(
                "A model's words decide nothing. Its candidates have the statuses that the kernel's checks gave \
                 them, and its remarks are not checked, but for whether what they cite exists.",
            );
        }
    }

    pub(super) fn write_search(&self, doc: &mut Document) {
        let hunt = self.hunt;
        let (time, workers) = (seconds(hunt.elapsed_ms()), count(hunt.run().jobs, "worker"));
        let mut facts = format!("The hunt took {time} on {workers}, with seed {}.", hunt.settings.seed);
        if let (depth @ 1.., None) = (hunt.exhaustive_depth(), hunt.proof())
            && !hunt.design.selection.is_for_all
            && !hunt.design.selection.is_for_covers
            && hunt.properties.iter().all(|property| property.depth_check.is_none())
        {
            facts += &format!(" A backend claims that no run fails in the first {}.", count(depth, "cycle"));
        }
        let reached: Vec<_> = hunt.graph.starts().filter(|&(id, _)| id != StartId::RESET).collect();
        if let Some(deepest) = reached.iter().map(|(_, start)| start.cycles).max() {
            let kept = count(reached.len(), "reached state");
            facts += &format!(" It kept {kept}, the deepest in cycle {deepest}.");
        }
        if hunt.runs.iter().any(|run| run.launcher.is_some()) {
            let (joined, lost) = (count(hunt.workers.joined, "worker"), hunt.workers.lost);
            facts += &format!(" A launcher started {joined} for its jobs, and lost {lost}.");
        }
        for it in &hunt.settings.left_out {
            facts += &format!(" The plugin {} was left out: {}.", it.file, it.reason);
        }
        doc.paragraph(facts);
        let rows = hunt.settings.plugins.iter().enumerate().map(|(index, plugin)| {
            let tasks = || hunt.tasks.iter().filter(|task| task.plugin == index);
            let rejected: usize = tasks().filter_map(|it| it.job_end()).map(|it| it.rejected.len()).sum();
            let time = seconds(tasks().map(|task| task.spent_ms).sum());
            let hash = code(format!("{:.12}", plugin.component));
            row![text![&plugin.name, " ", &plugin.version], hash, tasks().count(), time, rejected]
        });
        doc.table(["Plugin", "SHA-256", "Tasks", "Time", "Rejected answers"], rows);
    }

    pub(super) fn write_evidence(&self, doc: &mut Document) {
        let (hunt, design) = (self.hunt, &self.hunt.design);
        let started = jiff::Timestamp::from_millisecond(hunt.first.time_ms as i64);
        let facts = [
            ("Started", started.ok().map(|time| format!("{time:.0}"))),
            ("cairn", Some(format!("{}, build {}", hunt.run().cairn, hunt.run().build))),
            ("Solver", Some(hunt.run().solver.clone())),
            ("Yosys", design.yosys.clone()),
            ("Model revision", Some(design.revision.to_string())),
            ("Signed by", Some(hunt.runners.join(", "))),
            ("Events", Some(hunt.events.to_string())),
            ("Head", Some(hunt.last.hash.to_string())),
        ];
        let facts = facts.into_iter().filter_map(|(name, value)| Some(row![name, code(value?)]));
        doc.table(["Ledger", ""], facts);
        let sources = design.sources.iter().map(|it| row![&it.path, code(it.bytes.to_string())]);
        doc.table(["Source", "SHA-256"], sources);
    }
}
