//! The patches that have been tried on the counterexamples.

use super::*;

/// All that `cairn fix` has added to a revision.
#[derive(Clone, Debug, Default)]
pub struct Patches {
    /// The latest trial of each patch. A patch's number is its place here, from 1.
    pub tried: Vec<Patch>,
    /// The questions to LLMs, each with the number of its event.
    pub requests: Vec<(u32, PatchRequest)>,
    pub searches: Vec<PatchSearch>,
}

impl Patches {
    /// The patches for a counterexample with their numbers, the best first.
    pub fn ranked(&self, counterexample: usize) -> Vec<(usize, &Patch)> {
        let mut own =
            Vec::from_iter((1..).zip(&self.tried).filter(|it| it.1.counterexample == counterexample));
        own.sort_by_key(|(_, patch)| (patch.status, patch.cost));
        own
    }

    /// The LLM reply that a patch came with.
    pub fn reply_of(&self, patch: &Patch) -> Option<&LlmReply> {
        let PatchOrigin::Model { event, .. } = patch.origin else { return None };
        self.requests.iter().find(|it| it.0 == event).map(|it| &it.1.llm_reply)
    }
}

impl Evidence {
    fn check_patchable(&self, counterexample: usize) -> Checked {
        require(self.ended.is_some(), "the hunt has not ended")?;
        require(counterexample < self.counterexamples.len(), "no such counterexample")
    }

    pub(super) fn note_patch(&mut self, patch: Patch) -> Checked {
        use TestedFor::*;
        self.check_patchable(patch.counterexample)?;
        let has_author =
            matches!(patch.origin, PatchOrigin::Templates { .. }) || self.patches.reply_of(&patch).is_some();
        require(has_author, "no model has replied in that event")?;
        let held = patch.tests.iter().filter(|it| it.holds).map(|it| it.test);
        let all_hold = patch.tests.iter().all(|it| it.holds)
            && held.eq([Gate, OldTrace, NearbyRuns, Activity, FreshHunt]);
        require(patch.status.survives() == all_hold, "its status does not follow")?;
        let is_same = |it: &&mut Patch| {
            (it.counterexample, it.diff) == (patch.counterexample, patch.diff) && !it.lines.is_empty()
        };
        match self.patches.tried.iter_mut().find(is_same) {
            // A trial that was cut short takes nothing away from an earlier one.
            Some(_) if patch.status == PatchStatus::Inconclusive => {}
            // Nor does a shorter hunt take away a proof, or a counterexample that a longer one has found.
            Some(earlier)
                if patch.status == PatchStatus::Survives
                    && earlier.status != PatchStatus::Inconclusive
                    && earlier.tests.len() == patch.tests.len() => {}
            Some(earlier) => *earlier = patch,
            None => self.patches.tried.push(patch),
        }
        Ok(())
    }

    pub(super) fn note_patch_request(&mut self, request: PatchRequest) -> Checked {
        self.check_patchable(request.counterexample)?;
        self.patches.requests.push((self.events, request));
        Ok(())
    }

    pub(super) fn note_patch_search(&mut self, search: PatchSearch) -> Checked {
        self.check_patchable(search.counterexample)?;
        self.patches.searches.push(search);
        Ok(())
    }
}
