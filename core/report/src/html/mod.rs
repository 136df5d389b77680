//! `report.html`: one file that needs no network.
//!
//! All its words are in the markup, which reads without a script. The script draws the waveform and the
//! sources from JSON. Whatever comes from a user or a plugin goes through [`escape`] or into that JSON.

mod candidates;
mod prose;
mod steps;
mod waves;

use cairn_hunt::{Lane, Verdict, Work};
use serde_json::json;

use crate::Report;
use crate::markdown::{CANDIDATES, SEARCH, STORY, SUSPECTS, WAYS};
use crate::words::{plain, seconds};

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPTS: [&str; 3] = [include_str!("waveform.js"), include_str!("source.js"), include_str!("page.js")];

/// The most bytes of sources, and the most traces that get a story and a waveform.
const SOURCE_BYTES: usize = 2 << 20;
const TRACES: usize = 16;
/// The sections of the Markdown that say what the verdict is about, and so come straight after it.
const SCOPE: [&str; 5] = [
    "Targets",
    "Where the hunt started",
    "Assumptions",
    "Assumptions that may be too tight",
    "Left out of the model",
];

pub(crate) fn escape(text: &str) -> String {
    let entities = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&#39;")];
    entities
        .iter()
        .fold(text.replace(char::is_control, " "), |text, (plain, entity)| text.replace(plain, entity))
}

/// The sections so far, and the links to them.
#[derive(Default)]
struct Outline(String);

impl Outline {
    /// Nothing for an empty body.
    fn section(&mut self, title: &str, body: &str) -> String {
        if body.is_empty() {
            return String::new();
        }
        let (id, title) =
            (title.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "-"), escape(title));
        self.0 += &format!("<li><a href=\"#{id}\">{title}</a></li>");
        format!("<section id=\"{id}\">\n<h2>{title}</h2>\n{body}</section>\n")
    }
}

