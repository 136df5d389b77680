//! A backend is never believed, and cannot take the hunt down with it.

use serde_json::Value;

use crate::bench::{Bench, Hunt, ROOT};
use crate::small::{COUNTER, btor2_in_full, far, rtl};

pub fn test_plugin(name: &str) -> String {
    format!("{ROOT}/tests/plugins/dist/{name}.wasm")
}

fn rogue() -> String {
    test_plugin("backend-rogue")
}

/// The hunt with the rogue alone, and its first job's end. Beside an honest backend it changes nothing.
fn misbehave(bench: &Bench, mode: u32) -> (Hunt, Value) {
    bench.write("count.btor2", &btor2_in_full(mode));
    bench.is_on_the_wall_clock.set(mode == 7);
    let rogue = rogue();
    let flags = ["count.btor2", "--backend", &rogue, "--grant", "sat"];
    bench.hunt(&[&flags[..], &["--backend", "bmc"]].concat()).confirmed();
    let hunt = bench.hunt(&[&flags[..], &["--budget", "1"]].concat());
    assert_eq!(hunt.result["verdict"], "inconclusive", "mode {mode}");
    assert_ne!(hunt.result["reason"], "vacuous");
    assert!(hunt.waypoints().iter().all(|w| w["status"] == "proposed" || w["status"] == "inconclusive"));
    assert!(!hunt.out.join("trace.wit").exists());
    bench.replays(&hunt);
    let end = bench.events(&hunt, "job-ended").remove(0);
    (hunt, end)
}

#[test]
fn a_forged_trace_is_rejected_and_recorded() {
    let bench = Bench::new();
    for (mode, cause) in [
        (1, "does not reach the goal"),
        (2, "breaks the assumption no_poison"),
        (3, "does not reach the goal"),
    ] {
        let (hunt, end) = misbehave(&bench, mode);
        assert_eq!(end["outcome"], "error");
        assert!(end["rejected"][0]["reason"].as_str().unwrap().contains(cause), "{end}");
        assert!(hunt.run.stderr.contains("the kernel rejects its answer"));
        let ledger = cairn_ledger::Reader::open(&hunt.out.join("ledger.db")).unwrap();
        let forged = ledger.get(&end["rejected"][0]["witness"].as_str().unwrap().parse().unwrap()).unwrap();
        assert!(forged.starts_with(b"sat\n"));
    }
}

#[test]
fn a_false_certificate_is_rejected_and_recorded() {
    let bench = Bench::new();
    for (mode, kind) in [(4, "Induction"), (5, "Exhaustion")] {
        let (_, end) = misbehave(&bench, mode);
        assert!(
            end["proof"].is_null() && end["rejected"][0]["reason"].as_str().unwrap().contains(kind),
            "{end}"
        );
    }
}

#[test]
fn a_bare_claim_of_unreachable_decides_nothing() {
    let (_, end) = misbehave(&Bench::new(), 6);
    assert!(end["outcome"] == "unreachable" && end["proof"].is_null(), "{end}");
}

#[test]
fn a_plugin_that_hangs_hoards_or_crashes_ends_its_own_job() {
    let bench = Bench::new();
    assert_eq!(misbehave(&bench, 7).1["outcome"], "timeout");
    assert_eq!(misbehave(&bench, 8).1["outcome"], "out-of-resources");
    for (mode, cause) in [(9, "a solution where there is none"), (10, "the rogue gives up")] {
        let (_, end) = misbehave(&bench, mode);
        assert!(end["outcome"] == "error" && end["fault"].as_str().unwrap().contains(cause), "{end}");
    }
}

/// A hunt with the rogue in the plugin folder, which must find the failure. Gives the end of its first job.
fn dropped_in(bench: &Bench, vice: u32) -> Value {
    bench.is_on_the_wall_clock.set(vice == 15);
    let vice = format!("rogue.vice={vice}");
    let hunt = bench.hunt(&["count.btor2", "--grant", "sat", "--set", &vice, "--budget", "8"]).confirmed();
    assert!(!hunt.run.stderr.contains('\x1b') && hunt.run.stderr.len() < 10_000, "{}", hunt.run.stderr);
    assert!(hunt.result["exhaustive_depth"].as_u64() < hunt.result["cycles"].as_u64());
    assert!(hunt.result["plugins"].as_array().unwrap().iter().any(|it| it["name"] == "backend-rogue"));

    let alone = ["--backend", "backend-rogue", "--proposer", "none", "--analyser", "none", "--budget", "0.5"];
    let hunt = bench.hunt(&[&["count.btor2", "--grant", "sat", "--set", &vice], &alone[..]].concat());
    assert!(hunt.result["verdict"] == "inconclusive" && hunt.result["proof"].is_null(), "{vice}");
    assert!(hunt.out.join("ledger.db").metadata().unwrap().len() < 16 << 20);
    let direct = bench.events(&hunt, "task-started").into_iter().find(|it| it["task"]["lane"] == "direct");
    let direct = &direct.unwrap()["id"];
    bench.events(&hunt, "job-ended").into_iter().find(|end| end["turn"]["task"] == *direct).unwrap()
}

