//! All that goes wrong with real servers. The hunt says so, and finds the bug all the same.

use serde_json::{Value, json};

use super::server::{APIS, Reply, Server};
use super::{nearly, plan};
use crate::bench::{Bench, Hunt};
use crate::small::COUNTER;

const NOW: &str = "Retry-After: 0\r\n";

pub fn hunt(bench: &Bench, api: &'static str, replies: Vec<Reply>, more: &[&str]) -> (Hunt, Server) {
    let server = Server::scripted(api, replies);
    (bench.hunt_with(&server, &[&["-P", "LIMIT=900"], more].concat()).confirmed(), server)
}

/// The pause that the plugin asked for before each call of the first question.
pub fn pauses(bench: &Bench, hunt: &Hunt) -> Vec<u64> {
    let sent =
        bench.ok(&["context", hunt.dir(), "--json", "--event", &hunt.replies()[0]["event"].to_string()]);
    let sent: Value = serde_json::from_str(&sent).unwrap();
    sent["calls"]
        .as_array()
        .unwrap()
        .iter()
        .map(|call| call["request"]["delay_ms"].as_u64().unwrap())
        .collect()
}

#[test]
fn a_busy_server_is_asked_again_when_it_says() {
    let bench = Bench::with_file("top.sv", COUNTER);
    for (api, overloaded) in APIS.into_iter().zip([503, 529]) {
        let replies = vec![
            Reply::error(429, "Retry-After: 1\r\n", "slow down"),
            Reply::error(overloaded, "Retry-After: Sun, 06 Nov 1994 08:49:37 GMT\r\n", "busy"),
            Reply::Raw(500, "retry-after-ms: 30\r\n".into(), "<html>".into()),
            Reply::Says(plan()),
        ];
        let (hunt, _) = hunt(&bench, api, replies, &[]);
        assert_eq!(pauses(&bench, &hunt), [0, 1000, 0, 30]);
        assert!(hunt.waypoint("nearly")["role"] == "guided" && hunt.result["model"]["calls"] == 4);
    }
}

#[test]
fn a_timeout_and_a_lost_connection_are_tried_again_and_then_given_up() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let replies = vec![Reply::HangsUp, Reply::Silent];
    let (hunt, _) = hunt(&bench, "openai", replies, &["--model-timeout", "0.3", "--most-calls", "2"]);
    assert_eq!(pauses(&bench, &hunt), [0, 500]);
    hunt.run.says(1, "the call timed out (attempt 2)");
    hunt.run.says(1, "the hunt goes on without asking the model again");
}

#[test]
fn a_fault_that_lasts_ends_the_questions_and_not_the_hunt() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let broke = json!({ "error": { "code": "insufficient_quota", "message": "no credit" } }).to_string();
    for (api, reply, calls, words) in [
        ("anthropic", Reply::error(500, NOW, "broken"), 4, "answers 500: \"broken\" (attempt 4)"),
        ("anthropic", Reply::error(404, "", "no such model"), 1, "no such model"),
        ("openai", Reply::error(429, "Retry-After: 3600\r\n", "later"), 1, "asks for a pause of 3600 s"),
        ("openai", Reply::Raw(429, NOW.into(), broke), 1, "no credit"),
        ("openai", Reply::Raw(200, String::new(), "<html>".into()), 1, "none of this API"),
    ] {
        let (hunt, server) = hunt(&bench, api, vec![reply], &[]);
        hunt.run.says(1, words);
        assert_eq!(
            (server.requests().len(), &hunt.result["model"]["silence"]),
            (calls, &json!("unavailable"))
        );
        assert!(hunt.file("report.md").contains("It was asked no more"));
    }
}

#[test]
fn a_refusal_and_mere_prose_are_passed_over_and_json_is_found_in_prose() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let draft = json!({ "candidates": [{ "id": "draft", "predicate": "count == 1" }] });
    let wrapped = format!(
        "<think>{draft}</think>Take {{count[3:0], up}} or [1, 2]:\n```json\n{}\n```\nGood luck!",
        plan()
    );
    for api in APIS {
        let replies = vec![Reply::Refuses, Reply::Says("It is {hard}.".into()), Reply::Says(wrapped.clone())];
        let (hunt, server) = hunt(&bench, api, replies, &[]);
        assert_eq!(hunt.troubles(), ["refused", "unreadable", "none"]);
        assert!(hunt.waypoints().len() == 1 && hunt.waypoint("nearly")["role"] == "guided");
        assert!(server.requests()[2].prompt().contains("wrote no candidates as JSON"));
    }
    let (hunt, server) = hunt(&bench, "openai", vec![Reply::Refuses], &[]);
    assert!(server.requests().len() == 3 && hunt.result["model"]["silence"] == "no-candidates");
}

