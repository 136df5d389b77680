//! A hunt with scripted plugins on a virtual clock. Turns end in the order of their times, and no kernel runs.

use std::collections::BTreeMap;

use cairn_hunt::{
    Elaboration, Event, Evidence, Hash, PluginKind, PluginRecord, Run, Settings, Stamp, Stop, StoredTask,
    TargetSelection, TaskId, TaskRecord, Work,
};
use cairn_scheduler::{Lanes, Limits, Scheduler, Step};
use serde_json::{Value, from_value, json};

/// What a backend does in one turn.
pub enum Reply {
    /// It needs another turn, and says whether it got further.
    Working(bool),
    /// It gets to its goal so many cycles after its start.
    Reaches(u32),
    /// It has a checked proof, and a run that is long enough for that.
    Proves,
    /// It has a checked proof that all runs end.
    Exhausts,
    Breaks,
}

pub type Script = fn(&Evidence, &TaskRecord) -> Reply;

pub struct Simulation {
    pub hunt: Evidence,
    /// Each event's kind, with the time when it came.
    pub history: Vec<(u64, String)>,
    pub most_turns_at_once: usize,
    /// The bytes of all events as JSON.
    pub bytes: usize,
    /// A backend that gets to its goal has done so before it hears that it is cancelled.
    pub answers_though_cancelled: bool,
    /// How long a confirmation or the dead-end check takes, and when the one under way ends.
    pub check_ms: u64,
    checking: Option<(u64, Step)>,
    lanes: Lanes,
    script: Script,
    now_ms: u64,
    limits: Vec<Limits>,
    /// When each running turn began and ends.
    turns: BTreeMap<TaskId, (u64, u64)>,
}

/// A plugin whose name starts with `tool` runs an outside program.
pub fn plugin(name: &str, kind: PluginKind) -> PluginRecord {
    let (version, component, settings) = Default::default();
    let grants = Vec::from_iter(name.starts_with("tool").then(|| "tool".into()));
    PluginRecord { name: name.into(), kind, grants, version, component, settings }
}

pub fn run(jobs: usize, seconds: u64) -> Run {
    Run { jobs, budget_ms: 1000 * seconds, ..Run::default() }
}

impl Simulation {
    pub fn new(run: Run, plugins: Vec<PluginRecord>, script: Script) -> Simulation {
        Simulation::with_properties(1, run, plugins, script)
    }

    /// A hunt in which each of so many assertions has a verdict of its own.
    pub fn with_properties(count: usize, run: Run, plugins: Vec<PluginRecord>, script: Script) -> Simulation {
        let (hunt, history, most_turns_at_once, bytes, lanes, now_ms, limits, turns) = Default::default();
        let mut this = Simulation {
            answers_though_cancelled: false,
            check_ms: 0,
            checking: None,
            hunt,
            history,
            most_turns_at_once,
            bytes,
            lanes,
            script,
            now_ms,
            limits,
            turns,
        };
        this.append(Event::HuntStarted(Settings { run, plugins, ..Settings::default() }));
        this.append(Event::DesignElaborated(Elaboration {
            target: (0..count).map(|place| format!("a{place}")).collect(),
            selection: TargetSelection { is_for_all: count > 1, ..TargetSelection::default() },
            ..Elaboration::default()
        }));
        this
    }

    pub fn append(&mut self, event: Event) {
        let stamp = Stamp { time_ms: self.now_ms, ..Stamp::default() };
        self.hunt.apply(stamp, event.clone()).unwrap_or_else(|illegal| panic!("{event:?}: {illegal}"));
        self.lanes.watch(&self.hunt, &event);
        let event = json!(event);
        self.bytes += event.to_string().len();
        self.history.push((self.now_ms, event["kind"].as_str().unwrap().into()));
    }

    pub fn append_json(&mut self, kind: &str, payload: Value) {
        self.append(from_value(json!({ "kind": kind, "payload": payload })).unwrap());
    }

    pub fn finish(mut self) -> Simulation {
        while self.hunt.ended.is_none() {
            if self.hunt.stop.is_none() && self.hunt.elapsed_ms_at(self.now_ms) >= self.hunt.deadline_ms() {
                self.append(Event::StopRequested { reason: Stop::Budget });
            }
            self.take(self.lanes.next(&self.hunt));
        }
        self
    }

    /// The tasks of the plugin with this name.
    pub fn tasks_of(&self, name: &str) -> Vec<&TaskRecord> {
        self.hunt.tasks.iter().filter(|task| self.hunt.plugin_of(task).name == name).collect()
    }

    /// A lane's part of the time of all turns.
    pub fn share(&self, lane: &str) -> f64 {
        let time = |task: &TaskRecord| task.spent_ms as f64;
        let own: f64 = self.hunt.tasks.iter().filter(|task| task.notes["lane"] == lane).map(time).sum();
        own / self.hunt.tasks.iter().map(time).sum::<f64>()
    }

