//! Shares the time between screening candidates and trying the best of them, and learns from each that fails.

use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result};
use cairn_exchange::Explanation;
use cairn_frontend::{Recipe, Source};
use cairn_hunt::{PatchOrigin, TestedFor};
use cairn_model::{Design, Trace};
use cairn_replicas::bits::REPLICAS;

use crate::lab::{Budget, Lab};
use crate::screening::{Aim, Counterpart, Finalist, Loss, Screen, Suite, Tools, does_little_harm};
use crate::sources::{Diff, Fence, LineEdit, Subject, apply};
use crate::trial::{Court, Refutation, Trial};

/// A fresh hunt gets this many times as long as the first took, at least this long, and between these parts of the budget.
const HUNT_TIME: (f64, Duration) = (2.0, Duration::from_secs(3));
const HUNT_SHARES: [f64; 2] = [0.15, 0.4];
/// A finalist is tried once it costs no more than the next candidate's prior and a margin. The margin begins at the
/// first of these, and grows by the second over the budget.
const PATIENCE: (f64, f64) = (2.0, 60.0);
/// The most trials between two steps of screening.
const TRIALS_IN_A_ROW: usize = 4;
/// Once a patch survives, only those are tried that cost little more, until so many survive.
const RIVALS: (f64, usize) = (1.0, 3);
/// The shares of the budget after which a patch that mends a part of the failures is built on, once and twice, and the
/// share after which the search goes back to single edits.
const DEEPER_AFTER: [f64; 2] = [0.4, 0.6];
const BACK_AFTER: f64 = 0.75;
/// The prior of an LLM's patch.
const OF_A_MODEL: f64 = 1.0;
const MOST_PANELS: usize = 12;

/// A confirmed failure, with all that is known of it.
pub struct Case {
    pub sources: Vec<Source>,
    /// The name of each source on disk.
    pub paths: Vec<String>,
    pub recipe: Recipe,
    pub design: Design,
    /// The places of the assertions to mend, the one that fails first, and of the others that must hold.
    pub property: Vec<usize>,
    pub others: Vec<usize>,
    pub counterexample: Trace,
    pub explanation: Explanation,
    /// How long the hunt took to find the failure.
    pub search_time: Duration,
    /// The outermost modules of the design, if the engineer has named them.
    pub modules: Vec<String>,
}

pub struct Fixer<'f> {
    lab: &'f dyn Lab,
    budget: &'f Budget<'f>,
    paths: Vec<String>,
    recipe: Recipe,
    counterexample: Trace,
    fence: Fence,
    suite: Suite,
    covers: Vec<usize>,
    hunt_time: Duration,
    screen: Screen,
    /// The templates of the edits that the screen's sources have already, and the sum of their priors.
    base: (Vec<String>, f64),
    /// The screen for single edits, while another builds on one.
    shelved: Option<Screen>,
    simulated: usize,
    /// The patches that have had a trial, in order.
    pub trials: Vec<Trial>,
}

