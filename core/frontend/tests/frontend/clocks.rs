//! Designs that go in global steps, and the resets that are found without being declared.

use std::collections::BTreeSet;
use std::process::Command;

use cairn_frontend::{Elaborated, Request};
use cairn_model::Design;
use cairn_model::symbols::{Interface, Kind};

use crate::run::Run;
use crate::seeded;
use crate::sources::{Folder, assert_fails, attempt, built, check_cases, design};

const TWO: &str = "module top(input fast, input slow, input rst, input a);
    logic [7:0] n, m;
    always @(posedge fast) n <= rst ? 0 : n + 1;
    always @(posedge slow) m <= rst ? 0 : m + 1;
    a_slow: assert property (@(posedge slow) disable iff (rst) m == 1 |=> a);
    always @(posedge fast) if (!rst) a_fast: assert (n != 3);
  endmodule";

/// Icarus gets the model's inputs, the clocks `c1` and `c2` first, and must show what the model does.
fn simulate(case: &str) -> Result<(), String> {
    let Elaborated { design, warnings, .. } =
        attempt(case, Request::default()).map_err(|it| it.to_string())?;
    if let Some(warning) = warnings.iter().find(|warning| warning.contains("is left out")) {
        return Err(warning.clone());
    }
    let Interface::Rtl { ports, .. } = &design.symbols.interface else { panic!("not RTL") };
    let signals = design
        .symbols
        .signals
        .iter()
        .filter(|(name, it)| !name.contains('$') && !design.model.sort(it.node).is_array());
    let shown: Vec<_> =
        signals.filter(|(_, it)| it.kind != Kind::Input).map(|(name, _)| name.as_str()).collect();
    let mut runs = 0;
    for (seed, _) in seeded(12) {
        let (mut run, mut steps, mut expected) = (Run::new(&design, seed), String::new(), String::new());
        for step in 0..80 {
            run.cycle(&[]);
            let set = |is_clock: bool| {
                let ports =
                    ports.iter().filter(|port| ["c1", "c2"].contains(&port.name.as_str()) == is_clock);
                ports.map(|port| format!("{} = {}; ", port.name, run.get(&port.name))).collect::<String>()
            };
            // To a simulator, a clock that starts high has had an edge.
            if step == 0 && set(true).contains("= 1") {
                break;
            }
            let all = shown.iter().map(|name| format!(", dut.{name}")).collect::<String>();
            steps += &format!(
                "{} #1 {} #1 $display(\"{}\"{all});\n",
                set(true),
                set(false),
                "%0d ".repeat(shown.len())
            );
            expected += &(shown.iter().map(|name| format!("{} ", run.get(name))).collect::<String>() + "\n");
        }
        runs += usize::from(!steps.is_empty());
        let declare = |port: &cairn_model::symbols::Port| {
            format!("bit [{}:0] {};", design.model.width(port.node) - 1, port.name)
        };
        let bench = format!(
            "module bench; {} top dut(.*); initial begin {steps} end endmodule",
            ports.iter().map(declare).collect::<String>()
        );
        let code: Vec<_> = case.lines().filter(|line| !line.contains("assert")).collect();
        let folder = Folder::with(&[("all.sv", code.join("\n") + "\n" + &bench)]);
        let tool = |line: &[&str]| {
            Command::new(line[0]).args(&line[1..]).current_dir(folder.path("")).output().unwrap()
        };
        let compiled = tool(&["iverilog", "-g2012", "all.sv"]);
        assert!(compiled.status.success(), "{}", String::from_utf8_lossy(&compiled.stderr));
        let told = String::from_utf8(tool(&["vvp", "-n", "a.out"]).stdout).unwrap();
        assert_eq!(told.lines().count(), expected.lines().count());
        if let Some((step, (told, expected))) =
            told.lines().zip(expected.lines()).enumerate().find(|(_, (a, b))| a != b)
        {
            return Err(format!(
                "seed {seed}, step {step}, {shown:?}: Icarus has {told}, and the model {expected}"
            ));
        }
    }
    if runs > 0 { Ok(()) } else { Err("no run starts with its clocks low".into()) }
}

