//! One random hunt: the scheduler's steps, with whatever plugins, people and crashes may do in between.

use std::collections::BTreeSet;

use cairn_context::{Material, instructions, retrieve, tokens};
use cairn_hunt::{
    Event, FEWEST_TOKENS, Gate, Problem, Provenance, Stamp, State, Step, Stop, TaskId, WorkerId,
};
use cairn_kernel::Failure;
use cairn_model::{Bv, Trace};
use cairn_report::{Exhibits, Report, describe, progress};
use fastrand::Rng;
use serde_json::{Value, from_value, json, to_value};

use super::Opening;
use super::invent::{self, APPROVER, pick};

const MOVES: usize = 300;

pub struct Walk<'o> {
    opening: &'o Opening,
    rng: Rng,
    state: State,
    /// Of the current revision.
    problem: Problem,
    failures: Vec<Failure>,
    past: Vec<Event>,
    now_ms: u64,
    /// It also has events that are legal, and that this scheduler would not choose there.
    strays: bool,
}

impl Walk<'_> {
    pub fn new(opening: &Opening, seed: u64) -> Walk<'_> {
        let Opening { stated, design, .. } = opening;
        let (problem, mut rng) =
            (Problem::new(design.clone(), &stated.target, &stated.aim), Rng::with_seed(seed));
        let (state, failures, past) = Default::default();
        Walk {
            opening,
            strays: rng.u8(..3) == 0,
            rng,
            state,
            problem: problem.unwrap(),
            failures,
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
        let (rng, state) = (&mut self.rng, &self.state);
        let running =
            Vec::from_iter(state.open_tasks().filter(|it| it.1.granted_ms.is_some()).map(|it| it.0));
        let worker = WorkerId(rng.usize(..3));
        let event = match rng.u8(..if state.ended.is_some() { 8 } else { 160 }) {
            0 => Event::HuntResumed(invent::run(rng)),
            1 | 2 => invent::hints(rng),
            3 | 4 => invent::request(rng, state),
            5..8 => invent::decision(rng, state),
            8 => Event::StopRequested { reason: pick(rng, &[Stop::Budget, Stop::User]) },
            9..13 => Event::WorkerJoined { worker, host: "node".into(), queued_ms: 1 },
            13 => Event::WorkerLost { worker, cause: "it went".into() },
            14..40 if self.strays => self.stray(),
            40..80 if !running.is_empty() => return self.end_turn(&running),
            _ => {
                let Some(event) = self.carry_out(self.state.next()) else { return self.end_turn(&running) };
                if let Err(illegal) = self.state.clone().apply(self.stamp(&event), event.clone()) {
                    panic!("the scheduler asks for {event:?}, and {illegal}");
                }
                event
            }
        };
        self.offer(event);
    }

    fn end_turn(&mut self, running: &[TaskId]) {
        if let Some(&task) = self.rng.choice(running) {
            let event = invent::turn_end(&mut self.rng, &self.state, task);
            self.offer(event);
        }
    }

    /// An earlier event again, or an end out of turn. Those that the kernel makes are left to the scheduler.
    fn stray(&mut self) -> Event {
        match pick(&mut self.rng, &self.past) {
            Event::TaskStarted { task, .. } => {
                Event::TaskStarted { id: TaskId(self.state.tasks.len()), task }
            }
            Event::Gated { .. } | Event::FailureConfirmed(_) | Event::WaypointsObserved { .. } => {
                Event::HuntEnded(self.state.conclusion())
            }
            event => event,
        }
    }

    fn carry_out(&mut self, step: Step) -> Option<Event> {
        let (rng, state, problem) = (&mut self.rng, &self.state, &self.problem);
        Some(match step {
            Step::Wait => return None,
            Step::Gate(waypoint) => {
                let mut gate = Gate::new(problem);
                let rulings =
                    state.graph.waypoints().take(waypoint.0 + 1).map(|(_, it)| gate.rule(&it.offer));
                Event::Gated { waypoint, ruling: Vec::from_iter(rulings).pop().unwrap() }
            }
            Step::Start(task) => Event::TaskStarted { id: TaskId(state.tasks.len()), task },
            Step::Grant { task, millis } => Event::TurnGranted { task, millis },
            Step::Place(task, worker) => Event::JobPlaced { task, worker },
            Step::Read(target) => invent::reading(rng, target),
            Step::Confirm(origin) => {
                let open = state.target_of(origin).clone().map(|mut cases| {
                    cases.retain(|&case| state.cases[case].catch.is_none());
                    cases
                });
                let bad = rng.choice(problem.bads(&open))?;
                self.failures.push(failure(problem, bad, state.validation(origin).cycles));
                Event::FailureConfirmed(problem.confirmation(
                    self.failures.last()?,
                    origin.job(),
                    String::new(),
                ))
            }
            Step::Observe => {
                Event::WaypointsObserved { sightings: state.sightings(problem, self.failures.last()?) }
            }
            Step::Retry => {
                let mut fails = to_value(&state.catch()?.failure).unwrap();
                fails["kind"] = "fails".into();
                let retrials: [Value; 2] = [fails, json!({ "kind": "passes", "reason": "it passes" })];
                Event::FailureRetried(from_value(pick(rng, &retrials)).unwrap())
            }
            Step::Close(target) => Event::TargetClosed { target },
            Step::Examine(doubt) => Event::AssumptionsExamined { doubt, conflict: invent::conflict(rng) },
            Step::Endure => Event::RunsExamined(invent::endurance(rng)),
            Step::Adopt(request) => Event::RevisionAdopted { request },
            Step::End(conclusion) => Event::HuntEnded(conclusion),
        })
    }

    fn stamp(&self, event: &Event) -> Stamp {
        let decides = matches!(event, Event::ChangeDecided(_));
        let is_letter = decides || self.state.ended.is_some() && !matches!(event, Event::HuntResumed(_));
        let hash = format!("{:064x}", self.state.events);
        let (author, letter) = is_letter.then(|| (APPROVER.into(), hash.clone())).unzip();
        Stamp { time_ms: self.now_ms, hash, actor: "runner".into(), author, decides, letter }
    }

    /// Folds it in, if it is legal.
    fn offer(&mut self, event: Event) -> bool {
        let is_altered = self.strays && self.state.events > 1 && self.rng.u8(..8) == 0;
        let event = if is_altered { invent::altered(&mut self.rng, event) } else { event };
        let mut state = self.state.clone();
        if state.apply(self.stamp(&event), event.clone()).is_err() {
            return false;
        }
        if matches!(event, Event::RevisionAdopted { .. }) {
            let problem = Problem::new(self.opening.design.clone(), &state.design.target, &state.design.aim);
            (self.problem, self.failures) = (problem.unwrap(), Vec::new());
        }
        assert!(!describe(&state, &event).is_empty());
        progress::news(&state, &event);
        if state.events > 1 {
            progress::line(&state, state.elapsed_ms());
            Provenance::of_verdict(&state).includes(&state, &event);
        }
        self.state = state;
        self.past.push(event);
        true
    }

    fn report(&self) {
        let (certificates, detours, deciding, sources, texts) = Default::default();
        let exhibits = Exhibits { certificates, detours, deciding, sources, texts };
        let report = Report::new(&self.state, &self.problem, &self.failures, &exhibits);
        assert_eq!(report.summary().starts_with("The hunt is unfinished"), self.state.ended.is_none());
        let (name, bytes) = report.files().pop().unwrap();
        let result: Value = serde_json::from_slice(&bytes).unwrap();
        assert_eq!(result["verdict"], self.state.conclusion().verdict.to_string(), "{name}");
    }

    fn prompt(&self) {
        let (state, problem, budget) =
            (&self.state, &self.problem, self.state.context_tokens().max(FEWEST_TOKENS));
        let material = Material { state, problem, sources: &[], notes: &[], trace: &|_| None, inspect: &[] };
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
