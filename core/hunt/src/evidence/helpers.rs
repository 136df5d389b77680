//! Where each helper stands, and why the proof of the target does not close.

use cairn_exchange::{Outcome, Status};

use super::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing<'e> {
    /// With the job whose certificate shows that.
    Proved(TaskId),
    /// A replayed trace breaks it in this cycle: that of a job, or else the counterexample.
    False(Option<Origin>, u32),
    NotInductive(&'e FailedStep),
    OutOfTime,
}

impl Standing<'_> {
    pub fn is_open(self) -> bool {
        matches!(self, Standing::NotInductive(_) | Standing::OutOfTime)
    }

    pub fn name(self) -> &'static str {
        match self {
            Standing::Proved(_) => "proved",
            Standing::False(..) => "false",
            Standing::NotInductive(_) => "not-inductive",
            Standing::OutOfTime => "out-of-time",
        }
    }
}

impl Waypoint {
    /// What a helper says of every cycle after reset.
    pub fn invariant(&self) -> Option<String> {
        let predicate = &self.candidate().predicate;
        let tokens = Vec::from_iter(cairn_sva::token::tokens(predicate, 0));
        self.candidate().unreachable.then(|| match &tokens[..] {
            [not, open, .., last]
                if not.is("!")
                    && open.is("(")
                    && cairn_sva::token::closing(&tokens, 1) == Some(tokens.len() - 1) =>
            {
                predicate[open.place.offset as usize + 1..last.place.offset as usize].trim().into()
            }
            _ => format!("!({predicate})"),
        })
    }
}

impl Evidence {
    /// The helpers that have passed the gate.
    pub fn helpers(&self) -> impl Iterator<Item = (WaypointId, &Waypoint)> + Clone {
        self.graph.waypoints().filter(|(_, it)| it.candidate().unreachable && it.passed().is_some())
    }

    pub fn standing(&self, helper: WaypointId) -> Standing<'_> {
        let waypoint = &self.graph[helper];
        let breach = waypoint.jobs.iter().find_map(|&job| {
            let end = self[job].job_end().filter(|end| end.outcome == Outcome::Reached)?;
            let place = end.traces.iter().position(|trace| trace.reaches_goal)?;
            Some(Standing::False(Some(Origin::Job(job, place)), end.traces[place].cycles - 1))
        });
        let breach = breach.or(waypoint.hit.map(|hit| Standing::False(None, hit.cycle)));
        let breach = breach.filter(|_| self.status(waypoint) != Status::Inconclusive);
        let failure = || self.failed_step(Some(helper)).map(Standing::NotInductive);
        let beside = self.facts.proved_guesses.get(&helper).copied().filter(|_| !self.is_from_snapshot());
        breach
            .or(self.refutation(helper).or(beside).map(Standing::Proved))
            .or_else(failure)
            .unwrap_or(Standing::OutOfTime)
    }

    /// What a check of the induction would be about now.
    pub fn induction_question(&self) -> InductionCheck {
        let (mut proved, mut open) = (Vec::new(), Vec::new());
        for (id, _) in self.helpers() {
            match self.standing(id) {
                Standing::Proved(_) => proved.push(id),
                Standing::False(..) => {}
                Standing::NotInductive(_) | Standing::OutOfTime => open.push(id),
            }
        }
        let properties = self.open_properties().filter(|&it| self.properties[it].proof.is_none()).collect();
        InductionCheck { properties, proved, open, failures: Vec::new() }
    }

    /// Whether the last check of the induction is about the properties and helpers as they stand.
    pub fn has_fresh_induction(&self) -> bool {
        let InductionCheck { properties, proved, open, .. } = self.induction_question();
        self.induction
            .as_ref()
            .is_some_and(|it| (&it.properties, &it.proved, &it.open) == (&properties, &proved, &open))
    }

    /// The counterexample to induction of a helper, or else of the target, while that is unproved.
    pub fn failed_step(&self, helper: Option<WaypointId>) -> Option<&FailedStep> {
        let is_open = |&place: &usize| self.is_open(place) && self.properties[place].proof.is_none();
        let check =
            self.induction.as_ref().filter(|it| helper.is_some() || it.properties.iter().all(is_open))?;
        check.failures.iter().find(|it| it.helper == helper)
    }

    /// Whether the engineer has given a sign that they take the target to hold.
    pub fn is_proof_expected(&self) -> bool {
        let is_own = |(id, it): (WaypointId, &Waypoint)| {
            it.source.is_none()
                && self.llm_reply_of(it).is_none()
                && !matches!(self.standing(id), Standing::False(..))
        };
        let is_retrial = self.design.recording.as_ref().is_some_and(|it| it.usage == Usage::Like);
        self.helpers().any(is_own)
            || self.design.recipe["script"]["is_for_proof"] == true
            || is_retrial && !self.design.selection.is_for_covers
    }

    pub(super) fn note_induction(&mut self, check: InductionCheck) -> Checked {
        let broken = check.failures.iter().filter_map(|it| it.helper);
        let mut helpers = check.proved.iter().chain(&check.open).copied().chain(broken);
        require(helpers.all(|id| self.graph.has_passed(id)), "no such waypoint")?;
        require(check.properties.iter().all(|&it| it < self.properties.len()), "no such target")?;
        self.induction = Some(check);
        Ok(())
    }
}
