//! `report.html`: one file that needs no network.
//!
//! All its words are in the markup, which reads without a script. The script draws the waveform and the
//! sources from JSON. Whatever comes from a user or a plugin goes through [`escape`] or into that JSON.

mod candidates;
mod graph;
mod story;
mod time_chart;
mod waveform;

use cairn_hunt::Verdict;
use cairn_hunt::words::plain;
use serde_json::json;

use crate::document::html::escape;
use crate::findings::Report;
use crate::sections::Topic;

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPTS: [&str; 3] = [include_str!("waveform.js"), include_str!("source.js"), include_str!("page.js")];
/// The most bytes of sources, and the most traces that get a story and a waveform.
const SOURCE_BYTES: usize = 2 << 20;
const MOST_TRACES: usize = 16;

/// The links to the sections that have been written.
#[derive(Default)]
struct Navigation(String);

impl Navigation {
    fn link(&mut self, title: &str) -> String {
        let id = title.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        self.0 += &format!("<li><a href=\"#{id}\">{}</a></li>", escape(title));
        id
    }

    /// Links to a section and returns its HTML, which is empty if its body is.
    fn section(&mut self, title: &str, body: &str) -> String {
        if body.is_empty() {
            return String::new();
        }
        format!("<section id=\"{}\">\n<h2>{}</h2>\n{body}</section>\n", self.link(title), escape(title))
    }
}

impl Report<'_> {
    pub(crate) fn page(&self) -> String {
        let (mut navigation, mut sections) = (Navigation::default(), self.sections());
        let mut opening = sections.remove(0).body;
        // The headline is the page's title.
        opening.blocks.remove(0);
        let on = |topic: Topic, navigation: &mut Navigation| -> String {
            let chart = if topic == Topic::Search { self.time_chart() } else { String::new() };
            let sections = sections.iter().filter(|it| it.topic == topic);
            sections.map(|it| navigation.section(it.title, &(chart.clone() + &it.body.html()))).collect()
        };
        let scope = on(Topic::Scope, &mut navigation);
        let findings = [
            on(Topic::Finding, &mut navigation),
            navigation.section("The story", &self.per_trace(Report::story_steps)),
            navigation.section("Suspects", &self.per_trace(Report::suspect_steps)),
            navigation.section("Waypoints", &self.graph()),
        ];
        if !self.failures.is_empty() {
            navigation.link("Waveform");
        }
        if !self.artefacts.texts.is_empty() {
            navigation.link("Source");
        }
        let mut records = navigation.section("Candidates", &self.candidate_table());
        records.extend([Topic::Record, Topic::Search, Topic::Evidence].map(|it| on(it, &mut navigation)));

        let headline = plain(&self.headline());
        let tone = match self.hunt.conclusion().verdict {
            Verdict::FailureConfirmed | Verdict::Uncoverable => "bad",
            Verdict::Proved | Verdict::Covered => "good",
            Verdict::BoundedPass | Verdict::Inconclusive => "open",
        };
        let (title, caveats) = headline.split_at(headline.find(". ").map_or(headline.len(), |end| end + 1));
        let part = |name| match name {
            "title" => escape(title),
            "caveats" => escape(caveats),
            "tone" => tone.into(),
            "opening" => opening.html(),
            "outline" => navigation.0.clone(),
            "scope" => scope.clone(),
            "findings" => findings.concat(),
            "records" => records.clone(),
            "head" => self.hunt.last.hash.to_string(),
            "style" => STYLE.into(),
            "script" => SCRIPTS.concat(),
            // Without a `<`, no text in the JSON can end its script element.
            "data" => self.script_data().to_string().replace('<', "\\u003c"),
            _ => unreachable!("the page has no other part"),
        };
        let pieces = PAGE.split("{{");
        pieces.map(|it| it.split_once("}}").map_or(it.into(), |(name, rest)| part(name) + rest)).collect()
    }

    /// One part of the page for each trace, under headings if there are several.
    fn per_trace(&self, part: fn(&Self, usize) -> String) -> String {
        let one = |cex| match part(self, cex) {
            body if body.is_empty() || self.failures.len() == 1 => body,
            body => format!("<h3>{}</h3>\n{body}", escape(&self.check_of(cex).name)),
        };
        let more = (self.failures.len() > MOST_TRACES)
            .then(|| format!("<p class=\"note\">This page has only the first {MOST_TRACES} traces.</p>\n"));
        (0..self.failures.len().min(MOST_TRACES)).map(one).chain(more).collect()
    }

    /// The JSON that the page's script reads: the waveforms, the sources, and the target's line.
    fn script_data(&self) -> serde_json::Value {
        let traces = self.failures.len().min(MOST_TRACES);
        // If not all sources fit, those that the story cites go first.
        let explanations = (0..traces).filter_map(|cex| Some(self.explanation(cex)?.1));
        let cited = explanations.flat_map(|it| {
            it.story.iter().flat_map(|step| &step.at).chain(it.suspects.iter().map(|suspect| &suspect.at))
        });
        let cited: Vec<&String> = cited.map(|at| &at.file).collect();
        let (mut sources, mut room): (Vec<_>, _) = (self.artefacts.texts.iter().collect(), SOURCE_BYTES);
        sources.sort_by_key(|(path, _)| !cited.contains(&path));
        sources.retain(|(_, text)| room.checked_sub(text.len()).map(|left| room = left).is_some());
        let first = self.problem.design.symbols.assertions[self.problem.target[0]].at.as_ref();
        json!({
            "traces": (0..traces).map(|cex| self.waveform_json(cex, traces)).collect::<Vec<_>>(),
            "sources": sources,
            "target": first,
        })
    }
}