#[test]
fn icarus_agrees_on_clocks_gates_and_latches() {
    check_cases("clocked.sv", simulate);
}

fn with_clocks(clocks: &[&str]) -> Result<Elaborated, cairn_frontend::Error> {
    let clocks = clocks.iter().map(ToString::to_string).collect();
    attempt(TWO, Request { clocks, resets: vec!["rst".into()], ..Request::default() })
}

#[test]
fn periods_fix_the_ratio_and_a_check_fails_in_the_step_after_its_edge() {
    let design = built(with_clocks(&["fast=10@0", "slow=30@0"])).design;
    assert_eq!(design.symbols.reset().unwrap().cycles, 6);
    let mut run = Run::new(&design, 0);
    let mut failures = Vec::new();
    for step in 0..24 {
        run.cycle(&[("a", 0)]);
        assert_eq!((run.get("fast"), run.get("slow")), (step % 2, step / 3 % 2));
        failures.extend(run.broken_names().into_iter().map(|name| (step, name)));
    }
    assert_eq!((run.get("n"), run.get("m")), (9, 3));
    assert_eq!(failures, [(13, "a_fast"), (21, "a_slow")]);
    assert_fails(with_clocks(&["fsat=2"]), &["the clock `fsat`", "did you mean `fast`"]);
}

#[test]
fn a_clock_with_no_pinned_phase_first_rises_in_any_step_and_keeps_its_period() {
    let (design, mut firsts) = (built(with_clocks(&["fast=10", "slow=30"])).design, BTreeSet::new());
    for seed in 0..200 {
        let mut run = Run::new(&design, seed);
        let levels: Vec<u64> = (0..30).map(|_| run.cycle(&[]).get("slow")).collect();
        let first = levels.iter().position(|&level| level == 1).unwrap();
        assert!((first..30).all(|step| levels[step] == u64::from((step - first) % 6 < 3)), "{levels:?}");
        firsts.insert(first);
    }
    assert_eq!(Vec::from_iter(firsts), [1, 2, 3, 4, 5, 6]);
}

#[test]
fn logic_that_no_check_reads_does_not_change_how_time_passes() {
    let is_in_steps = |unread: &str, check: &str| {
        let text = format!(
            "module top(input clk, other); logic p = 0, q; always @(posedge clk) p <= !p; {unread}
               always @(posedge clk) assert ({check}); endmodule"
        );
        design(&text).symbols.steps.is_some()
    };
    for unread in [
        "assign q = &{1'b0, other} | clk;",
        "always @(negedge clk) q <= p;",
        "always @(posedge other) q <= p;",
        "always_latch if (!clk) q = p;",
    ] {
        assert_eq!([is_in_steps(unread, "p"), is_in_steps(unread, "p != q")], [false, true], "{unread}");
    }
}

#[test]
fn a_lone_clock_runs_by_itself_only_if_no_other_can_outrun_it() {
    let half_period = |clock: &str, clocks: &[&str]| {
        let text = format!(
            "module top(input a, input b, input on); wire g = {clock}; logic p, half;
               always @(posedge g) p <= !p; always @(posedge a) begin half <= !half; assert (p); end endmodule"
        );
        let clocks = clocks.iter().map(ToString::to_string).collect();
        built(attempt(&text, Request { clocks, ..Request::default() })).design.symbols.steps.unwrap().clocks
            [0]
        .1
    };
    for clock in ["a & on", "a | on", "half"] {
        assert_eq!(half_period(clock, &[]), Some(1), "{clock}");
    }
    for clock in ["b & on", "on ? a : b", "a ^ b"] {
        assert_eq!(half_period(clock, &[]), None, "{clock}");
        assert_eq!(half_period(clock, &["a"]), None, "{clock}");
    }
    assert_eq!(half_period("b & on", &["a=2"]), None);

    let text = "module top(input a, b, c); logic p, q;
        always @(posedge b) p <= !p; always @(posedge c) q <= p; always @(posedge a) assert (q); endmodule";
    let clocks = vec!["a=2".into(), "b=4".into()];
    let error = attempt(text, Request { clocks, ..Request::default() }).err().unwrap().to_string();
    assert!(error.contains("the clock `c`, which has no period"), "{error}");
    assert_eq!(half_period("on ? a : b", &["a=2@0", "b=4@0"]), Some(1));
}

