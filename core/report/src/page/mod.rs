//! `report.html`: one file that needs no network.
//!
//! All its words are in the markup, which reads without a script. The script simulates the model on each trace's inputs,
//! and so has every value of every signal. Whatever comes from a user or a plugin goes through [`escape`] or into JSON.

mod candidates;
mod graph;
mod lines;
mod names;
mod simulation;
mod story;
mod targets;
mod time_chart;

use cairn_hunt::Verdict;
use cairn_hunt::words::plain;
use serde_json::json;

use crate::document::command;
use crate::document::html::{self, escape};
use crate::findings::Report;
use crate::sections::Topic;

const PAGE: &str = include_str!("page.html");
const STYLES: [&str; 4] = [
    include_str!("style/text.css"),
    include_str!("style/findings.css"),
    include_str!("style/viewers.css"),
    include_str!("style/print.css"),
];
/// Each script uses only those before it.
const SCRIPTS: [&str; 15] = [
    include_str!("script/elements.js"),
    include_str!("script/model.js"),
    include_str!("script/run.js"),
    include_str!("script/signal.js"),
    include_str!("script/design.js"),
    include_str!("script/causes.js"),
    include_str!("script/logic.js"),
    include_str!("script/lines.js"),
    include_str!("script/drawing.js"),
    include_str!("script/waveform.js"),
    include_str!("script/finder.js"),
    include_str!("script/source.js"),
    include_str!("script/why.js"),
    include_str!("script/targets.js"),
    include_str!("script/page.js"),
];
/// The most bytes of sources.
const SOURCE_BYTES: usize = 16 << 20;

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

/// The class that colours a verdict.
fn tone(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::FailureConfirmed | Verdict::Uncoverable => "bad",
        Verdict::Proved | Verdict::Covered => "good",
        Verdict::BoundedPass | Verdict::Inconclusive => "open",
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
        let is_for_all = self.hunt.design.selection.is_for_all;
        let (table, articles) = if is_for_all { self.targets() } else { Default::default() };
        let has_one_trace = !is_for_all && !self.failures.is_empty();
        let of_trace =
            |part: fn(&Self, usize) -> String| if has_one_trace { part(self, 0) } else { String::new() };
        let table = navigation.section("Targets", &table);
        let findings = [
            articles,
            format!("<div class=\"scope\">\n{}</div>\n", on(Topic::Scope, &mut navigation)),
            navigation.section("The story", &of_trace(Self::story_steps)),
            navigation.section("Suspects", &of_trace(Self::suspect_steps)),
            on(Topic::Finding, &mut navigation),
            match is_for_all {
                true => navigation.section("Waypoints on no trace", &self.branches_alone()),
                false => navigation.section("Waypoints", &self.graph()),
            },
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
        let (title, caveats) = headline.split_at(headline.find(". ").map_or(headline.len(), |end| end + 1));
        let part = |name| match name {
            "title" => escape(title),
            "caveats" => escape(caveats),
            "tone" => tone(self.hunt.conclusion().verdict).into(),
            "opening" => opening.html(),
            "outline" => navigation.0.clone(),
            "targets" => table.clone(),
            "findings" => findings.concat(),
            "records" => records.clone(),
            "head" => self.hunt.last.hash.to_string(),
            "verify" => html::inlines(&command("verify", &[])),
            "style" => STYLES.join("\n"),
            "script" => SCRIPTS.join("\n"),
            // Without a `<`, no text in the JSON can end its script element.
            "data" => self.script_data().to_string().replace('<', "\\u003c"),
            _ => unreachable!("the page has no other part"),
        };
        let pieces = PAGE.split("{{");
        pieces.map(|it| it.split_once("}}").map_or(it.into(), |(name, rest)| part(name) + rest)).collect()
    }

    /// The JSON that the page's script reads.
    fn script_data(&self) -> serde_json::Value {
        let (symbols, mut files) = (&self.problem.design.symbols, names::Numbered::default());
        let (model, traces) = self.simulation_json();
        let mut data = json!({ "target": symbols.assertions[self.problem.target[0]].at, "sources": self.page_sources() });
        data["names"] = names::names_json(symbols, &mut files);
        (data["top"], data["ends"]) = (self.top().into(), self.module_ends());
        if !traces.is_empty() {
            data["lines"] = self.lines_json(&mut files).into();
        }
        (data["model"], data["traces"], data["files"]) = (model, traces.into(), files.texts.into());
        data
    }

    /// The last line of each module and the like, by file.
    fn module_ends(&self) -> serde_json::Value {
        let trees = self.syntax.as_ref().and_then(|it| it()).into_iter().flat_map(|it| &it.0);
        trees
            .map(|(file, tree)| {
                (
                    file,
                    Vec::from_iter(
                        tree.roots()
                            .filter(|it| it.kind == cairn_model::syntax::Kind::Unit)
                            .map(|it| it.last_line),
                    ),
                )
            })
            .collect()
    }

    /// The sources that fit in the page. Those that a story cites go first.
    fn page_sources(&self) -> Vec<&(String, String)> {
        let explanations = (0..self.failures.len()).filter_map(|cex| Some(self.explanation(cex)?.1));
        let cited = explanations.flat_map(|it| {
            it.story.iter().flat_map(|step| &step.at).chain(it.suspects.iter().map(|suspect| &suspect.at))
        });
        let cited: Vec<&String> = cited.map(|at| &at.file).collect();
        let (mut sources, mut room): (Vec<_>, _) = (self.artefacts.texts.iter().collect(), SOURCE_BYTES);
        sources.sort_by_key(|(path, _)| !cited.contains(&path));
        sources.retain(|(_, text)| room.checked_sub(text.len()).map(|left| room = left).is_some());
        sources
    }
}
