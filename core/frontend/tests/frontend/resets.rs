//! The declared reset, and registers with and without one.

use cairn_frontend::Request;
use cairn_model::Design;

use crate::run::Run;
use crate::sources::{Folder, attempt, built, elaborate, with_reset};

fn counter(events: &str, condition: &str) -> String {
    format!(
        "module top(input clk, input r);
           logic [7:0] count;
           always_ff @({events}) if ({condition}) count <= 5; else count <= count + 1;
           always @(posedge clk) assert (count != 0);
         endmodule"
    )
}

fn history(design: &Design, seed: u64, name: &str) -> [u64; 4] {
    let mut run = Run::new(design, seed);
    [(); 4].map(|()| run.cycle(&[]).get(name))
}

#[test]
fn a_synchronous_reset_shows_from_cycle_1() {
    for (flag, levels) in [("r", [1, 0, 0, 0]), ("!r", [0, 1, 1, 1])] {
        let design = built(attempt(&counter("posedge clk", flag), with_reset(flag))).design;
        assert_eq!(history(&design, 0, "r"), levels);
        assert!((0..8).all(|seed| history(&design, seed, "count")[1..] == [5, 6, 7]));
        assert!((0..8).any(|seed| history(&design, seed, "count")[0] != history(&design, 0, "count")[0]));
    }
}

#[test]
fn an_asynchronous_reset_shows_in_cycle_0() {
    for (events, flag) in [("posedge clk or posedge r", "r"), ("negedge r, posedge clk", "!r")] {
        let design = built(attempt(&counter(events, flag), with_reset(flag))).design;
        assert!((0..8).all(|seed| history(&design, seed, "count") == [5, 5, 6, 7]));
    }
}

#[test]
fn an_undeclared_reset_is_a_free_input_and_is_warned_of() {
    let elaborated = built(attempt(&counter("posedge clk or posedge r", "r"), Request::default()));
    assert!(elaborated.warnings.iter().any(|warning| warning.contains("no reset is declared")));
    let mut run = Run::new(&elaborated.design, 0);
    assert_eq!([1, 0, 0, 0, 1, 0, 0].map(|r| run.cycle(&[("r", r)]).get("count")), [5, 5, 6, 7, 5, 5, 6]);
}

#[test]
fn a_project_can_hold_the_reset_for_longer() {
    let project = "[design]\nfiles = ['top.sv']\nreset = { signal = 'r', active = 'low', cycles = 3 }";
    let folder = Folder::with(&[("cairn.toml", project), ("top.sv", &counter("posedge clk", "!r"))]);
    let design = built(elaborate(&folder.request(&["cairn.toml"]))).design;
    let mut run = Run::new(&design, 0);
    assert_eq!([(); 8].map(|()| run.cycle(&[]).get("r")), [0, 0, 0, 1, 1, 1, 1, 1]);
    assert_eq!(run.get("count"), 9);
}
