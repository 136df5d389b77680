//! `reproduce/` and `junit.xml`, read by other programs.

use std::process::Command;

use crate::bench::{Bench, Hunt, Run};
use crate::deep::designs;
use crate::real::TWO_CLOCKS;
use crate::small::{COUNTER, register, rtl};

/// Verilator's build names the compilers of its own packager.
pub const COMPILERS: (&str, &str) = ("MAKEFLAGS", "CXX=c++ LINK=c++ AR=ar");
const SIMULATORS: [&str; 2] = ["Icarus Verilog", "Verilator"];

impl Bench {
    /// Runs the script of a hunt, with `bin` and no cairn on the `PATH`.
    pub fn reproduce(&self, hunt: &Hunt, arguments: &[&str]) -> Run {
        let path = std::env::var_os("PATH").unwrap();
        let folders = std::env::split_paths(&path).filter(|folder| !folder.join("cairn").exists());
        let folders = [self.path("bin")].into_iter().chain(folders);
        let mut script = Command::new(hunt.out.join("reproduce/run"));
        script.args(arguments).current_dir(self.path("")).envs([COMPILERS]);
        script.env("PATH", std::env::join_paths(folders).unwrap()).output().unwrap().into()
    }

    /// As [`Bench::reproduce`], but from now on Verilator, which takes long, fails at once.
    pub fn reproduce_in_icarus(&self, hunt: &Hunt, arguments: &[&str]) -> Run {
        std::fs::create_dir_all(self.path("bin")).unwrap();
        self.tool("ln", &["-sf", "/bin/false", "bin/verilator"]);
        self.reproduce(hunt, arguments)
    }

    #[track_caller]
    pub fn fails_in_both_simulators(&self, hunt: &Hunt) {
        let (run, check) = (self.reproduce(hunt, &[]), &hunt.result["assertion"]);
        let [name, at] = ["name", "at"].map(|field| check[field].as_str().unwrap());
        let cycle = hunt.result["cycles"].as_u64().unwrap() - 1;
        for simulator in SIMULATORS {
            run.says(1, &format!("{simulator}: {name} ({at}) fails in cycle {cycle}, as cairn found"));
        }
    }

    /// What Python's parser finds in a hunt's JUnit file: each case's name, and the element inside it.
    pub fn junit(&self, hunt: &Hunt) -> String {
        let script = "import sys, xml.etree.ElementTree as xml
for case in xml.parse(sys.argv[1]).iter('testcase'): print(case.get('name'), *[it.tag for it in case if it.tag != 'system-out'])
assert all(': ' in case[0].text for case in xml.parse(sys.argv[1]).iter('testcase')), 'each case has its reason'";
        self.tool("python3", &["-c", script, &format!("{}/junit.xml", hunt.dir())])
    }
}

#[test]
#[ignore = "slow"]
fn a_fixture_fails_in_both_simulators_until_it_is_fixed() {
    for (name, _) in designs(&["warm-up", "hard", "more"]) {
        let bench = Bench::with_fixture(&name);
        let hunt = bench.hunt(&["cairn.toml", "--budget", "240"]).confirmed();
        bench.fails_in_both_simulators(&hunt);
        bench.tool("git", &["apply", "fix.patch"]);
        let fixed = bench.reproduce(&hunt, &["."]);
        let (code, words) =
            if fixed.code == 3 { (3, "the stimulus is no longer legal") } else { (0, "no failure") };
        SIMULATORS.iter().for_each(|simulator| fixed.says(code, &format!("{simulator}: {words}")));
        fixed.says(code, "does not show that the bug is fixed");
        println!("{name}, once fixed: {words}");
    }
}

#[test]
fn the_testbench_sets_uninitialised_state() {
    let source = "module top (input logic clk, input logic rst, input logic [1:0] at);
  typedef enum logic [1:0] {IDLE, BUSY, DONE} mode_t;
  mode_t mode;
  logic [7:0] key, words[4], rows[2][3];
  logic [3:0] age;
  always_ff @(posedge clk) age <= rst ? '0 : age + 1'b1;
  always @(posedge clk) if (!rst && age == 15) begin
    {key, words[at], rows[at[0]][2]} <= '0;
    mode <= IDLE;
  end
  always @(posedge clk) if (!rst)
    a_locked : assert (!(age == 3 && mode == DONE && key == 90 && words[at] == 195 && rows[at[0]][1] == 9));
endmodule
";
    let bench = Bench::with_file("top.sv", source);
    bench.fails_in_both_simulators(&bench.hunt(&rtl(&[])).confirmed());
}

