//! The story and the suspects. Each is a row that leads to a cycle of the waveform and a line of the source.

use cairn_exchange::SourceLine;

use crate::document::command;
use crate::document::html::{self, escape};
use crate::findings::{Report, cycle_range};
use crate::sections::story::{HYPOTHESES, LEGEND, PARTIAL};

/// A step, suspect or waypoint, as the script links it to a cycle and a source line.
pub struct Row<'r> {
    pub id: String,
    /// The row's name in the waveform and beside the source.
    pub label: String,
    pub trace: usize,
    pub cycles: Option<(u32, u32)>,
    pub at: Option<&'r SourceLine>,
    pub signals: &'r [String],
}

impl Row<'_> {
    pub fn open(&self, class: &str) -> String {
        let Row { id, label, trace, .. } = self;
        let (label, signals) = (escape(label), escape(&serde_json::json!(self.signals).to_string()));
        let mut data = format!("data-label=\"{label}\" data-signals=\"{signals}\"");
        if let Some((first, last)) = self.cycles {
            data += &format!(" data-trace=\"{trace}\" data-first=\"{first}\" data-last=\"{last}\"");
        }
        data.extend(
            self.at.map(|at| format!(" data-file=\"{}\" data-line=\"{}\"", escape(&at.file), at.line)),
        );
        format!("<li id=\"{id}\" class=\"row {class}\" tabindex=\"0\" {data}>")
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

/// A sentence. Each signal that it names is set as code, and with the value after it is a link that asks why.
fn sentence(mut text: &str, signals: &[String]) -> String {
    let is_in_name = |c: char| c.is_alphanumeric() || "_$[".contains(c);
    // A sentence that begins `In dut.fifo, ` leaves that scope out of its names.
    let scope = text.strip_prefix("In ").and_then(|rest| Some(format!("{}.", rest.split_once(", ")?.0)));
    let short = signals.iter().filter_map(|full| Some((full.strip_prefix(scope.as_ref()?)?, full)));
    let names: Vec<(&str, &String)> = signals.iter().map(|full| (full.as_str(), full)).chain(short).collect();
    let mut html = String::new();
    while !text.is_empty() {
        let is_here = |(name, _): &&(&str, &String)| {
            !name.is_empty() && text.strip_prefix(name).is_some_and(|rest| !rest.starts_with(is_in_name))
        };
        let Some((name, full)) = names.iter().filter(is_here).max_by_key(|(name, _)| name.len()) else {
            let word = text.split_inclusive(|c| !is_in_name(c)).next().unwrap_or(text);
            (html, text) = (html + &escape(word), &text[word.len()..]);
            continue;
        };
        let rest = &text[name.len()..];
        let value = rest.strip_prefix(" = ").and_then(|it| it.split([' ', ',', '.']).next());
        let (value, rest) = rest.split_at(value.map_or(0, |value| " = ".len() + value.len()));
        let (words, full) = (format!("<code>{}</code>{}", escape(name), escape(value)), escape(full));
        html += &format!("<a class=\"why\" href=\"#why\" tabindex=\"-1\" data-signal=\"{full}\">{words}</a>");
        text = rest;
    }
    html
}

impl Report<'_> {
    pub(super) fn story_steps(&self, cex: usize) -> String {
        let summaries = self.summaries(cex).map(|(whose, words)| {
            let (whose, words) = (escape(&whose), escape(&words));
            format!("<blockquote><p class=\"note\">{whose}:</p><p>{words}</p></blockquote>\n")
        });
        let summaries: String = summaries.collect();
        let Some((analyser, explanation)) = self.explanation(cex) else {
            let ask = html::inlines(&command("why", &["--target", &self.check_of(cex).name]));
            return format!(
                "{summaries}<p class=\"note\">No analyser told one in this hunt. This asks for it: {ask}</p>\n"
            );
        };
        let steps = (1..).zip(&explanation.story).map(|(number, step)| {
            let (id, label, cycles) =
                (format!("step-{cex}-{number}"), format!("step {number}"), Some((step.first, step.last)));
            let row = Row { id, label, trace: cex, cycles, at: step.at.as_ref(), signals: &step.signals };
            let (when, what) = (cycle_link(&cycle_range(step)), sentence(&step.text, &step.signals));
            let class = if step.first == step.last { "step" } else { "step folded" };
            format!("{}{when}<div><p>{what}</p>{}</div></li>\n", row.open(class), self.excerpt(&row))
        });
        let partial = if explanation.is_partial { PARTIAL } else { "" };
        let note = format!("By cycle, as {} tells it. {LEGEND} {partial}", escape(analyser));
        let steps: String = steps.collect();
        format!("<p class=\"note\">{note}</p>\n<ol class=\"story\">\n{steps}</ol>\n{summaries}")
    }

    pub(super) fn suspect_steps(&self, cex: usize) -> String {
        let suspects = self.explanation(cex).into_iter().flat_map(|(_, explanation)| &explanation.suspects);
        let rows = (1..).zip(suspects).map(|(rank, it)| {
            let (id, label, cycles) =
                (format!("suspect-{cex}-{rank}"), format!("suspect {rank}"), Some((it.cycle, it.cycle)));
            let row = Row { id, label, trace: cex, cycles, at: Some(&it.at), signals: &it.signals };
            let when = cycle_link(&format!("Cycle {}", it.cycle));
            let [fact, test] = [&it.fact, &it.test].map(|text| sentence(text, &it.signals));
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
