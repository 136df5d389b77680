//! What particular services ask for, as their own documents describe it.

use serde_json::{Value, json};

use super::faults::{hunt, pauses};
use super::plan;
use super::privacy::{self, settings};
use super::server::{APIS, Reply, Server};
use crate::bench::Bench;
use crate::small::COUNTER;

fn limits(server: &Server, field: &str) -> Vec<Value> {
    server.requests().iter().map(|it| it.body[field].clone()).collect()
}

#[test]
fn a_reply_that_thinking_used_up_gets_more_room_within_the_cap() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let replies = || vec![Reply::CutOff(String::new()), Reply::CutOff(String::new()), Reply::Says(plan())];
    for (api, field) in APIS.into_iter().zip(["max_completion_tokens", "max_tokens"]) {
        let (hunt, server) = hunt(&bench, api, replies(), &[]);
        assert_eq!(limits(&server, field)[..3], [8000, 16_000, 32_000]);
        hunt.run.says(1, "used up its 8000 tokens before it had answered; raise --reply-tokens");
        assert_eq!(hunt.waypoint("nearly")["role"], "guided");
    }
    // Each call is counted as 1,600 tokens, and the next prompt may have 8,000.
    let (_, server) = hunt(&bench, "anthropic", replies(), &["--most-tokens", "30000"]);
    assert_eq!(limits(&server, "max_tokens")[..3], [8000, 16_000, 18_800]);
}

#[test]
fn a_server_that_refuses_more_room_is_asked_with_what_it_took_before() {
    let refusal = Reply::error(400, "", "max_tokens: 16000 > 8192, which is the most that this model writes");
    let replies = vec![Reply::CutOff(String::new()), refusal, Reply::Says(plan())];
    let (hunt, server) = hunt(&Bench::with_file("top.sv", COUNTER), "anthropic", replies, &[]);
    assert_eq!(limits(&server, "max_tokens")[..3], [8000, 16_000, 8000]);
    assert_eq!(hunt.waypoint("nearly")["role"], "guided");
}

#[test]
fn a_server_that_knows_only_max_tokens_is_told_so_from_then_on() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let fault = json!({ "type": "extra_forbidden", "loc": ["body", "max_completion_tokens"] });
    let refusal = json!({ "object": "error", "message": { "detail": [fault] } }).to_string();
    let server = Server::start("openai", move |number, request| match number {
        _ if request.body.get("max_completion_tokens").is_some() => {
            Reply::Raw(422, String::new(), refusal.clone())
        }
        ..2 => Reply::Says("No idea.".into()),
        _ => Reply::Says(plan()),
    });
    let hunt = bench.hunt_with(&server, &["-P", "LIMIT=900"]).confirmed();
    assert_eq!(limits(&server, "max_tokens")[..3], [Value::Null, 8000.into(), 8000.into()]);
    assert_eq!(hunt.waypoint("nearly")["role"], "guided");
}

#[test]
fn an_option_that_the_server_refuses_is_named() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let refusal = Reply::error(400, "", "`temperature` is deprecated for this model.");
    let server = Server::scripted("anthropic", vec![refusal]);
    let settings = settings(&server) + "options = { d = 1, temperature = 0.2 }";
    let run = bench.as_user(&settings, &privacy::hunt("out", &["-P", "LIMIT=900"]));
    run.says(1, "take `temperature` out of the model's `options`");
}

#[test]
fn a_prompt_that_the_server_cuts_in_silence_is_made_to_fit() {
    let remarks = "// This remark is about nothing much at all.\n".repeat(240);
    let bench = Bench::with_file("top.sv", &(COUNTER.to_string() + &remarks));
    let reply = |read: u32, text: String| {
        let choice = json!({ "finish_reason": "stop", "message": { "content": text } });
        let usage = json!({ "prompt_tokens": read, "completion_tokens": 100 });
        let body = json!({ "system_fingerprint": "fp_ollama", "choices": [choice], "usage": usage });
        Reply::Raw(200, String::new(), body.to_string())
    };
    let (hunt, server) = hunt(&bench, "openai", vec![reply(2048, "?".into()), reply(1700, plan())], &[]);
    hunt.run.says(1, "the server read only 2048 tokens of the prompt; give the server a larger window");
    let [first, second] = [0, 1].map(|number| server.requests().remove(number));
    assert!(hunt.troubles()[..2] == ["too-long", "none"] && second.body["max_tokens"].is_u64());
    assert!(2 * second.prompt().len() < first.prompt().len());
}

#[test]
fn azure_gets_its_key_in_its_own_header_and_a_web_token_as_any_server_does() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let (key, token) = ("0123456789abcdef0123456789abcdef", "eyJhbGciOiJub25lIn0.eyJzdWIiOiJ4In0.c2lnbg");
    for (path, key, header, value) in [
        ("/openai/deployments/mine?api-version=2024-10-21", key, "api-key", key.to_string()),
        ("/openai/deployments/mine", token, "authorization", format!("Bearer {token}")),
        ("/v1?api-version=1", key, "authorization", format!("Bearer {key}")),
    ] {
        let mut server = Server::scripted("openai", vec![Reply::Says(plan())]);
        server.url = format!("http://{}{path}", server.address);
        let out = format!("out-{}", path.len());
        let flags =
            [&server.flags()[..], &["--wait-for-model", "--key-env", "SOME_KEY", "-P", "LIMIT=900"]].concat();
        let ended = bench.command(&privacy::hunt(&out, &flags)).env("SOME_KEY", key).output().unwrap();
        assert_eq!(ended.status.code(), Some(1), "{ended:?}");
        let mut headers = server.requests().remove(0).headers;
        headers.retain(|_, it| it.contains(key));
        assert_eq!(Vec::from_iter(headers), [(header.to_string(), value)]);
    }
}

#[test]
#[ignore = "slow: it waits for a minute"]
fn a_limit_on_the_rate_is_waited_out_for_a_minute() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let (hunt, _) = hunt(&bench, "openai", vec![Reply::error(429, "", "slow down")], &[]);
    assert_eq!(pauses(&bench, &hunt), [0, 2000, 8000, 20_000, 32_000]);
    assert_eq!(hunt.result["model"]["silence"], "unavailable");
}
