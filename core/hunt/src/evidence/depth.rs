//! The answers to a bounded question.

use cairn_exchange::Outcome;

use super::*;

impl Evidence {
    /// Whether a job claims that no run from reset fails within the depth that was asked for, and the kernel has yet
    /// to look at that.
    pub fn awaits_depth_check(&self, id: TaskId) -> bool {
        let Some(task) = self.tasks.get(id.0).filter(|_| self.design.selection.depth.is_some()) else {
            return false;
        };
        matches!(
            task.outcome(),
            Some(Outcome::UnreachedWithinBound | Outcome::Unreachable | Outcome::Vacuous)
        ) && task
            .job()
            .is_some_and(|job| job.is_whole() && job.properties().iter().any(|&place| self.is_open(place)))
            && self.depth_checks.iter().all(|(job, _)| *job != id)
    }

    /// The check that settles a property in a bounded hunt.
    pub fn depth_check(&self, property: &Property) -> Option<&DepthCheck> {
        Some(&self.depth_checks[property.depth_check?].1)
    }

    pub(super) fn note_depth(&mut self, job: TaskId, result: DepthCheck) -> Checked {
        require(self.awaits_depth_check(job), "no bounded search waits for it")?;
        let depth = self.design.selection.depth.unwrap_or_default();
        match &result {
            DepthCheck::Holds { cycles, untested, .. } => {
                require(*cycles == depth, "it is of another depth than was asked for")?;
                require(untested.iter().all(|&place| place < self.design.target.len()), "no such target")?;
            }
            DepthCheck::Vacuous { conflict } => {
                let check = OverconstraintCheck::Runs { start: StartId::RESET, cycles: depth };
                self.overconstraints.push((check, conflict.clone()));
            }
            DepthCheck::Rejected { .. } => {}
        }
        if !matches!(result, DepthCheck::Rejected { .. }) {
            for place in self.job(job).properties().to_vec() {
                self.properties[place].depth_check.get_or_insert(self.depth_checks.len());
            }
        }
        self.depth_checks.push((job, result));
        Ok(())
    }

    /// The verdict on a property with no counterexample, once the bounded question has its answer.
    pub(super) fn within_depth(&self, property: &Property) -> Option<Conclusion> {
        Some(Conclusion::inconclusive(match self.depth_check(property)? {
            DepthCheck::Vacuous { .. } | DepthCheck::Rejected { .. } => Reason::Vacuous,
            DepthCheck::Holds { .. } if self.is_from_snapshot() => Reason::UnreachableFromSnapshot,
            DepthCheck::Holds { .. } if self.design.selection.is_for_covers => Reason::NotWithinDepth,
            DepthCheck::Holds { .. } => {
                return Some(Conclusion { verdict: Verdict::BoundedPass, reason: Reason::DepthChecked });
            }
        }))
    }
}
