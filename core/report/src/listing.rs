//! `cairn targets`: what a design has to hunt for, and under what.

use cairn_model::symbols::{Check, Interface, Symbols};
use serde_json::{Value, json};

use crate::json::check;
use crate::scope::{self, Frame};
use crate::words::{located, plain};

pub struct Listing<'l> {
    pub symbols: &'l Symbols,
    /// The front end's settings.
    pub recipe: &'l Value,
    pub warnings: &'l [String],
    /// What the project file assumes, waives and skips.
    pub project: [&'l [String]; 3],
}

impl Listing<'_> {
    pub fn text(&self) -> String {
        let line = |it: &Check| {
            let bound =
                it.bound.map(|bound| format!(", with the liveness bound {bound}")).unwrap_or_default();
            let source = it.text.as_ref().map(|text| format!(": {text}")).unwrap_or_default();
            plain(&format!("{}{bound}{source}", located(it)))
        };
        let lines = |texts: &[String]| texts.iter().map(|text| plain(text)).collect();
        let sections: [(&str, Vec<String>); 8] = [
            ("Assertions", self.checks(false).map(line).collect()),
            ("Covers", self.checks(true).map(line).collect()),
            ("Assumptions", self.symbols.assumptions.iter().map(line).collect()),
            ("Assumed by the project", lines(self.project[0])),
            ("Waived", lines(self.project[1])),
            ("Skipped", lines(self.project[2])),
            ("Left out", self.symbols.omissions.iter().map(scope::omission).collect()),
            ("Warnings", lines(self.warnings)),
        ];
        let sections =
            sections.into_iter().enumerate().filter(|(place, (_, lines))| *place < 3 || !lines.is_empty());
        let sections = sections.map(|(_, (title, lines))| match &lines[..] {
            [] => format!("{title}: none\n"),
            lines => format!("{title}:\n  {}\n", lines.join("\n  ")),
        });
        let frame = Frame::new(self.symbols, self.recipe).sentence().map(|words| plain(&words) + "\n");
        frame.into_iter().chain(sections).collect()
    }

    pub fn json(&self) -> String {
        let frame = Frame::new(self.symbols, self.recipe);
        let top = if let Interface::Rtl { top, .. } = &self.symbols.interface { Some(top) } else { None };
        let listing = json!({
            "top": top,
            "is_top_inferred": top.is_some() && self.recipe["top"].is_null(),
            "clocks": frame.clocks_json(),
            "global_steps": self.symbols.steps.is_some(),
            "resets": frame.resets_json(),
            "assertions": self.checks(false).map(check).collect::<Vec<_>>(),
            "covers": self.checks(true).map(check).collect::<Vec<_>>(),
            "assumptions": self.symbols.assumptions.iter().map(check).collect::<Vec<_>>(),
            "assumed": self.project[0],
            "waived": self.project[1],
            "skipped": self.project[2],
            "omissions": scope::omissions_json(self.symbols),
            "warnings": self.warnings,
        });
        format!("{listing:#}\n")
    }

    fn checks(&self, is_cover: bool) -> impl Iterator<Item = &Check> {
        self.symbols.assertions.iter().filter(move |check| check.is_cover == is_cover)
    }
}