/// Verilator resolves no name into these blocks, or numbers them otherwise.
#[test]
#[ignore = "slow"]
fn the_testbench_sets_state_in_unnamed_generate_blocks() {
    let source = "module top #(parameter KEEPS = 1) (input logic clk, input logic rst);
  logic [3:0] age = 0;
  wire [7:0] first, second;
  always @(posedge clk) age <= rst ? '0 : age + 1'b1;
  if (KEEPS) begin
    logic [7:0] key, words[4];
    always @(posedge clk) if (age == 15) {key, words[key[1:0]]} <= '0;
    assign first = key == 90 ? words[2] : '0;
  end else assign first = '0;
  if (KEEPS) if (KEEPS < 2) begin
    logic [7:0] key;
    always @(posedge clk) if (age == 15) key <= '0;
    assign second = key;
  end
  always @(posedge clk) if (!rst) a : assert (!(age == 3 && first == 195 && second == 9));
endmodule
";
    let bench = Bench::with_file("top.sv", source);
    bench.fails_in_both_simulators(&bench.hunt(&rtl(&[])).confirmed());
}

const LANES: &str = "module lane #(parameter LAST = 0) (input logic clk, input logic rst);
  logic [3:0] age = 0;
  always @(posedge clk) age <= rst ? '0 : age + 1'b1;
  always @(posedge clk) if (!rst) a : assert (age != LAST);
endmodule
module top (input logic clk, input logic rst);
  for (genvar g = 1; g < 3; g++) lane #(2 * g) u (.*);
endmodule
";

#[test]
#[ignore = "slow"]
fn instances_are_told_apart() {
    let bench = Bench::with_file("top.sv", LANES);
    let hunt = bench.hunt(&rtl(&["--assertion", "genblk1[2].u.a"])).confirmed();
    bench.fails_in_both_simulators(&hunt);
    bench
        .reproduce_in_icarus(&hunt, &[])
        .says(1, "as cairn found; another assertion (top.sv:4, genblk1[1].u) fails in cycle 3");
    bench.write("top.sv", &LANES.replace("2 * g", "g == 1 ? 2 : 9"));
    bench
        .reproduce_in_icarus(&hunt, &["."])
        .says(1, "Icarus Verilog: another assertion (top.sv:4, genblk1[1].u)");
}

#[test]
fn a_run_that_cannot_start_gives_its_true_reason() {
    let bench = Bench::with_file("top.sv", LANES);
    let hunt = bench.hunt(&rtl(&[])).confirmed();
    for (old, new, reason) in [
        ("age + 1'b1", "age + ghost", "it cannot read the design. It says:\n    top.sv:3: "),
        (
            "always @(posedge clk) if (!rst) a : assert (",
            "a : assert property (@(posedge clk) ",
            "it reads no concurrent",
        ),
        (
            "module top (input logic clk, input logic rst);",
            "module top (input logic clk); wire rst;",
            "it cannot connect the testbench",
        ),
    ] {
        bench.write("top.sv", &LANES.replace(old, new));
        bench.reproduce_in_icarus(&hunt, &["."]).says(2, &format!("Icarus Verilog: not run, since {reason}"));
    }
    let mut script = Command::new(hunt.out.join("reproduce/run"));
    let run = Run::from(script.env("MAKEFLAGS", "CXX=no-such-compiler").output().unwrap());
    run.says(1, "Verilator: not run, since it has read the design, but make or the C++ compiler failed");
    run.says(1, "no-such-compiler");

    bench.write("far.btor2", &crate::small::far(3));
    bench.reproduce(&bench.hunt(&["far.btor2"]).confirmed(), &[]).says(2, "since the design is not RTL");
}

#[test]
fn a_failure_that_needs_what_a_testbench_lacks_says_so() {
    let hidden = "logic [31:0] kept;
  always @(posedge clk) begin
    logic [31:0] key;
    if (in == 1 && r == 7) key = 0;
    kept <= rst ? '0 : key;
  end
  always_ff";
    let source = register("r + 1", "if (kept == 77) a : assert (r != 2);").replace("always_ff", hidden);
    let bench = Bench::with_file("top.sv", &source);
    let run = bench.reproduce_in_icarus(&bench.hunt(&rtl(&[])).confirmed(), &[]);
    run.says(2, "the failure is NOT reproduced; this simulator has no name for key");
}

