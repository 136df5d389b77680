//! The backends that run external engines. What those say is mapped back to the job, for the kernel to check.

use crate::bench::Hunt;
use crate::small::{btor2, rtl};
use crate::workshop::Workshop;

const NATIVE_ABC: &str = "[tools.abc]\nprogram = 'yosys-abc'\n";

/// `level` stays within `LIMIT` only under the assumption. `marks` starts with any contents, `key` and `kept`
/// start at any value, and `log` is far too large for latches.
fn design(claim: &str) -> String {
    format!(
        "module top (input logic clk, input logic rst, input logic up, input logic [5:0] at, input logic [7:0] data);
  logic [7:0] level, key, kept, marks[64], log[65536];
  logic [15:0] place;
  logic [2:0] ring = 3'b101;
  always_ff @(posedge clk) begin
    level <= rst ? '0 : up ? level + 2 : level;
    key <= key;
    if (rst) kept <= key;
    ring <= {{ring[1:0], ring[2]}};
    place <= place + 1;
    log[place] <= data;
    if (rst) marks[3] <= 8'd7;
    else if (at != 3) marks[at] <= data;
  end
  always @(posedge clk) if (!rst) begin
    m_room : assume (!(up && level == 20));
    a_claim : assert ({claim});
  end
endmodule
"
    )
}

fn hunt(shop: &Workshop, backend: &str, claim: &str) -> Hunt {
    shop.0.write("top.sv", &design(claim));
    shop.hunt(&rtl(&["--backend", backend]))
}

#[track_caller]
fn proved(hunt: Hunt) -> Hunt {
    assert_eq!(hunt.result["verdict"], "proved", "{}", hunt.run.stderr);
    hunt
}

/// It needs a first value of a register and of a memory's word, and inputs in several cycles.
const FALSE_CLAIM: &str = "!(level == 6 && key == 8'h5a && marks[9] == 8'hc3 && at == 9)";

#[test]
fn the_invariant_of_pdr_is_a_proof_of_the_job() {
    let shop = Workshop::new("");
    for settings in ["", NATIVE_ABC] {
        shop.configure(settings);
        // The first needs a memory that is left out at first, and the second one that stays out.
        proved(hunt(&shop, "abc", "marks[3] == 7 && level < 100 && ring != 0"));
        let hunt = proved(hunt(&shop, "abc", "kept == key && (level != 33 || log[place] == 1)"));
        let start = shop.calls(&hunt).into_iter().find(|call| call["name"] == "tool.start").unwrap();
        let tool = &start["result"]["Ok"];
        assert!(
            tool["version"].to_string().contains("ABC") && tool["arguments"][2] == "script.abc",
            "{tool}"
        );
        shop.0.replays(&hunt);
    }
}

#[test]
fn each_engine_gives_a_trace_that_the_kernel_replays() {
    let shop = Workshop::new("");
    for backend in ["abc", "bmc3", "smt"] {
        let hunt = hunt(&shop, backend, FALSE_CLAIM).confirmed();
        assert!(backend == "abc" || hunt.result["cycles"] == 5, "{backend}");
        shop.0.replays(&hunt);
    }
}

#[test]
fn a_solver_takes_memories_that_are_too_large_for_latches() {
    let (shop, claim) =
        (Workshop::new(""), "!(level == 2 && log[place] == 8'h11 && log[place - 1] == 8'h22)");
    hunt(&shop, "smt", claim).confirmed();
    assert_eq!(hunt(&shop, "abc", claim).result["verdict"], "inconclusive");
    proved(hunt(&shop, "smt", "marks[3] == 7 && kept == key"));
}

#[test]
fn assumptions_that_end_every_run_give_no_proof() {
    let shop = Workshop::new("");
    shop.0.write("top.sv", &design("level != 4"));
    for backend in ["abc", "smt"] {
        shop.hunt(&rtl(&["--backend", backend, "--assume", "rst"])).ended("inconclusive", "vacuous");
    }
}

/// A shell script as an entrant of the competition.
fn entrant(shop: &Workshop, file: &str, script: &str) {
    shop.0.write("home/engine", &format!("#!/bin/sh\n{script}\n"));
    shop.0.tool("chmod", &["+x", "home/engine"]);
    let runs = "['yosys-abc', 'sed', 'cp', 'grep']";
    shop.configure(&format!(
        "[tools.command]\nprogram = './engine'\narguments = ['{file}']\nversion = []\nruns = {runs}\n"
    ));
}

#[test]
fn an_engine_for_aiger_gives_a_witness_or_a_circuit() {
    let shop = Workshop::new("");
    let abc = r#"yosys-abc -s -q "read $1; bmc3; write_cex -a cex" >log; printf '1\nb0\n'; sed 's/#.*//' cex; echo ."#;
    entrant(&shop, "model.aig", abc);
    hunt(&shop, "command", FALSE_CLAIM).confirmed();

    // An inductive property is its own witness circuit.
    entrant(&shop, "model.aig", "cp $1 certificate.aig; exit 20");
    shop.0.write("safe.btor2", "1 sort bitvec 1\n2 one 1\n3 state 1\n4 init 1 3 2\n5 next 1 3 3\n6 bad -3\n");
    proved(shop.hunt(&["safe.btor2", "--backend", "command"]));
    shop.0.write("count.btor2", &btor2(1));
    shop.hunt(&["count.btor2", "--backend", "command"]).run.says(3, "the kernel rejects its answer");
}

#[test]
fn an_engine_for_btor2_is_heard_and_not_believed() {
    let shop = Workshop::new("");
    shop.0.write("count.btor2", &crate::small::btor2_in_full(1));
    let hunt = |file, script: &str| {
        entrant(&shop, file, script);
        shop.hunt(&["count.btor2", "--backend", "command"])
    };
    let frames: String = (0..16).map(|cycle| format!("@{cycle}\\r\\n1 1 step@{cycle}\\r\\n")).collect();
    hunt("model.btor2", &format!("grep -q bad $1 && printf 'c hello\\nSAT\\nb0\\n{frames}.\\n'")).confirmed();

    let claim = hunt("model.btor2", "echo unsat");
    let end = shop.0.events(&claim, "job-ended").remove(0);
    assert!(claim.run.code == 3 && end["outcome"] == "unreachable" && end["proof"].is_null(), "{end}");
    hunt("model.btor2", "echo sat").run.says(3, "gives no BTOR2 witness");
    let broken = hunt("model.btor2", "echo no licence >&2; exit 7");
    broken.run.says(3, "gives no answer, and ends with code 7; it last said: no licence");
    hunt("design", "").run.says(3, "has neither model.btor2 nor model.aig among its arguments");
}

#[test]
fn a_hunt_needs_no_yosys_and_a_short_one_does_not_look_for_it() {
    let shop = Workshop::new("");
    std::fs::remove_file(shop.0.path("home/yosys")).unwrap();
    shop.0.write("count.btor2", &btor2(1));
    // With no python3, nothing can be fetched.
    let hunt = |flags: &[&str]| shop.hunt_with(&[&["count.btor2"], flags].concat(), |it| it.env("PATH", ""));
    hunt(&["--backend", "abc", "--budget", "0.5"]).ended("inconclusive", "budget-spent");
    assert!(!shop.0.path("home/yosys").exists());
    hunt(&["--backend", "abc"]).run.says(3, "the hunt goes on without ABC: cannot fetch Yosys");
    hunt(&[]).confirmed();
}
