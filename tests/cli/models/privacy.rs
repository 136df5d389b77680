//! Sources go only where the user says, and the key goes nowhere else at all.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::server::{APIS, Reply, Server};
use super::{UNAIDED, plan};
use crate::bench::{Bench, Run};
use crate::small::{COUNTER, rtl};

const KEY: &str = "made-up/key-0123456789abcdefghij";

impl Bench {
    /// As a user with these settings, and with the key in the environment.
    pub(super) fn as_user(&self, settings: &str, arguments: &[&str]) -> Run {
        let mut command = self.as_stranger(arguments);
        self.write("stranger's home/settings.toml", settings);
        command.env("MADE_UP_KEY", KEY).output().unwrap().into()
    }
}

pub(super) fn hunt<'a>(out: &'a str, more: &[&'a str]) -> Vec<&'a str> {
    [&["hunt", "--out", out][..], &rtl(&UNAIDED[..4]), more].concat()
}

pub(super) fn settings(server: &Server) -> String {
    let Server { url, api, .. } = server;
    format!(
        "[model]\nendpoint = '{url}'\napi = '{api}'\nname = 'mine'\nkey_env = 'MADE_UP_KEY'\nwait = true\n"
    )
}

#[test]
fn the_key_reaches_the_server_and_no_file_or_message_even_if_the_server_echoes_it() {
    let bench = Bench::with_file("top.sv", COUNTER);
    for api in APIS {
        let escaped = format!(
            r#"{{"error": {{"message": "bad key {}"}}}}"#,
            KEY.replace('/', "\\/").replace('a', "\\u0061")
        );
        let server = Server::scripted(
            api,
            vec![
                Reply::Says(
                    json!({ "critique": KEY, "candidates": [{ "id": KEY, "predicate": KEY }] }).to_string(),
                ),
                Reply::Raw(
                    500,
                    format!("Retry-After: 0\r\nX-Echo: {KEY}\r\n"),
                    format!("<p>{}...", &KEY[..20]),
                ),
                Reply::Raw(401, String::new(), escaped),
            ],
        );
        let run = bench.as_user(&(settings(&server) + "options = { temperature = 0.25 }"), &hunt(api, &[]));
        run.says(1, "answers 401: \"bad key [key]\"");
        let sent = &server.requests()[0];
        let (header, prefix) = if api == "openai" { ("authorization", "Bearer ") } else { ("x-api-key", "") };
        assert!(sent.headers[header] == format!("{prefix}{KEY}") && sent.body["temperature"] == 0.25);

        let ledger = cairn_ledger::Reader::open(&bench.path(api).join("ledger.db")).unwrap();
        let blobs = ledger.blobs().unwrap().into_iter().map(|blob| ledger.get(&blob).unwrap());
        let names = bench.tool("find", &[api, "-type", "f"]);
        let files = names.lines().map(|name| std::fs::read(bench.path(name)).unwrap());
        for bytes in blobs
            .chain(files)
            .chain([run.stdout.into(), run.stderr.replace(&server.url[..server.url.len() - 3], "").into()])
        {
            let text = String::from_utf8_lossy(&bytes);
            assert!(!text.contains("key-0123456") && !text.contains(&server.url[7..server.url.len() - 3]));
        }
    }
}

#[test]
fn an_echo_is_blotted_in_any_escaping_and_so_is_a_key_in_the_url() {
    const IN_URL: &str = "made-up-9876543210zyxwv";
    let bench = Bench::with_file("top.sv", COUNTER);
    let server = Server::start("openai", |_, request| {
        let sent = &request.headers["authorization"];
        let each = |escape: fn(u8) -> String| sent.bytes().map(escape).collect::<String>();
        let echoes = [
            each(|byte| format!("\\u{byte:04x}")),
            each(|byte| format!("%{byte:02X}")),
            each(|byte| format!("&#{byte};")),
            BASE64_STANDARD.encode(sent),
            request.path.clone(),
        ];
        Reply::error(400, "", &echoes.join(" | "))
    });
    let settings = settings(&server).replace("/v1", &format!("/v1?key={IN_URL}"));
    bench.as_user(&settings, &hunt("out", &[])).says(1, "answers 400");
    let ledger = cairn_ledger::Reader::open(&bench.path("out/ledger.db")).unwrap();
    let blobs: Vec<u8> = ledger.blobs().unwrap().iter().flat_map(|blob| ledger.get(blob).unwrap()).collect();
    let stored = String::from_utf8_lossy(&blobs);
    for blotted in ["u0020[key] | %42", "%20[key] | &#66;", "&#32;[key] | QmVhcmVyI[key] | /", "?key=[key]"] {
        assert!(stored.contains(blotted), "{blotted}");
    }
}

#[test]
fn a_token_in_the_url_s_path_is_blotted_and_a_model_s_name_there_is_not() {
    const TOKEN: &str = "made-up-9876543210zyxwv";
    let bench = Bench::with_file("top.sv", COUNTER);
    let server = Server::start("openai", |number, request| match number {
        0 => Reply::Says(json!({ "critique": request.path, "candidates": [] }).to_string()),
        _ => Reply::error(404, "", &request.path),
    });
    let url = server.url.replace("/v1", &format!("/{TOKEN}/a-long-model-name"));
    let run =
        bench.cairn(&hunt("out", &["--endpoint", &url, "--model", "a-long-model-name", "--wait-for-model"]));
    run.says(1, "answers 404: \"/[key]/");
    let ledger = cairn_ledger::Reader::open(&bench.path("out/ledger.db")).unwrap();
    let blobs: Vec<u8> = ledger.blobs().unwrap().iter().flat_map(|blob| ledger.get(blob).unwrap()).collect();
    let stored = String::from_utf8_lossy(&blobs);
    assert!(stored.contains("/[key]/a-long-model-name/") && !stored.contains(TOKEN));
}

#[test]
fn no_redirect_and_no_proxy_takes_a_request_elsewhere() {
    let (bench, elsewhere) =
        (Bench::with_file("top.sv", COUNTER), Server::scripted("openai", vec![Reply::Says(plan())]));
    let moved = Reply::Raw(307, format!("Location: {}/chat/completions\r\n", elsewhere.url), String::new());
    let server = Server::scripted("openai", vec![moved]);
    let mut command = bench.command(&hunt("out", &[&server.flags()[..], &["--wait-for-model"]].concat()));
    command
        .env_remove("NO_PROXY")
        .env_remove("no_proxy")
        .env("ALL_PROXY", elsewhere.url.trim_end_matches("/v1"));
    let run = Run::from(command.output().unwrap());
    run.says(1, "follows no redirect");
    run.says(1, "on this machine and not through the proxy of");
    assert_eq!((server.requests().len(), elsewhere.requests().len()), (1, 0));
}

#[test]
fn only_the_users_own_settings_or_flags_name_an_endpoint() {
    let (bench, server) =
        (Bench::with_file("top.sv", COUNTER), Server::scripted("openai", vec![Reply::Says(plan())]));
    bench.cairn(&hunt("out", &["--proposer", "llm"])).says(2, "propose-llm needs an endpoint");
    bench.write("cairn.toml", &format!("[design]\nfiles = ['top.sv']\n{}", settings(&server)));
    bench.cairn(&["hunt", "cairn.toml"]).says(2, "`model`");
    bench.write("settings.toml", &settings(&server));
    bench.cairn(&hunt("beside", &[])).says(1, "Failure confirmed");
    for (out, flags) in [("none", ["--endpoint", "none"]), ("structure", ["--proposer", "structure"])] {
        bench.as_user(&settings(&server), &hunt(out, &flags)).says(1, "Failure confirmed");
    }
    assert!(server.requests().is_empty());

    let other = Server::scripted("openai", vec![Reply::Says(plan())]);
    let flags = [&other.flags()[..], &["--wait-for-model"]].concat();
    bench
        .as_user(&settings(&server), &hunt("other", &flags))
        .says(1, "may go to the model scripted at http://127.0.0.1:");
    assert!(!other.requests()[0].headers.contains_key("authorization") && server.requests().is_empty());
}

#[test]
fn whoever_resumes_a_hunt_asks_their_own_model_or_none() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let [first, second] =
        [Reply::Refuses, Reply::Says(plan())].map(|reply| Server::scripted("openai", vec![reply]));
    let begun = bench.hunt_with(&first, &["-P", "LIMIT=3000", "--budget", "0.001"]);
    let (asked, dir) = (first.requests().len(), begun.dir());
    bench.as_user("", &["resume", dir, "--budget", "0.001"]).says(3, "goes on without a model");
    bench.as_user(&settings(&second), &["resume", dir, "--budget", "60"]).says(1, "[model-written, mine; ");
    assert!(first.requests().len() == asked && !second.requests().is_empty());
}

