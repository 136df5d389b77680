//! `reproduce/`: the result in forms that need neither cairn nor a language model.
//!
//! Its script is the same for every hunt. All that comes from a user is in files that the script reads as data.

mod covers;
mod formal;
mod readme;
mod rtl;
mod testbench;

use std::path::{Component, Path};

use cairn_hunt::DecidingJob;

use crate::artefacts::{TARGETS, smtlib};
use crate::findings::Report;
use rtl::Rtl;

pub const BUNDLE: &str = "reproduce";
/// The one file of a report that is a program.
pub const SCRIPT: &str = "reproduce/run";
const SOURCES: &str = "sources";
const NAMES: [&str; 12] = [
    "README.md",
    "run",
    "design.txt",
    "expected.txt",
    "testbench.sv",
    "stimulus.hex",
    "initial.txt",
    "preset.cpp",
    "waypoints.sv",
    "properties.sv",
    "formal.sv",
    "formal.sby",
];

/// Whether a bundle could have a file of its own making at this path, which starts at the hunt's folder.
pub fn is_in_bundle(path: &str) -> bool {
    let is_job = |name: &str| {
        let parts = name.strip_prefix("task-").and_then(|rest| rest.split_once('.'));
        parts.is_some_and(|(task, kind)| {
            task.parse::<usize>().is_ok() && ["btor2", "wit", "smt2"].contains(&kind)
        })
    };
    match path.split('/').collect::<Vec<_>>()[..] {
        [BUNDLE, name] | [BUNDLE, TARGETS, _, name] => NAMES.contains(&name),
        [BUNDLE, "jobs", name] => is_job(name),
        _ => false,
    }
}

impl Report<'_> {
    /// The bundle's files: paths from the hunt's folder, and contents.
    pub(crate) fn bundle(&self) -> Vec<(String, Vec<u8>)> {
        let mut files =
            vec![("README.md".to_string(), self.readme()), ("run".into(), include_str!("run.sh").into())];
        for DecidingJob { task, model, witness } in &self.artefacts.deciding {
            let name = |kind| format!("jobs/task-{task}.{kind}");
            let certificate = self.artefacts.certificates.iter().find(|it| it.0 == *task);
            files.push((name("btor2"), model.clone()));
            files.extend(match witness {
                Some((witness, _)) => Some((name("wit"), witness.clone())),
                None => {
                    certificate.map(|(_, it)| (name("smt2"), smtlib(it, &self.certificate_header(*task))))
                }
            });
        }
        if let Some(rtl) = Rtl::of(self) {
            let mut own = vec![("design.txt", rtl.list())];
            own.extend(self.covers(&rtl).map(|text| ("waypoints.sv", text)));
            own.extend(self.typed_properties(&rtl).map(|text| ("properties.sv", text)));
            own.extend(self.formal(&rtl).into_iter().flatten());
            files.extend(own.into_iter().map(|(name, text)| (name.into(), text)));
            for (folder, cex) in self.trace_folders().into_iter().filter(|_| !self.hunt.is_from_snapshot()) {
                let own = self.testbench(&rtl, cex).into_iter();
                files.extend(own.map(|(name, text)| (format!("{folder}{name}"), text)));
            }
        }
        if files.iter().any(|(name, _)| name.ends_with("initial.txt")) {
            files.push(("preset.cpp".into(), include_str!("preset.cpp").into()));
        }
        files.extend(
            self.lack_of_testbench().map(|why| ("expected.txt".into(), format!("no-testbench {why}\n"))),
        );
        // A ledger from somebody else may name any path.
        let is_inside =
            |path: &str| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        let sources = self.artefacts.sources.iter().filter(|(path, _)| is_inside(path));
        let sources = sources.map(|(path, bytes)| (format!("{SOURCES}/{path}"), bytes.clone()));
        let all = files.into_iter().map(|(name, text)| (name, text.into())).chain(sources);
        all.map(|(name, bytes)| (format!("{BUNDLE}/{name}"), bytes)).collect()
    }
}
