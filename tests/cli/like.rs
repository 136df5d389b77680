//! `--like`: a hunt on changed sources that starts from an earlier one.

use std::process::Command;

use crate::bench::{Bench, Run};
use crate::leaks::loader;
use crate::small::{COUNTER, rtl};

#[test]
fn a_bug_that_has_only_moved_is_found_again() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let first = bench.hunt(&rtl(&["--via", "count == 50"])).confirmed();

    let same = bench.hunt(&["--like", first.dir()]).confirmed();
    same.tells("The earlier stimulus still reaches the target");
    assert!(!same.run.stdout.contains("another problem"), "{}", same.run.stdout);
    same.tells("The design is the same as in the earlier hunt");
    bench.replays(&same);

    bench.write("top.sv", &COUNTER.replace("count != LIMIT", "count != 2 * LIMIT"));
    let moved = bench.hunt(&["--like", first.dir()]).confirmed();
    moved.tells("no longer reaches the target");
    assert!(moved.result["cycles"].as_u64() > Some(200));
    assert!(moved.waypoints().iter().any(|it| it["predicate"] == "count == 50"), "{}", moved.run.stdout);
    assert_eq!(moved.waypoint("like-1")["provenance"]["proposer"], "earlier hunt");
}

#[test]
fn a_stimulus_that_passes_is_no_proof() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let first = bench.hunt(&rtl(&[])).confirmed();
    bench.write("top.sv", &COUNTER.replace("count != LIMIT", "slow != '1"));
    let open = bench.hunt(&["--like", first.dir(), "--budget", "1"]).ended("inconclusive", "budget-spent");
    open.tells("no longer reaches the target");

    bench.write("top.sv", &COUNTER.replace("count != LIMIT", "!stuck"));
    let weakened = bench.hunt(&["--like", first.dir()]).ended("proved", "certificate-checked");
    weakened.tells("differs from the earlier one in its target");
}

#[test]
fn a_stimulus_that_no_longer_fits_does_not_stop_the_hunt() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let first = bench.hunt(&rtl(&["--via", "count == 50"])).confirmed();
    bench.write("top.sv", &COUNTER.replace("up", "rise").replace("count", "tally"));
    bench.hunt(&["--like", first.dir()]).confirmed();

    bench.write("top.sv", &COUNTER.replace("!(up && clear)", "!(up && $past(up))"));
    let illegal = bench.hunt(&["--like", first.dir()]).confirmed();
    illegal.tells("differs from the earlier one in its assumptions");
    assert!(illegal.result["cycles"].as_u64() > Some(199));

    let other = bench.hunt(&rtl(&["--like", first.dir(), "-P", "LIMIT=5"]));
    other.tells("its parameters");
    bench.cairn(&["hunt", "--like", "nowhere"]).says(2, "cannot hunt like nowhere");
}

#[test]
fn a_strangers_hunt_names_no_file_outside_this_folder() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let first = bench.hunt(&rtl(&["-P", "LIMIT=3"])).confirmed();
    std::fs::create_dir(bench.path("inner")).unwrap();
    let like = ["hunt", "--like", first.dir()];
    let from =
        |mut command: Command, folder| Run::from(command.current_dir(bench.path(folder)).output().unwrap());
    from(bench.as_stranger(&like), "inner").says(2, "top.sv, which is outside this folder");
    assert_eq!(bench.path("inner").read_dir().unwrap().count(), 0);
    from(bench.as_stranger(&like), "").says(1, "still reaches the target");
    from(bench.command(&like), "inner").says(1, "still reaches the target");
}

#[test]
fn a_stranger_s_sources_include_and_load_no_file_outside_this_folder() {
    let bench = Bench::with_file("rom.hex", "fe fe fe fe");
    std::fs::create_dir(bench.path("inner")).unwrap();
    bench.write("outer.svh", "");
    for top in [loader("../rom.hex"), format!("`include \"../outer.svh\"\n{COUNTER}")] {
        bench.write("inner/top.sv", &top);
        let first = bench.hunt(&["inner/top.sv"]).confirmed();
        let mut like = bench.as_stranger(&["hunt", "--like", first.dir()]);
        Run::from(like.current_dir(bench.path("inner")).output().unwrap()).says(2, "it leads outside");
    }
}

#[test]
fn with_no_input_a_memory_has_the_earlier_hunt_s_file_whatever_the_current_folder() {
    let bench = Bench::with_file("rom.hex", "00 00 00 00");
    bench.tool("mkdir", &["-p", "chip/rtl", "chip/sim"]);
    bench.write("chip/rtl/top.sv", &loader("rom.hex"));
    bench.write("chip/cairn.toml", "[design]\nfiles = ['rtl/top.sv']");
    bench.write("chip/sim/cairn.toml", "[design]\nfiles = ['../rtl/top.sv']");
    // From `sim`, the file is the one beside the source.
    for (project, right, wrong) in
        [("chip", "chip/rom.hex", "chip/rtl/rom.hex"), ("chip/sim", "chip/rtl/rom.hex", "chip/rom.hex")]
    {
        bench.write(right, "fe fe fe fe");
        bench.write(wrong, "00 00 00 00");
        let first = bench.hunt(&[project]).confirmed();
        let second = bench.hunt(&["--like", first.dir()]).confirmed();
        second.tells("The design is the same as in the earlier hunt");
        bench.hunt(&["--like", second.dir()]).confirmed();
    }

    let first = bench.hunt(&["chip/sim"]).confirmed();
    bench.write("new.hex", "00 00 00 00");
    bench.write("new.svh", "");
    let (load, include) = (loader("new.hex"), format!("`include \"new.svh\"\n{}", loader("rom.hex")));
    for (top, words) in
        [(load, "did not load \"new.hex\"; give its inputs"), (include, "`new.svh` is not found")]
    {
        bench.write("chip/rtl/top.sv", &top);
        bench.cairn(&["hunt", "--like", first.dir()]).says(2, words);
    }
}