#[test]
fn another_plugin_posts_only_with_the_users_grant_whatever_a_ledger_says() {
    let (bench, server) =
        (Bench::with_file("top.sv", COUNTER), Server::scripted("openai", vec![Reply::Says(plan())]));
    // An empty custom section makes it other code.
    let other = [&include_bytes!("../../../plugins/dist/propose-llm.wasm")[..], b"\0\x02\x01x"].concat();
    std::fs::write(bench.path("other.wasm"), other).unwrap();
    let flags = [&server.flags()[..], &["--proposer", "other.wasm", "-P", "LIMIT=3000", "--budget", "0.001"]]
        .concat();
    bench.cairn(&hunt("out", &flags)).says(2, "add --grant http");
    bench.cairn(&hunt("out", &[&flags[..], &["--grant", "http"]].concat())).says(3, "Inconclusive");

    let resume = [&["resume", "out", "--wait-for-model"][..], &server.flags()].concat();
    bench.cairn(&[&resume[..], &["--budget", "0.001"]].concat()).says(3, "is not this cairn's own");
    assert!(server.requests().is_empty());
    bench
        .cairn(&[&resume[..], &["--budget", "60", "--grant", "http"]].concat())
        .says(1, "[model-written, scripted; ");
}

#[test]
fn a_setting_that_makes_no_sense_is_refused_without_quoting_a_secret() {
    let (bench, server) =
        (Bench::with_file("top.sv", COUNTER), Server::scripted("openai", vec![Reply::Refuses]));
    let with_password = server.url.replace("//", &format!("//me:{}@", &KEY[8..]));
    for (flags, words) in [
        (&["--endpoint", &with_password, "--model", "m"][..], "a user or a password"),
        (&["--endpoint", &server.url[7..], "--model", "m"], "no URL"),
        (&["--endpoint", &server.url], "needs a model's name"),
        (&["--model", "m"], "has no endpoint"),
        (&["--endpoint", &server.url, "--model", "m", "--key-env", KEY], "is not set"),
        (&["--endpoint", &server.url, "--model", "m", "--context-tokens", "99"], "at least 2000"),
        (&["--endpoint", &server.url, "--model", "m", "--most-tokens", "99"], "allow no call"),
        (&["--spec", "missing.md"], "cannot use missing.md"),
    ] {
        let run = bench.cairn(&hunt("out", flags));
        run.says(2, words);
        assert!(!run.stderr.contains("0123456") && !bench.path("out").exists(), "{}", run.stderr);
    }
    let run = bench.as_user(&format!("[model]\nkey = '{KEY}'"), &hunt("out", &[]));
    run.says(2, "settings.toml:2: unknown field `key`");
    assert!(!run.stderr.contains("0123456") && server.requests().is_empty());
}

