//! A hunt with a verdict for each property: the table of all checks, and an article on each that its row leads to.

use std::collections::BTreeMap;

use cairn_hunt::{Reason, Verdict};
use cairn_model::symbols::Check;

use super::tone;
use crate::artefacts::certificate_path;
use crate::document::html::{self, escape};
use crate::document::{Document, Text, code, optional, text};
use crate::findings::{Helpers, Property, Report};
use crate::sections::{ADVICE, helper_items};

/// The most helpers that a property's own article lists. The section of all helpers has the longer lists.
const MOST_HELPERS: usize = 12;
const NOT_HUNTED: &str = "not hunted";
const COLUMNS: [&str; 6] = ["Target", "Verdict", "Cycle", "Detail", "Statement", "Source"];

/// A row of the table, and its article.
struct Target<'r> {
    check: &'r Check,
    verdict: String,
    tone: &'static str,
    cex: Option<usize>,
    detail: String,
    body: String,
}

/// The certificate of each proved property, by its place in the target, and that proof's helpers if it has any.
type Proofs<'h> = BTreeMap<usize, (String, Option<&'h Helpers>)>;

impl Report<'_> {
    /// The table and the articles, with the worst news first.
    pub(super) fn targets(&self) -> (String, String) {
        let (helpers, mut proofs) = (self.helpers(), Proofs::new());
        for (id, ..) in self.hunt.certified().filter(|&(id, ..)| self.hunt.job(id).is_whole()) {
            let proof = (certificate_path(id), helpers.iter().find(|it| it.job == id));
            for &place in self.hunt.job(id).properties() {
                proofs.entry(place).or_insert_with(|| proof.clone());
            }
        }
        let properties = self.properties();
        let mut targets: Vec<Target> = properties.iter().map(|it| self.target(it, &proofs)).collect();
        let unmodelled = &self.hunt.design.selection.unmodelled;
        let omitted = self.problem.design.symbols.omissions.iter();
        let omitted = omitted.filter(|it| !it.is_assumption && !unmodelled.contains(&it.check.name));
        let others = self.not_hunted().into_iter().chain(omitted.map(|it| (&it.check, it.why.as_str())));
        targets.extend(others.map(|(check, why)| {
            let verdict = NOT_HUNTED.into();
            Target { check, verdict, tone: "unhunted", cex: None, detail: why.into(), body: String::new() }
        }));
        targets
            .sort_by_key(|it| ["bad", "open", "unhunted", "good"].iter().position(|&tone| tone == it.tone));
        let rows: String =
            targets.iter().enumerate().map(|(number, it)| self.target_row(number, it)).collect();
        let header: String = COLUMNS.map(|title| format!("<th><button>{title}</button></th>")).concat();
        let table = html::table(&format!("<tr>{header}</tr>"), &rows);
        (table, targets.iter().enumerate().map(|(number, it)| article(number, it)).collect())
    }

    fn target<'p>(&self, property: &Property<'p>, proofs: &Proofs) -> Target<'p> {
        let (check, conclusion) = (property.check, property.conclusion);
        let mut omissions = self.problem.design.symbols.omissions.iter();
        let omission = omissions.find(|it| conclusion.reason == Reason::NotModelled && it.check == *check);
        let proof = property.place.and_then(|place| proofs.get(&place)).filter(|_| property.proof.is_some());
        let of_trace =
            |part: fn(&Self, usize) -> String| property.cex.map(|cex| part(self, cex)).unwrap_or_default();
        let parts = [
            ("The story", of_trace(Self::story_steps)),
            ("Suspects", of_trace(Self::suspect_steps)),
            ("Patches", of_trace(|it, cex| Document::build(|doc| it.write_patches_of(cex, doc)).html())),
            ("Waypoints", of_trace(Self::trunk)),
            ("The proof", proof.map(|(file, helpers)| describe_proof(file, *helpers)).unwrap_or_default()),
            (ADVICE, Document::build(|doc| doc.list(self.advice_for(property))).html()),
        ];
        let parts = parts.iter().filter(|(_, body)| !body.is_empty());
        let folder =
            property.folder.as_ref().map(|it| text!["Its trace is in ", code(format!("{it}/")), "."]);
        let mut body = Document::build(|doc| doc.paragraphs(folder)).html();
        body.extend(parts.map(|(title, body)| format!("<h3>{title}</h3>\n{body}")));
        let (verdict, detail) = match omission {
            Some(omission) => (NOT_HUNTED.into(), format!("not modelled: {}", omission.why)),
            None => (conclusion.verdict.to_string(), self.verdict_detail(property)),
        };
        let tone = if conclusion.verdict == Verdict::BoundedPass { "good" } else { tone(conclusion.verdict) };
        Target { check, verdict, tone, cex: property.cex, detail, body }
    }

    fn target_row(&self, number: usize, target: &Target) -> String {
        let cycle = target.cex.map(|cex| self.failures[cex].trace().inputs.len() - 1);
        let detail = cycle.and_then(|cycle| target.detail.strip_prefix(&format!("in cycle {cycle}")));
        let cells = [
            format!("<a href=\"#target-{number}\">{}</a>", escape(&target.check.name)),
            format!("<span class=\"badge {}\">{}</span>", target.tone, target.verdict),
            html::inlines(&optional(cycle)),
            escape(detail.unwrap_or(&target.detail).trim_start_matches(", ")),
            html::inlines(&optional(target.check.text.as_ref().map(code))),
            html::inlines(&optional(target.check.at.as_ref())),
        ];
        format!("<tr><td>{}</td></tr>\n", cells.join("</td><td>"))
    }
}

fn describe_proof(file: &str, helpers: Option<&Helpers>) -> String {
    let items: Vec<Text> = helpers.map(helper_items).unwrap_or_default();
    let uses = match items.len() {
        0 => "It needs no helper.",
        1..=MOST_HELPERS => "It shows these helpers to hold in every cycle too:",
        _ => "Its helpers are <a href=\"#helpers\">listed below</a>.",
    };
    let list = Document::build(|doc| doc.list(items.iter().filter(|_| items.len() <= MOST_HELPERS).cloned()));
    format!("<p>The kernel has checked <code>{file}</code>. {uses}</p>\n{}", list.html())
}

fn article(number: usize, Target { check, verdict, tone, cex, detail, body }: &Target) -> String {
    let mut data = cex.map(|cex| format!(" data-trace=\"{cex}\"")).unwrap_or_default();
    data.extend(
        check.at.iter().map(|at| format!(" data-file=\"{}\" data-line=\"{}\"", escape(&at.file), at.line)),
    );
    let (name, detail) = (escape(&check.name), escape(detail));
    let statement = Document::build(|doc| doc.paragraphs(check.text.as_ref().map(code))).html();
    format!(
        "<article id=\"target-{number}\" class=\"target\" tabindex=\"-1\"{data}>\n<h2>{name}</h2>\n\
         <p><span class=\"badge {tone}\">{verdict}</span> {detail} <a class=\"up\" href=\"#targets\">All targets</a></p>\n\
         {statement}{body}</article>\n"
    )
}
