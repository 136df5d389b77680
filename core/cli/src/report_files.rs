//! The files of a report that lie beside a ledger: which they are, whose, and whether they are true.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail};
use cairn_frontend::decode;
use cairn_hunt::words::plain;
use cairn_ledger::Reader;
use cairn_report::{
    BUNDLE, CERTIFICATES, DETOURS, HELPERS, PAGES, PATCHES, TARGETS, TRACES, is_breach, is_certificate,
    is_in_bundle, is_patch,
};
use cairn_runner::{BUILD, Record, Verification, ledger_of};
use serde_json::Value;

use crate::output;

/// The files that are for people, which another build may write differently.
const WORDED: [&str; 6] = ["report.md", "report.html", "junit.xml", "trace.vcd", "trace.fst", "trace.gtkw"];

/// The files of a report that lie beside a ledger, by their paths from there, except the copies of the sources. The
/// listing follows no link.
pub fn list(ledger: &Path) -> Vec<String> {
    let is_folder = |path: &Path| path.symlink_metadata().is_ok_and(|it| it.is_dir());
    let listed = |folder: &str| {
        let entries =
            Some(ledger.with_file_name(folder)).filter(|it| is_folder(it)).and_then(|it| it.read_dir().ok());
        let names = entries.into_iter().flatten().flatten().map(|entry| entry.file_name());
        let mut paths: Vec<String> =
            names.map(|name| format!("{folder}/{}", name.to_string_lossy())).collect();
        paths.sort();
        paths
    };
    let inner =
        [TARGETS, DETOURS].into_iter().flat_map(listed).filter(|it| is_folder(&ledger.with_file_name(it)));
    let folders = [String::new()].into_iter().chain(inner.map(|folder| folder + "/"));
    let names =
        folders.flat_map(|folder| PAGES.iter().chain(&TRACES).map(move |name| format!("{folder}{name}")));
    let below = |paths: &[String]| paths.iter().flat_map(|path| listed(path)).collect::<Vec<_>>();
    let first = listed(BUNDLE);
    let second = below(&first);
    let names =
        names.chain([below(&second), second, first].concat().into_iter().filter(|it| is_in_bundle(it)));
    let names = names.chain(listed(CERTIFICATES).into_iter().filter(|name| is_certificate(name)));
    let names = names.chain(below(&listed(HELPERS)).into_iter().filter(|name| is_breach(name)));
    let names = names.chain(listed(PATCHES).into_iter().filter(|name| is_patch(name)));
    names.filter(|name| ledger.with_file_name(name).symlink_metadata().is_ok()).collect()
}

/// Refuses to let a report take the place of the user's files, since a ledger may be copied into any folder.
///
/// The files with a report's names are the hunt's if `result.json` says so. Without that, as after a kill,
/// each must have the very bytes that the ledger gives it.
pub fn check_own(hunt: &Path) -> Result<()> {
    let ledger = ledger_of(hunt)?;
    let is_there = |name: &str| ledger.with_file_name(name).symlink_metadata().is_ok();
    let found = list(&ledger);
    if found.is_empty() && !is_there(BUNDLE) || has_own_result(&ledger)? {
        return Ok(());
    }
    let due: BTreeMap<_, _> = output::report(&Record::open(hunt)?).files().into_iter().collect();
    let is_lost = |name: &&String| {
        is_there(name) && due.get(*name).is_none_or(|bytes| read(&ledger, name).as_ref() != Some(bytes))
    };
    match found.iter().chain(due.keys()).find(is_lost) {
        Some(name) => bail!(
            "{} is not of this hunt's report, and would be lost; move it, or give the ledger a folder of its own",
            plain(&ledger.with_file_name(name).to_string_lossy())
        ),
        None => Ok(()),
    }
}

fn has_own_result(ledger: &Path) -> Result<bool> {
    let result = read(ledger, "result.json").and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
    let Some(result) = result else { return Ok(false) };
    let entries = Reader::open(ledger)?.chain()?;
    Ok(entries.first().is_some_and(|first| result["ledger"]["hunt"] == first.hash.to_string()))
}

/// A file beside the ledger, unless it is a link or a pipe.
fn read(ledger: &Path, name: &str) -> Option<Vec<u8>> {
    let path = ledger.with_file_name(name);
    path.symlink_metadata().ok().filter(|it| it.is_file()).and_then(|_| std::fs::read(path).ok())
}

/// Compares the files that were beside a ledger with those that it gives. Gives the first that is false.
pub fn compare(
    record: &Record,
    mut beside: Vec<(String, String)>,
    outcome: &mut Verification,
) -> Result<Option<String>> {
    let (ledger, report, mut matching) = (&record.ledger, output::report(record), Vec::new());
    let (files, result) = (report.files(), serde_json::from_str::<Value>(&report.json())?);
    let copies = files.iter().filter(|(name, _)| name.starts_with(BUNDLE) && !is_in_bundle(name));
    let copies = copies.filter(|(name, _)| ledger.with_file_name(name).is_file());
    beside.extend(copies.map(|(name, _)| text(ledger, name.clone())).collect::<Result<Vec<_>>>()?);
    let files = BTreeMap::from_iter(files);
    for (name, found) in beside {
        let due = files.get(&name).map(|bytes| contents(&name, bytes));
        // Another build may word things otherwise, but not the facts that programs read.
        let may_differ = || match name.rsplit('/').next().unwrap_or_default() {
            "result.json" => {
                serde_json::from_str(&found).is_ok_and(|found: Value| facts(&found) == facts(&result))
            }
            _ if is_certificate(&name) || is_in_bundle(&name) => due.is_some(),
            file => WORDED.contains(&file) && due.is_some(),
        };
        if due.as_ref() == Some(&found) {
            let shown = if name.starts_with(BUNDLE) { format!("{BUNDLE}/") } else { name };
            matching.extend(Some(shown).filter(|it| !matching.contains(it)));
        } else if record.hunt.run().build != BUILD && may_differ() {
            outcome.not_established.push(format!(
                    "That {name} is true: it is not what this build of cairn writes. `cairn report` makes it again."
                ));
        } else {
            return Ok(Some(plain(&format!(
                "{name} does not match the ledger; `cairn report` makes it again"
            ))));
        }
    }
    if !matching.is_empty() {
        outcome.established.push(format!("These follow from the ledger: {}.", matching.join(", ")));
    }
    Ok(None)
}

/// The names and texts of the files that [`list`] finds.
pub fn texts(ledger: &Path) -> Result<Vec<(String, String)>> {
    let names = list(ledger).into_iter().filter(|name| ledger.with_file_name(name).is_file());
    names.map(|name| text(ledger, name)).collect()
}

fn text(ledger: &Path, name: String) -> Result<(String, String)> {
    let text = contents(&name, &std::fs::read(ledger.with_file_name(&name))?);
    Ok((name, text))
}

/// What is compared of a file: its text, or the hash of one that is no text.
fn contents(name: &str, bytes: &[u8]) -> String {
    if name.ends_with(".fst") { cairn_ledger::Hash::of(bytes).to_string() } else { decode(bytes) }
}

/// The fields of `result.json`, and of each of its targets, that every build gives alike.
fn facts(result: &Value) -> Vec<&Value> {
    let fields = ["verdict", "reason", "revision", "target", "name", "cycles", "exhaustive_depth"];
    let targets = result["targets"].as_array().into_iter().flatten();
    [result].into_iter().chain(targets).flat_map(|it| fields.map(|field| &it[field])).collect()
}