impl<'f> Fixer<'f> {
    pub fn new(case: Case, lab: &'f dyn Lab, budget: &'f Budget<'f>) -> Result<Fixer<'f>> {
        let Case { paths, recipe, counterexample, .. } = case;
        let subject = Rc::new(Subject::new(case.sources, case.design, &recipe));
        let fence = Fence::new(&subject, &case.modules)?;
        lab.tell(&format!("patches may change {}", Vec::from_iter(fence.modules.keys().cloned()).join(", ")));
        let aim = Aim::new(&subject, &fence, case.property, case.others);
        let screen = Screen::new(subject.clone(), &fence, &aim, 0, &case.explanation);
        let suite = Suite::new(subject.clone(), aim, &counterexample, budget);
        let suite = suite.context("the time was up before the first candidate; give a greater --budget")?;
        let [least, most] = HUNT_SHARES.map(|share| budget.total().mul_f64(share));
        let hunt_time = case.search_time.mul_f64(HUNT_TIME.0).max(HUNT_TIME.1).clamp(least, most);
        let mut covers = suite.unreached_covers();
        if !covers.is_empty() {
            let hunted = lab.hunt((&subject.sources, &subject.design), &covers, hunt_time / 2, false)?;
            covers = hunted.reached.into_iter().map(|it| it.0).collect();
        }
        let (base, trials) = Default::default();
        Ok(Fixer {
            lab,
            budget,
            paths,
            recipe,
            counterexample,
            fence,
            suite,
            covers,
            hunt_time,
            screen,
            base,
            shelved: None,
            simulated: 0,
            trials,
        })
    }

    /// The modules that a patch may change.
    pub fn modules(&self) -> Vec<String> {
        self.fence.modules.keys().cloned().collect()
    }

    /// How many candidates have been simulated.
    pub fn simulated(&self) -> usize {
        self.simulated + self.screen.simulated + self.shelved.as_ref().map_or(0, |it| it.simulated)
    }

    pub fn has_survivor(&self) -> bool {
        self.trials.iter().any(|it| it.status.survives())
    }

    /// Searches the templates until a patch survives, none is left, or a share of the budget is spent.
    pub fn search(&mut self, until: f64) -> Result<()> {
        let mut in_a_row = 0;
        while self.budget.share() < until {
            let (share, next) = (self.budget.share(), self.screen.next_prior());
            let survivors =
                Vec::from_iter(self.trials.iter().filter(|it| it.status.survives()).map(|it| it.cost));
            let limit = match survivors.iter().copied().reduce(f64::min) {
                Some(_) if survivors.len() >= RIVALS.1 => break,
                Some(best) => best - self.base.1 + RIVALS.0,
                None if in_a_row >= TRIALS_IN_A_ROW && next.is_finite() => f64::NEG_INFINITY,
                None if self.screen.is_slow_due() => f64::NEG_INFINITY,
                None => next + PATIENCE.0 + PATIENCE.1 * share,
            };
            let is_stuck =
                DEEPER_AFTER.get(self.base.0.len()).is_some_and(|&after| share > after || next.is_infinite());
            if let Some(finalist) = self.screen.clean.pop_if(|it| it.cost <= limit) {
                in_a_row += usize::from(self.try_finalist(finalist)?);
            } else if !survivors.is_empty() {
                break;
            } else if let Some(first) =
                self.shelved.take_if(|it| share > BACK_AFTER && it.next_prior().is_finite())
            {
                self.simulated += std::mem::replace(&mut self.screen, first).simulated;
                self.base = Default::default();
            } else if let Some(partial) =
                self.screen.partial.pop_if(|_| is_stuck && (share < BACK_AFTER || next.is_infinite()))
            {
                self.build_on(&partial)?;
            } else if next.is_finite() {
                self.screen.step(Tools { lab: self.lab, budget: self.budget, suite: &self.suite });
                in_a_row = 0;
            } else {
                break;
            }
        }
        Ok(())
    }

    fn court(&self, explains: bool) -> Court<'_> {
        let Fixer { lab, budget, suite, fence, recipe, counterexample, covers, .. } = self;
        let tools = Tools { lab: *lab, budget, suite };
        Court { tools, fence, recipe, counterexample, covers, hunt_time: self.hunt_time, explains }
    }

    fn is_working(&self, finalist: &Finalist) -> bool {
        matches!(self.suite.loss(self.budget, &finalist.rig(), &[]), Some(Loss::Rare(_)))
    }

    /// Gives a finalist its trial, unless simulation shows that to be in vain. Says whether it had one.
    fn try_finalist(&mut self, finalist: Finalist) -> Result<bool> {
        let (rig, mut is_clean) = (finalist.rig(), true);
        for panel in (0..self.suite.panels.len()).rev() {
            let Some(score) = self.suite.score(self.budget, &rig, panel, REPLICAS).filter(does_little_harm)
            else {
                return Ok(false);
            };
            is_clean &= score.is_clean();
        }
        let sources = apply(&self.screen.subject.sources, &finalist.candidate.edits());
        let Some(sources) = sources.filter(|_| is_clean && self.is_working(&finalist)) else {
            self.screen.keep(finalist, false);
            return Ok(false);
        };
        let names = [&self.base.0[..], &[finalist.candidate.template.into()]].concat();
        let refutation =
            self.try_patch(sources, PatchOrigin::Templates { names }, Some(self.base.1 + finalist.cost))?;
        if refutation.is_some_and(|it| it.is_old) {
            self.screen.keep(finalist, false);
        }
        Ok(true)
    }

