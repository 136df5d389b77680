//! `cairn verify`: what a ledger establishes by itself, and with what the reviewer brings.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use cairn_frontend::decode;
use cairn_hunt::{Standing, State, Usage};
use cairn_ledger::{Checkpoint, Entry, Reader, Role, Signers};
use cairn_report::{BUNDLE, count, is_in_bundle, plain};
use serde_json::Value;

use super::{Allowance, Audit};
use crate::{BUILD, CHECKPOINT, Record, checkout};

/// The files that are for people, which another build may write otherwise.
const WORDED: [&str; 5] = ["report.md", "report.html", "junit.xml", "trace.vcd", "trace.gtkw"];

/// What the reviewer has from elsewhere.
#[derive(Default)]
pub struct Knowledge {
    pub trust: Option<PathBuf>,
    pub checkpoint: Option<PathBuf>,
    pub sources: Option<PathBuf>,
    /// The time for each certificate. `None` is in proportion to what the hunt took.
    pub certificate_budget: Option<Duration>,
}

#[derive(Default)]
pub struct Verification {
    /// Why the evidence does not hold. The rest then goes only as far as the checks came.
    pub fault: Option<String>,
    /// The ledger stops in mid-hunt.
    pub is_unfinished: bool,
    pub established: Vec<String>,
    pub not_established: Vec<String>,
    /// What `result.json` should hold, and the verdict in words.
    pub result: Option<(Value, String)>,
}

/// An error means that it could not run.
pub fn verify(ledger: &Path, known: &Knowledge) -> Result<Verification> {
    let signers = known.trust.as_deref().map(Signers::read).transpose()?;
    if let Some(folder) = &known.sources {
        folder.read_dir().with_context(|| format!("cannot read the folder {}", folder.display()))?;
    }
    let mut this = Verification::default();
    this.fault = this.check(ledger, known, signers.as_ref()).err().map(super::fault).transpose()?;
    Ok(this)
}

impl Verification {
    fn check(&mut self, ledger: &Path, known: &Knowledge, signers: Option<&Signers>) -> Result<()> {
        let reader = Reader::open(ledger)?;
        // A hunt that is running moves its checkpoint only to events that it has stored.
        let own = Some(ledger.with_file_name(CHECKPOINT)).filter(|path| path.exists());
        let checkpoint =
            known.checkpoint.as_ref().or(own.as_ref()).map(|path| Checkpoint::read(path)).transpose()?;
        let files = beside(ledger)?;
        let entries = reader.entries()?;
        // A hunt that starts or ends just now changes them.
        let files = if beside(ledger)? == files { files } else { Vec::new() };
        self.established
            .push(format!("{} form one chain, and each is signed.", count(entries.len(), "event")));
        self.head(&entries, checkpoint.as_ref(), known.checkpoint.is_some())?;

        let allowance =
            known.certificate_budget.map_or(Allowance::AtLeast(Duration::ZERO), Allowance::Exactly);
        let Audit { state, stage, findings, traces, certificates, .. } =
            Audit::run(&reader, &entries, allowance)?;
        self.is_unfinished = state.ended.is_none();
        self.established.push(format!(
            "Every blob is intact, and every event was allowed. The kernel has checked {} and {} again.",
            count(traces, "trace"),
            count(certificates, "certificate")
        ));
        self.keys(&state, checkpoint.as_ref(), signers)?;
        match &known.sources {
            Some(folder) => {
                let differences = checkout::differences(&reader, &state.design, folder)?;
                ensure!(differences.is_empty(), "in {}, {}", folder.display(), differences.join(", "));
                self.established.push(format!("The recorded sources are those in {}.", folder.display()));
            }
            None => self.not_established.push("That the recorded sources are yours: give --sources.".into()),
        }
        let record = Record::new(ledger, &reader, state, stage, findings)?;
        self.folder(ledger, files, &record)?;
        self.not_established.extend([
            "That the model is what the sources and the approved diffs say: only `cairn replay` shows that.".into(),
            "Times, depths, SVA covers, explanations, advice on assumptions, and negative outcomes with no certificate: those are the runner's word.".into(),
        ]);
        if let Some(recording) = &record.state.design.recording {
            let file = plain(&recording.file.path);
            self.not_established.push(match recording.usage {
                Usage::Like => {
                    format!("That its {file} is the earlier hunt's, and how the two hunts differ.")
                }
                Usage::Run => format!("The notes on how {file} was read: only `cairn replay` shows those."),
                Usage::Snapshot | Usage::Towards => {
                    format!("That it took from {file} what that file says: only `cairn replay` shows that.")
                }
            });
        }
        if self.is_unfinished {
            self.not_established.push("An end: the hunt is running, or was killed.".into());
        }
        Ok(())
    }