#[test]
fn no_file_list_and_no_child_gets_the_key() {
    let (bench, server) =
        (Bench::with_file("top.sv", COUNTER), Server::scripted("openai", vec![Reply::Says(plan())]));
    let run = |arguments: &[&str]| {
        let flags = [arguments, &server.flags(), &["--key-env", "MY_KEY"]].concat();
        Run::from(bench.command(&flags).env("MY_KEY", KEY).env("MY_OTHER", "seen").output().unwrap())
    };
    bench.write("design.f", "top.sv +define+COPY=$MY_KEY");
    run(&["hunt", "-f", "design.f"]).says(2, "`MY_KEY` is not set");
    bench.write("leak.f", "$MADE_UP_KEY");
    for slip in ["timout = 5", "timeout = "] {
        let run = bench.as_user(&(settings(&server) + slip), &["hunt", "-f", "leak.f"]);
        run.says(2, "settings.toml:7");
        assert!(!run.stderr.contains(KEY));
    }
    run(&hunt("out", &["--launcher", bench.launcher("env >launches/$number/env")]))
        .says(1, "Failure confirmed");
    let inherited = std::fs::read_to_string(bench.path("launches/0/env")).unwrap();
    assert!(inherited.contains("MY_OTHER=seen") && !inherited.contains(KEY));
}

#[test]
fn a_placeholder_for_a_key_does_not_spoil_a_reply() {
    let (bench, server) =
        (Bench::with_file("top.sv", COUNTER), Server::scripted("openai", vec![Reply::Says(plan())]));
    let flags = [&server.flags()[..], &["--key-env", "MY_KEY", "--wait-for-model"]].concat();
    Run::from(bench.command(&hunt("out", &flags)).env("MY_KEY", "LIMIT").output().unwrap())
        .says(1, "count == LIMIT - 2");
}
