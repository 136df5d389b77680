//! Plans that cairn finds for itself with exploration off, and what becomes of their traces.

use crate::bench::{Bench, Hunt};
use crate::icarus;
use crate::small::rtl;

pub const NO_EXPLORATION: [&str; 6] = ["--backend", "bmc", "--backend", "climb", "--backend", "shorten"];

/// The predicates of the guided waypoints, in the order of their cycles.
fn guides(hunt: &Hunt) -> Vec<&str> {
    let mut guides: Vec<_> =
        hunt.waypoints().iter().filter(|waypoint| waypoint["role"] == "guided").collect();
    guides.sort_by_key(|waypoint| waypoint["cycle"].as_u64());
    guides.iter().map(|waypoint| waypoint["predicate"].as_str().unwrap()).collect()
}

fn planned(bench: &Bench, more: &[&str]) -> Hunt {
    bench.hunt(&[more, &NO_EXPLORATION].concat()).confirmed()
}

#[test]
fn timers_are_started_in_turn_at_any_size_and_with_no_names() {
    let bench = Bench::with_fixture("timer_ring");
    let hunt = planned(&bench, &["cairn.toml", "-P", "UNIT=37"]);
    icarus::fails_on_last_row(&bench, &hunt);
    let timers: Vec<usize> =
        guides(&hunt).iter().map(|predicate| predicate.matches(".left ==").count()).collect();
    assert_eq!(timers, [2, 3, 4, 4]);

    let ledger = cairn_ledger::Reader::open(&hunt.out.join("ledger.db")).unwrap();
    let model = ledger.get(&hunt.result["revision"].as_str().unwrap().parse().unwrap()).unwrap();
    let model = String::from_utf8(model).unwrap();
    assert!(!model.contains("left"));
    bench.write("nameless.btor2", &model);
    assert_eq!(guides(&planned(&bench, &["nameless.btor2"])).len(), 4);
}

#[test]
fn a_climb_from_a_waypoint_keeps_the_timers_that_have_been_started() {
    let hunt = planned(&Bench::with_fixture("timer_ring"), &["cairn.toml", "--budget", "5"]);
    assert!(hunt.result["cycles"].as_u64().unwrap() < 3100, "{}", hunt.run.stdout);
    assert_eq!(guides(&hunt).len(), 4, "{}", hunt.run.stdout);
}

#[test]
fn a_plan_names_what_must_be_kept_while_a_counter_comes_round() {
    let bench = Bench::with_fixture("id_pool");
    let hunt = planned(&bench, &["cairn.toml", "-P", "ID_BITS=8"]);
    icarus::fails_on_last_row(&bench, &hunt);
    let [guide] = guides(&hunt)[..] else { panic!("{}", hunt.run.stdout) };
    assert!(guide.starts_with("dut.next_id ==") && guide.matches("dut.id[").count() == 2, "{guide}");
}

#[test]
fn one_long_stretch_leads_to_the_next() {
    // Shortening may cut the waypoints out.
    let flags = [&["cairn.toml"], &NO_EXPLORATION[..4]].concat();
    let hunt = Bench::with_fixture("fifo_lap").hunt(&flags).confirmed();
    assert!(guides(&hunt).len() >= 2, "{}", hunt.run.stdout);
}

#[test]
fn a_climb_on_an_explored_trace_is_observed_with_what_it_avoids() {
    let bench = Bench::with_fixture("ack_stride");
    let hunt = bench.hunt(&["cairn.toml", "--backend", "explore", "--analyser", "none"]).confirmed();
    let wrap = hunt.waypoints().iter().find(|waypoint| waypoint["predicate"] == "policy.stride == 8'd0");
    let wrap = wrap.unwrap_or_else(|| panic!("{}", hunt.run.stdout));
    assert!(wrap["role"] == "observed" && wrap["holding"][0] == "!nak", "{wrap}");
}

/// `other` matters only to an assumption.
const DETOUR: &str = "\
module top (input logic clk, input logic rst, input logic up, input logic aside);
  logic [7:0] count, other;
  always_ff @(posedge clk) begin
    count <= rst ? '0 : count + up;
    other <= rst ? '0 : other + aside;
  end
  always @(posedge clk) if (!rst) begin
    m_one_at_a_time : assume (!(up && aside) && other != 255);
    a_below : assert (count != 50);
  end
endmodule
";

#[test]
fn a_detour_is_cut_from_the_trace_and_only_its_own_waypoint_with_it() {
    let bench = Bench::with_file("top.sv", DETOUR);
    let detour = [
        "--via",
        "other == 200",
        "--via",
        "count == 40",
        "--proposer",
        "none",
        "--backend",
        "climb",
        "--jobs",
        "1",
    ];
    let long = bench.hunt(&rtl(&detour)).confirmed();
    assert!(long.result["cycles"].as_u64() >= Some(252) && long.count("role", "guided") == 2);

    let short = bench.hunt(&rtl(&[&detour[..], &["--backend", "shorten"]].concat())).confirmed();
    icarus::fails_on_last_row(&bench, &short);
    assert_eq!(short.result["cycles"], 52);
    assert!(short.waypoint("via-1")["status"] == "checked" && short.waypoint("via-1")["role"].is_null());
    assert!(short.waypoint("via-2")["role"] == "guided" && short.waypoint("via-2")["cycle"] == 41);
}

/// It can be armed only before it counts, which takes three cycles where a count takes one.
const ARMED: &str = "\
module top (input logic clk, rst, up, key);
  logic [11:0] count;
  logic [2:0] keys;
  always_ff @(posedge clk) begin
    count <= rst ? '0 : count + 12'(up && count != 3000);
    if (rst) keys <= '0;
    else if (count == 0 && !keys[2]) keys <= {keys[1:0], key};
  end
  always @(posedge clk) if (!rst) a_safe : assert (!(keys[2] && count == 3000));
endmodule
";

#[test]
fn a_duty_is_met_before_the_climb_and_a_waypoint_at_the_failure_has_guided_it() {
    let bench = Bench::with_file("top.sv", ARMED);
    let hint = serde_json::json!([{
        "id": "armed", "predicate": "keys[2] && count == 3000", "measure": ["!keys[2]", "12'd3000 - count"],
    }]);
    bench.write("hint.json", &hint.to_string());
    let hinted = ["--waypoints", "hint.json", "--proposer", "none", "--analyser", "none"];
    for reset in ["rst", "rst:12"] {
        let hunt = planned(&bench, &[&["top.sv", "--reset", reset], &hinted[..]].concat());
        icarus::fails_on_last_row(&bench, &hunt);
        assert_eq!(hunt.waypoint("armed")["role"], "guided", "{reset}");
    }
}
