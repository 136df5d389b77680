//! A hunt's state as text and files, for people and for programs. Nothing here adds to the evidence.

// `result.json` is one long use of `json!`.
#![recursion_limit = "256"]

mod advice;
mod changes;
mod counsel;
mod finding;
mod html;
mod json;
mod listing;
mod log;
mod markdown;
mod markup;
mod obligation;
mod outlook;
pub mod progress;
mod proofs;
mod scope;
mod story;
mod summary;
mod targets;
mod trace;
mod words;

use cairn_hunt::{Problem, State};
use cairn_kernel::Failure;

pub use advice::conflict;
pub use changes::request;
pub use listing::Listing;
pub use log::describe;
pub use obligation::Obligation;
pub use proofs::{CERTIFICATES, DETOURS, Exhibits, is_certificate};
pub use scope::{omission, opening};
pub use words::{basis, count, plain, seconds, start};

/// Every file that a report may have.
pub const FILES: [&str; 8] = [
    "result.json",
    "report.md",
    "report.html",
    "stimulus.csv",
    "initial.csv",
    "trace.wit",
    "trace.aiw",
    "trace.vcd",
];

/// The folder that has a folder of trace files for each target with a verdict of its own.
pub const TARGETS: &str = "targets";

pub struct Report<'r> {
    state: &'r State,
    problem: &'r Problem,
    exhibits: Option<&'r Exhibits>,
    /// One for each of the hunt's catches. The first is the hunt's own.
    traces: Vec<trace::Rendered>,
    failures: &'r [Failure],
    /// Paths and texts.
    sources: &'r [(String, String)],
}

impl<'r> Report<'r> {
    /// `failures` are those that `state` has confirmed.
    pub fn new(
        state: &'r State,
        problem: &'r Problem,
        failures: &'r [Failure],
        sources: &'r [(String, String)],
    ) -> Report<'r> {
        Report {
            state,
            problem,
            exhibits: None,
            traces: failures.iter().map(|it| trace::render(&problem.design, it)).collect(),
            failures,
            sources,
        }
    }

    /// Its files then include these.
    pub fn with(self, exhibits: &'r Exhibits) -> Report<'r> {
        Report { exhibits: Some(exhibits), ..self }
    }

    /// Paths and contents. `result.json` comes last, so a program that sees it can read the others.
    pub fn files(&self) -> Vec<(String, String)> {
        let of_targets =
            self.rows().into_iter().filter_map(|row| Some((row.folder? + "/", &self.traces[row.catch?])));
        let traces = of_targets.chain(self.traces.first().map(|trace| (String::new(), trace)));
        let files = self.exhibit_files().into_iter().chain(traces.flat_map(|(folder, trace)| {
            trace.files.iter().map(move |(name, text)| (format!("{folder}{name}"), text.clone()))
        }));
        let pages =
            [("report.md", self.markdown()), ("report.html", self.html()), ("result.json", self.json())];
        files.chain(pages.map(|(name, text)| (name.into(), text))).collect()
    }
}
