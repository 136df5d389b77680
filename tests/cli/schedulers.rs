//! Another scheduler needs no change to the fold, the schema or any reader of a ledger.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use cairn_frontend::{Request, Yosys};
use cairn_hunt::{Event, Evidence, Job, JobKind, PluginKind, StartId, TaskId, Work};
use cairn_runner::{Clock, LlmOptions, Options, PluginChoice, Watcher};
use cairn_scheduler::{Limits, Scheduler, Step};
use serde_json::{Value, json};

use crate::bench::{Bench, home};
use crate::formats::validator;

const COUNTER: &str = "module top #(LAST = 5) (input clk, input up);
  logic [15:0] count = 0;
  always @(posedge clk) count <= count + up;
  always @(posedge clk) a_last : assert (count != LAST);
endmodule";

/// Runs one bounded search. It has no lanes, and notes something else in their place.
#[derive(Default)]
struct OneSearch {
    is_in_turn: bool,
}

impl Scheduler for OneSearch {
    fn watch(&mut self, _: &Evidence, event: &Event) {
        self.is_in_turn =
            event.task().map_or(self.is_in_turn, |_| matches!(event, Event::TurnGranted { .. }));
    }

    fn next(&self, hunt: &Evidence) -> Step {
        let plugin = hunt.settings.plugins.iter().position(|it| it.kind == PluginKind::Exhaustive).unwrap();
        let work = Work::Job(Job::new(JobKind::Target { properties: vec![0] }, StartId::RESET));
        let notes = [("mood".into(), json!({ "is": "hopeful" }))].into_iter().collect();
        match (hunt.open_tasks().next(), hunt.unconfirmed) {
            _ if hunt.tasks.is_empty() => Step::Start { plugin, work, limits: Limits::default(), notes },
            _ if self.is_in_turn => Step::Wait,
            (Some((task, _)), _) => Step::Grant { task, millis: 6 },
            (_, Some(origin)) => Step::Confirm(origin),
            _ => Step::End,
        }
    }

    fn cancels(&self, hunt: &Evidence, _: TaskId) -> bool {
        hunt.stop.is_some()
    }
}

struct Silent;

impl Watcher for Silent {
    fn event(&mut self, _: &Evidence, _: &Event) -> Vec<String> {
        Vec::new()
    }
}

fn hunt_with_one_search(bench: &Bench, out: &str, last: &str, budget: Duration) {
    let request = Request {
        inputs: vec![bench.path("top.sv")],
        parameters: vec![("LAST".into(), last.into())],
        ..Request::default()
    };
    let design = cairn_frontend::elaborate(&request, &Yosys::Wasm { home: home() }, &mut |_| {}).unwrap();
    let (from, like, hints, baseline, necessity, seed, launch, approvers) = Default::default();
    let (plugins, llm, clock) = (PluginChoice::default(), LlmOptions::default(), Clock::Steps);
    let options = Options {
        home: home(),
        from,
        like,
        hints,
        plugins,
        baseline,
        budget,
        necessity,
        seed,
        jobs: 1,
        memory_mb: None,
        launch,
        approvers,
        llm,
        clock,
    };
    let (scheduler, stop) = (Box::new(OneSearch::default()), AtomicBool::new(false));
    cairn_runner::hunt(&design, &options, scheduler, &bench.path(out), &stop, &mut Silent).unwrap();
}

#[test]
fn the_ledger_of_a_trivial_scheduler_verifies_and_reports() {
    let bench = Bench::with_file("top.sv", COUNTER);
    hunt_with_one_search(&bench, "found", "5", Duration::from_secs(60));
    bench.cairn(&["report", "found"]).says(0, "a_last (top.sv:4) fails in cycle 5");
    bench.cairn(&["verify", "found"]).says(0, "The evidence holds.");
    let (fits, log) = (validator("event.schema.json"), bench.ok(&["log", "--json", "found"]));
    let events = Vec::from_iter(log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    events.iter().for_each(|event| fits(&json!({ "kind": event["kind"], "payload": event["payload"] })));
    let task = events[2]["payload"]["task"].as_object().unwrap();
    assert_eq!(Vec::from_iter(task.keys()), ["mood", "plugin", "work"]);
}

#[test]
fn the_default_scheduler_resumes_the_hunt_of_another() {
    let bench = Bench::with_file("top.sv", COUNTER);
    hunt_with_one_search(&bench, "stalled", "3000", Duration::from_millis(20));
    assert_eq!(bench.status("stalled")["reason"], "budget-spent");
    bench.cairn(&["resume", "stalled", "--budget", "60"]).says(1, "fails in cycle");
    bench.cairn(&["verify", "stalled"]).says(0, "The evidence holds.");
}

#[test]
fn on_the_step_clock_a_hunt_does_the_same_each_time() {
    let bench = Bench::with_fixture("timer_ring");
    let [first, second] = [(); 2].map(|()| {
        let hunt = bench
            .hunt(&[
                "cairn.toml",
                "--jobs",
                "2",
                "--backend",
                "bmc",
                "--backend",
                "climb",
                "--backend",
                "explore",
            ])
            .confirmed();
        (bench.events(&hunt, "task-started"), hunt.file("stimulus.csv"), hunt.result["elapsed_ms"].clone())
    });
    assert!(first.0.len() > 5 && first == second, "{first:?}\n{second:?}");
}
