//! One random hunt: the scheduler's steps, with whatever plugins, people and crashes may do in between.

use std::collections::BTreeSet;

use cairn_context::{Material, instructions, retrieve, tokens};
use cairn_hunt::{
    Artefacts, Blob, Event, Evidence, FEWEST_TOKENS, Gate, Hash, Problem, Provenance, Stamp, Stop,
    StoredTask, TaskId, WorkerId, analyses,
};
use cairn_kernel::Failure;
use cairn_model::{Bv, Trace};
use cairn_report::{Report, describe, progress};
use cairn_scheduler::{Lanes, Scheduler, Step};
use fastrand::Rng;
use serde_json::{Value, from_value, json, to_value};

use super::Opening;
use super::invent::{self, APPROVER, pick};

const MOVES: usize = 300;

pub struct Walk<'o> {
    opening: &'o Opening,
    rng: Rng,
    hunt: Evidence,
    lanes: Lanes,
    /// The tasks that are in a turn.
    running: BTreeSet<TaskId>,
    /// Of the current revision.
    problem: Problem,
    failures: Vec<Failure>,
    /// The event that the check under way will end in.
    checked: Option<Event>,
    past: Vec<Event>,
    now_ms: u64,
    /// It also has events that are legal, and that this scheduler would not choose there.
    strays: bool,
}

