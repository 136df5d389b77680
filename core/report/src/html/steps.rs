//! The story and the suspects. Each is a row that leads to a cycle of the waveform and a line of the source.

use cairn_exchange::SourceLine;

use super::escape;
use crate::Report;
use crate::story::{self, HYPOTHESES, LEGEND, PARTIAL};

/// What the script needs to know of a row.
#[derive(Default)]
pub struct Row<'r> {
    pub id: String,
    /// What the waveform and the source call it.
    pub label: String,
    pub trace: usize,
    pub cycles: Option<(u32, u32)>,
    pub at: Option<&'r SourceLine>,
    pub signals: &'r [String],
}

impl Row<'_> {
    pub fn open(&self, class: &str) -> String {
        let Row { id, label, trace, .. } = self;
        let cycles = self.cycles.map(|(first, last)| {
            format!(" data-trace=\"{trace}\" data-first=\"{first}\" data-last=\"{last}\"")
        });
        let at = self.at.map(|at| format!(" data-file=\"{}\" data-line=\"{}\"", escape(&at.file), at.line));
        let signals = escape(&serde_json::json!(self.signals).to_string());
        let (label, cycles, at) = (escape(label), cycles.unwrap_or_default(), at.unwrap_or_default());
        format!(
            "<li id=\"{id}\" class=\"row {class}\" tabindex=\"-1\" data-label=\"{label}\" data-signals=\"{signals}\"{cycles}{at}>"
        )
    }

    pub fn source_link(&self) -> String {
        let link =
            |at: &SourceLine| format!("<a class=\"line\" href=\"#source\">{}</a>", escape(&at.to_string()));
        self.at.map(link).unwrap_or_default()
    }
}

pub fn cycle_link(words: &str) -> String {
    format!("<a class=\"cycle\" href=\"#waveform\">{words}</a>")
}

/// A sentence, with the signals that it names set as code.
fn sentence(mut text: &str, signals: &[String]) -> String {
    let is_in_name = |c: char| c.is_alphanumeric() || "_$[".contains(c);
    let mut html = String::new();
    while !text.is_empty() {
        let is_here = |name: &&String| {
            !name.is_empty() && text.strip_prefix(*name).is_some_and(|rest| !rest.starts_with(is_in_name))
        };
        let name = signals.iter().filter(is_here).max_by_key(|name| name.len());
        let word = text.split_inclusive(|c| !is_in_name(c)).next().unwrap_or(text);
        html += &name.map_or_else(|| escape(word), |name| format!("<code>{}</code>", escape(name)));
        text = &text[name.map_or(word.len(), String::len)..];
    }
    html
}

impl Report<'_> {
    pub(super) fn story_steps(&self, catch: usize) -> String {
        let summaries = self.summaries(catch).map(|(whose, words)| {
            format!(
                "<blockquote><p class=\"note\">{}:</p><p>{}</p></blockquote>\n",
                escape(&whose),
                escape(&words)
            )
        });
        let summaries: String = summaries.collect();
        let Some((analyser, said)) = self.explanation(catch) else {
            return summaries
                + "<p class=\"note\">No analyser told one in this hunt. <code>cairn why DIR</code> asks for it.</p>\n";
        };
        let steps = (1..).zip(&said.story).map(|(number, step)| {
            let (id, label, cycles) =
                (format!("step-{catch}-{number}"), format!("step {number}"), Some((step.first, step.last)));
            let row = Row { id, label, trace: catch, cycles, at: step.at.as_ref(), signals: &step.signals };
            let (when, what) = (cycle_link(&story::cycles(step)), sentence(&step.text, &step.signals));
            let class = if step.first == step.last { "step" } else { "step folded" };
            format!("{}{when}<div><p>{what}</p>{}</div></li>\n", row.open(class), self.excerpt(&row))
        });
        let partial = if said.is_partial { PARTIAL } else { "" };
        let note = format!("By cycle, as {} tells it. {LEGEND} {partial}", escape(analyser));
        format!(
            "<p class=\"note\">{note}</p>\n<ol class=\"story\">\n{}</ol>\n{summaries}",
            steps.collect::<String>()
        )
    }

    pub(super) fn suspect_steps(&self, catch: usize) -> String {
        let suspects = self.explanation(catch).into_iter().flat_map(|(_, said)| &said.suspects);
        let rows = (1..).zip(suspects).map(|(rank, it)| {
            let (id, label, cycles) =
                (format!("suspect-{catch}-{rank}"), format!("suspect {rank}"), Some((it.cycle, it.cycle)));
            let row = Row { id, label, trace: catch, cycles, at: Some(&it.at), signals: &it.signals };
            let (when, [fact, test]) = (
                cycle_link(&format!("Cycle {}", it.cycle)),
                [&it.fact, &it.test].map(|text| sentence(text, &it.signals)),
            );
            let words = format!("<p>{when}: {fact}</p><p class=\"note\">Test: {test}</p>");
            format!("{}<div>{}{words}</div></li>\n", row.open("suspect"), self.excerpt(&row))
        });
        match rows.collect::<String>() {
            rows if rows.is_empty() => rows,
            rows => format!("<p class=\"note\">{HYPOTHESES}</p>\n<ol class=\"suspects\">\n{rows}</ol>\n"),
        }
    }

    fn excerpt(&self, row: &Row) -> String {
        let source = row.at.and_then(|at| self.quote(at)).unwrap_or_default();
        format!("<p class=\"excerpt\">{} <code>{}</code></p>", row.source_link(), escape(&source))
    }
}
