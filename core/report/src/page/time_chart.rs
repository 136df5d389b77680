//! A bar chart of where the hunt's time went.

use std::collections::BTreeMap;

use cairn_hunt::words::seconds;
use cairn_hunt::{JobKind, PluginKind, Work};

use crate::document::html::escape;
use crate::findings::Report;

impl Report<'_> {
    /// The time of all tasks, by purpose.
    pub(super) fn time_chart(&self) -> String {
        let mut spent = BTreeMap::new();
        for task in &self.hunt.tasks {
            let kind = self.hunt.plugin_of(task).kind;
            let purpose = match &task.work {
                Work::Job(job) => match (&job.kind, kind) {
                    (JobKind::Shortening { .. }, _) => "shortening the trace",
                    (JobKind::Question(_), _) => "necessity and antecedents",
                    (_, PluginKind::Proving) => "proving",
                    (JobKind::Target { .. }, PluginKind::Exploring) => "exploring",
                    (JobKind::Target { .. }, PluginKind::Exhaustive) => "bounded search",
                    _ => "following waypoints",
                },
                Work::Proposal { .. } if kind == PluginKind::Adviser => "waiting for the model",
                Work::Proposal { .. } => "proposing waypoints",
                Work::Analysis { .. } => "analysing misses",
                Work::Explanation { .. } => "explaining the trace",
            };
            *spent.entry(purpose).or_insert(0) += task.spent_ms;
        }
        let mut spent: Vec<_> = spent.into_iter().collect();
        spent.sort_by_key(|(_, millis)| std::cmp::Reverse(*millis));
        let most = spent.first().map_or(1, |(_, millis)| 1.max(*millis));
        let rows = spent.iter().map(|(purpose, millis)| {
            let percent = 100 * u128::from(*millis) / u128::from(most);
            let bar = format!("<span class=\"bar\" style=\"width:{percent}%\"></span>");
            format!("<dt>{}</dt><dd>{}</dd><dd>{bar}</dd>\n", escape(purpose), seconds(*millis))
        });
        format!("<dl class=\"time\" aria-label=\"Where the time went\">\n{}</dl>\n", rows.collect::<String>())
    }
}
