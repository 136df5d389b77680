//! `cairn mcp`, driven by the client of the official SDK.

use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::sync::{Arc, Mutex};

use rmcp::model::{CallToolRequestParams, ProgressNotificationParam};
use rmcp::service::NotificationContext;
use rmcp::{ClientHandler, Peer, RoleClient, ServiceExt};
use serde_json::{Value, json};

use super::nearly;
use crate::bench::{Bench, Hunt, Run};
use crate::icarus;
use crate::small::COUNTER;

/// The text of its result, or of its error.
async fn call(client: &Peer<RoleClient>, tool: &'static str, arguments: Value) -> Result<String, String> {
    let request = CallToolRequestParams::new(tool).with_arguments(arguments.as_object().unwrap().clone());
    let result = client.call_tool(request).await.map_err(|error| error.to_string())?;
    let text = result.content[0].as_text().unwrap().text.clone();
    if result.is_error == Some(true) { Err(text) } else { Ok(text) }
}

async fn ask(client: &Peer<RoleClient>, tool: &'static str, arguments: Value) -> Value {
    serde_json::from_str(&call(client, tool, arguments).await.unwrap()).unwrap()
}

async fn agent(client: &Peer<RoleClient>) {
    let tools = client.list_all_tools().await.unwrap();
    let names: Vec<&str> = tools.iter().map(|tool| &*tool.name).collect();
    assert_eq!(names, ["hunt", "context", "values", "propose", "request_change", "run", "fix", "results"]);
    assert!(tools.iter().all(|tool| tool.description.as_ref().is_some_and(|it| it.len() > 20)));

    let mut start = json!({
        "inputs": ["top.sv"], "out": "out", "reset": "rst", "parameters": { "LIMIT": "3000" },
        "only_my_waypoints": true, "budget": 0.001, "assume": ["!up"],
    });
    assert!(call(client, "hunt", start.clone()).await.unwrap_err().contains("unknown field `assume`"));
    start.as_object_mut().unwrap().remove("assume");
    assert_eq!(ask(client, "hunt", start).await["verdict"], "inconclusive");
    assert!(
        call(client, "context", json!({ "dir": "out" })).await.unwrap().contains("count 16 bits counter up")
    );

    for dir in ["../out", "/"] {
        assert!(
            call(client, "results", json!({ "dir": dir })).await.unwrap_err().contains("not plainly inside")
        );
    }

    let candidates = json!([{ "id": "slip", "predicate": "cuont == 1" }, { "id": "sly", "predicate": "stuck", "assume": "!up" }, nearly()]);
    let rulings = ask(client, "propose", json!({ "dir": "out", "candidates": candidates })).await;
    assert!(rulings[0]["why"].as_str().unwrap().contains("did you mean `count`"), "{rulings}");
    assert!(rulings[1]["passes"] == false && rulings[2]["passes"] == true, "{rulings}");
    let changes = json!([{ "kind": "assume", "predicate": "!up", "reason": "See top.sv:99." }]);
    call(client, "request_change", json!({ "dir": "out", "changes": changes })).await.unwrap();
    assert!(call(client, "approve", json!({ "dir": "out" })).await.unwrap_err().contains("there is no tool"));

    let result = ask(client, "run", json!({ "dir": "out", "budget": 60 })).await;
    assert!(
        result["verdict"] == "failure-confirmed" && result["requests"][0]["status"] == "pending",
        "{result}"
    );
    assert!(result["requests"][0]["reason"].as_str().unwrap().ends_with("there is no top.sv:99]"));
    assert_eq!(ask(client, "results", json!({ "dir": "out" })).await, result);
    let values = ask(client, "values", json!({ "dir": "out", "signals": ["count", "count == LIMIT"] })).await;
    assert!(
        values["values"][0][1][7] == "3000"
            && values["values"][1][1] == json!(["0", "0", "0", "0", "0", "0", "0", "1"])
    );
    let values =
        ask(client, "values", json!({ "dir": "out", "signals": ["count"], "waypoint": "nearly" })).await;
    assert_eq!(values["values"][0][1][7], "2998");
    let beyond =
        call(client, "values", json!({ "dir": "out", "signals": ["count"], "first": 1 << 30 })).await;
    assert!(beyond.unwrap_err().contains("the trace has the cycles 0 to"));
}

/// A client that keeps the progress that it hears of.
#[derive(Clone, Default)]
struct Listener(Arc<Mutex<Vec<f64>>>);

impl ClientHandler for Listener {
    async fn on_progress(&self, note: ProgressNotificationParam, _: NotificationContext<RoleClient>) {
        self.0.lock().unwrap().push(note.progress);
    }
}

