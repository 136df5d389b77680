//! `cairn verify`: what a ledger establishes by itself, and with what the reviewer brings.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use cairn_hunt::words::{count, plain};
use cairn_hunt::{Evidence, RequestStatus, Usage};
use cairn_ledger::{Checkpoint, Entry, Reader, Role, Signers};

use crate::checking::deadline::{Allowance, OutOfTime};
use crate::checking::{Audit, Record};
use crate::design::checkout;
use crate::design::revision::OtherYosys;
use crate::storage::{CHECKPOINT, UnknownWord};

/// What the reviewer has from elsewhere.
#[derive(Default)]
pub struct ReviewerInputs {
    pub trust: Option<PathBuf>,
    pub checkpoint: Option<PathBuf>,
    pub sources: Option<PathBuf>,
    /// The time for each certificate. `None` is in proportion to what the hunt took.
    pub certificate_budget: Option<Duration>,
}

#[derive(Default)]
pub struct Verification {
    /// Why the evidence does not hold. The other fields then go only as far as the checks came.
    pub fault: Option<String>,
    /// The ledger stops in mid-hunt.
    pub is_unfinished: bool,
    pub established: Vec<String>,
    pub not_established: Vec<String>,
    /// The hunt, if its evidence holds.
    pub record: Option<Record>,
}

/// Verifies a ledger. An error means that the checks could not run.
pub fn verify(ledger: &Path, known: &ReviewerInputs) -> Result<Verification> {
    let signers = known.trust.as_deref().map(Signers::read).transpose()?;
    if let Some(folder) = &known.sources {
        folder.read_dir().with_context(|| format!("cannot read the folder {}", folder.display()))?;
    }
    let mut this = Verification::default();
    this.fault = this.check(ledger, known, signers.as_ref()).err().map(fault).transpose()?;
    Ok(this)
}

impl Verification {
    fn check(&mut self, ledger: &Path, known: &ReviewerInputs, signers: Option<&Signers>) -> Result<()> {
        let reader = Reader::open(ledger)?;
        // A hunt that is running moves its checkpoint only to events that it has stored.
        let own = Some(ledger.with_file_name(CHECKPOINT)).filter(|path| path.exists());
        let checkpoint =
            known.checkpoint.as_ref().or(own.as_ref()).map(|path| Checkpoint::read(path)).transpose()?;
        let entries = reader.entries()?;
        self.established
            .push(format!("{} form one chain, and each is signed.", count(entries.len(), "event")));
        self.head(&entries, checkpoint.as_ref(), known.checkpoint.is_some())?;

        let allowance =
            known.certificate_budget.map_or(Allowance::AtLeast(Duration::ZERO), Allowance::Exactly);
        let Audit { hunt, loaded, results, traces, certificates, .. } =
            Audit::run(&reader, &entries, allowance, &mut |_, _, _| Ok(()))?;
        self.is_unfinished = hunt.ended.is_none();
        self.established.push(format!(
            "Every blob is intact, and every event was allowed. The kernel has checked {} and {} again.",
            count(traces, "trace"),
            count(certificates, "certificate")
        ));
        self.keys(&hunt, checkpoint.as_ref(), signers)?;
        match &known.sources {
            Some(folder) => {
                let differences = checkout::differences(&reader, &hunt.design, folder)?;
                ensure!(differences.is_empty(), "in {}, {}", folder.display(), differences.join(", "));
                self.established.push(format!("The recorded sources are those in {}.", folder.display()));
            }
            None => self.not_established.push("That the recorded sources are yours: give --sources.".into()),
        }
        let record = Record::new(ledger, &reader, hunt, loaded, results)?;
        self.not_established.extend([
            "That the model is what the sources and the approved diffs say: only `cairn replay` shows that.".into(),
            "Times, depths, SVA covers, explanations, advice on assumptions, and negative outcomes with no certificate: those are the runner's word.".into(),
        ]);
        if !record.hunt.patches.tried.is_empty() {
            self.not_established.push("What came of each patch: apply one, and hunt with --like.".into());
        }
        if let Some(recording) = &record.hunt.design.recording {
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
        self.record = Some(record);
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
        hunt: &Evidence,
        checkpoint: Option<&Checkpoint>,
        signers: Option<&Signers>,
    ) -> Result<()> {
        let runners: BTreeSet<_> = hunt.runners.iter().chain(checkpoint.map(|it| &it.actor)).collect();
        let runners = runners.into_iter().map(|key| (key, Role::Runner, "It was run by".to_string()));
        let approvers = hunt.requests().filter_map(|(number, request_record, status)| {
            let key = request_record.decision.as_ref()?.1.author.as_ref()?;
            let verb = if status == RequestStatus::Approved { "approved" } else { "rejected" };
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
}

/// Sorts an error: `Ok` if it shows that the evidence does not hold, and `Err` if it shows nothing.
pub(super) fn fault(error: anyhow::Error) -> Result<String> {
    use cairn_frontend::Error::{File, Yosys};
    let shows_nothing = error.is::<UnknownWord>()
        || error.is::<OtherYosys>()
        || error.is::<OutOfTime>()
        || error.is::<std::io::Error>()
        || matches!(error.downcast_ref(), Some(File { .. } | Yosys(_)))
        || error.downcast_ref().is_some_and(|cause: &cairn_ledger::Error| !cause.is_of_evidence());
    if shows_nothing { Err(error) } else { Ok(plain(&format!("{error:#}"))) }
}