#[test]
#[ignore = "slow"]
fn a_check_with_no_clock_fails_in_its_own_cycle() {
    let source = "module top #(parameter longint FAR = 1) (input logic clk, input logic rst);
  logic [3:0] age = 0;
  always_ff @(posedge clk) age <= rst ? '0 : age + 1'b1;
  always_comb m_young : assume (age != 6);
  always_comb a : assert (age != 5 || FAR < 64'd4000000000);
endmodule
";
    let bench = Bench::with_file("top.sv", source);
    let hunt = bench.hunt(&rtl(&["-P", "FAR=5000000000"])).confirmed();
    bench.fails_in_both_simulators(&hunt);
    bench.write("top.sv", &source.replace("age != 5", "age != 6"));
    bench.reproduce(&hunt, &["."]).says(0, "Verilator: no failure");
}

#[test]
#[ignore = "slow"]
fn a_failure_that_no_simulator_shows_is_no_pass() {
    let bench = Bench::with_file("top.sv", &register("r + 1", "a : assert (r != 3) else $display(\"oh\");"));
    let hunt = bench.hunt(&rtl(&[])).confirmed();
    bench.reproduce(&hunt, &[]).says(2, "Icarus Verilog: the failure is NOT reproduced");
}

#[test]
#[ignore = "slow"]
fn the_testbench_drives_several_clocks() {
    let bench = Bench::with_file("top.sv", TWO_CLOCKS);
    let hunt = bench.hunt(&["top.sv", "--budget", "240"]).confirmed();
    let run = bench.reproduce(&hunt, &[]);
    let told = run.stdout.lines().find(|line| line.starts_with("Verilator: ")).unwrap();
    assert!(run.code == 1 && told.contains(") fails in cycle"), "{}", run.stdout);
}

#[test]
fn a_solver_confirms_a_proof_and_not_a_damaged_one() {
    let bench = Bench::with_file("top.sv", &register("r == 9 ? '0 : r + 1", "a : assert (r != 4000);"));
    let hunt = bench.hunt(&rtl(&[])).ended("proved", "certificate-checked");
    bench.reproduce(&hunt, &[]).says(0, "z3 confirms the certificate");
    assert_eq!(bench.junit(&hunt), "a\n");

    let jobs = hunt.out.join("reproduce/jobs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    jobs.filter(|path| path.extension().unwrap() == "smt2")
        .for_each(|path| std::fs::write(path, "(check-sat)").unwrap());
    bench.reproduce(&hunt, &[]).says(1, "z3 does not confirm");
}

#[test]
fn the_covers_the_jobs_and_the_formal_wrapper_are_problems_of_their_own() {
    let bench = Bench::with_file("top.sv", COUNTER);
    let hunt = bench.hunt(&rtl(&["-P", "LIMIT=20", "--via", "count == LIMIT / 2"])).confirmed();
    let bundle = |name: &str| format!("{}/reproduce/{name}", hunt.dir());

    let cover = hunt.file("reproduce/waypoints.sv");
    let label = cover.lines().find_map(|line| Some(line.split_once(" : cover")?.0.trim())).unwrap();
    let covers = bundle("waypoints.sv");
    bench.hunt(&rtl(&[&covers, "-P", "LIMIT=20", "--cover", label])).ended("covered", "trace-replayed");

    let wrapped = bench.hunt(&[&bundle("formal.sby"), "--task", "bmc", "--baseline"]).confirmed();
    assert_eq!(wrapped.result["cycles"], 22);

    let jobs = hunt.out.join("reproduce/jobs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let witnesses: Vec<_> = jobs.filter(|path| path.extension().unwrap() == "wit").collect();
    assert!(!witnesses.is_empty());
    for witness in witnesses {
        let [model, witness] = [witness.with_extension("btor2"), witness].map(|it| it.display().to_string());
        bench.hunt(&[&model, "--from", &witness, "--baseline"]).confirmed();
    }
}

#[test]
fn the_saved_view_names_signals_of_the_waveform() {
    let bench = Bench::with_fixture("dma_retry");
    let hunt = bench.hunt(&["cairn.toml"]).confirmed();
    let (vcd, mut path, mut names) = (hunt.file("trace.vcd"), Vec::new(), Vec::new());
    for line in vcd.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["$scope", _, name, ..] => path.push(name),
            ["$upscope", ..] => drop(path.pop()),
            ["$var", _, _, _, ref name @ .., "$end"] => {
                names.push(format!("{}.{}", path.join("."), name.concat()))
            }
            _ => {}
        }
    }
    let view = hunt.file("trace.gtkw");
    let shown: Vec<&str> = view.lines().filter(|line| line.starts_with("top.")).collect();
    assert!(shown.iter().any(|name| name.starts_with("top.dut.timer")), "{view}");
    assert_eq!(shown.iter().find(|name| !names.contains(&name.to_string())), None, "{names:?}");
}

#[test]
fn junit_fails_a_failure_and_skips_what_is_open() {
    let checks = "a_soon : assert (r != 3);\n    a_never : assert (r != 1 || r != 2);\n    a_far : assert (r != 32'hfff_ffff);";
    let bench = Bench::with_file("top.sv", &register("r + 1", checks));
    let cases = bench.junit(&bench.hunt(&rtl(&["--all", "--budget", "3"])));
    let mut cases: Vec<&str> = cases.lines().collect();
    cases.sort();
    assert_eq!(cases, ["a_far skipped", "a_never", "a_soon failure"]);
}
