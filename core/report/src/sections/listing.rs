//! `cairn targets`: a design's assertions, covers and assumptions.

use cairn_hunt::words::omission;
use cairn_model::Design;
use cairn_model::symbols::Check;
use serde_json::Value;

use crate::document::{Document, Text, code, optional, text};
use crate::findings::{Clocking, located, warnings};

pub struct Listing<'l> {
    pub design: &'l Design,
    /// The front end's settings.
    pub recipe: &'l Value,
    pub warnings: &'l [String],
    /// The names and predicates that the project file assumes, waives and skips.
    pub project: [&'l [String]; 3],
}

impl Listing<'_> {
    pub fn text(&self) -> String {
        let line = |it: &Check| {
            let bound = it.bound.map(|bound| format!(", with the liveness bound {bound}"));
            text![located(it), optional(bound), optional(it.text.as_ref().map(|it| text![": ", code(it)]))]
        };
        let lines = |texts: &[String]| texts.iter().map(Text::from).collect();
        let lists: [(&str, Vec<Text>); 8] = [
            ("Assertions", self.checks(false).map(line).collect()),
            ("Covers", self.checks(true).map(line).collect()),
            ("Assumptions", self.design.symbols.assumptions.iter().map(line).collect()),
            ("Assumed by the project", lines(self.project[0])),
            ("Waived", lines(self.project[1])),
            ("Skipped", lines(self.project[2])),
            ("Left out", self.design.symbols.omissions.iter().map(|it| omission(it).into()).collect()),
            ("Warnings", lines(&warnings::grouped(warnings::with_kinds(self.warnings)))),
        ];
        let mut doc = Document::default();
        doc.paragraphs(Clocking { design: self.design, recipe: self.recipe }.sentence());
        for (index, (title, items)) in lists.into_iter().enumerate() {
            if !items.is_empty() {
                doc.heading(2, title);
                doc.list(items);
            } else if index < 3 {
                doc.paragraph(format!("{title}: none"));
            }
        }
        doc.terminal()
    }

    pub(crate) fn checks(&self, is_cover: bool) -> impl Iterator<Item = &Check> {
        self.design.symbols.assertions.iter().filter(move |check| check.is_cover == is_cover)
    }
}
