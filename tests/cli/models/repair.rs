//! The loop: a model proposes, hears what came of it, and repairs. The search goes on while it thinks.

use std::process::Stdio;

use serde_json::{Value, json};

use super::server::{APIS, Reply, Request, Server};
use super::{UNAIDED, nearly, plan};
use crate::bench::Bench;
use crate::icarus;
use crate::small::{COUNTER, rtl};

/// It repairs only what the feedback tells it to.
fn learner(number: usize, request: &Request) -> Reply {
    let (feedback, mut good) = (request.feedback(), nearly());
    let candidates = if number == 0 {
        good["predicate"] = "cuont == LIMIT - 2".into();
        json!([good, { "id": "hopeless", "predicate": "stuck" }])
    } else {
        let why = feedback.iter().find(|it| it["id"] == "nearly").unwrap()["why"].as_str().unwrap();
        let meant = why.split_once("did you mean `").unwrap().1.split('`').next().unwrap();
        let missed = feedback.iter().find(|it| it["goal"] == "hopeless").unwrap();
        assert!(missed["outcome"] == "unreachable" && missed["from"] == "reset", "{missed}");
        good["predicate"] = format!("{meant} == LIMIT - 2").into();
        good["after"] = json!(["half"]);
        json!([good, { "id": "half", "predicate": "count == LIMIT / 2", "measure": ["LIMIT - count"] }])
    };
    Reply::Says(json!({ "critique": "Count up.", "candidates": candidates }).to_string())
}

#[test]
fn a_misspelt_signal_and_an_unreachable_waypoint_are_repaired_through_the_feedback() {
    for api in APIS {
        let (bench, server) = (Bench::with_file("top.sv", COUNTER), Server::start(api, learner));
        let hunt = bench.hunt_with(&server, &["-P", "LIMIT=3000"]).confirmed();
        icarus::fails_on_last_row(&bench, &hunt);
        assert_eq!(hunt.waypoint("nearly")["rejection"]["objection"], "unresolved");
        assert_eq!(hunt.waypoint("hopeless")["status"], "refuted");
        let repaired = hunt.waypoint("nearly.2");
        assert!(repaired["role"] == "guided" && repaired["after"] == json!(["half"]), "{repaired}");
        assert_eq!(repaired["provenance"]["model"], "scripted");
        let model = &hunt.result["model"];
        assert_eq!([&model["calls"], &model["prompt_tokens"], &model["reply_tokens"]], [2, 3000, 200]);
        assert!(
            hunt.replies()[1]["served_by"] == "scripted-1" && hunt.replies()[1]["template"] == "waypoints-4"
        );
        crate::formats::validator("result.schema.json")(&hunt.result);

        let sent = server.requests().remove(1);
        drop(server);
        let (path, schema) = match api {
            "openai" => ("/v1/chat/completions", &sent.body["response_format"]["json_schema"]["schema"]),
            _ => ("/v1/messages", &sent.body["output_config"]["format"]["schema"]),
        };
        assert!(sent.path == path && sent.body["model"] == "scripted");
        assert_eq!(sent.headers.contains_key("anthropic-version"), api == "anthropic");
        is_the_strict_form_of_the_published_schema(&schema["properties"]["candidates"]["items"]);
        let recorded = bench.ok(&["context", hunt.dir(), "--event", &hunt.replies()[1]["event"].to_string()]);
        assert!(recorded.starts_with(&sent.prompt()) && recorded.contains("scripted-1"), "{recorded}");
        if api == "openai" {
            bench.replays(&hunt);
        }
    }
}

fn is_the_strict_form_of_the_published_schema(schema: &Value) {
    let published: Value =
        serde_json::from_str(include_str!("../../../ledger-schema/candidate.schema.json")).unwrap();
    let fields = |schema: &Value| Vec::from_iter(schema["properties"].as_object().unwrap().keys().cloned());
    let mut required: Vec<String> = serde_json::from_value(schema["required"].clone()).unwrap();
    required.sort();
    // An LLM states a helper as its `invariant`.
    let published = Vec::from_iter(fields(&published).into_iter().filter(|it| it != "unreachable"));
    assert!(fields(schema) == published && required == fields(schema));
}

#[test]
fn a_nearest_miss_and_what_is_missing_go_back_to_the_model() {
    let held =
        json!([{ "id": "held", "predicate": "count == 900", "measure": "~count", "holding": "count < 300" }]);
    let server = Server::scripted("openai", vec![Reply::Says(held.to_string()), Reply::Says(plan())]);
    Bench::with_file("top.sv", COUNTER).hunt_with(&server, &["-P", "LIMIT=3000"]).confirmed();
    let feedback = server.requests()[1].feedback();
    let miss = feedback.iter().find(|it| it["goal"] == "held").unwrap();
    assert!(miss["end"]["moved"].as_str().is_some_and(|it| it.contains("count=")), "{miss}");
    let gap = feedback.iter().find(|it| it["goal"] == "the target" && it["from"] == "reset").unwrap();
    assert!(gap["missing"][0].as_str().is_some_and(|it| it.starts_with("count from")), "{gap}");
}

