//! The properties that get a verdict, and their counterexamples. Failing traces wait their turn: one at a time is
//! confirmed, and its property closed. The search for the others may go on beside that.

use std::ops::Range;

use cairn_exchange::Explanation;

use super::*;

/// What gets one verdict: one name of the target with `--all`, and otherwise the whole target.
#[derive(Clone, Debug)]
pub struct Property {
    /// The places of the property's assertions or covers in the target.
    pub places: Range<usize>,
    /// The place of the property's counterexample among those of the hunt.
    pub counterexample: Option<usize>,
    /// A checked proof that the property never fails, even if that is vacuous.
    pub proof: Option<Proof>,
    /// In a bounded hunt, the place among the depth checks of the one that settles the property.
    pub depth_check: Option<usize>,
}

/// A confirmed trace on which an assertion fails or a cover is met, with what was made of it.
#[derive(Clone, Debug)]
pub struct Counterexample {
    pub failure: Confirmation,
    pub hits: Option<Vec<WaypointHit>>,
    pub retrial: Option<Retrial>,
    /// The tasks that were asked to explain it.
    pub explainers: Vec<TaskId>,
}

impl Evidence {
    /// The failure that was confirmed first.
    pub fn failure(&self) -> Option<&Confirmation> {
        self.counterexamples.first().map(|it| &it.failure)
    }

    /// The counterexample that is confirmed, and whose property is not closed yet.
    pub fn current_counterexample(&self) -> Option<&Counterexample> {
        self.counterexamples.get(self.closed)
    }

    /// Whether a failing trace is being shortened or confirmed, or its property has yet to be closed.
    pub fn has_failing_trace(&self) -> bool {
        self.unconfirmed.is_some() || self.current_counterexample().is_some()
    }

    /// Whether a trace is known to fail a property, even if that is not confirmed yet.
    pub fn is_failing(&self, property: usize) -> bool {
        self.properties[property].counterexample.is_some() || self.waiting.contains_key(&property)
    }

    /// The properties that have no verdict yet.
    pub fn open_properties(&self) -> impl Iterator<Item = usize> {
        (0..self.properties.len()).filter(|&place| self.is_open(place))
    }

    pub fn is_open(&self, property: usize) -> bool {
        let Property { counterexample, proof, depth_check, .. } = self.properties[property];
        counterexample.is_none() && !self.is_final(proof) && depth_check.is_none()
    }

    /// The properties that have no counterexample, proved or not.
    pub fn unfailed_properties(&self) -> impl Iterator<Item = usize> {
        (0..self.properties.len()).filter(|&place| self.properties[place].counterexample.is_none())
    }

    /// The property of the assertion or cover at this place in the target.
    pub fn property_at(&self, place: usize) -> &Property {
        &self.properties[self.properties.partition_point(|it| it.places.end <= place)]
    }

    /// The tasks that were asked to explain the counterexample at this place.
    pub fn explainers(&self, counterexample: usize) -> impl Iterator<Item = (TaskId, &TaskRecord)> {
        self.counterexamples
            .get(counterexample)
            .into_iter()
            .flat_map(|it| &it.explainers)
            .map(|&id| (id, &self[id]))
    }

    /// How many counterexamples the budget has left no time to explain.
    pub fn unexplained(&self) -> usize {
        let is_due = self.stop == Some(Stop::Budget)
            && self.settings.plugins.iter().any(|it| it.kind == PluginKind::Explainer);
        let lacks_one = |it: &&Counterexample| it.explainers.is_empty() && !it.failure.is_long();
        self.counterexamples.iter().filter(|_| is_due).filter(lacks_one).count()
    }

    /// The explanations of the counterexample at this place, each with the plugin that gave it.
    pub fn explanations(&self, counterexample: usize) -> impl Iterator<Item = (&PluginRecord, &Explanation)> {
        self.explainers(counterexample).filter_map(|(_, task)| match &task.ending {
            Some((Ending::Explanation(said), _)) => Some((self.plugin_of(task), said.as_ref()?)),
            _ => None,
        })
    }

