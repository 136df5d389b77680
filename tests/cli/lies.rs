//! A ledger that is properly signed and false fails too.

use cairn_ledger::Key;
use serde_json::{Value, json};

use crate::bench::{Bench, Hunt};
use crate::forger::{Forger, runner};
use crate::people::FEW_PLUGINS;
use crate::small::{btor2_in_full, register, rtl};

fn any(_: &Value) -> bool {
    true
}

fn arrives(end: &Value) -> bool {
    end["outcome"] == "reached" && end["traces"][0]["fails"] == false
}

#[test]
fn a_status_or_verdict_with_no_trace() {
    let bench = Bench::with_approver();
    let flags = ["--via", "count == 30", "--via", "stuck", "--necessity", "0"];
    let forger = Forger::of(&bench.hunt_with_approver(&flags).confirmed());
    forger.write(&bench.path("same"), runner());
    bench.ok(&["verify", "same"]);

    forger.is_caught(&bench, "verify", "its outcome and its traces disagree", |it| {
        it.last("job-ended", arrives).payload["traces"] = json!([]);
    });
    forger.is_caught(&bench, "verify", "has no blob", |it| {
        it.last("job-ended", arrives).payload["traces"][0]["witness"] = "0".repeat(64).into();
    });
    forger.is_caught(&bench, "verify", "does not end as it says", |it| {
        let witness = it.last("job-ended", arrives).payload["traces"][0]["witness"].clone();
        let idle = it.edit(&witness, |text| text.replace("\n0 1\n", "\n"));
        it.last("job-ended", arrives).payload["traces"][0]["witness"] = idle;
    });
    forger.is_caught(&bench, "verify", "not on the failing trace", |it| {
        it.last("waypoints-observed", any).payload["sightings"][0]["waypoint"] = 1.into();
    });
    forger.is_caught(&bench, "verify", "left unconfirmed", |it| {
        it.lines.retain(|line| !["failure-confirmed", "waypoints-observed"].contains(&&line.entry.kind[..]));
        it.last("hunt-ended", any).payload =
            json!({ "verdict": "inconclusive", "reason": "nothing-left-to-try" });
    });
    forger.is_caught(&bench, "verify", "leaves out what it comes after", |it| {
        it.last("gated", any).payload["ruling"]["after"] = json!([]);
    });
    forger.is_caught(&bench, "verify", "it may come too late", |it| {
        it.lines[2].payload["offers"][0]["candidate"]["within"] = 2.into();
    });
    forger.is_caught(&bench, "verify", "its verdict does not follow", |it| {
        it.last("hunt-ended", any).payload = json!({ "verdict": "proved", "reason": "certificate-checked" });
    });
}

#[test]
fn a_trace_that_breaks_an_assumption() {
    let bench = Bench::with_file("count.btor2", &btor2_in_full(1));
    let forger = Forger::of(&bench.hunt(&["count.btor2", "--baseline"]).confirmed());
    for (kind, place) in [("job-ended", "/traces/0/witness"), ("failure-confirmed", "/witness")] {
        forger.is_caught(&bench, "verify", "breaks", |it| {
            let witness = it.last(kind, any).payload.pointer(place).unwrap().clone();
            let poisoned = it.edit(&witness, |text| text.replace("@14\n", "@14\n2 1\n"));
            *it.last(kind, any).payload.pointer_mut(place).unwrap() = poisoned;
        });
    }
}

#[test]
fn a_proof_that_is_wrong_or_vacuous() {
    let proves = |end: &Value| !end["proof"].is_null();
    let bench = Bench::with_file("top.sv", &register("r & in", "a : assert (r == 0);"));
    let forger = Forger::of(&bench.hunt(&rtl(&["--baseline"])).ended("proved", "certificate-checked"));
    forger.is_caught(&bench, "verify", "the certificate is wrong", |it| {
        it.last("job-ended", proves).payload["proof"]["k"] = 0.into();
    });
    forger.is_caught(&bench, "verify", "no such target", |it| {
        it.last("job-ended", proves).payload["unseen"] = json!([7]);
    });

    bench.write("top.sv", &register("r & in", "if (r != 0) a : assert (in == 0);"));
    let forger = Forger::of(&bench.hunt(&rtl(&["--baseline"])).ended("inconclusive", "vacuous"));
    forger.is_caught(&bench, "verify", "its certificate shows something else", |it| {
        let end = &mut it.last("job-ended", proves).payload;
        (end["proof"]["kind"], end["outcome"]) = ("induction".into(), "unreachable".into());
    });
}

