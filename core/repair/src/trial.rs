//! The trial of one patch: it is elaborated, passes the gate, and meets the old trace, the nearby runs and a fresh hunt.

use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use cairn_exchange::{Explanation, SourceLine};
use cairn_frontend::{Recipe, Source};
use cairn_hunt::words::{count, seconds};
use cairn_hunt::{PatchOrigin, PatchStatus, PatchTest, Problem, TargetSelection, TestedFor, Verdict};
use cairn_kernel::Rejection;
use cairn_model::symbols::Check;
use cairn_model::{Design, Trace};
use cairn_replicas::bits::REPLICAS;

use crate::lab::Hunted;
use crate::screening::{Counterpart, Loss, Rig, Tools};
use crate::sources::{Diff, Fence, Subject};

/// A patch, with what came of it.
pub struct Trial {
    pub diff: Vec<u8>,
    pub lines: Vec<SourceLine>,
    pub origin: PatchOrigin,
    pub status: PatchStatus,
    pub tests: Vec<PatchTest>,
    /// How unlikely the patch is to be the fix, as a negative logarithm.
    pub cost: f64,
    /// The explanation of the failure that a fresh hunt has found, if one was asked for.
    pub explanation: Explanation,
}

/// A failure of a patched design, with its trace carried to the faulty one.
pub struct Refutation {
    pub trace: Trace,
    /// Whether the faulty design fails on it too, so that the patch may be a part of the fix.
    pub is_old: bool,
}

pub struct Court<'c> {
    pub tools: Tools<'c>,
    pub fence: &'c Fence,
    pub recipe: &'c Recipe,
    pub counterexample: &'c Trace,
    /// The covers that only a hunt has reached on the faulty design.
    pub covers: &'c [usize],
    pub hunt_time: Duration,
    pub explains: bool,
}

/// What a test says: why it holds, or why not. `None` if the time was up.
type Finding = Option<Result<String, String>>;

impl Trial {
    pub(crate) fn new(diff: Diff, origin: PatchOrigin, cost: f64) -> Trial {
        let (status, explanation) = (PatchStatus::Inconclusive, Explanation::default());
        Trial { diff: diff.bytes, lines: diff.lines, origin, status, tests: Vec::new(), cost, explanation }
    }

    /// Notes a test, and says whether the trial goes on.
    pub(crate) fn note(&mut self, test: TestedFor, finding: Finding) -> bool {
        let Some(finding) = finding else { return false };
        let holds = finding.is_ok();
        if !holds {
            self.status = match test {
                TestedFor::Gate => PatchStatus::Refused,
                TestedFor::NearbyRuns | TestedFor::Activity => PatchStatus::Dropped,
                TestedFor::OldTrace | TestedFor::FreshHunt => PatchStatus::Refuted,
            };
        }
        self.tests.push(PatchTest { test, holds, detail: finding.unwrap_or_else(|it| it) });
        holds
    }
}

