//! A hunt's state as text and files, for people and for programs. Nothing here adds to the evidence.

// `result.json` is one long use of `json!`.
#![recursion_limit = "256"]

mod bundle;
mod changes;
mod conflicts;
mod counsel;
mod exhibits;
mod finding;
mod html;
mod json;
mod junit;
mod listing;
mod log;
mod markdown;
mod markup;
mod needs;
mod obligation;
mod outlook;
mod outset;
pub mod progress;
mod proofs;
mod scope;
mod story;
mod summary;
mod targets;
mod trace;
mod vacuity;
mod view;
mod words;

use cairn_hunt::{Problem, State};
use cairn_kernel::Failure;

pub use bundle::{BUNDLE, SCRIPT, is_in_bundle};
pub use changes::request;
pub use conflicts::conflict;
pub use counsel::miscited;
pub use exhibits::{Deciding, Exhibits};
pub use finding::UNFINISHED;
pub use listing::Listing;
pub use log::describe;
pub use obligation::Obligation;
pub use proofs::{CERTIFICATES, DETOURS, is_certificate};
pub use scope::{omission, opening};
pub use words::{basis, count, plain, seconds, start};

/// The files that give a trace to other tools. All but the first have its inputs alone.
pub const TRACES: [&str; 4] = ["trace.vcd", "stimulus.csv", "trace.wit", "trace.aiw"];
pub const INITIAL: &str = "initial.csv";

/// The other files that the folder of a report or of one trace may have.
pub const PAGES: [&str; 6] = ["result.json", "report.md", "report.html", "junit.xml", "trace.gtkw", INITIAL];

/// The folder that has a folder of trace files for each target with a verdict of its own.
pub const TARGETS: &str = "targets";

pub struct Report<'r> {
    state: &'r State,
    problem: &'r Problem,
    exhibits: &'r Exhibits,
    /// One for each of the hunt's catches. The first is the hunt's own.
    failures: &'r [Failure],
    traces: Vec<trace::Rendered>,
}

impl<'r> Report<'r> {
    /// `failures` are those that `state` has confirmed.
    pub fn new(
        state: &'r State,
        problem: &'r Problem,
        failures: &'r [Failure],
        exhibits: &'r Exhibits,
    ) -> Report<'r> {
        let traces = failures.iter().map(|it| trace::render(&problem.design, it)).collect();
        Report { state, problem, exhibits, failures, traces }
    }

    /// Paths and contents. `result.json` comes last, so a program that sees it can read the others.
    pub fn files(&self) -> Vec<(String, Vec<u8>)> {
        let mut files = self.exhibit_files();
        for (folder, catch) in self.folders() {
            let own =
                self.traces[catch].files.iter().cloned().chain([("trace.gtkw", self.saved_view(catch))]);
            files.extend(own.map(|(name, text)| (format!("{folder}{name}"), text)));
        }
        let pages = [
            ("report.md", self.markdown()),
            ("report.html", self.html()),
            ("junit.xml", self.junit()),
            ("result.json", self.json()),
        ];
        files.extend(pages.map(|(name, text)| (name.into(), text)));
        self.bundle().into_iter().chain(files.into_iter().map(|(name, text)| (name, text.into()))).collect()
    }

    /// The text of one of the first trace's files.
    pub fn trace_file(&self, name: &str) -> Option<&str> {
        self.traces.first()?.files.iter().find(|file| file.0 == name).map(|file| file.1.as_str())
    }

    /// The start of the paths of each trace's files, with its place among the catches.
    fn folders(&self) -> Vec<(String, usize)> {
        let of_targets = self.rows().into_iter().filter_map(|row| Some((row.folder? + "/", row.catch?)));
        of_targets.chain(self.traces.first().map(|_| (String::new(), 0))).collect()
    }
}
