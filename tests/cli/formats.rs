//! `ledger-schema` is true: its schemas, its golden ledger and its own verifier.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;

use crate::bench::{Bench, ROOT, Run};
use crate::fixing::reply;
use crate::forger::{Forger, runner};
use crate::models::server::Server;

fn published(name: &str) -> String {
    format!("{ROOT}/ledger-schema/{name}")
}

fn read(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(published(name)).unwrap()).unwrap()
}

/// A published schema leaves room for later fields. This build must have none that it does not describe.
fn close(schema: &mut Value, whole: &Value) {
    match schema {
        Value::Object(members) => {
            // A tagged variant has its tag beside a reference to its other fields.
            if let (Some(Value::String(pointer)), true) =
                (members.get("$ref").cloned(), members.contains_key("properties"))
            {
                let fields = whole.pointer(&pointer[1..]).unwrap()["properties"].as_object().unwrap();
                members["properties"].as_object_mut().unwrap().extend(fields.clone());
                members.remove("$ref");
            }
            members.values_mut().for_each(|member| close(member, whole));
            // A task has room for any notes of its scheduler.
            if members.contains_key("properties") && !members.contains_key("additionalProperties") {
                members.insert("additionalProperties".into(), false.into());
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| close(item, whole)),
        _ => {}
    }
}

pub fn validator(name: &str) -> impl Fn(&Value) + use<> {
    let (mut schema, mut schemas, mut compiler) = (read(name), boon::Schemas::new(), boon::Compiler::new());
    close(&mut schema, &read(name));
    compiler.add_resource("urn:schema", schema).unwrap();
    let index = compiler.compile("urn:schema", &mut schemas).unwrap();
    move |value| schemas.validate(value, index).unwrap_or_else(|error| panic!("{error:#}\nin {value}"))
}

#[test]
fn the_event_schema_is_that_of_the_code() {
    let due = cairn_hunt::event_schema();
    if std::env::var_os("CAIRN_WRITE_SCHEMA").is_some() {
        std::fs::write(published("event.schema.json"), format!("{due:#}\n")).unwrap();
    }
    assert!(read("event.schema.json") == due, "run this test with CAIRN_WRITE_SCHEMA=1");
}

#[test]
fn every_event_candidate_and_result_fits_its_schema() {
    let [event, candidate, result] =
        ["event", "candidate", "result"].map(|name| validator(&format!("{name}.schema.json")));
    let mut kinds = BTreeSet::new();
    let mut check = |bench: &Bench, dir: &str| {
        result(&bench.status(dir));
        for line in bench.ok(&["log", "--json", dir]).lines() {
            let line: Value = serde_json::from_str(line).unwrap();
            event(&serde_json::json!({ "kind": line["kind"], "payload": line["payload"] }));
            line["payload"]["offers"]
                .as_array()
                .into_iter()
                .flatten()
                .for_each(|it| candidate(&it["candidate"]));
            kinds.insert(line["kind"].as_str().unwrap().to_string());
        }
    };
    let bench = Bench::with_approver();
    let hunt = bench.eventful_hunt();
    check(&bench, hunt.dir());
    check(&bench, bench.revise(&hunt, &["--assume", "!up"]).dir());
    check(&bench, bench.hunt_with_approver(&["-P", "LIMIT=1000", "--budget", "0.1"]).dir());
    check(&bench, bench.hunt(&[&format!("{ROOT}/fixtures/timer_ring"), "--via", "1"]).dir());
    bench.write("run.csv", "rst,up,clear\n1,0,0\n0,1,0\n");
    check(
        &bench,
        bench.hunt_with_approver(&["--all", "--from", "run.csv", "--via", "up && clear && count == 1"]).dir(),
    );
    let flaky = bench.launcher("[ $number = 0 ] && exit 1");
    check(&bench, bench.hunt_with_approver(&["-P", "LIMIT=3", "--launcher", flaky]).dir());
    check(&bench, bench.hunt_with_approver(&["--depth", "3"]).dir());
    let bench = Bench::with_file("top.sv", crate::helpers::QUEUE);
    check(&bench, crate::helpers::hunt_with_weak_helpers(&bench).dir());
    let bench = Bench::new();
    check(&bench, crate::scale::hunt_with_an_endless_check(&bench).dir());
    let (bench, server) =
        (Bench::with_queue(), Server::scripted("openai", vec![reply(&[("top.sv", 1, "")])]));
    let hunt = bench.hunt_queue();
    bench.fix(&hunt, &server.flags());
    check(&bench, hunt.dir());
    assert_eq!(kinds, cairn_hunt::event_kinds().into_iter().collect());
}

/// All that `old` has, `new` has too.
fn assert_keeps(old: &Value, new: &Value, path: &str) {
    match (old, new) {
        (Value::Object(old), _) => {
            old.iter().for_each(|(key, old)| assert_keeps(old, &new[key], &format!("{path}.{key}")))
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).for_each(|(old, new)| assert_keeps(old, new, path));
        }
        _ => assert!(old == new || path == ".summary", "{path} was {old}, and is {new}"),
    }
}