/// Gives the progress that the server has sent.
fn serve(mut command: Command, agent: impl AsyncFnOnce(&Peer<RoleClient>)) -> Vec<f64> {
    let listener = Listener::default();
    let (ours, theirs) = UnixStream::pair().unwrap();
    let [input, output] = [theirs.try_clone().unwrap(), theirs].map(OwnedFd::from);
    let mut server = command.stdin(input).stdout(output).spawn().unwrap();
    ours.set_nonblocking(true).unwrap();
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let client = listener.clone().serve(tokio::net::UnixStream::from_std(ours).unwrap()).await.unwrap();
        agent(&client).await;
        client.cancel().await.unwrap();
    });
    assert!(server.wait().unwrap().success());
    listener.0.lock().unwrap().clone()
}

#[test]
fn the_instructions_are_short_and_a_long_call_sends_progress() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let mut command = bench.command(&["mcp"]);
    command.env_remove("CAIRN_CLOCK");
    let progress = serve(command, async |client| {
        let instructions = client.peer_info().unwrap().instructions.clone().unwrap();
        assert!(instructions.len() <= 2048 && instructions.starts_with("Start with `hunt`"));
        let start = json!({
            "inputs": ["top.sv"], "reset": "rst", "cover": "slow == 32'hffff_0000", "only_my_waypoints": true, "budget": 3,
        });
        assert_eq!(ask(client, "hunt", start).await["verdict"], "inconclusive");
    });
    assert_eq!(progress[..2], [1.0, 2.0]);
}

#[test]
fn no_file_outside_the_server_s_folder_is_read_however_it_is_named() {
    let bench = Bench::new();
    bench.tool("mkdir", &["-p", "served/linked", "far"]);
    bench.write("far/canary.sv", COUNTER);
    bench.write("far/rom.hex", "fe fe fe fe");
    bench.write("far/all.f", "own.sv");
    let sby =
        |file: &str, files: &str| format!("[options]\nmode bmc\n[script]\nread -sv {file}\n[files]\n{files}");
    let inputs = [
        ("files.toml", "[design]\nfiles = ['../far/canary.sv']".into()),
        ("lists.toml", "[design]\nfile_lists = ['../far/all.f']".into()),
        ("dirs.toml", "[design]\nfiles = ['bare.sv']\ninclude_dirs = ['../far']".into()),
        ("nested.f", "-f door/all.f".into()),
        ("include.sv", "`include \"../far/canary.sv\"".into()),
        ("door.sv", "`include \"door/canary.sv\"".into()),
        ("load.sv", crate::leaks::loader("../far/rom.hex")),
        ("file.sby", sby("canary.sv", "../far/canary.sv")),
        ("folder.sby", sby("door/canary.sv", "door")),
    ];
    inputs.iter().for_each(|(name, text)| bench.write(&format!("served/{name}"), text));
    bench.write("served/wild.sby", &sby("door/*.sv", "door"));
    bench.write("served/bare.sv", "`include \"canary.sv\"");
    bench.write("served/own.sv", &format!("`ifdef NEVER\n`include \"../far/canary.sv\"\n`endif\n{COUNTER}"));
    for out in ["far/hunt", "served/from far"] {
        bench.cairn(&["hunt", "far/canary.sv", "--out", out]).says(1, "Failure confirmed");
    }
    for (target, link) in [
        ("../far", "door"),
        ("../far/canary.sv", "link.sv"),
        ("own.sv", "near.sv"),
        ("../../far/hunt/ledger.db", "linked/ledger.db"),
    ] {
        std::os::unix::fs::symlink(target, bench.path("served").join(link)).unwrap();
    }

    let mut command = bench.command(&["mcp"]);
    command.current_dir(bench.path("served"));
    serve(command, async |client| {
        let names = inputs.iter().map(|input| input.0).chain(["link.sv"]);
        let others = [
            ("hunt", json!({ "inputs": ["bare.sv"], "include_dirs": ["door"] })),
            ("hunt", json!({ "inputs": ["own.sv"], "out": "door/new/out" })),
            ("context", json!({ "dir": "door/hunt" })),
            ("results", json!({ "dir": "linked" })),
            ("run", json!({ "dir": "from far" })),
        ];
        for (tool, arguments) in names.map(|name| ("hunt", json!({ "inputs": [name] }))).chain(others) {
            let answer = call(client, tool, arguments.clone()).await;
            assert!(
                answer.as_ref().is_err_and(|why| why.contains("it leads outside")),
                "{arguments}: {answer:?}"
            );
        }
        let why = call(client, "hunt", json!({ "inputs": ["wild.sby"] })).await.unwrap_err();
        assert!(why.contains("it leads outside") && !why.contains("canary"), "{why}");
        let result = ask(client, "hunt", json!({ "inputs": ["near.sv"], "budget": 60 })).await;
        assert_eq!(result["verdict"], "failure-confirmed");
    });
}