impl Report<'_> {
    pub(crate) fn html(&self) -> String {
        let (mut outline, mut sections) = (Outline::default(), self.sections());
        let (_, opening) = sections.remove(0);
        let drawn = [STORY, SUSPECTS, WAYS[0], WAYS[1], CANDIDATES];
        let sections = sections.iter().filter(|(title, _)| !drawn.contains(title));
        let sections = sections.map(|(title, blocks)| (*title, prose::blocks(blocks)));
        let (scope, rest): (Vec<_>, Vec<_>) =
            sections.partition(|(title, _)| SCOPE.contains(&title.trim_start_matches("## ")));
        // What comes before the candidates in the Markdown, and is no matter of record, is news.
        // Beside a trace, the proofs are such a matter.
        let first = if self.failures.is_empty() { crate::markdown::CHANGES } else { crate::markdown::PROOFS };
        let records = rest.iter().position(|(title, _)| *title == first).unwrap_or(0);
        let told = |outline: &mut Outline, sections: &[(&str, String)]| -> String {
            let one = |(title, body): &(&str, String)| {
                let time = if *title == SEARCH { self.time() } else { String::new() };
                outline.section(title.trim_start_matches("## "), &(time + body))
            };
            sections.iter().map(one).collect()
        };
        let scope = told(&mut outline, &scope);
        let findings = [
            told(&mut outline, &rest[..records]),
            outline.section("The story", &self.per_trace(Report::story_steps)),
            outline.section("Suspects", &self.per_trace(Report::suspect_steps)),
            outline.section("Waypoints", &self.graph()),
        ];
        outline.0 +=
            if self.failures.is_empty() { "" } else { "<li><a href=\"#waveform\">Waveform</a></li>" };
        outline.0 +=
            if self.exhibits.texts.is_empty() { "" } else { "<li><a href=\"#source\">Source</a></li>" };
        let records =
            outline.section("Candidates", &self.candidate_table()) + &told(&mut outline, &rest[records..]);

        let (verdict, headline) = (self.state.conclusion().verdict, plain(&self.headline()));
        let tone = match verdict {
            Verdict::FailureConfirmed | Verdict::Uncoverable => "bad",
            Verdict::Proved | Verdict::Covered => "good",
            Verdict::Inconclusive => "open",
        };
        let (sentence, caveats) =
            headline.split_at(headline.find(". ").map_or(headline.len(), |end| end + 1));
        let part = |name| match name {
            "title" => escape(sentence),
            "caveats" => escape(caveats),
            "tone" => tone.into(),
            "opening" => prose::blocks(&opening[1..]),
            "outline" => outline.0.clone(),
            "scope" => scope.clone(),
            "findings" => findings.concat(),
            "records" => records.clone(),
            "head" => escape(&self.state.last.hash),
            "style" => STYLE.into(),
            "script" => SCRIPTS.concat(),
            // No text in it can end its element.
            "data" => self.data().to_string().replace('<', "\\u003c"),
            _ => unreachable!("the page has no other part"),
        };
        let pieces = PAGE
            .split("{{")
            .map(|piece| piece.split_once("}}").map_or(piece.into(), |(name, rest)| part(name) + rest));
        pieces.collect()
    }

    /// With a heading for each where there are several.
    fn per_trace(&self, part: fn(&Self, usize) -> String) -> String {
        let one = |catch| match part(self, catch) {
            body if body.is_empty() || self.failures.len() == 1 => body,
            body => format!("<h3>{}</h3>\n{body}", escape(&self.check_of(catch).name)),
        };
        let more = (self.failures.len() > TRACES)
            .then(|| format!("<p class=\"note\">This page has only the first {TRACES} traces.</p>\n"));
        (0..self.failures.len().min(TRACES)).map(one).chain(more).collect()
    }

    fn data(&self) -> serde_json::Value {
        let traces = self.failures.len().min(TRACES);
        // If not all fit, those that the story is about go first.
        let told: Vec<_> = (0..traces).filter_map(|catch| self.explanation(catch)).collect();
        let places = told.iter().flat_map(|(_, said)| {
            said.story.iter().flat_map(|step| &step.at).chain(said.suspects.iter().map(|it| &it.at))
        });
        let (mut sources, mut room): (Vec<_>, _) = (self.exhibits.texts.iter().collect(), SOURCE_BYTES);
        sources.sort_by_key(|(path, _)| places.clone().all(|at| at.file != *path));
        sources.retain(|(_, text)| room.checked_sub(text.len()).map(|left| room = left).is_some());
        let first = self.problem.design.symbols.assertions[self.problem.target[0]].at.as_ref();
        json!({
            "traces": (0..traces).map(|catch| self.waves(catch, traces)).collect::<Vec<_>>(),
            "sources": sources,
            "target": first,
        })
    }

    /// The time of all turns, by what they were for.
    fn time(&self) -> String {
        let mut spent = std::collections::BTreeMap::new();
        for task in &self.state.tasks {
            let purpose = match &task.task.work {
                Work::Job(job) if job.shortens.is_some() => "shortening the trace",
                Work::Job(_) => match task.task.lane {
                    Lane::Direct | Lane::Alone => "bounded search",
                    Lane::Explore => "exploring",
                    Lane::Prove => "proving",
                    Lane::Inquire => "necessity and antecedents",
                    Lane::Guided | Lane::Model => "following waypoints",
                },
                Work::Proposal { .. } if task.task.lane == Lane::Model => "waiting for the model",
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
            let bar = format!(
                "<span class=\"bar\" style=\"width:{}%\"></span>",
                100 * u128::from(*millis) / u128::from(most)
            );
            format!("<dt>{}</dt><dd>{}</dd><dd>{bar}</dd>\n", escape(purpose), seconds(*millis))
        });
        format!("<dl class=\"time\" aria-label=\"Where the time went\">\n{}</dl>\n", rows.collect::<String>())
    }
}