    /// Gives an LLM's patch its trial.
    pub fn try_lines(&mut self, edits: Result<Vec<LineEdit>, String>, origin: PatchOrigin) -> Result<()> {
        let Subject { sources, texts, .. } = &*self.suite.original;
        let edits = edits.and_then(|edits| {
            edits.iter().map(|it| it.resolve(sources, texts)).collect::<Result<Vec<_>, _>>()
        });
        match edits.and_then(|edits| apply(sources, &edits).ok_or("its edits overlap".into())) {
            Ok(sources) => drop(self.try_patch(sources, origin, None)?),
            Err(reason) => {
                let mut trial = Trial::new(Diff::default(), origin, OF_A_MODEL);
                trial.note(TestedFor::Gate, Some(Err(reason)));
                self.trials.push(trial);
            }
        }
        Ok(())
    }

    /// Gives a patch its trial, unless it has had one. A trace on which it fails joins the runs.
    fn try_patch(
        &mut self,
        sources: Vec<Source>,
        origin: PatchOrigin,
        cost: Option<f64>,
    ) -> Result<Option<Refutation>> {
        let diff = Diff::new(&self.suite.original.sources, &sources, &self.paths);
        if self.trials.iter().any(|it| it.diff == diff.bytes && !diff.bytes.is_empty()) {
            return Ok(None);
        }
        let court = self.court(cost.is_none());
        let admitted = court.admit(sources, &diff);
        let mut trial = Trial::new(diff, origin, cost.unwrap_or(OF_A_MODEL));
        let kept = match self.fence.is_blind {
            true => {
                "it leaves the checks and the assumptions as they are; see that it changes no signal that only they need"
            }
            false => "it leaves the checks, the assumptions and their code as they are",
        };
        trial.note(TestedFor::Gate, Some(admitted.as_ref().map(|_| kept.into()).map_err(String::clone)));
        let refutation = admitted.as_ref().map_or(Ok(None), |patched| court.try_out(patched, &mut trial))?;
        if let (None, Ok(patched)) = (cost, &admitted) {
            trial.cost += court.nearby_runs(&self.suite.rig(&patched.design)).map_or(0.0, |it| it.1);
        }
        let at = trial.lines.first().map(|at| format!(" at {at}")).unwrap_or_default();
        let last = trial.tests.last().map_or("", |it| it.detail.lines().next().unwrap_or_default());
        self.lab.tell(&format!("a patch{at}: {}: {last}", trial.status));
        self.trials.push(trial);
        if let Some(refutation) = refutation.as_ref().filter(|_| self.suite.panels.len() < MOST_PANELS) {
            self.suite.add(&refutation.trace, self.budget);
        }
        Ok(refutation)
    }

    /// Goes on from a patch that mends only some of the failures, with the counterexample of a hunt on it.
    fn build_on(&mut self, partial: &Finalist) -> Result<()> {
        let (original, sources) =
            (self.suite.original.clone(), apply(&self.screen.subject.sources, &partial.candidate.edits()));
        let admit = |sources: Vec<Source>| {
            let diff = Diff::new(&original.sources, &sources, &self.paths);
            self.court(false).admit(sources, &diff).ok()
        };
        let Some(patched) = sources.filter(|_| self.is_working(partial)).and_then(admit) else {
            return Ok(());
        };
        let time = self.hunt_time.min(self.budget.left());
        let hunted =
            self.lab.hunt((&patched.sources, &patched.design), &self.suite.aim.property, time, true)?;
        let carry =
            |trace| Counterpart::new(&patched.design, &original.design).carry(trace, &original.design.model);
        let Some(panel) = hunted
            .reached
            .first()
            .and_then(|(.., trace)| self.suite.add(&carry(trace.as_ref()?), self.budget))
        else {
            return Ok(());
        };
        self.lab.tell("a patch mends some of the failures; looking for an edit to add to it");
        self.base.0.push(partial.candidate.template.into());
        self.base.1 += partial.candidate.prior;
        let deeper = Screen::new(patched, &self.fence, &self.suite.aim, panel, &hunted.explanation);
        match (std::mem::replace(&mut self.screen, deeper), &self.shelved) {
            (first, None) => self.shelved = Some(first),
            (later, Some(_)) => self.simulated += later.simulated,
        }
        Ok(())
    }
}