    pub(super) fn begin(&mut self, design: Elaboration) {
        let property = |places| Property { places, counterexample: None, proof: None, depth_check: None };
        self.properties = design.selection.properties(design.target.len()).map(property).collect();
        self.design = design;
    }

    /// Checks and converts a stored reference to properties.
    pub(super) fn read_properties(&self, stored: Option<Vec<usize>>) -> Checked<Vec<usize>> {
        let (fits, places) =
            (stored.is_some() == self.design.selection.is_for_all, stored.unwrap_or(vec![0]));
        let is_known = places.last().is_some_and(|&last| last < self.properties.len());
        require(fits && is_known && places.is_sorted_by(|a, b| a < b), "no such target").map(|()| places)
    }

    /// Notes a trace that fails. One that is meant to shorten the trace in hand takes its place if it does.
    pub(super) fn note_failing(
        &mut self,
        origin: Origin,
        trace: &Validation,
        is_shortening: bool,
    ) -> Checked {
        let property = self.read_properties(trace.property.map(|it| vec![it])).ok().map(|it| it[0]);
        require(property.is_some() || trace.property.is_none(), "no such target")?;
        if property.is_some_and(|it| self.properties[it].counterexample.is_some()) {
            return Ok(());
        }
        let is_shorter = |known| is_shortening && trace.cycles < self.validation(known).cycles;
        if self.current_counterexample().is_none() && self.unconfirmed.is_none_or(is_shorter) {
            self.unconfirmed = Some(origin);
            self.waiting.extend(property.map(|it| (it, origin)));
        } else if let Some(property) = property {
            self.waiting.entry(property).or_insert(origin);
        }
        Ok(())
    }

    pub(super) fn confirm(&mut self, failure: Confirmation) -> Checked {
        require(self.current_counterexample().is_none(), "a failure is confirmed already")?;
        let is_found = self.unconfirmed.take().is_some_and(|it| it.job() == failure.job);
        require(is_found, "its job found no failure")?;
        let property = self.read_properties(failure.target.map(|it| vec![it]))?[0];
        let checks_on_the_way = !self.design.selection.on_the_way.is_empty();
        require(!failure.is_on_the_way || checks_on_the_way, "no assertion is checked")?;
        let earlier = self.properties[property].counterexample.replace(self.counterexamples.len());
        self.counterexamples.push(Counterexample {
            failure,
            hits: None,
            retrial: None,
            explainers: Vec::new(),
        });
        self.waiting.remove(&property);
        require(earlier.is_none(), "its target has failed already")
    }

    /// Records the hits on the current counterexample. A waypoint keeps its hit on the first one that has it.
    pub(super) fn note_hits(&mut self, hits: Vec<WaypointHit>) -> Checked {
        let cycles = self.current_counterexample().ok_or("there is no failing trace")?.failure.cycles;
        for &hit in &hits {
            require(self.graph.has_passed(hit.waypoint) && hit.cycle < cycles, "no such waypoint or cycle")?;
            self.graph[hit.waypoint].hit.get_or_insert(hit);
        }
        self.counterexamples[self.closed].hits = Some(hits);
        Ok(())
    }

    pub(super) fn note_retrial(&mut self, retrial: Retrial) -> Checked {
        let current = self.counterexamples.get_mut(self.closed).filter(|_| !self.earlier.is_empty());
        let earlier = current.ok_or("no later revision has a failure")?.retrial.replace(retrial);
        require(earlier.is_none(), "it was tried already")
    }

    pub(super) fn close(&mut self, property: usize) -> Checked {
        let failed = self.current_counterexample().and_then(|it| it.failure.target);
        require(failed == Some(property), "its target has no new failure")?;
        self.closed = self.counterexamples.len();
        self.unconfirmed = self.waiting.values().next().copied();
        Ok(())
    }
}
