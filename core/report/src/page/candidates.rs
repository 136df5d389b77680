//! The page's table of all candidates.

use cairn_exchange::{Candidate, Evidence, Status};

use crate::document::html::{self, escape};
use crate::findings::{Report, llm, proposer};

const MOST_ROWS: usize = 400;

pub fn badge(status: Status) -> String {
    format!("<span class=\"badge {status}\">{status}</span>")
}

impl Report<'_> {
    pub(super) fn candidate_table(&self) -> String {
        let all = self.hunt.graph.waypoints();
        let mut listed: Vec<_> = all.clone().collect();
        // The waypoints of the graph link here, so they are the last to be dropped.
        listed.sort_by_key(|(_, waypoint)| waypoint.hit.is_none() && waypoint.jobs.is_empty());
        listed.truncate(MOST_ROWS);
        listed.sort_by_key(|(id, waypoint)| (waypoint.event, waypoint.rank, *id));
        let rows = listed.into_iter().map(|(id, waypoint)| {
            let Candidate { id: name, predicate, after, holding, measure, evidence, .. } =
                waypoint.candidate();
            let terms = [("after", after), ("holding", holding), ("measure", measure)];
            let terms = terms.into_iter().filter(|(_, list)| !list.is_empty());
            let terms =
                terms.map(|(name, list)| format!("<br>{name} <code>{}</code>", escape(&list.join(", "))));
            let cited = evidence.iter().map(|evidence| match evidence {
                Evidence::Event(number) => format!("event {number}"),
                Evidence::Source(span) => escape(span),
            });
            let cited = cited.reduce(|a, b| format!("{a}, {b}")).map(|list| format!("; cites {list}"));
            let proposer = escape(proposer(self.hunt, waypoint));
            let origin = format!("{proposer}, in event {}{}", waypoint.event, cited.unwrap_or_default());
            let outcomes = html::inlines(&self.job_outcomes(waypoint).into());
            let cell = |main: String, note: String| format!("{main}<p class=\"note\">{note}</p>");
            let code = format!("<code>{}</code>", escape(predicate));
            let cells = [
                waypoint.rank.to_string(),
                cell(code, escape(name) + &terms.collect::<String>()),
                cell(escape(&llm::rationale(self.hunt, waypoint)), origin),
                cell(badge(self.hunt.status(waypoint)), outcomes),
            ];
            format!("<tr id=\"candidate-{id}\"><td>{}</td></tr>\n", cells.join("</td><td>"))
        });
        let header = "<tr><th>Rank</th><th>Predicate</th><th>Rationale and proposer</th><th>Status</th></tr>";
        let more =
            if all.len() > MOST_ROWS { format!(" report.md has all {}.", all.len()) } else { String::new() };
        let note = format!("A rank is within one proposal, and a rationale is its proposer's word.{more}");
        match rows.collect::<String>() {
            rows if rows.is_empty() => rows,
            rows => format!("<p class=\"note\">{note}</p>\n{}\n", html::table(header, &rows)),
        }
    }
}