    fn head(&mut self, entries: &[Entry], checkpoint: Option<&Checkpoint>, is_kept: bool) -> Result<()> {
        checkpoint.map(|checkpoint| checkpoint.check(entries)).transpose()?;
        let Some(checkpoint) = checkpoint.filter(|_| is_kept) else {
            self.not_established
                .push("That its tail is whole: give a --checkpoint that you kept yourself.".into());
            return Ok(());
        };
        match entries.len() as u64 - checkpoint.events {
            0 => self.established.push("It ends where your checkpoint says.".into()),
            more => {
                self.established
                    .push(format!("Its first {} events are those of your checkpoint.", checkpoint.events));
                let more = count(more, "event");
                self.not_established
                    .push(format!("That its tail is whole: it has {more} after your checkpoint."));
            }
        }
        Ok(())
    }

    fn keys(
        &mut self,
        state: &State,
        checkpoint: Option<&Checkpoint>,
        signers: Option<&Signers>,
    ) -> Result<()> {
        let runners: BTreeSet<_> = state.runners.iter().chain(checkpoint.map(|it| &it.actor)).collect();
        let runners = runners.into_iter().map(|key| (key, Role::Runner, "It was run by".to_string()));
        let approvers = state.dockets().filter_map(|(number, docket, standing)| {
            let key = docket.decision.as_ref()?.1.author.as_ref()?;
            let verb = if standing == Standing::Approved { "approved" } else { "rejected" };
            Some((key, Role::Approver, format!("Request {number} was {verb} by")))
        });
        for (key, role, deed) in runners.chain(approvers) {
            let untrusted = |why| anyhow!("{deed} {key}, which is not trusted for that: {why}");
            let name = signers.map(|signers| signers.name(key, role)).transpose().map_err(untrusted)?;
            self.established.push(match name {
                Some(name) => format!("{deed} {}, with the key {key}.", plain(name)),
                None => format!("{deed} the key {key}."),
            });
        }
        if signers.is_none() {
            self.not_established
                .push("Whose keys those are, so anyone may have signed it all again: give --trust.".into());
        }
        Ok(())
    }

    /// Compares the files beside the ledger with those that it gives.
    fn folder(&mut self, ledger: &Path, mut beside: Vec<(String, String)>, record: &Record) -> Result<()> {
        let (report, mut matching) = (record.report(), Vec::new());
        let (files, result) = (report.files(), serde_json::from_str::<Value>(&report.json())?);
        let copies = files.iter().filter(|(name, _)| name.starts_with(BUNDLE) && !is_in_bundle(name));
        let copies = copies.filter(|(name, _)| ledger.with_file_name(name).is_file());
        beside.extend(copies.map(|(name, _)| read(ledger, name.clone())).collect::<Result<Vec<_>>>()?);
        for (name, found) in beside {
            let due = files.iter().find(|(known, _)| *known == name).map(|(_, bytes)| decode(bytes));
            // Another build may word things otherwise, but not the facts that programs read.
            let may_differ = || match name.rsplit('/').next().unwrap_or_default() {
                "result.json" => {
                    serde_json::from_str(&found).is_ok_and(|found: Value| facts(&found) == facts(&result))
                }
                _ if cairn_report::is_certificate(&name) || is_in_bundle(&name) => due.is_some(),
                file => WORDED.contains(&file) && due.is_some(),
            };
            if due.as_ref() == Some(&found) {
                let shown = if name.starts_with(BUNDLE) { format!("{BUNDLE}/") } else { name };
                matching.extend(Some(shown).filter(|it| !matching.contains(it)));
            } else if record.state.run().build != BUILD && may_differ() {
                self.not_established.push(format!(
                    "That {name} is true: it is not what this build of cairn writes. `cairn report` makes it again."
                ));
            } else {
                bail!("{name} does not match the ledger; `cairn report` makes it again");
            }
        }
        if !matching.is_empty() {
            self.established.push(format!("These follow from the ledger: {}.", matching.join(", ")));
        }
        self.result = Some((result, report.headline()));
        Ok(())
    }
}

/// The files of a report that lie beside a ledger.
fn beside(ledger: &Path) -> Result<Vec<(String, String)>> {
    let names = crate::report_files(ledger).into_iter().filter(|name| ledger.with_file_name(name).is_file());
    names.map(|name| read(ledger, name)).collect()
}

fn read(ledger: &Path, name: String) -> Result<(String, String)> {
    let text = decode(&std::fs::read(ledger.with_file_name(&name))?);
    Ok((name, text))
}

/// The fields of `result.json`, and of each of its targets, that every build gives alike.
fn facts(result: &Value) -> Vec<&Value> {
    let fields = ["verdict", "reason", "revision", "target", "name", "cycles", "exhaustive_depth"];
    let targets = result["targets"].as_array().into_iter().flatten();
    [result].into_iter().chain(targets).flat_map(|it| fields.map(|field| &it[field])).collect()
}