#[test]
fn each_register_is_in_the_domain_of_its_clock() {
    let Design { symbols, .. } = built(with_clocks(&[])).design;
    assert_eq!(symbols.steps.as_ref().unwrap().clocks, [("fast".into(), None), ("slow".into(), None)]);
    let members = symbols.domains().iter().map(|domain| (domain.clock.to_string(), domain.states.clone()));
    let expected = [("fast", "n"), ("slow", "m")]
        .map(|(clock, name)| (format!("posedge {clock}"), vec![symbols.signals[name].node]));
    assert_eq!(members.collect::<BTreeSet<_>>(), expected.into());
}

#[test]
fn a_reset_is_inferred_only_where_there_is_no_doubt() {
    let inferred = |ports: &str, code: &str| {
        let design = design(&format!(
            "module top(input clk, {ports}); logic p, q; {code} always_comb assert (p); endmodule"
        ));
        let resets = design.symbols.resets().iter().inspect(|reset| assert!(reset.is_inferred));
        resets
            .map(|reset| format!("{}{} ", if reset.active_high { "" } else { "!" }, reset.name))
            .collect::<String>()
    };
    let clears = |name: &str| format!("always @(posedge clk) p <= {name} ? 0 : !p;");
    assert_eq!(inferred("input rst", &clears("rst")), "rst ");
    assert_eq!(inferred("input RESETn", &clears("!RESETn")), "!RESETn ");
    assert_eq!(
        inferred("input rst_ni", "always @(posedge clk or negedge rst_ni) if (!rst_ni) p <= 0; else p <= q;"),
        "!rst_ni "
    );
    let both = clears("wrst") + "always @(posedge other) q <= rrst ? 0 : !q; always_comb assert (q);";
    assert_eq!(inferred("input other, input wrst, input rrst", &both), "wrst rrst ");
    assert_eq!(inferred("input rst_n", &clears("rst_n")), "");
    assert_eq!(inferred("input rst", &clears("!rst")), "");
    let known =
        clears("crc_rst") + "initial q = 0; always @(posedge clk) q <= !rst & !q; always_comb assert (q);";
    assert_eq!(inferred("input rst, input crc_rst", &known), "");
    assert_eq!(inferred("input burst", &clears("burst")), "");
    assert_eq!(inferred("input rst, input soft_rst", &clears("(rst | soft_rst)")), "");
    assert_eq!(inferred("input rst", &(clears("rst") + "initial assume (rst);")), "");
    assert_eq!(inferred("input rst", &(clears("rst") + "initial p = 0;")), "");
}

#[test]
fn resets_last_their_cycles_and_one_may_return() {
    let text = "module top(input clk, input a, input b); always @(posedge clk) assert (a || b); endmodule";
    let design = built(attempt(
        text,
        Request { resets: vec!["a:2".into(), "!b:3:free".into()], ..Request::default() },
    ))
    .design;
    let mut run = Run::new(&design, 0);
    let (a, b): (Vec<_>, Vec<_>) = (0..40).map(|_| (run.cycle(&[]).get("a"), run.get("b"))).unzip();
    assert!(a[..2] == [1, 1] && !a[2..].contains(&1));
    assert!(b[..3] == [0, 0, 0] && b[3..].contains(&0) && b[3..].contains(&1));
}