#[test]
fn the_whole_candidates_of_a_reply_that_is_cut_off_still_count() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let cut =
        format!(r#"{{"critique": "x", "candidates": [{}, {{"id": "lost", "predicate": "count =="#, nearly());
    for api in APIS {
        let (hunt, _) = hunt(&bench, api, vec![Reply::CutOff(cut.clone())], &[]);
        assert!(hunt.troubles()[0] == "cut-off" && hunt.replies()[0]["candidates"] == 1);
        assert_eq!(hunt.waypoint("nearly")["role"], "guided");
    }
}

#[test]
fn a_prompt_that_is_too_long_shrinks_until_it_fits_or_is_of_no_use() {
    let remarks: String =
        (0..150).map(|line| format!("// Remark number {line} is about nothing much at all.\n")).collect();
    let bench = Bench::with_file("top.sv", &(COUNTER.to_string() + &remarks));
    let openai = json!({ "error": { "code": "context_length_exceeded", "message": "Please shorten it." } });
    let too_long = [
        Reply::Raw(400, String::new(), openai.to_string()),
        Reply::error(400, "", "prompt is too long: 9 tokens > 8"),
    ];
    for (api, reply) in APIS.into_iter().zip(too_long) {
        let (hunt, server) = hunt(&bench, api, vec![reply, Reply::Says(plan())], &[]);
        let [long, short] = [0, 1].map(|number| server.requests()[number].prompt());
        assert!(
            hunt.troubles()[0] == "too-long" && long.contains("number 149") && !short.contains("number 149")
        );
        assert!(short.contains("count <= rst || clear") && hunt.waypoint("nearly")["role"] == "guided");
    }
    let (hunt, _) = hunt(&bench, "openai", vec![Reply::error(413, "", "too large")], &[]);
    assert_eq!(hunt.result["model"]["silence"], "too-long");
}

#[test]
fn the_caps_on_calls_and_tokens_hold() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let useless = || vec![Reply::Says(json!([{ "id": "x", "predicate": "nothing" }]).to_string())];
    let tokens = ["--context-tokens", "2000", "--reply-tokens", "500", "--most-tokens", "6000"];
    for (flags, calls, silence) in
        [(&["--most-calls", "2"][..], 2, "calls-spent"), (&tokens, 3, "tokens-spent")]
    {
        let (hunt, server) = hunt(&bench, "anthropic", useless(), flags);
        assert_eq!((server.requests().len(), &hunt.result["model"]["silence"]), (calls, &json!(silence)));
    }
}

#[test]
fn a_small_window_gets_a_shorter_reply_whatever_the_options_say() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let server = Server::start("openai", |_, request| match request.body["max_tokens"].as_u64().unwrap() {
        ..4000 => Reply::Says(plan()),
        _ => Reply::error(400, "", "This is over the maximum context length."),
    });
    let settings = super::privacy::settings(&server) + "schema = false\noptions = { max_tokens = 50000 }";
    bench
        .as_user(&settings, &super::privacy::hunt("out", &["-P", "LIMIT=900"]))
        .says(1, "[model-written, mine; ");
    let sent = server.requests();
    assert_eq!(Vec::from_iter(sent[..3].iter().map(|it| &it.body["max_tokens"])), [8000, 5332, 3554]);
    assert!(sent.iter().all(|it| it.body.get("response_format").is_none()));
}

#[test]
fn a_full_window_and_a_content_filter_are_told_apart_from_a_reply() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let full = json!({ "content": [], "stop_reason": "model_context_window_exceeded" });
    let filtered =
        json!({ "choices": [{ "message": { "content": null }, "finish_reason": "content_filter" }] });
    for (api, body, trouble) in [("anthropic", full, "too-long"), ("openai", filtered, "refused")] {
        let replies = vec![Reply::Raw(200, String::new(), body.to_string()), Reply::Says(plan())];
        assert_eq!(hunt(&bench, api, replies, &[]).0.troubles()[..2], [trouble, "none"]);
    }
}