#[test]
fn an_approval_that_is_not_the_approvers_or_not_of_this_diff() {
    let bench = Bench::with_approver();
    let (other, forger) = (Forger::of(&bench.eventful_hunt()), Forger::of(&bench.eventful_hunt()));
    let key = |name| Key::load_or_create(&bench.path(name)).unwrap();
    let caught = |fault, change: &dyn Fn(&mut Forger)| forger.is_caught(&bench, "verify", fault, change);

    caught("signed by the runner's key", &|it| it.sign_decision(&runner()));
    caught("no approver's of this hunt", &|it| it.sign_decision(&key("stranger")));
    caught("no approver has signed it", &|it| it.last("change-decided", any).entry.letter = None);
    caught("not what the author of its letter signed", &|it| {
        it.last("change-decided", |decision| decision["approved"] == false).payload["approved"] = true.into();
    });
    caught("for another hunt", &|it| {
        *it.last("change-decided", any) = other.clone().last("change-decided", any).clone()
    });
    caught("for another diff", &|it| {
        let request = it.last("change-requested", any);
        (request.payload["diff"], request.entry.letter) = (json!(["+ nothing much"]), None);
    });
    caught("for another diff", &|it| {
        let rejected = it.last("change-decided", |decision| decision["approved"] == false).payload.clone();
        it.last("change-decided", any).payload["revision"] = rejected["revision"].clone();
        it.sign_decision(&key("lead"));
    });
    caught("that request is not approved", &|it| it.lines.retain(|line| line.payload["approved"] != true));
    caught("its runner's key is an approver's", &|it| {
        it.lines.truncate(2);
        it.lines[0].payload["approvers"] = json!([runner().public()]);
    });
}

#[test]
fn an_approver_is_not_shown_one_diff_to_sign_another() {
    let bench = Bench::with_approver();
    let hunt = bench.hunt_with_approver(&["-P", "LIMIT=3"]);
    bench.ok(&["propose", hunt.dir(), "--assume", "!up"]);
    let mut forger = Forger::of(&hunt);
    let request = forger.last("change-requested", any);
    (request.payload["diff"], request.entry.letter) = (json!(["+ assumption change #1: !clear"]), None);
    forger.write(&bench.path("forged"), runner());
    bench.cairn(&["approve", "forged", "1", "--key", "lead"]).says(2, "is not what its changes give");
}

#[test]
fn a_model_doctored_after_elaboration_passes_verify_and_fails_replay() {
    let bench = Bench::with_file("top.sv", &register("r & in", "a : assert (r == 0);"));
    let forger = Forger::of(&bench.hunt(&rtl(&FEW_PLUGINS)).ended("proved", "certificate-checked"));
    // The proof is true of the model, and the sources have a bug.
    let result = forger.is_caught(&bench, "replay", "design-elaborated", |it| {
        let source = it.lines[1].payload["sources"][0]["bytes"].clone();
        it.lines[1].payload["sources"][0]["bytes"] =
            it.edit(&source, |text| text.replace("r & in", "r | in"));
    });
    assert_eq!(result["difference"]["field"], "payload.revision");
    bench.ok(&["verify", "forged"]);

    let mut passed_off = forger.clone();
    passed_off.lines[1].payload["sources"][0]["is_copy"] = true.into();
    passed_off.write(&bench.path("forged"), runner());
    bench.write("top.sv", "");
    bench.cairn(&["verify", "forged", "--sources", "."]).says(1, "top.sv has changed");
}

#[test]
fn a_changed_plugin_result_is_pinpointed() {
    let bench = Bench::with_fixture("timer_ring");
    let mut forger = Forger::of(&bench.hunt(&["cairn.toml"]).confirmed());
    let offers: fn(&Value) -> bool = |proposal| proposal["offers"][0].is_object();
    let changes = [
        ("proposed", offers, "/offers/0/candidate/rationale", Value::from("Trust me."), "propose-structure"),
        ("job-ended", |end| end["turn"]["task"] == 0, "/turn/depth", 2999.into(), "backend-bmc"),
    ];
    for (kind, is_wanted, place, value, plugin) in changes {
        let number = forger.last(kind, is_wanted).entry.number;
        let result = forger.is_caught(&bench, "replay", "differs", |it| {
            *it.last(kind, is_wanted).payload.pointer_mut(place).unwrap() = value.clone();
        });
        let (difference, field) = (&result["difference"], place.replace("/0", "[0]").replace('/', "."));
        assert_eq!((&difference["event"], &difference["plugin"]), (&number.into(), &plugin.into()));
        assert_eq!(difference["field"], format!("payload{field}"));
        assert_eq!(difference["recorded"], value.to_string());
    }

    let mut later = forger.clone();
    later.lines[0].payload["run"]["build"] = "another".into();
    later.last("proposed", offers).payload["offers"][0]["candidate"]["rationale"] = "Other words.".into();
    later.write(&bench.path("later"), runner());
    bench.cairn(&["replay", "later"]).says(2, "no evidence of tampering");
}

