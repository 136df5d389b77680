//! Random settings, letters and answers. The fold refuses those that do not fit where they come.

use cairn_hunt::{
    Conflict, DeadEndCheck, DepthCheck, Elaboration, Event, Evidence, Hash, Offer, PluginKind, PluginRecord,
    Run, Runs, Settings, Vacuity,
};
use cairn_hunt::{TaskId, Work};
use fastrand::Rng;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub const APPROVER: &str = "approver";

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    rng.choice(choices).unwrap().clone()
}

/// `Some` in one case of so many.
fn seldom<T>(rng: &mut Rng, properties: u8, value: T) -> Option<T> {
    (rng.u8(..properties) == 0).then_some(value)
}

fn parse<T: DeserializeOwned>(json: Value) -> T {
    serde_json::from_value(json).unwrap()
}

fn event(kind: &str, payload: Value) -> Event {
    parse(json!({ "kind": kind, "payload": payload }))
}

pub fn settings(rng: &mut Rng, real: &Settings) -> Settings {
    let adviser = PluginRecord { kind: PluginKind::Adviser, ..real.plugins[0].clone() };
    let plugins = real.plugins.iter().cloned().chain([adviser]).filter(|_| rng.u8(..8) > 0).collect();
    let (run, baseline) = (run(rng), rng.u8(..8) == 0);
    Settings { run, baseline, plugins, approvers: vec![APPROVER.into()], ..real.clone() }
}

pub fn run(rng: &mut Rng) -> Run {
    let llm = json!({
        "model": { "api": "openai", "name": "model", "reply_tokens": 500, "is_structured": true, "options": "" },
        "context_tokens": 8000, "most_calls": pick(rng, &[1, 4, 50]), "most_tokens": 1_000_000,
        "timeout_ms": 1000, "waits": rng.bool(), "summarises": rng.bool(),
    });
    Run {
        budget_ms: pick(rng, &[1, 5000, 120_000]),
        jobs: rng.usize(1..5),
        launcher: seldom(rng, 5, "launcher".into()),
        necessity_ms: pick(rng, &[None, Some(0), Some(500)]),
        llm: (rng.u8(..3) > 0).then(|| parse(llm)),
        ..Run::default()
    }
}

pub fn design(rng: &mut Rng, real: &Elaboration) -> Elaboration {
    let usage = pick(rng, &["run", "snapshot", "towards", "like"]);
    let recording = parse(json!({ "file": real.sources[0], "usage": usage, "notes": [] }));
    let mut design = Elaboration { recording: seldom(rng, 3, recording), ..real.clone() };
    design.has_inferred_reset = rng.bool();
    design.selection.vacuity = pick(rng, &[Vacuity::Refused, Vacuity::Counted, Vacuity::Noted]);
    design
}

pub fn dead_ends(rng: &mut Rng) -> DeadEndCheck {
    let (cycles, conflict) = (rng.u32(..90), conflict(rng));
    let all = [
        Runs::Unconstrained,
        Runs::Loop { from: rng.u32(..40), cycles },
        Runs::Satisfiable { ways: Vec::new(), k: 1 },
        Runs::Long { cycles },
        Runs::Stuck { cycles },
        Runs::End { cycles: seldom(rng, 2, cycles), conflict },
    ];
    DeadEndCheck { runs: pick(rng, &all), clocks: Vec::new(), witness: None }
}

pub fn depth_check(rng: &mut Rng, hunt: &Evidence) -> DepthCheck {
    let untested = Vec::from_iter(seldom(rng, 2, 0));
    let all = [
        json!({ "kind": "holds", "cycles": hunt.design.selection.depth, "run": Hash::default(), "untested": untested }),
        json!({ "kind": "vacuous", "conflict": conflict(rng) }),
        json!({ "kind": "rejected", "reason": "a run reaches the goal" }),
    ];
    parse(pick(rng, &all))
}

fn offers(rng: &mut Rng) -> Vec<Offer> {
    let id = |rng: &mut Rng| format!("w{}", rng.u8(..12));
    let offer = |rng: &mut Rng| {
        let predicate =
            if rng.u8(..8) == 0 { "nonsense".into() } else { format!("age == {}", rng.u8(1..60)) };
        let mut candidate = json!({ "id": id(rng), "predicate": predicate });
        match rng.u8(..8) {
            0 | 1 => candidate["after"] = json!([id(rng)]),
            2 => candidate["within"] = rng.u8(1..40).into(),
            3 => candidate["holding"] = json!(["!a"]),
            4 => candidate["unreachable"] = true.into(),
            _ => {}
        }
        Offer::from(&candidate)
    };
    (0..rng.u8(..3)).map(|_| offer(rng)).collect()
}

