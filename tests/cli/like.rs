//! `--like`: a hunt on changed sources that starts from an earlier one.

use std::process::Command;

use crate::bench::{Bench, Run};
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
