//! Hunts that give each target a verdict of its own. They go in rounds: a failure is wound up like that of
//! any hunt, its target is closed, and the search goes on for the others with all that it has reached.

use cairn_exchange::Outcome;

use crate::fold::{Checked, require};
use crate::*;

/// The time of a first search for one target alone. Each later one has twice as long.
const ALONE_MS: u64 = 40;
const ALONE_ROUNDS: usize = 16;

/// One name of the target.
#[derive(Clone, Debug, Default)]
pub struct Case {
    /// Its place among the hunt's catches.
    pub catch: Option<usize>,
    /// A checked proof that it never fails, even if that is vacuous.
    pub proof: Option<Proof>,
}

/// A confirmed failure, with what was made of it.
#[derive(Clone, Debug)]
pub struct Catch {
    pub failure: Confirmation,
    pub sightings: Option<Vec<Sighting>>,
    pub retrial: Option<Retrial>,
}

impl State {
    /// The first that was confirmed.
    pub fn failure(&self) -> Option<&Confirmation> {
        self.catches.first().map(|catch| &catch.failure)
    }

    /// The suspect, once it is confirmed.
    pub fn catch(&self) -> Option<&Catch> {
        self.catches.get(self.closed)
    }

    /// The cases that have no verdict yet.
    pub fn open_cases(&self) -> impl Iterator<Item = usize> {
        let is_open = |case: &Case| case.catch.is_none() && !self.is_final(case.proof);
        (0..self.cases.len()).filter(move |&place| is_open(&self.cases[place]))
    }

    /// The target of a job that starts now.
    pub(crate) fn aimed(&self) -> Option<Vec<usize>> {
        self.design.aim.is_for_all.then(|| self.open_cases().collect())
    }

    /// With the cases that are proved, since those may make the rest inductive.
    pub(crate) fn unfailed(&self) -> Option<Vec<usize>> {
        let unfailed = (0..self.cases.len()).filter(|&place| self.cases[place].catch.is_none());
        self.design.aim.is_for_all.then(|| unfailed.collect())
    }

    /// The search for one case alone that has had the fewest tries, so that no other stands in the way of its proof.
    pub(crate) fn alone(&self) -> Option<Task> {
        let mut tries = vec![(0, true); self.cases.len()];
        for &id in self.attempts(Lane::Alone, StartId::RESET, None) {
            for &case in self.job(id).target.iter().flatten() {
                tries[case] = (tries[case].0 + 1, self[id].outcome() == Some(Outcome::Timeout));
            }
        }
        let is_hopeful = |&case: &usize| tries[case].1 && tries[case].0 < ALONE_ROUNDS;
        self.unfailed().filter(|cases| cases.len() > 1)?;
        let case = self.open_cases().filter(is_hopeful).min_by_key(|&case| tries[case].0)?;
        let (plugin, target) = (self.plugins(Calling::Exhaustive).next()?, Some(vec![case]));
        let job =
            Job { covered: self.covered(plugin, &target), target, ..self.plain_job(StartId::RESET, None) };
        let limits = Limits { patience_ms: None, total_ms: Some(ALONE_MS << tries[case].0) };
        Some(Task { plugin, lane: Lane::Alone, cost: 0, limits, work: Work::Job(job) })
    }

    pub(crate) fn begin(&mut self, design: Elaboration) {
        self.cases = vec![Case::default(); if design.aim.is_for_all { design.target.len() } else { 0 }];
        self.design = design;
    }

    pub(crate) fn check_target(&self, target: &Option<Vec<usize>>) -> Checked {
        let is_known = |cases: &Vec<usize>| {
            cases.is_sorted_by(|a, b| a < b) && cases.last().is_some_and(|&last| last < self.cases.len())
        };
        require(target.as_ref().map_or(!self.design.aim.is_for_all, is_known), "no such target")
    }

    /// Of a job for the problem itself.
    pub(crate) fn note_proof(&mut self, target: &Option<Vec<usize>>, proof: Proof, dormant: &[usize]) {
        // Vacuity is the more telling fact.
        let note =
            |known: &mut Option<Proof>, proof| *known = known.filter(Proof::is_vacuous).or(Some(proof));
        let Some(cases) = target else { return note(&mut self.proof, proof) };
        for case in cases {
            let proof = match proof {
                Proof::Induction { k, .. } if dormant.contains(case) => Proof::Dormant { k },
                _ => proof,
            };
            note(&mut self.cases[*case].proof, proof);
        }
    }

    pub(crate) fn confirm(&mut self, failure: Confirmation) -> Checked {
        require(self.catch().is_none(), "a failure is confirmed already")?;
        require(self.suspect.is_some_and(|it| it.job() == failure.job), "its job found no failure")?;
        self.check_target(&failure.target.map(|case| vec![case]))?;
        require(!failure.is_on_the_way || !self.design.aim.on_the_way.is_empty(), "no assertion is checked")?;
        if let Some(case) = failure.target {
            let earlier = self.cases[case].catch.replace(self.catches.len());
            require(earlier.is_none(), "its target has failed already")?;
        }
        self.catches.push(Catch { failure, sightings: None, retrial: None });
        Ok(())
    }

    /// Every start is worth another look, now that the target is a smaller one.
    pub(crate) fn close(&mut self, case: usize) -> Checked {
        require(
            self.catch().is_some_and(|it| it.failure.target == Some(case)),
            "its target has no new failure",
        )?;
        self.check_finished()?;
        self.forget_cut_short();
        let mut attempts = std::mem::take(&mut self.attempts);
        attempts.retain(|&(lane, _, goal), _| goal.is_some() || lane >= Lane::Alone);
        (self.attempts, self.suspect) = (attempts, None);
        (self.closed, self.round, self.round_ms) = (self.catches.len(), self.tasks.len(), self.elapsed_ms());
        Ok(())
    }
}
