//! A hunt's state as text and files, for people and for programs. Nothing here adds to the evidence.
//!
//! Each folder uses only those above it:
//!
//! 1. `document`: the document tree, and its renderers for a terminal, Markdown and HTML.
//! 2. `trace`: one trace as VCD, FST, CSV or a witness, and the uninitialised values that it relies on.
//! 3. `artefacts`: the certificates, jobs and sources from the ledger, and their paths in a report.
//! 4. `findings`: [`Report`], with the facts and sentences that all outputs share.
//! 5. `sections`: the findings as documents: the report, its summary and the list of targets.
//! 6. `page`: `report.html`, which adds a simulator, a waveform and the sources to the sections.
//! 7. `export`: the files that programs read, such as `result.json` and `junit.xml`.
//! 8. `bundle`: the folder `reproduce/`.
//! 9. `live`: progress and log lines.

// `result.json` is one long use of `json!`.
#![recursion_limit = "256"]

mod artefacts;
mod bundle;
mod document;
mod export;
mod findings;
mod live;
mod page;
mod sections;
mod trace;

pub use artefacts::{CERTIFICATES, DETOURS, HELPERS, TARGETS, is_breach, is_certificate};
pub use bundle::{BUNDLE, SCRIPT, is_in_bundle};
pub use findings::{PATCHES, Report, UNFINISHED, folder_name, is_patch};
pub use live::{describe, progress};
pub use sections::{Listing, request};
pub use trace::{INITIAL, TRACES};

/// The files besides [`TRACES`] that the folder of a report or of one trace may have.
pub const PAGES: [&str; 6] = ["result.json", "report.md", "report.html", "junit.xml", "trace.gtkw", INITIAL];

impl Report<'_> {
    /// The path and contents of each file. `result.json` comes last, so a program that sees it can read the others.
    pub fn files(&self) -> Vec<(String, Vec<u8>)> {
        let (design, failures) = (&self.problem.design, self.failures);
        std::thread::scope(|scope| {
            // In a large design, the waveforms take as long as all else.
            let waves = scope.spawn(|| Vec::from_iter(failures.iter().map(|it| trace::waveform(design, it))));
            let (mut files, pages) = (self.bundle(), self.pages());
            files.extend(self.patch_files().chain(self.proof_files()));
            let mut waves = waves.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            let folders = self.trace_folders();
            for (place, (folder, cex)) in folders.iter().enumerate() {
                let (name, bytes) = &mut waves[*cex];
                let is_needed_again = folders[place + 1..].iter().any(|it| it.1 == *cex);
                let waveform = (*name, if is_needed_again { bytes.clone() } else { std::mem::take(bytes) });
                let own = self.traces[*cex]
                    .all_files(waveform)
                    .into_iter()
                    .chain([("trace.gtkw", self.gtkwave_view(*cex).into())]);
                files.extend(own.map(|(name, text)| (format!("{folder}{name}"), text)));
            }
            files.into_iter().chain(pages).collect()
        })
    }

    fn pages(&self) -> [(String, Vec<u8>); 4] {
        let pages = [
            ("report.md", self.document().markdown()),
            ("report.html", self.page()),
            ("junit.xml", self.junit()),
            ("result.json", self.json()),
        ];
        pages.map(|(name, text)| (name.into(), text.into()))
    }
}