#[test]
fn no_answer_shows_whether_a_file_outside_exists() {
    let bench = Bench::new();
    bench.tool("mkdir", &["-p", "served/sim", "far"]);
    bench.write("served/own.sv", COUNTER);
    let inputs = [
        ("include.sv", "`include \"../far/file\"".into()),
        ("back.sv", "`include \"../far/folder/../../served/own.sv\"".into()),
        ("load.sv", crate::leaks::loader("../far/file")),
        ("file.f", "../far/file".into()),
        ("file.sby", "[options]\nmode bmc\n[script]\nread -sv file\n[files]\n../far/file".into()),
        ("list.f", "-f ../far/file".into()),
        ("folder.f", "+incdir+../far/folder own.sv".into()),
        ("file.toml", "[design]\nfiles = ['../far/file']".into()),
        ("folder.toml", "[design]\nfiles = ['own.sv']\ninclude_dirs = ['../far/folder']".into()),
    ];
    inputs.iter().for_each(|(name, text)| bench.write(&format!("served/{name}"), text));
    bench.write("served/sim/near.f", "../own.sv");

    let mut command = bench.command(&["mcp"]);
    command.current_dir(bench.path("served"));
    serve(command, async |client| {
        let mut before = Vec::new();
        for (name, _) in &inputs {
            before.push(call(client, "hunt", json!({ "inputs": [name] })).await.expect_err(name));
        }
        bench.tool("sh", &["-c", "mkdir far/folder && touch far/file own.sv"]);
        for ((name, _), before) in inputs.iter().zip(before) {
            assert!(before.contains("it leads outside"), "{name}: {before}");
            assert_eq!(call(client, "hunt", json!({ "inputs": [name] })).await, Err(before));
        }
        let result = ask(client, "hunt", json!({ "inputs": ["sim/near.f"], "budget": 60 })).await;
        assert_eq!(result["verdict"], "failure-confirmed");
    });
}

#[test]
fn a_variable_of_the_server_s_serves_only_for_a_path_inside() {
    const TOKEN: &str = "made_up_token";
    let bench = Bench::new();
    bench.tool("mkdir", &["-p", "served/rtl", TOKEN]);
    bench.write("served/rtl/top.sv", COUNTER);
    bench.write(&format!("{TOKEN}/top.sv"), COUNTER);
    let mut command = bench.command(&["mcp"]);
    command.current_dir(bench.path("served")).env("TOKEN", TOKEN).env("RTL", bench.path("served/rtl"));
    serve(command, async |client| {
        for entry in [
            "$TOKEN",
            "../$TOKEN/top.sv",
            "+define+X=$TOKEN",
            "-D X=${TOKEN}",
            "-GLIMIT=$TOKEN",
            "-top +incdir+$TOKEN",
            "-y $TOKEN",
            "+$TOKEN",
        ] {
            bench.write("served/all.f", &format!("rtl/top.sv\n{entry}"));
            let why = call(client, "hunt", json!({ "inputs": ["all.f"] })).await.expect_err(entry);
            assert!(why.contains("all.f:2: here `$TOKEN` can only be") && !why.contains(TOKEN), "{why}");
        }
        bench.write("served/job.sby", "[options]\nmode bmc\n[files]\n$TOKEN");
        let why = call(client, "hunt", json!({ "inputs": ["job.sby"] })).await.unwrap_err();
        assert!(why.contains("job.sby:4: here `$TOKEN` can only be") && !why.contains(TOKEN), "{why}");
        bench.write("served/all.f", "+incdir+$RTL -I$RTL $RTL/top.sv");
        let result = ask(client, "hunt", json!({ "inputs": ["all.f"], "budget": 60 })).await;
        assert_eq!(result["verdict"], "failure-confirmed");
    });
}

#[test]
fn an_agent_drives_a_hunt_to_a_confirmed_failure_and_can_approve_nothing() {
    let bench = Bench::with_approver();
    serve(bench.command(&["mcp", "--approver", "lead.pub"]), agent);

    let run: Run = bench.cairn(&["verify", "out"]);
    run.says(0, "The evidence holds");
    let hunt = Hunt { run, out: bench.path("out"), result: bench.status("out") };
    icarus::fails_on_last_row(&bench, &hunt);
    let (waypoint, request) = (hunt.waypoint("nearly"), &hunt.result["requests"][0]);
    assert!(waypoint["role"] == "guided" && waypoint["provenance"]["proposer"] == "agent", "{waypoint}");
    assert!(request["reason"].as_str().unwrap().starts_with("[model-written, MCP client rmcp]"), "{request}");
    assert_eq!(hunt.waypoint("sly")["rejection"]["objection"], "disguised-assumption");
    if crate::bench::is_long() {
        bench.replays(&hunt);
    }
}
