//! `reproduce/`: the result in forms that need neither cairn nor a language model.
//!
//! Its script is the same for every hunt. All that comes from a user is in files that the script reads as data.

mod covers;
mod formal;
mod rtl;
mod testbench;

use std::path::{Component, Path};

use crate::markup::{cell, table, text};
use crate::{Deciding, Report, words};
use rtl::Rtl;

pub const BUNDLE: &str = "reproduce";
/// The one file of a report that is a program.
pub const SCRIPT: &str = "reproduce/run";
const SOURCES: &str = "sources";
const NAMES: [&str; 9] = [
    "README.md",
    "run",
    "design.txt",
    "expected.txt",
    "testbench.sv",
    "stimulus.hex",
    "waypoints.sv",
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
        [BUNDLE, name] | [BUNDLE, crate::TARGETS, _, name] => NAMES.contains(&name),
        [BUNDLE, "jobs", name] => is_job(name),
        _ => false,
    }
}

impl Report<'_> {
    /// Paths from the hunt's folder, and contents.
    pub(crate) fn bundle(&self) -> Vec<(String, Vec<u8>)> {
        let mut files =
            vec![("README.md".to_string(), self.guide()), ("run".into(), include_str!("run.sh").into())];
        for Deciding { task, model, witness } in &self.exhibits.deciding {
            let name = |kind| format!("jobs/task-{task}.{kind}");
            let certificate = self.exhibits.certificates.iter().find(|it| it.0 == *task && witness.is_none());
            files.push((name("btor2"), model.clone()));
            files.extend(witness.iter().map(|(witness, _)| (name("wit"), witness.clone())));
            files.extend(certificate.map(|(_, it)| (name("smt2"), it.smtlib(&self.heading(*task)))));
        }
        if let Some(rtl) = Rtl::of(self) {
            let mut own = vec![("design.txt", rtl.list())];
            own.extend(self.covers(&rtl).map(|text| ("waypoints.sv", text)));
            own.extend(self.formal(&rtl).into_iter().flatten());
            files.extend(own.into_iter().map(|(name, text)| (name.into(), text)));
            for (folder, catch) in self.folders().into_iter().filter(|_| !self.state.is_from_snapshot()) {
                files.extend(
                    self.testbench(&rtl, catch).map(|(name, text)| (format!("{folder}{name}"), text)),
                );
            }
        }
        // A ledger from somebody else may name any path.
        let is_inside =
            |path: &str| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        let sources = self.exhibits.sources.iter().filter(|(path, _)| is_inside(path));
        let sources = sources.map(|(path, bytes)| (format!("{SOURCES}/{path}"), bytes.clone()));
        let all = files.into_iter().map(|(name, text)| (name, text.into())).chain(sources);
        all.map(|(name, bytes)| (format!("{BUNDLE}/{name}"), bytes)).collect()
    }

    fn guide(&self) -> String {
        let jobs = self.exhibits.deciding.iter().map(|Deciding { task, witness, .. }| {
            let answer = match witness {
                Some((_, true)) => "a witness that reaches the goal",
                Some((_, false)) => "a witness that ends short of the goal",
                None => "a certificate that no run reaches the goal",
            };
            let scope = text(&words::scope(self.state, self.state.job(*task)));
            [cell(&format!("jobs/task-{task}.btor2")), scope, answer.into()]
        });
        let mut blocks = vec!["# Reproducing this result".into(), text(&self.headline())];
        blocks.push(include_str!("guide.md").trim_end().into());
        blocks.extend(table(["Job", "Its goal and start", "Beside it"], jobs));
        let added =
            self.state.design.assumed.len() + self.state.design.changes.len() + self.given("ties").len();
        let abstracted = self.abstracted("cuts").len() + self.abstracted("blackboxes").len();
        blocks.extend((added + abstracted > 0).then(|| {
            "The hunt had assumptions, ties, cut points or black boxes that are not in the sources. The jobs have \
             them. The simulators and SymbiYosys read the sources as they are."
                .into()
        }));
        blocks.extend(
            (!self.state.design.aim.skipped.is_empty()).then(|| {
                "The hunt skipped assumptions that the simulators and SymbiYosys will apply.".into()
            }),
        );
        blocks.extend(self.state.is_from_snapshot().then(|| {
            "The hunt began in a snapshot, which no run from reset is known to reach, so there is no testbench."
                .into()
        }));
        let unknowns = self.traces.iter().take(1).flat_map(|trace| trace.unknowns.iter().chain(&trace.free));
        let unnamed = self
            .traces
            .iter()
            .take(1)
            .flat_map(|it| &it.initial)
            .map(|it| &it.0)
            .filter(|it| it.starts_with('('));
        blocks.extend(
            unknowns
                .chain(unnamed)
                .map(|it| format!("The trace relies on {}, which no testbench can set.", text(it))),
        );
        blocks.join("\n\n") + "\n"
    }
}
