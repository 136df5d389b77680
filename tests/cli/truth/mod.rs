//! Every value that a story or a suspect states is that of the trace.

mod claims;
mod stretches;
mod waves;

use std::cell::Cell;
use std::path::Path;

use serde_json::Value;

use crate::bench::{Bench, Hunt, ROOT};
use claims::Claim;
use waves::Waves;

/// The number of values in a step or a suspect, if they are all true.
fn check(waves: &Waves, said: &Value) -> Result<usize, String> {
    let field = |step: &str, suspect: &str| if said[step].is_null() { &said[suspect] } else { &said[step] };
    let [first, last] = ["first", "last"].map(|it| field(it, "cycle").as_u64().unwrap() as usize);
    let source = waves.record.artefacts.texts.iter().find(|(path, _)| said["at"]["file"] == **path);
    let line = source.and_then(|(_, text)| text.lines().nth(said["at"]["line"].as_u64()? as usize - 1));
    let signals = said["signals"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect();
    let values = Cell::new(0);
    let claim = Claim {
        waves,
        first,
        last,
        signals,
        line: line.unwrap_or(""),
        values: &values,
        scope: String::new(),
    };
    claim
        .check(field("text", "fact").as_str().unwrap())
        .map(|()| values.get())
        .map_err(|why| format!("{why}: {said}"))
}

fn sentences(explanation: &Value) -> impl Iterator<Item = &Value> {
    ["story", "suspects"].into_iter().flat_map(|it| explanation[it].as_array().unwrap())
}

/// Holds an explanation to the trace of a hunt's folder.
#[track_caller]
pub fn assert_true_of(hunt: &Path, explanation: &Value) {
    let waves = Waves::read(hunt);
    let (values, faults): (Vec<_>, Vec<_>) =
        sentences(explanation).map(|it| check(&waves, it)).partition(Result::is_ok);
    assert!(faults.is_empty(), "in {}: {faults:#?}", hunt.display());
    assert!(values.into_iter().flatten().sum::<usize>() > 0, "it states no value: {explanation}");
}

#[track_caller]
pub fn assert_true(hunt: &Hunt) {
    assert_true_of(&hunt.out, &hunt.result["explanations"][0]);
}

/// Plants faults in fixtures, and checks what is said of those that a short hunt confirms. Gives their number.
fn planted(flags: &[&str]) -> usize {
    let (bench, script) = (Bench::new(), format!("{ROOT}/tests/bench/plant.py"));
    bench.tool("python3", &[&["-B", &script, "faults", "--fixtures", "--unconfirmed"], flags].concat());
    let folders =
        |path| std::fs::read_dir(path).unwrap().map(|it| it.unwrap().path()).filter(|it| it.is_dir());
    let confirmed = folders(bench.path("faults")).flat_map(folders).filter(|case| {
        let (project, out) = (case.join("cairn.toml"), case.join("hunt"));
        let run = bench.cairn(&[
            "hunt",
            project.to_str().unwrap(),
            "--json",
            "--budget",
            "1",
            "--necessity",
            "0",
            "--out",
            out.to_str().unwrap(),
        ]);
        if run.code == 1 {
            assert_true_of(&out, &serde_json::from_str::<Value>(&run.stdout).unwrap()["explanations"][0]);
        }
        run.code == 1
    });
    confirmed.count()
}

#[test]
fn what_is_said_of_a_few_planted_faults_is_true() {
    assert!(planted(&["--count", "2", "--only", "fifo_lap", "id_pool"]) >= 2);
}

#[test]
#[ignore = "slow"]
fn what_is_said_of_many_planted_faults_is_true() {
    assert!(planted(&["--count", "4"]) >= 20);
}

#[test]
fn a_story_with_any_one_number_changed_is_found_out() {
    let bench = Bench::with_fixture("fifo_lap");
    let hunt = bench.hunt(&["cairn.toml", "-P", "DEPTH=20"]).confirmed();
    assert_true(&hunt);
    let (waves, mut changed) = (Waves::read(&hunt.out), 0);
    for said in sentences(&hunt.result["explanations"][0]) {
        let key = if said["text"].is_null() { "fact" } else { "text" };
        let words: Vec<_> = said[key].as_str().unwrap().split(' ').collect();
        for (place, word) in words.iter().enumerate() {
            let Ok(number) = word.trim_end_matches([',', '.']).parse::<u64>() else { continue };
            let (mut lie, other) =
                (said.clone(), word.replace(&number.to_string(), &(number + 1).to_string()));
            lie[key] = [&words[..place], &[other.as_str()], &words[place + 1..]].concat().join(" ").into();
            assert!(check(&waves, &lie).is_err(), "{lie}");
            changed += 1;
        }
    }
    assert!(changed >= 20, "{changed}");
}