#[test]
fn a_model_that_never_answers_holds_up_neither_the_one_worker_nor_the_end() {
    let (bench, server) =
        (Bench::with_file("top.sv", COUNTER), Server::scripted("openai", vec![Reply::Silent]));
    let more = ["-P", "LIMIT=30000", "--jobs", "1", "--model-timeout", "3600", "--budget", "300"];
    let arguments = [&["hunt", "--out", "out"][..], &rtl(&UNAIDED), &server.flags(), &more].concat();
    let mut running = bench.command(&arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while server.requests().is_empty() {
        assert!(running.try_wait().unwrap().is_none(), "the hunt has ended with no question");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    bench.write("hint.json", &nearly().to_string());
    bench.ok(&["propose", "out", "--waypoints", "hint.json"]);
    assert_eq!(running.wait().unwrap().code(), Some(1));
    let result = bench.status("out");
    assert!(result["model"]["replies"][0]["cancelled"] == true && result["waypoints"][0]["role"] == "guided");
    let event = result["model"]["replies"][0]["event"].to_string();
    assert!(bench.ok(&["context", "out", "--event", &event]).contains("abandoned"));
    if crate::bench::is_long() {
        bench.ok(&["replay", "out"]);
    }
}

#[test]
fn a_blocking_assumption_and_the_logic_that_it_asked_for_go_back_to_the_model() {
    let design = COUNTER.replace("rst && stuck && up;", "rst && (stuck || up && clear);");
    let flags = ["-P", "LIMIT=3000", "--backend", "induction"];
    let reply = json!({ "candidates": [{ "id": "both", "predicate": "stuck" }], "inspect": ["slow"] });
    let server = Server::scripted("openai", vec![Reply::Says(reply.to_string()), Reply::Says(plan())]);
    Bench::with_file("top.sv", &design).hunt_with(&server, &flags).confirmed();
    let [first, second] = [0, 1].map(|number| server.requests().remove(number));
    let blames = |it: &Value| it["blocked"].as_str().is_some_and(|it| it.contains("m_one_at_a_time blocks"));
    assert!(second.feedback().iter().any(blames), "{}", second.prompt());
    let lists_it = |request: &Request| request.prompt().lines().any(|line| line.starts_with("slow"));
    assert!(!lists_it(&first) && lists_it(&second), "{}", second.prompt());
}

#[test]
fn every_candidate_of_the_model_s_own_comes_back_in_the_smallest_prompt() {
    let candidate = |it| json!({ "id": format!("try-{it}"), "predicate": format!("nothing_{it} == 1") });
    let many = Value::from_iter((10..40).map(candidate));
    let server = Server::scripted("openai", vec![Reply::Says(many.to_string()), Reply::Says(plan())]);
    let flags = ["-P", "LIMIT=3000", "--context-tokens", "2000"];
    let hunt = Bench::with_file("top.sv", COUNTER).hunt_with(&server, &flags).confirmed();
    let (prompt, ids) =
        (server.requests()[1].prompt(), hunt.waypoints().iter().map(|it| it["id"].to_string()));
    let own = Vec::from_iter(ids.filter(|id| id.contains("try-")));
    assert!(own.len() > 10 && own.iter().all(|id| prompt.contains(id)), "{prompt}");
}

#[test]
fn a_climb_that_is_stuck_says_so_with_its_signed_measure_and_its_wide_registers() {
    let design = COUNTER
        .replace("  logic stuck;", "  logic stuck;\n  logic [199:0] marks;")
        .replace(
            "    slow <=",
            "    marks <= rst ? '0 : marks | 200'(count[6:0] == 100) << 150;\n    slow <=",
        )
        .replace("count != LIMIT", "count != LIMIT || marks == 0");
    let held = json!([{ "id": "held", "predicate": "count == 900", "measure": "-int'(count)", "holding": "count < 300" }]);
    let server = Server::scripted("openai", vec![Reply::Says(held.to_string()), Reply::Says(plan())]);
    Bench::with_file("top.sv", &design).hunt_with(&server, &["-P", "LIMIT=3000"]).confirmed();
    let feedback = server.requests()[1].feedback();
    let miss = feedback.iter().find(|it| it["goal"] == "held").unwrap();
    assert!(miss["climb"] == "stuck" && miss["end"]["measure"] == json!(["-298"]), "{miss}");
    assert!(
        miss["end"]["moved"].as_str().unwrap().contains("marks=(1 of 200 bits set between bits 150 and 150)")
    );
}