fn llm_reply(rng: &mut Rng) -> Value {
    let trouble = json!({ "kind": pick(rng, &["cut-off", "too-long", "unavailable"]), "detail": "trouble" });
    let wishes = Vec::from_iter(seldom(rng, 4, json!({ "kind": "assume", "predicate": "!a" })));
    json!({
        "author": "model", "estimate": [3000, 100], "receipt": { "calls": 1 }, "trouble": seldom(rng, 6, trouble),
        "remarks": { "critique": "Words.", "wishes": wishes }, "miscited": [],
    })
}

pub fn hints(rng: &mut Rng) -> Event {
    let (llm_reply, is_inherited) = (llm_reply(rng), rng.u8(..4) == 0);
    event(
        "proposed",
        json!({ "offers": offers(rng), "counsel": seldom(rng, 3, llm_reply), "is_inherited": is_inherited }),
    )
}

pub fn request(rng: &mut Rng, hunt: &Evidence) -> Event {
    let mut design = Elaboration { revision: Hash::of(&hunt.events.to_le_bytes()), ..hunt.design.clone() };
    design.changes.push(parse(json!({ "kind": "blackbox", "module": "inner" })));
    if design.target.len() > 1 && rng.bool() {
        design.target.remove(rng.usize(..design.target.len()));
    }
    event(
        "change-requested",
        json!({ "parent": hunt.design.revision, "design": design, "diff": [], "reason": "" }),
    )
}

/// On one of the last requests, or else a request.
pub fn decision(rng: &mut Rng, hunt: &Evidence) -> Event {
    let back = rng.usize(1..=2);
    let Some((number, request_record, _)) = hunt.requests().nth(hunt.requests().count().saturating_sub(back))
    else {
        return request(rng, hunt);
    };
    let decision = json!({
        "request": number, "event": request_record.stamp.hash, "parent": request_record.request.parent,
        "revision": request_record.request.design.revision, "approved": rng.u8(..4) > 0, "reason": "",
    });
    event("change-decided", decision)
}

fn validation(rng: &mut Rng, first: u32, reaches_goal: bool, fails: bool) -> Value {
    let cycles = first + pick(rng, &[1, 2, 10, 40, 120]);
    let state = Hash::of(&[rng.u8(..)]);
    json!({ "witness": state, "cycles": cycles, "reaches_goal": reaches_goal, "fails": fails, "onward": cycles, "state": state })
}

pub fn imported(rng: &mut Rng, target: Option<Vec<usize>>) -> Event {
    let fails = rng.u8(..3) == 0;
    let trace = (rng.u8(..4) > 0).then(|| validation(rng, 0, fails, fails));
    let fault = trace.is_none().then_some("it does not fit");
    event("recording-read", json!({ "target": target, "notes": [], "trace": trace, "fault": fault }))
}

pub fn conflict(rng: &mut Rng) -> Option<Conflict> {
    let (cycle, until) = (seldom(rng, 2, 3), seldom(rng, 2, 9));
    rng.bool().then(|| Conflict { assumptions: vec!["m_on".into()], is_minimal: rng.bool(), cycle, until })
}

pub fn turn_end(rng: &mut Rng, hunt: &Evidence, id: TaskId, is_cancelled: bool) -> Event {
    let task = &hunt[id];
    let mut turn = json!({
        "task": id, "steps": rng.u8(..), "millis": pick(rng, &[1, 10, 400, 5000]), "advanced": rng.bool(),
        "depth": rng.u8(..50), "reach": rng.u8(..),
    });
    if !is_cancelled && rng.u8(..4) == 0 {
        return event("turn-ended", turn);
    }
    let halt = pick(rng, &["time", "overran", "lost"]);
    turn["halt"] = json!(if is_cancelled { Some("cancelled") } else { seldom(rng, 4, halt) });
    let fault = seldom(rng, 12, "it broke");
    match task.work {
        Work::Job(_) => job_end(rng, hunt, id, turn),
        Work::Analysis { .. } => {
            let findings = Vec::from_iter(seldom(rng, 2, json!({ "kind": "gap", "legs": [] })));
            event("analysis-ended", json!({ "turn": turn, "findings": findings, "fault": fault }))
        }
        Work::Proposal { .. } => {
            let llm_reply = (hunt.plugin_of(task).kind == PluginKind::Adviser).then(|| llm_reply(rng));
            event(
                "proposed",
                json!({ "turn": turn, "offers": offers(rng), "counsel": llm_reply, "fault": fault }),
            )
        }
        Work::Explanation { .. } => {
            let story = json!({ "story": [{ "first": 0, "last": 0, "text": "It starts." }] });
            event(
                "failure-explained",
                json!({ "turn": turn, "explanation": fault.is_none().then_some(story), "fault": fault }),
            )
        }
    }
}