impl Walk<'_> {
    pub fn new(opening: &Opening, seed: u64) -> Walk<'_> {
        let Opening { stated, design, .. } = opening;
        let (problem, mut rng) =
            (Problem::new(design.clone(), &stated.target, &stated.selection), Rng::with_seed(seed));
        let (hunt, lanes, running, failures, past) = Default::default();
        Walk {
            opening,
            strays: rng.u8(..3) == 0,
            rng,
            hunt,
            lanes,
            running,
            problem: problem.unwrap(),
            failures,
            checked: None,
            past,
            now_ms: 0,
        }
    }

    /// Gives the kinds of event that it had.
    pub fn run(mut self) -> BTreeSet<String> {
        let settings = invent::settings(&mut self.rng, &self.opening.settings);
        let stated = invent::design(&mut self.rng, &self.opening.stated);
        assert!(self.offer(Event::HuntStarted(settings)) && self.offer(Event::DesignElaborated(stated)));
        for _ in 0..MOVES {
            self.now_ms += pick(&mut self.rng, &[0, 1, 5, 20, 300]);
            self.advance();
            if self.rng.u8(..40) == 0 {
                self.report();
            }
        }
        self.report();
        self.prompt();
        self.past.iter().map(|event| to_value(event).unwrap()["kind"].as_str().unwrap().into()).collect()
    }

    fn advance(&mut self) {
        let (rng, hunt) = (&mut self.rng, &self.hunt);
        let running = Vec::from_iter(hunt.open_tasks().map(|it| it.0).filter(|id| self.running.contains(id)));
        let worker = WorkerId(rng.usize(..3));
        let event = match rng.u8(..if hunt.ended.is_some() { 8 } else { 160 }) {
            _ if hunt.ended.is_some() && rng.bool() => invent::patch(rng, hunt),
            0 => Event::HuntResumed(invent::run(rng)),
            1 | 2 => invent::hints(rng),
            3 | 4 => invent::request(rng, hunt),
            5..8 => invent::decision(rng, hunt),
            8 => Event::StopRequested { reason: pick(rng, &[Stop::Budget, Stop::User]) },
            9..13 => Event::WorkerJoined { worker, host: "node".into(), queued_ms: 1 },
            13 => Event::WorkerLost { worker, cause: "it went".into() },
            14..40 if self.strays => self.stray(),
            80..110 if let Some(event) = self.checked.clone().filter(|_| hunt.is_checking) => {
                let may_end = matches!(event, Event::AssumptionsExamined { .. } | Event::RunsExamined(_));
                let event = if may_end && rng.u8(..4) == 0 { Event::CheckAbandoned {} } else { event };
                self.assert_legal(&event);
                event
            }
            40..80 if !running.is_empty() => return self.end_turn(&running),
            _ => {
                let Some(event) = self.carry_out(self.lanes.next(&self.hunt)) else {
                    return self.end_turn(&running);
                };
                self.assert_legal(&event);
                assert!(!(self.hunt.is_checking && event.ends_check()), "{event:?} comes beside a check");
                if event.ends_check() && !self.strays && self.rng.bool() {
                    self.checked = Some(event);
                    Event::CheckStarted {}
                } else {
                    event
                }
            }
        };
        self.offer(event);
    }

    fn assert_legal(&self, event: &Event) {
        if let Err(illegal) = self.hunt.clone().apply(self.stamp(event), event.clone()) {
            panic!("the scheduler asks for {event:?}, and {illegal}");
        }
    }

    fn end_turn(&mut self, running: &[TaskId]) {
        if let Some(&task) = self.rng.choice(running) {
            let event =
                invent::turn_end(&mut self.rng, &self.hunt, task, self.lanes.cancels(&self.hunt, task));
            self.offer(event);
        }
    }

    /// An earlier event again, or an end out of turn. Those that the kernel makes are left to the scheduler.
    fn stray(&mut self) -> Event {
        match pick(&mut self.rng, &self.past) {
            Event::TaskStarted { task, .. } => Event::TaskStarted { id: TaskId(self.hunt.tasks.len()), task },
            Event::Gated { .. } | Event::FailureConfirmed(_) | Event::WaypointsObserved { .. } => {
                Event::HuntEnded(self.hunt.conclusion())
            }
            event => event,
        }
    }

    fn carry_out(&mut self, step: Step) -> Option<Event> {
        let (rng, hunt, problem) = (&mut self.rng, &self.hunt, &self.problem);
        Some(match step {
            Step::Wait => return None,
            Step::Gate(waypoint) => {
                let mut gate = Gate::new(problem);
                let rulings = hunt.graph.waypoints().take(waypoint.0 + 1).map(|(_, it)| gate.rule(&it.offer));
                Event::Gated { waypoint, ruling: Vec::from_iter(rulings).pop().unwrap() }
            }
            Step::Start { plugin, work, notes, .. } => {
                let work = work.convert(|job| Ok::<_, ()>(job.stored(&hunt.design))).unwrap();
                Event::TaskStarted { id: TaskId(hunt.tasks.len()), task: StoredTask { plugin, work, notes } }
            }
            Step::Grant { task, millis } => Event::TurnGranted { task, millis },
            Step::Place(task, worker) => Event::JobPlaced { task, worker },
            Step::Import => {
                invent::imported(rng, hunt.design.selection.stored(hunt.open_properties().collect()))
            }
            Step::Confirm(origin) => {
                let mut open = hunt.properties_of(origin).to_vec();
                open.retain(|&place| hunt.properties[place].counterexample.is_none());
                let bad = rng.choice(problem.bads(&open))?;
                self.failures.push(failure(problem, bad, hunt.validation(origin).cycles));
                Event::FailureConfirmed(problem.confirmation(
                    self.failures.last()?,
                    origin.job(),
                    Blob::default(),
                ))
            }
            Step::FindHits => Event::WaypointsObserved {
                hits: analyses::waypoint_hits(hunt)(problem, self.failures.last()?),
            },
            Step::Retry => {
                let mut fails = to_value(&hunt.current_counterexample()?.failure).unwrap();
                fails["kind"] = "fails".into();
                let retrials: [Value; 2] = [fails, json!({ "kind": "passes", "reason": "it passes" })];
                Event::FailureRetried(from_value(pick(rng, &retrials)).unwrap())
            }
            Step::Close(target) => Event::TargetClosed { target },
            Step::CheckOverconstraint(check) => {
                Event::AssumptionsExamined { check, conflict: invent::conflict(rng) }
            }
            Step::CheckInduction => Event::InductionExamined(hunt.induction_question()),
            Step::CheckDeadEnds => Event::RunsExamined(invent::dead_ends(rng)),
            Step::CheckDepth(job) => Event::DepthChecked { job, result: invent::depth_check(rng, hunt) },
            Step::Adopt(request) => Event::RevisionAdopted { request },
            Step::End => Event::HuntEnded(hunt.final_conclusion()),
        })
    }

    fn stamp(&self, event: &Event) -> Stamp {
        let decides = matches!(event, Event::ChangeDecided(_));
        let is_the_runners = matches!(
            event,
            Event::HuntResumed(_)
                | Event::PatchesAsked(_)
                | Event::PatchTried(_)
                | Event::PatchSearchEnded(_)
        );
        let is_letter = decides || self.hunt.ended.is_some() && !is_the_runners;
        let hash = Hash::of(&self.hunt.events.to_le_bytes());
        let (author, letter) = is_letter.then(|| (APPROVER.into(), hash)).unzip();
        Stamp { time_ms: self.now_ms, hash, actor: "runner".into(), author, decides, signed_request: letter }
    }

    /// Folds it in, if it is legal.
    fn offer(&mut self, event: Event) -> bool {
        let is_altered = self.strays && self.hunt.events > 1 && self.rng.u8(..8) == 0;
        let event = if is_altered { invent::altered(&mut self.rng, event) } else { event };
        let mut hunt = self.hunt.clone();
        if hunt.apply(self.stamp(&event), event.clone()).is_err() {
            return false;
        }
        if matches!(event, Event::RevisionAdopted { .. }) {
            let problem =
                Problem::new(self.opening.design.clone(), &hunt.design.target, &hunt.design.selection);
            (self.problem, self.failures) = (problem.unwrap(), Vec::new());
        }
        assert!(!describe(&hunt, &event).is_empty());
        progress::news(&hunt, &event);
        if hunt.events > 1 {
            progress::line(&hunt, hunt.elapsed_ms());
            progress::targets(&hunt);
            Provenance::of_verdict(&hunt).includes(&hunt, &event);
        }
        if matches!(event, Event::HuntResumed(_)) {
            self.failures.truncate(hunt.counterexamples.len());
        }
        self.lanes.watch(&hunt, &event);
        if let Some(task) = event.task() {
            let _ = if matches!(event, Event::TurnGranted { .. }) {
                self.running.insert(task)
            } else {
                self.running.remove(&task)
            };
        }
        self.hunt = hunt;
        self.past.push(event);
        true
    }

    fn report(&self) {
        let artefacts =
            Artefacts { patches: vec![Vec::new(); self.hunt.patches.tried.len()], ..Artefacts::default() };
        let report = Report::new(
            &self.hunt,
            &self.problem,
            &self.failures[..self.hunt.counterexamples.len()],
            &artefacts,
        );
        assert_eq!(report.summary().starts_with("The hunt is unfinished"), self.hunt.ended.is_none());
        let (name, bytes) = report.files().pop().unwrap();
        let result: Value = serde_json::from_slice(&bytes).unwrap();
        assert_eq!(result["verdict"], self.hunt.conclusion().verdict.to_string(), "{name}");
    }

    fn prompt(&self) {
        let (hunt, problem, budget) =
            (&self.hunt, &self.problem, self.hunt.context_tokens().max(FEWEST_TOKENS));
        let syntax = &Default::default();
        let material =
            Material { hunt, problem, sources: &[], syntax, notes: &[], trace: &|_| None, inspect: &[] };
        assert!(tokens(&instructions()) + tokens(&retrieve(&material, budget)) <= budget);
    }
}

/// The name of each check ends with that of its input.
fn failure(problem: &Problem, bad: usize, cycles: u32) -> Failure {
    let (model, symbols) = (&problem.design.model, &problem.design.symbols);
    let input = symbols.signals[symbols.assertions[bad].name.rsplit('_').next().unwrap()].node;
    let row = |cycle| {
        let value = |&node| Bv::new(model.width(node), u64::from(node == input && cycle == cycles));
        model.inputs().iter().map(value).collect()
    };
    let trace = Trace { inputs: (1..=cycles).map(row).collect(), ..Trace::default() };
    problem.kernel.narrowed(vec![bad]).confirm(trace).unwrap()
}
