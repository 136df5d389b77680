//! What the model lacks blocks only what it affects, and is never passed over in silence.

use serde_json::json;

use crate::bench::Bench;
use crate::forger::Forger;
use crate::small::{btor2, register, rtl};

/// With more items in the module, from line 7 on.
fn design(checks: &str, items: &str) -> Bench {
    Bench::with_file(
        "top.sv",
        &register("r + 2", checks).replace("endmodule", &format!("{items}\nendmodule")),
    )
}

const LIVE: &str = "live : assert property (@(posedge clk) disable iff (rst) in[0] |-> s_eventually in[1]);";
const FAIR: &str = "fair : assume property (@(posedge clk) s_eventually in[1]);";

#[test]
fn an_omitted_assertion_rules_out_a_proof_unless_it_is_waived() {
    let bench = design("even : assert (!r[0]);", LIVE);
    bench
        .cairn(&[&["hunt"], &rtl(&["--assertion", "live"])[..]].concat())
        .says(2, "top.sv:7: the assertion live");
    let rest = bench.hunt(&rtl(&[])).ended("inconclusive", "not-modelled");
    rest.tells("Not modelled, and so not hunted: live (top.sv:7).");
    bench.hunt(&rtl(&["--assertion", "even"])).ended("proved", "certificate-checked");
    bench.hunt(&rtl(&["--waive", "live"])).ended("proved", "certificate-checked");
    let each = bench.hunt(&rtl(&["--all"])).ended("inconclusive", "not-modelled");
    assert_eq!(
        (&each.target("even")["verdict"], &each.target("live")["reason"]),
        (&json!("proved"), &json!("not-modelled"))
    );
    Forger::of(&rest).is_caught(&bench, "verify", "its verdict does not follow", |it| {
        it.last("hunt-ended", |_| true).payload =
            json!({ "verdict": "proved", "reason": "certificate-checked" });
    });
}

#[test]
fn an_omitted_assumption_must_be_skipped_by_name() {
    let bench = design("low : assert (r != 4);", &format!("{LIVE}\n{FAIR}"));
    let run = bench.cairn(&[&["hunt"], &rtl(&[])[..]].concat());
    for words in ["--skip-assumption fair", "top.sv:7: the assertion live", "top.sv:8: the assumption fair"] {
        run.says(2, words);
    }
    bench.cairn(&["targets", "top.sv"]).says(0, "Left out:\n  top.sv:");
    let hunt = bench.hunt(&rtl(&["--skip-assumption", "fair"])).confirmed();
    hunt.tells("Skipped, and so not assumed: fair.");
}

#[test]
fn a_bound_makes_liveness_a_hang() {
    let hunt = design("", LIVE).hunt(&rtl(&["--liveness-bound", "6"])).confirmed();
    hunt.tells("may be only a hang of 6 cycles");
    assert_eq!(hunt.result["assertion"]["bound"], 6);
}

#[test]
fn an_assumption_that_the_model_has_can_be_skipped_too() {
    let bench = Bench::with_file("count.btor2", &btor2(1));
    let hunt = bench.hunt(&["count.btor2", "--baseline", "--skip-assumption", "no_poison"]).confirmed();
    hunt.tells("Skipped, and so not assumed: no_poison.");
    assert_eq!((&hunt.result["cycles"], &hunt.result["assumptions"]), (&json!(2), &json!([])));
    bench.replays(&hunt);
    bench
        .cairn(&["hunt", "count.btor2", "--skip-assumption", "no_poisson"])
        .says(2, "did you mean `no_poison`?");
    Forger::of(&hunt).is_caught(&bench, "verify", "lacks an assumption", |it| {
        it.lines[1].payload["aim"]["skipped"] = json!([]);
    });
}

#[test]
fn a_symbiyosys_mode_leaves_out_only_what_merely_waits() {
    let job = "[options]\nmode prove\n[script]\nread -formal top.sv\nprep -top top\n[files]\ntop.sv\n";
    let with = |items: &str| {
        let bench = design("", &format!("fine : assert property (@(posedge clk) in[0] || !in[0]); {items}"));
        bench.write("job.sby", job);
        bench
    };
    let hunt = with(&format!("{LIVE}\n{FAIR}")).hunt(&["job.sby"]).ended("proved", "certificate-checked");
    hunt.tells("Left out, as the project says: live, fair.");
    let holds = |verb| with(&format!("held : {verb} property (@(posedge clk) in[0] s_until in[1]);"));
    holds("assert").hunt(&["job.sby"]).ended("inconclusive", "not-modelled");
    holds("assume").cairn(&["hunt", "job.sby"]).says(2, "--skip-assumption held");
    let bench = holds("assert");
    let early = bench.hunt(&["job.sby", "--liveness-bound", "9"]).confirmed();
    assert!(!early.file("report.md").contains("a hang"));
}