fn job_end(rng: &mut Rng, hunt: &Evidence, id: TaskId, turn: Value) -> Event {
    let (job, first) = (hunt.job(id), hunt.first_cycle(hunt.job(id)));
    let mut end = json!({ "turn": turn, "unchecked": rng.u8(..20) == 0, "traces": [], "rejected": [] });
    let can_fail = job.question().is_none()
        && job.properties().iter().all(|&it| hunt.properties[it].counterexample.is_none());
    // A hunt that settles at once has few events.
    let outcome = match rng.u8(..if job.is_for_target() { 24 } else { 6 }) {
        0 | 1 if can_fail || !job.is_for_target() => {
            let fails = job.is_for_target() || can_fail && rng.u8(..12) == 0;
            end["traces"] = json!([validation(rng, first, true, fails)]);
            "reached"
        }
        2 => {
            let induction = json!({ "kind": "induction", "k": 1, "helpers": rng.u8(..2) });
            let (exhaustion, never_enabled) =
                (json!({ "kind": "exhaustion", "cycles": 9 }), json!({ "kind": "dormant", "k": 1 }));
            end["proof"] = pick(rng, &[induction.clone(), induction, exhaustion, never_enabled]);
            end["dormant"] = job.properties().iter().copied().filter(|_| rng.u8(..4) == 0).collect();
            end["unseen"] = (0..hunt.design.target.len()).filter(|_| rng.bool()).collect();
            pick(rng, &["unreachable", "vacuous"])
        }
        _ => {
            let furthest = validation(rng, first, false, false);
            end["traces"] = Value::from_iter(seldom(rng, 2, furthest));
            end["rejected"] = Value::from_iter(seldom(rng, 12, json!({ "reason": "it is wrong" })));
            pick(
                rng,
                &[
                    "timeout",
                    "timeout",
                    "unreached-within-bound",
                    "unreachable",
                    "unknown",
                    "cancelled",
                    "error",
                ],
            )
        }
    };
    end["outcome"] = outcome.into();
    event("job-ended", end)
}

/// With one number changed. What the kernel checks again whenever a ledger is opened stays as it is.
pub fn altered(rng: &mut Rng, event: Event) -> Event {
    fn numbers(json: &mut Value) -> Vec<&mut Value> {
        match json {
            Value::Number(_) => vec![json],
            Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
            Value::Object(fields) => fields.values_mut().flat_map(numbers).collect(),
            _ => Vec::new(),
        }
    }
    let mut json = serde_json::to_value(&event).unwrap();
    if let Some(number) = rng.choice(numbers(&mut json)) {
        *number = pick(rng, &[0, 1, 2, 3, 7, 300]).into();
    }
    if matches!(event, Event::FailureConfirmed(_)) { event } else { parse(json) }
}

/// An event of `cairn fix`.
pub fn patch(rng: &mut Rng, hunt: &Evidence) -> Event {
    let (counterexample, blob) = (rng.usize(..2), Hash::of(&[rng.u8(..3)]));
    let tests = ["gate", "old-trace", "nearby-runs", "activity", "fresh-hunt"];
    let tests = tests[..pick(rng, &[0, 2, 5, 5])]
        .iter()
        .map(|it| json!({ "test": it, "holds": true, "detail": "<so>" }));
    let asked =
        hunt.patches.requests.last().map(|it| json!({ "kind": "model", "event": it.0, "rationale": "" }));
    let model =
        json!({ "api": "openai", "name": "m", "reply_tokens": 1, "is_structured": true, "options": "{}" });
    let (kind, mut payload) = match rng.u8(..3) {
        0 => ("patch-search-ended", json!({ "modules": ["top"], "candidates": 1, "millis": 1, "build": "" })),
        1 => {
            let allowance = json!({ "model": model, "context_tokens": 1, "most_calls": 1, "most_tokens": 1, "timeout_ms": 1, "waits": false });
            (
                "patches-asked",
                json!({ "allowance": allowance, "context": blob, "llm_reply": cairn_hunt::LlmReply::default() }),
            )
        }
        _ => {
            let (origin, status) = (
                asked.unwrap_or(json!({ "kind": "templates", "names": [] })),
                pick(rng, &["survives", "inconclusive", "refuted"]),
            );
            let lines = Vec::from_iter(seldom(rng, 2, json!({ "file": "top.sv", "line": 1 })));
            (
                "patch-tried",
                json!({ "diff": blob, "lines": lines, "origin": origin, "status": status, "tests": Value::from_iter(tests), "cost": 1 }),
            )
        }
    };
    payload["counterexample"] = counterexample.into();
    event(kind, payload)
}
