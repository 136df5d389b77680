//! A real server, with a model far too small to reason about RTL.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::bench::{Bench, ROOT};
use crate::icarus;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
#[ignore = "slow: tests/run --long"]
fn the_nonsense_of_a_tiny_model_does_no_harm_and_its_hunt_replays_with_the_server_stopped() {
    let bench = Bench::with_fixture("credit_leak");
    let paths = bench.tool(&format!("{ROOT}/tests/llama/install"), &[]);
    let (program, model) = paths.trim().split_once('\n').unwrap();
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let mut command = Command::new(program);
    command.args(["--model", model, "--host", "127.0.0.1", "--port", &port]);
    command.args(["--ctx-size", "8192", "--parallel", "1", "--threads", "1", "--offline"]);
    // Or it repeats itself in its critique, and never gets to a candidate.
    command.args(["--temp", "0", "--repeat-penalty", "1.3"]);
    let mut server = Running(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
    let mut log = BufReader::new(server.0.stderr.take().unwrap()).lines().map_while(Result::ok);
    assert!(log.any(|line| line.contains("listening on")), "the server has not started");
    std::thread::spawn(move || log.count());

    let endpoint = format!("http://127.0.0.1:{port}/v1");
    let caps =
        ["--context-tokens", "2500", "--reply-tokens", "300", "--most-calls", "2", "--model-timeout", "900"];
    let flags = ["cairn.toml", "--endpoint", &endpoint, "--model", "tiny", "--wait-for-model"];
    let hunt = bench.hunt(&[&flags[..], &caps].concat()).confirmed();
    drop(server);
    println!("{}{:#}", hunt.run.stderr, hunt.result["model"]);
    icarus::fails_on_last_row(&bench, &hunt);

    let written: Vec<_> = hunt.waypoints().iter().filter(|it| !it["provenance"]["model"].is_null()).collect();
    assert!(!written.is_empty() && written.iter().all(|it| it["role"] != "guided"), "{written:?}");
    assert!(written.iter().any(|it| !it["rejection"].is_null()), "{written:?}");
    // The server's own tokeniser referees the estimate.
    for proposal in bench.events(&hunt, "proposed").iter().filter_map(|it| it.get("counsel")) {
        let counted = proposal["receipt"]["prompt_tokens"].as_u64();
        assert!(counted.is_none_or(|it| it <= proposal["estimate"][0].as_u64().unwrap()), "{proposal}");
    }
    assert!(hunt.result["model"]["prompt_tokens"].as_u64() > Some(1000));
    bench.replays(&hunt);
}
