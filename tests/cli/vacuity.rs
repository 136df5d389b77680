//! `proved` needs runs that go on, and assertions that are checked.

use serde_json::json;

use crate::bench::{Bench, Hunt};
use crate::forger::Forger;
use crate::small::{register, rtl};

fn hunt(bench: &Bench, next: &str, checks: &str, more: &[&str]) -> Hunt {
    bench.write("top.sv", &register(next, checks));
    bench.hunt(&rtl(more))
}

#[test]
fn the_verdict_says_why_runs_go_on() {
    let bench = Bench::new();
    for (assumption, kind, words) in [
        ("", "unconstrained", "holds"),
        ("assume (in != 5);", "loop", "a loop"),
        ("assume (in == r);", "satisfiable", "the assumptions can always be met"),
        ("assume (!r[0]);", "satisfiable", "the assumptions can always be met"),
        ("assume (in[7:0] * 8'd3 + r[7:0] == r[31:24]);", "long", "a search kept one alive"),
    ] {
        let checks = format!("{assumption} a : assert (r != 7);");
        let hunt = hunt(&bench, "r + 2", &checks, &[]).ended("proved", "certificate-checked");
        assert_eq!(hunt.result["runs"]["kind"], kind, "{assumption}");
        hunt.tells(words);
    }
}

#[test]
fn runs_end_also_by_a_counter_with_a_stride_by_a_part_of_one_and_by_a_long_sequence() {
    let bench = Bench::new();
    let shift = "{12'd0, r[18:0], !(r[19] ^ r[16])}";
    for (next, ends, never_ends, reason) in [
        ("r + 4", "r != 32'h8000_0000", "r != 32'h8000_0001", "vacuous"),
        ("r + 1", "r[27:8] != 20'h92345", "r[27:8] != 20'h92345 || in[0]", "vacuous"),
        (shift, "r != 32'h8_0000", "r != 32'h18_0000", "runs-may-end"),
    ] {
        let checks = |assumed: &str| format!("m : assume ({assumed}); a : assert ({assumed});");
        hunt(&bench, next, &checks(ends), &[]).ended("inconclusive", reason);
        hunt(&bench, next, &checks(never_ends), &[]).ended("proved", "certificate-checked");
    }
}

#[test]
fn runs_that_end_make_a_proof_vacuous_however_late_and_whoever_proves_it() {
    let bench = Bench::new();
    for end in [33u32, 2000, 100_000, 4_000_000_000] {
        let checks = format!("m : assume (r != 32'd{end}); a : assert (r <= 32'd{end});");
        for flags in [&[][..], &["--all"], &["--backend", "bmc", "--backend", "induction"]] {
            hunt(&bench, "r + 1", &checks, flags).ended("inconclusive", "vacuous").tells("The assumptions");
        }
        hunt(&bench, "r + in[0]", &checks, &[]).ended("proved", "certificate-checked");
    }
}

#[test]
fn a_loop_is_checked_again() {
    let bench = Bench::new();
    let hunt = hunt(&bench, "r[2:0] + 3'd2 & 7", "assume (in != r); a : assert (r != 7);", &[]);
    assert_eq!(hunt.result["runs"]["kind"], "loop");
    let forger = Forger::of(&hunt);
    forger.is_caught(&bench, "verify", "no loop", |it| {
        let runs = &mut it.last("runs-examined", |_| true).payload["runs"];
        runs["from"] = json!(runs["from"].as_u64().unwrap() + 1);
    });
    forger.is_caught(&bench, "verify", "the model has assumptions", |it| {
        it.last("runs-examined", |_| true).payload["runs"] = json!({ "kind": "unconstrained" });
    });
}

#[test]
fn an_assertion_that_is_never_checked_passes_in_no_kind_of_hunt() {
    let checks = "good : assert (r != 7); if (r[0]) idle : assert (in == 3);";
    let bench = Bench::with_file("top.sv", &register("r + 2", checks));
    for flags in [&[][..], &["--all"], &["--assertion", "idle"]] {
        let hunt = bench.hunt(&rtl(flags)).ended("inconclusive", "vacuous");
        let junit = hunt.file("junit.xml");
        let (_, own) = junit.split_once(r#" name="idle""#).expect(&junit);
        assert!(own.split("<testcase").next().unwrap().contains("<skipped"), "{junit}");
    }
    for flags in [["--assertion", "good"], ["--waive", "idle"]] {
        bench.hunt(&rtl(&flags)).ended("proved", "certificate-checked");
    }

    let script = "[options]\nmode prove\n[script]\nread -formal top.sv\nprep -top top\n[files]\ntop.sv\n";
    bench.write("t.sby", script);
    bench.write("top.sv", &register("r + 2", checks).replace("] r;", "] r = 0;"));
    for flags in [&["t.sby"][..], &["t.sby", "--all"]] {
        bench.hunt(flags).ended("proved", "certificate-checked").tells("1 assertion is never checked");
    }
}

#[test]
fn an_antecedent_that_is_out_of_reach_is_no_pass_and_a_deep_one_is_found() {
    let bench = Bench::new();
    let checks = |value: u32| format!("if (r == 32'd{value}) a : assert (!r[0] || in[0] && r[1]);");
    let far = hunt(&bench, "r + 2", &checks(4_000_000_000), &["--budget", "2"]);
    assert!(far.file("report.md").contains("cairn hunt --like . --budget 8"), "{}", far.file("report.md"));
    far.ended("inconclusive", "antecedent-not-seen").tells("not seen to be checked");
    hunt(&bench, "r + {in[0], 1'b0}", &checks(4000), &[]).ended("proved", "certificate-checked");
}