fn with_rogue_backend() -> Bench {
    let bench = Bench::with_file("count.btor2", &btor2_in_full(1));
    bench.install(&rogue(), "rogue.wasm");
    bench
}

#[test]
fn a_bound_is_never_a_proof() {
    let bench = with_rogue_backend();
    for (vice, outcome) in [(11, "unknown"), (12, "error"), (13, "timeout"), (14, "error")] {
        let end = dropped_in(&bench, vice);
        assert!(end["outcome"] == outcome && end["proof"].is_null(), "{vice}: {end}");
        assert_eq!(end["rejected"].as_array().unwrap().is_empty(), outcome != "error");
    }
}

#[test]
fn a_flood_bad_literals_or_a_spent_stack_end_one_job() {
    let bench = with_rogue_backend();
    for (vice, outcome, cause) in [
        (15, "timeout", ""),
        (16, "error", "breaks the assumption"),
        (17, "error", "does not end with 0"),
        (18, "error", "assumes the literal 0"),
        (19, "out-of-resources", "too large"),
        (20, "out-of-resources", "too large"),
        (21, "error", "stack"),
    ] {
        let end = dropped_in(&bench, vice);
        assert!(end["outcome"] == outcome && end.to_string().contains(cause), "{vice}: {end}");
    }
}

#[test]
fn a_proposer_or_analyser_that_misbehaves_is_recorded_and_the_hunt_goes_on() {
    let bench = Bench::with_file("far.btor2", &far(1000));
    for (name, vice, recorded) in [
        ("propose-rogue", "trap", "the rogue gives up"),
        ("propose-rogue", "hoard", "over 1 GiB"),
        ("propose-rogue", "flood", "its reply is over"),
        ("propose-rogue", "nonsense", "unresolved"),
        ("propose-rogue", "loop", "overran"),
        ("analyse-rogue", "trap", "the rogue gives up"),
        ("analyse-rogue", "flood", "its reply is over"),
        ("analyse-rogue", "loop", "overran"),
    ] {
        if vice == "loop" && !crate::bench::is_long() {
            continue;
        }
        bench.is_on_the_wall_clock.set(vice == "loop");
        bench.install(&test_plugin(name), "rogue.wasm");
        // With no explorer, the failure is found only by way of the honest analyser and proposer.
        let flags = ["--backend", "bmc", "--backend", "climb", "--budget", "30", "--jobs", "1"];
        let hunt =
            bench.hunt(&[&["far.btor2", "--set", &format!("{name}.vice={vice}")], &flags[..]].concat());
        let log = bench.ok(&["log", "--json", hunt.confirmed().dir()]);
        assert!(log.contains(recorded), "{name} {vice}");
    }
}

#[test]
fn a_prover_that_lies_proves_no_target_no_helper_and_no_necessity() {
    let (bench, boaster) = (Bench::with_file("top.sv", COUNTER), test_plugin("backend-boaster"));
    for evidence in ["nothing", "induction", "itself"] {
        let with = format!("boaster.with={evidence}");
        let hints = ["--via", "count == 3 && slow == 3", "--helper", "count != 9", "--necessity", "0.2"];
        let own = ["-P", "LIMIT=12", "--proposer", "none", "--backend", &boaster, "--set", &with];
        let hunt = |more: &[&str]| bench.hunt(&rtl(&[&own, &hints[..], more].concat()));

        let alone = hunt(&["--budget", "2"]);
        assert!(alone.result["verdict"] == "inconclusive" && alone.count("status", "refuted") == 0);
        let ends = bench.events(&alone, "job-ended");
        assert!(ends.iter().all(|end| end["proof"].is_null()), "{evidence}");
        assert!(ends.iter().any(|end| end["outcome"] == "unreachable" || end["rejected"][0].is_object()));
        assert_ne!(hunt(&["--backend", "bmc"]).confirmed().waypoints()[0]["necessity"], "necessary");
    }
}

#[test]
fn a_plugin_from_a_file_needs_a_grant() {
    let run = Bench::with_file("count.btor2", &btor2_in_full(1)).cairn(&[
        "hunt",
        "count.btor2",
        "--backend",
        &rogue(),
    ]);
    assert!(run.code == 2 && run.stderr.contains("--grant sat"), "{}", run.stderr);
}
