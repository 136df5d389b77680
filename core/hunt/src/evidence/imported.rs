//! Folds in the imported trace that a hunt starts from, and says when it is due to be replayed.

use super::*;

impl Evidence {
    /// Whether the model starts in a state not known to be reachable, so that nothing is known of runs from reset.
    pub fn is_from_snapshot(&self) -> bool {
        self.usage() == Some(Usage::Snapshot)
    }

    fn usage(&self) -> Option<Usage> {
        self.design.recording.as_ref().map(|recording| recording.usage)
    }

    /// Whether the imported trace is due for a replay.
    pub fn is_import_due(&self) -> bool {
        self.has_import_left() && !self.has_failing_trace()
    }

    /// Whether the imported trace has yet to be replayed to its end. One that has failed a property is replayed for the
    /// others.
    pub fn has_import_left(&self) -> bool {
        let is_cut = |imported: &ImportedTrace| imported.trace.as_ref().is_some_and(|trace| trace.fails);
        self.usage().is_some_and(Usage::is_replayed) && self.imported_traces.last().is_none_or(is_cut)
    }

    pub(super) fn import(&mut self, imported: ImportedTrace) -> Checked {
        require(self.is_import_due(), "no recorded run is to be read")?;
        self.read_properties(imported.target.clone())?;
        if let Some(trace) = &imported.trace {
            require(trace.cycles > 0 && trace.onward == trace.cycles, "no such cycle")?;
            let (origin, cycles) = (Origin::Imported(self.imported_traces.len()), trace.cycles);
            self.facts.longest_run = self.facts.longest_run.max(cycles);
            if trace.fails {
                self.note_failing(origin, trace, false)?;
            } else if self.usage() == Some(Usage::Run) {
                // With `first` at its end, no job backs off into the imported trace.
                let root = StartId(self.graph.starts().len());
                let (origin, path) = (Some(origin), Vec::new());
                let start = Start { origin, cycles, first: cycles, arrived: true, path, root };
                // A job that ends in the same state still gives a start of its own.
                self.graph.add_start(start, Hash::default());
                self.graph.imported_start = Some(root);
            }
        }
        self.imported_traces.push(imported);
        Ok(())
    }
}