#[test]
fn the_golden_ledger_verifies_and_reports_as_it_did() {
    let (bench, golden) = (Bench::new(), published("golden/1"));
    let (signers, checkpoint) = (format!("{golden}/signers"), format!("{golden}/checkpoint"));
    bench.ok(&["verify", &golden, "--trust", &signers, "--checkpoint", &checkpoint]);
    std::fs::copy(format!("{golden}/ledger.db"), bench.path("ledger.db")).unwrap();
    let result = serde_json::from_str(&bench.ok(&["report", ".", "--json"])).unwrap();
    assert_keeps(&read("golden/1/result.json"), &result, "");
    assert_eq!(
        std::fs::read(bench.path("stimulus.csv")).unwrap(),
        std::fs::read(format!("{golden}/stimulus.csv")).unwrap()
    );
    let log = bench.ok(&["log", "."]);
    assert_eq!(result["ledger"]["events"], log.lines().count());
    independent(&bench, &golden, &signers, &checkpoint).says(0, "hold");
}

#[test]
fn the_golden_ledger_with_two_clocks_claims_no_phase_that_its_model_lacks() {
    let bench = Bench::new();
    std::fs::copy(published("golden/1-clocks/ledger.db"), bench.path("ledger.db")).unwrap();
    bench.ok(&["verify", "."]);
    let result = serde_json::from_str(&bench.ok(&["report", ".", "--json"])).unwrap();
    assert_keeps(&read("golden/1-clocks/result.json"), &result, "");
    assert!(!bench.ok(&["status", "."]).contains("any phase"));
}

fn independent(bench: &Bench, dir: &str, signers: &str, checkpoint: &str) -> Run {
    let arguments = ["-B", &published("verify.py"), &format!("{dir}/ledger.db"), signers, checkpoint];
    Command::new("python3").args(arguments).current_dir(bench.path("")).output().unwrap().into()
}

#[test]
fn the_independent_verifier_agrees() {
    let bench = Bench::with_approver();
    let hunt = bench.eventful_hunt();
    independent(&bench, hunt.dir(), "signers", "kept").says(0, "hold");
    let forge = |fault: &str, checkpoint: &str, key, change: &dyn Fn(&mut Forger)| {
        let mut forger = Forger::of(&hunt);
        change(&mut forger);
        forger.write(&bench.path("forged"), key);
        independent(&bench, "forged", "signers", checkpoint).says(1, fault);
    };
    let lead = cairn_ledger::Key::load_or_create(&bench.path("lead")).unwrap();
    forge("checkpoint", "kept", runner(), &|it| drop(it.lines.pop()));
    forge("not trusted", "forged/checkpoint", lead, &|_| {});
    forge("not trusted", "forged/checkpoint", runner(), &|it| it.sign_decision(&runner()));
    forge("letter", "forged/checkpoint", runner(), &|it| {
        it.last("change-decided", |_| true).payload["reason"] = "x".into()
    });
    forge("another diff", "forged/checkpoint", runner(), &|it| it.lines[2].entry.time_ms += 1);
    forge("no blob", "forged/checkpoint", runner(), &|it| {
        it.last("failure-confirmed", |_| true).payload["witness"] = "0".repeat(64).into();
    });
}