impl Court<'_> {
    fn original(&self) -> &Subject {
        &self.tools.suite.original
    }

    /// The patched design, if it passes the gate.
    pub fn admit(&self, sources: Vec<Source>, diff: &Diff) -> Result<Rc<Subject>, String> {
        self.fence.admit_text(self.original(), &sources, diff)?;
        let design =
            self.tools.lab.elaborate(&sources).map_err(|cause| format!("it does not elaborate: {cause}"))?;
        let patched = Subject::new(sources, design, self.recipe);
        self.fence.admit(self.original(), &patched).map(|()| patched.into())
    }

    /// Puts a patched design to all the tests after the gate, until one fails.
    pub fn try_out(&self, patched: &Subject, trial: &mut Trial) -> Result<Option<Refutation>> {
        let rig = self.tools.suite.rig(&patched.design);
        let Some((finding, is_legal)) = self.old_trace(&patched.design, &rig) else { return Ok(None) };
        if !trial.note(TestedFor::OldTrace, Some(finding)) {
            if !is_legal {
                trial.status = PatchStatus::Dropped;
            }
            return Ok(None);
        }
        let nearby = self.nearby_runs(&rig);
        let is_clean = trial.note(TestedFor::NearbyRuns, nearby.map(|(finding, _)| finding));
        if !is_clean || !trial.note(TestedFor::Activity, self.activity(patched, &rig)?) {
            return Ok(None);
        }
        self.fresh_hunt(patched, trial)
    }

    /// The problem of whether the assertions that a patch is to mend fail in a design.
    fn problem(&self, design: &Design, checks: &[usize]) -> Problem {
        let names = Vec::from_iter(checks.iter().map(|&it| design.symbols.assertions[it].name.clone()));
        Problem::new(design.clone(), &names, &TargetSelection::default()).expect("they are its assertions")
    }

    /// The finding, and whether it rests on a legal trace: only such a one refutes a patch.
    fn old_trace(&self, design: &Design, rig: &Rig) -> Option<(Result<String, String>, bool)> {
        let problem = self.problem(design, &self.tools.suite.aim.property);
        let trace = rig.counterpart.carry(self.counterexample, &design.model);
        let still_fails = |cycles: usize| format!("the counterexample still fails, in cycle {}", cycles - 1);
        let broken = match replay(&problem, &trace) {
            Ok(None) => return Some((Ok("the counterexample passes, and is still legal".into()), true)),
            Ok(Some(cycles)) => return Some((Err(still_fails(cycles)), true)),
            Err(Rejection::Assumption { cycle, assumption }) => {
                format!(
                    "the counterexample now breaks {} in cycle {cycle}",
                    design.symbols.assumptions[assumption].name
                )
            }
            Err(other) => return Some((Err(other.to_string()), false)),
        };
        // A fix may make the design wait where it did not, and then the inputs have to wait too.
        let mended = self.tools.suite.mended(self.tools.budget, rig, &trace)?;
        let changed = format!("{broken}; with the inputs that break an assumption changed");
        Some(match replay(&problem, &mended) {
            Ok(None) if 2 * mended.inputs.len() >= trace.inputs.len() => {
                (Ok(format!("{changed}, it is legal and passes")), true)
            }
            Ok(Some(_)) => (Err(format!("{changed}, it still fails")), true),
            _ => (Err(format!("{broken}, and no small change makes it legal")), false),
        })
    }

    /// Simulates all the runs that are known, and gives the cost of the first panel's score too.
    pub fn nearby_runs(&self, rig: &Rig) -> Option<(Result<String, String>, f64)> {
        let Tools { budget, suite, .. } = self.tools;
        let (mut runs, mut failing, mut cost) = (0, 0, None);
        for panel in 0..suite.panels.len() {
            let score = suite.score(budget, rig, panel, REPLICAS)?;
            let cost = *cost.get_or_insert(score.cost());
            if !score.is_clean() {
                let (old, new) = (score.still_failing + score.put_off, score.broken);
                let (old, new) = (
                    format!("{old} of {} failing ones still fail", score.failing),
                    format!("{new} of {} passing ones now fail", score.passing),
                );
                return Some((Err(format!("of the runs near a counterexample, {old}, and {new}")), cost));
            }
            (runs, failing) = (runs + score.failing + score.passing, failing + score.failing);
        }
        Some((
            Ok(format!(
                "{} near the counterexamples pass in simulation; {failing} of them had failed",
                count(runs, "run")
            )),
            cost?,
        ))
    }

    fn activity(&self, patched: &Subject, rig: &Rig) -> Result<Finding> {
        let Tools { lab, budget, suite } = self.tools;
        let rare = match suite.loss(budget, rig, self.covers) {
            None => return Ok(None),
            Some(Loss::Plain(loss)) => return Ok(Some(Err(loss))),
            Some(Loss::Rare(checks)) => checks,
        };
        if !rare.is_empty() {
            let mut design = Design { model: rig.model.clone(), symbols: patched.design.symbols.clone() };
            let first = design.model.bads.len();
            for &check in &rare {
                design.model.bads.push(rig.watch.moving[check]);
                design.symbols.assertions.push(Check {
                    name: format!("goal #{check}"),
                    is_cover: true,
                    ..Check::default()
                });
            }
            let (goals, time) =
                (Vec::from_iter(first..first + rare.len()), self.hunt_time.min(budget.left()));
            let Hunted { reached, .. } = lab.hunt((&patched.sources, &design), &goals, time, false)?;
            if let Some((_, &check)) =
                goals.iter().zip(&rare).find(|(goal, _)| reached.iter().all(|it| it.0 != **goal))
            {
                return Ok((time == self.hunt_time).then(|| Err(suite.unreached(check))));
            }
        }
        Ok(Some(Ok(
            "the covers and antecedents that were reached still are, and the outputs still change".into()
        )))
    }

    /// Hunts for all the assertions. Another than those to mend is let off if the faulty design fails it the same way.
    fn fresh_hunt(&self, patched: &Subject, trial: &mut Trial) -> Result<Option<Refutation>> {
        let (Tools { lab, budget, suite }, original) = (self.tools, &self.original().design);
        let mut checks = [&suite.aim.property[..], &suite.aim.others].concat();
        let failed = original
            .symbols
            .assertions
            .iter()
            .enumerate()
            .filter(|(at, it)| !it.is_cover && !checks.contains(at));
        let mut let_off = Vec::from_iter(failed.map(|it| it.1.name.clone()));
        checks.sort();
        while !budget.is_spent() {
            let time = self.hunt_time.min(budget.left());
            let hunted = lab.hunt((&patched.sources, &patched.design), &checks, time, self.explains)?;
            let Some((check, cycles, trace)) = hunted.reached.first() else {
                let without = if let_off.is_empty() {
                    String::new()
                } else {
                    format!(", without {}, which failed before or are waived", let_off.join(", "))
                };
                let (assertions, spent) =
                    (count(checks.len(), "assertion"), seconds(hunted.time.as_millis() as u64));
                let (status, outcome) = match hunted.verdict {
                    Verdict::Proved => (PatchStatus::Proved, format!("a fresh hunt proves {assertions}")),
                    Verdict::BoundedPass => (
                        PatchStatus::Survives,
                        format!("a fresh hunt finds no failure of {assertions} within the hunt's --depth"),
                    ),
                    _ if budget.is_spent() && hunted.time < self.hunt_time => break,
                    _ => (
                        PatchStatus::Survives,
                        format!("a fresh hunt finds no failure of {assertions} in {spent}"),
                    ),
                };
                trial.note(TestedFor::FreshHunt, Some(Ok(outcome + &without)));
                trial.status = status;
                break;
            };
            let (name, is_own) =
                (&patched.design.symbols.assertions[*check].name, suite.aim.property.contains(check));
            let trace = trace
                .as_ref()
                .map(|it| Counterpart::new(&patched.design, original).carry(it, &original.model));
            let before = self
                .problem(original, if is_own { &suite.aim.property } else { std::slice::from_ref(check) });
            if trace.is_none() && !is_own {
                lab.tell(&format!(
                    "with a patch, {name} fails on a trace that is too long to try on the faulty design"
                ));
                break;
            }
            let is_old = trace.as_ref().is_some_and(|it| matches!(replay(&before, it), Ok(Some(_))));
            if is_own || !is_old {
                trial.note(
                    TestedFor::FreshHunt,
                    Some(Err(format!("in a fresh hunt, {name} fails after {}", count(*cycles, "cycle")))),
                );
                trial.explanation = hunted.explanation;
                return Ok(trace.map(|trace| Refutation { trace, is_old }));
            }
            checks.retain(|it| it != check);
            let_off.push(name.clone());
        }
        Ok(None)
    }
}

/// Has the kernel replay a trace, and gives its cycles up to the failure if it has one.
fn replay(problem: &Problem, trace: &Trace) -> Result<Option<usize>, Rejection> {
    let extend = |trace| problem.kernel.extend(&problem.kernel.target(), None, trace);
    // A monitor may have to follow another attempt to see the failure.
    let earliest = problem.earliest(&[0], &trace.into()).and_then(|trace| extend(trace).ok());
    let replayed = earliest.map_or_else(|| extend(trace.clone()), Ok)?;
    Ok(replayed.fails().then(|| replayed.cycles()))
}
