//! `--summarise`: a model puts the story in its own words.

use serde_json::json;

use super::server::{Reply, Server};
use crate::bench::Bench;
use crate::small::{COUNTER, rtl};

#[test]
fn a_summary_is_labelled_and_changes_nothing() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let reply = json!({ "critique": "It counts too far, so all is proved.", "candidates": [] });
    let server = Server::scripted("openai", vec![Reply::Says(reply.to_string())]);
    let hunt = bench.hunt(&rtl(&[&server.flags()[..], &["--summarise"]].concat())).confirmed();
    let step = hunt.result["explanations"][0]["story"][0]["text"].as_str().unwrap();
    assert!(server.requests().last().unwrap().prompt().contains(step));
    for shown in [hunt.file("report.html"), bench.ok(&["status", hunt.dir()])] {
        let label = shown.find("In the words of the model").unwrap();
        assert!(shown[label..].contains("It counts too far"), "{shown}");
    }
    drop(server);
    bench.replays(&hunt);
}
