//! A trace from elsewhere that a hunt starts from. The serialised types are part of the ledger's format.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fold::{Checked, require};
use crate::{Blob, Origin, SourceRecord, Start, StartId, State, Validation};

/// The file of `--from`, and how to read it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Recording {
    pub file: SourceRecord,
    /// The `initial.csv` beside a stimulus.
    pub initial: Option<SourceRecord>,
    pub at: Option<String>,
    pub scope: Option<String>,
    pub usage: Usage,
    /// How a snapshot was read.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Usage {
    /// Its inputs are replayed from reset.
    Run,
    /// The model starts in its state, which is not known to be reachable.
    Snapshot,
    /// Its state is a hint.
    Towards,
    /// It is an earlier hunt's failure, on sources that have changed since. The search does not go on from it.
    Like,
}

/// A recorded run, replayed on the current revision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reading {
    /// As a job's. The run ends early where one of them fails.
    pub target: Option<Vec<usize>>,
    pub notes: Vec<String>,
    /// The first signal and cycle in which the replay differs from the file.
    pub disagreement: Option<String>,
    pub trace: Option<Validation>,
    /// Why there is no trace.
    pub fault: Option<String>,
}

impl Usage {
    pub fn is_replayed(self) -> bool {
        matches!(self, Usage::Run | Usage::Like)
    }
}

impl Recording {
    pub fn blobs(&self) -> impl Iterator<Item = &Blob> {
        [&self.file].into_iter().chain(&self.initial).map(|file| &file.bytes)
    }
}

impl State {
    /// The model starts in a state that is not known to be reachable, so nothing is known of runs from reset.
    pub fn is_from_snapshot(&self) -> bool {
        self.usage() == Some(Usage::Snapshot)
    }

    /// The end of the recorded run.
    pub fn home(&self) -> Option<StartId> {
        self.home
    }

    /// The same, unless a proof shows that the target is out of reach from there.
    pub(crate) fn preferred(&self) -> Option<StartId> {
        self.home.filter(|&home| !self.is_dead(home))
    }

    fn usage(&self) -> Option<Usage> {
        self.design.recording.as_ref().map(|recording| recording.usage)
    }

    /// A run that has failed one target is read again for the others.
    pub(crate) fn is_reading_due(&self) -> bool {
        let is_cut = |reading: &Reading| reading.trace.as_ref().is_some_and(|trace| trace.fails);
        self.usage().is_some_and(Usage::is_replayed)
            && self.suspect.is_none()
            && self.readings.last().is_none_or(is_cut)
    }

    pub(crate) fn read(&mut self, reading: Reading) -> Checked {
        require(self.is_reading_due(), "no recorded run is to be read")?;
        self.check_target(&reading.target)?;
        if let Some(trace) = &reading.trace {
            require(trace.cycles > 0 && trace.onward == trace.cycles, "no such cycle")?;
            let (origin, cycles) = (Origin::Reading(self.readings.len()), trace.cycles);
            self.longest = self.longest.max(cycles);
            if trace.fails {
                self.suspect = Some(origin);
            } else if self.usage() == Some(Usage::Run) {
                // With `first` at its end, no job backs off into what was recorded.
                let root = StartId(self.graph.starts().len());
                let start = Start {
                    origin: Some(origin),
                    cycles,
                    first: cycles,
                    arrived: true,
                    path: Vec::new(),
                    root,
                };
                self.graph.add_start(start, "recorded");
                self.home = Some(root);
            }
        }
        self.readings.push(reading);
        Ok(())
    }
}