#[test]
fn a_retrial_that_the_kernel_does_not_bear_out() {
    let bench = Bench::with_approver();
    let hunt = bench.hunt_with_approver(&["-P", "LIMIT=20", "--budget", "0.001"]);
    let forger = Forger::of(&bench.revise(&hunt, &["--cut", "slow"]).confirmed());
    forger.is_caught(&bench, "verify", "fails on the original revision too", |it| {
        it.last("failure-retried", |retrial| retrial["kind"] == "fails").payload =
            json!({ "kind": "passes", "reason": "no assertion of the target fails" });
    });

    // The original does fail, but not on this trace.
    let hunt = bench.hunt_with_approver(&["-P", "LIMIT=20"]).confirmed();
    let forger = Forger::of(&bench.revise(&hunt, &["--assert", "a_below_limit=count != 5"]).confirmed());
    forger.is_caught(&bench, "verify", "on the original revision, no assertion", |it| {
        let first = it.lines.iter().find(|line| line.entry.kind == "failure-confirmed").unwrap();
        let mut retrial = first.payload.clone();
        retrial["kind"] = "fails".into();
        it.last("failure-retried", |retrial| retrial["kind"] == "passes").payload = retrial;
    });
}

#[test]
fn an_earlier_stimulus_that_does_something_else() {
    let bench = Bench::with_approver();
    let like = |hunt: &Hunt| {
        let flags = ["--like", hunt.dir(), "-P", "LIMIT=20"];
        let mut forger = Forger::of(&bench.hunt_with_approver(&flags).confirmed());
        forger.lines.truncate(3);
        forger
    };
    let failing = like(&bench.hunt_with_approver(&["-P", "LIMIT=20"]));
    let mut passing = like(&bench.hunt_with_approver(&["-P", "LIMIT=5"]));
    passing.write(&bench.path("honest"), runner());
    bench.cairn(&["verify", "honest"]).says(0, "no longer reaches the target");

    let fault = "the run in stimulus.csv does something else";
    failing.is_caught(&bench, "verify", fault, |it| {
        let reading = &mut it.last("recording-read", |reading| reading["trace"]["fails"] == true).payload;
        (reading["trace"], reading["fault"]) = (Value::Null, "it breaks an assumption".into());
    });
    // This trace holds, and is of another stimulus.
    failing.is_caught(&bench, "verify", fault, |it| {
        *it.last("recording-read", any) = passing.last("recording-read", any).clone();
        it.blobs.extend(passing.blobs.clone());
    });
}

/// A ledger in `forged` whose certificate is true, and asks whether multiplication distributes.
fn with_endless_certificate() -> Bench {
    let checks = "a : assert (r == 0); b : assert (p * (q + in) == p * q + p * in);";
    let text = register("r & in", checks).replace("logic [31:0] in", "logic [31:0] in, p, q");
    let bench = Bench::with_file("top.sv", &text);
    let hunt = bench.hunt(&rtl(&["--baseline", "--assertion", "a"])).ended("proved", "certificate-checked");
    let mut forger = Forger::of(&hunt);
    forger.lines[1].payload["target"] = json!(["a", "b"]);
    for line in forger.lines.iter_mut().filter(|line| line.entry.kind == "job-ended") {
        (line.payload["unseen"], line.payload["turn"]["millis"]) = (Value::Null, 1.into());
    }
    forger.write(&bench.path("forged"), runner());
    bench.ok(&["verify", hunt.dir(), "--certificate-budget", "600"]);
    bench
}

#[test]
fn a_certificate_that_outlasts_its_budget_is_neither_verified_nor_false() {
    let run = with_endless_certificate().cairn(&["verify", "forged", "--certificate-budget", "0.2"]);
    run.says(2, "is not verified");
    assert!(run.stdout.is_empty() && !run.stderr.contains("false"), "{}{}", run.stdout, run.stderr);
}

#[test]
#[ignore = "slow"]
fn an_endless_certificate_ends_with_no_option() {
    let bench = with_endless_certificate();
    for command in ["verify", "resume"] {
        bench.cairn(&[command, "forged"]).says(2, "is not verified");
    }
}