    fn take(&mut self, step: Step) {
        match step {
            Step::Start { plugin, work, limits, notes } => {
                self.limits.push(limits);
                let work = work.convert(|job| Ok::<_, ()>(job.stored(&self.hunt.design))).unwrap();
                self.append(Event::TaskStarted {
                    id: TaskId(self.hunt.tasks.len()),
                    task: StoredTask { plugin, work, notes },
                });
            }
            Step::Grant { task, millis } => {
                let left = self.limits[task.0]
                    .total_ms
                    .map_or(millis, |total| total.saturating_sub(self.hunt[task].spent_ms));
                assert!(
                    self.turns.insert(task, (self.now_ms, self.now_ms + millis.min(left).max(1))).is_none()
                );
                if self.turns.len() > self.most_turns_at_once {
                    let live = self.turns.keys().filter(|&&it| !self.lanes.cancels(&self.hunt, it));
                    self.most_turns_at_once = self.most_turns_at_once.max(live.count());
                }
                self.append(Event::TurnGranted { task, millis });
            }
            Step::Wait => self.end_turn(),
            Step::Gate(waypoint) => {
                let named = &self.hunt.graph[waypoint].candidate().after;
                let after = self.hunt.graph.waypoints().filter(|(_, it)| named.contains(&it.candidate().id));
                let ruling =
                    json!({ "kind": "passed", "after": Vec::from_iter(after.map(|it| it.0)), "cover": "" });
                self.append_json("gated", json!({ "waypoint": waypoint, "ruling": ruling }));
            }
            Step::Confirm(_) | Step::CheckDeadEnds if self.check_ms > 0 && !self.hunt.is_checking => {
                self.checking = Some((self.now_ms + self.check_ms, step));
                self.append(Event::CheckStarted {});
            }
            Step::Confirm(origin) => {
                let trace = self.hunt.validation(origin);
                let failure = json!({ "job": origin.job(), "witness": trace.witness, "cycles": trace.cycles, "assertion": 0, "target": trace.property });
                self.append_json("failure-confirmed", failure);
            }
            Step::Close(target) => self.append(Event::TargetClosed { target }),
            Step::CheckDeadEnds => self
                .append_json("runs-examined", json!({ "runs": { "kind": "unconstrained" }, "clocks": [] })),
            Step::FindHits => self.append(Event::WaypointsObserved { hits: Vec::new() }),
            Step::CheckOverconstraint(check) => {
                self.append(Event::AssumptionsExamined { check, conflict: None })
            }
            Step::CheckInduction => self.append(Event::InductionExamined(self.hunt.induction_question())),
            Step::End => self.append(Event::HuntEnded(self.hunt.final_conclusion())),
            other => panic!("no script leads to {other:?}"),
        }
    }

    fn end_turn(&mut self) {
        // A cancelled turn ends at once, and the budget's end wakes the hunt.
        let end = |id, ends: u64| if self.lanes.cancels(&self.hunt, id) { self.now_ms } else { ends };
        let turns = self.turns.iter().map(|(&id, &(began, ends))| (end(id, ends), id, began));
        let first = turns.min();
        if let Some((ends, step)) = self.checking.take_if(|it| first.is_none_or(|turn| it.0 <= turn.0)) {
            self.now_ms = ends;
            return self.take(step);
        }
        let (ends, id, began) = first.expect("it waits for no turn");
        let deadline =
            self.now_ms + self.hunt.deadline_ms().saturating_sub(self.hunt.elapsed_ms_at(self.now_ms));
        if self.hunt.stop.is_none() && deadline < ends {
            return self.now_ms = deadline;
        }
        self.turns.remove(&id);
        self.now_ms = ends;
        let (task, millis) = (&self.hunt[id], ends - began);
        let reply = (self.script)(&self.hunt, task);
        let (advanced, depth) = (matches!(reply, Reply::Working(true)), (task.spent_ms + millis) / 100);
        let mut turn = json!({ "task": id, "steps": 1, "millis": millis, "advanced": advanced, "depth": depth, "reach": 0 });
        let Work::Job(job) = &task.work else {
            return self.append_json("failure-explained", json!({ "turn": turn }));
        };
        let (outcome, traces) = match reply {
            _ if self.lanes.cancels(&self.hunt, id)
                && !(self.answers_though_cancelled && matches!(reply, Reply::Reaches(_))) =>
            {
                turn["halt"] = "cancelled".into();
                ("cancelled", json!([]))
            }
            Reply::Reaches(cycles) => {
                let (cycles, hash) = (self.hunt.first_cycle(job) + cycles, Hash::of(&id.0.to_le_bytes()));
                let fails = job.is_for_target();
                let property =
                    job.properties().first().filter(|_| fails && self.hunt.design.selection.is_for_all);
                (
                    "reached",
                    json!([{ "witness": hash, "cycles": cycles, "reaches_goal": true, "fails": fails, "property": property, "onward": cycles, "state": hash }]),
                )
            }
            Reply::Proves => {
                let hash = Hash::default();
                let run = json!({ "witness": hash, "cycles": 32, "reaches_goal": false, "fails": false, "onward": 32, "state": hash });
                let proof = json!({ "kind": "induction", "k": 1 });
                let end = json!({ "turn": turn, "outcome": "unreachable", "proof": proof, "unseen": [], "traces": [run], "unchecked": false, "rejected": [] });
                return self.append_json("job-ended", end);
            }
            Reply::Exhausts => {
                let proof = json!({ "kind": "exhaustion", "cycles": 99 });
                let end = json!({ "turn": turn, "outcome": "unreachable", "proof": proof, "traces": [], "unchecked": false, "rejected": [] });
                return self.append_json("job-ended", end);
            }
            Reply::Breaks => ("error", json!([])),
            _ if self.limits[id.0].total_ms.is_some_and(|total| task.spent_ms + millis >= total) => {
                ("timeout", json!([]))
            }
            Reply::Working(_) => return self.append_json("turn-ended", turn),
        };
        self.append_json(
            "job-ended",
            json!({ "turn": turn, "outcome": outcome, "traces": traces, "unchecked": false, "rejected": [] }),
        );
    }
}
