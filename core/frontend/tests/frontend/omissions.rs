//! A check that cannot be modelled is listed by name and line, and the others are kept.

use cairn_frontend::Request;

use crate::run::Run;
use crate::sources::{attempt, built, design};

const LIVE: &str = "module top(input clk, input a, input b);
    a_live: assert property (@(posedge clk) a |-> s_eventually b);
    a_weak: assert property (@(posedge clk) a |-> ##[1:$] b);
  endmodule";

#[test]
fn all_are_listed_in_one_pass() {
    let design = design(
        "package p; localparam a = 1; endpackage module leaf(input clk, input a); a_known: assert property (@(posedge clk) $countbits(a, 1)); endmodule
         module top(input clk, input other, input a, input [3:0] n, input [3:0] m);
           leaf u(clk, a), v(clk, !a);
           m_local: assume property (@(posedge clk) keeps);
           a_clocks: assert property (@(posedge clk) a ##2 @(negedge clk) a);
           a_unclocked: assert property (a |=> a);
           c_future: cover property (@(posedge clk) $future_gclk(a));
           always @(posedge clk) a_time: assert ($time < 9);
           always_comb a_pattern: assert (n ==? m);
           always @(posedge clk) for (int i = 0; i < m; i++) a_loop: assert property (n[i]);
           final a_final: assert (a);
           a_count: assert property (@(posedge clk) a |-> ##n a);
           if (1) begin : g wire a = 0; a_hidden: assert property (@(posedge clk) high); end
           a_kept: assert property (@(posedge clk) high);
           property keeps; logic x; (1, x = a) |=> x; endproperty
           property high; a; endproperty
           always @(posedge clk) a_later: assert property (@(n) a);
           always @(posedge clk) a_foreign: assert property (@(posedge other) a);
           a_now: assert property (@(posedge clk) a == $past($past(a, 0)));
           integer k; always @(posedge clk) for (k = 0; k < 1; k++) assert ($past(n[k], 1, a));
           if (1) begin : h import p::a; a_imported: assert property (@(posedge clk) high); end
           always @(posedge clk) begin import p::*; a_inner: assert property (a); end
         endmodule",
    );
    let expected = [
        (1, "u.a_known", "$countbits"),
        (1, "v.a_known", "$countbits"),
        (4, "m_local", "local variable"),
        (5, "a_clocks", "different clocks"),
        (6, "a_unclocked", "no clock"),
        (7, "c_future", "$future_gclk"),
        (8, "a_time", "$time"),
        (9, "a_pattern", "non-constant"),
        (10, "a_loop", "loop"),
        (11, "a_final", "`final`"),
        (12, "a_count", "constant"),
        (13, "g.a_hidden", "`a`, which is declared again"),
        (17, "a_later", "any change of several bits"),
        (18, "a_foreign", "another clock"),
        (19, "a_now", "a depth of `$past`"),
        (20, "assert_20", "`k`, which is local"),
        (21, "h.a_imported", "`a`, which is declared again"),
        (22, "a_inner", "`a`, which is local"),
    ];
    let omissions = &design.symbols.omissions;
    assert_eq!(omissions.len(), expected.len(), "{omissions:#?}");
    for (omission, (line, name, words)) in omissions.iter().zip(expected) {
        let check = &omission.check;
        assert_eq!((check.at.as_ref().unwrap().line, check.name.as_str()), (line, name));
        assert!(omission.why.contains(words) && !omission.is_wanted, "{omission:?}");
        assert_eq!((omission.is_assumption, check.is_cover), (name.starts_with('m'), name.starts_with('c')));
    }
    assert_eq!(Vec::from_iter(design.symbols.assertions.iter().map(|it| &it.name)), ["a_kept"]);
    let mut run = Run::new(&design, 0);
    assert!((0..64).any(|_| run.cycle(&[("a", 0)]).broken_names() == ["a_kept"]));
}

#[test]
fn what_cannot_be_placed_in_time_is_left_out_with_its_reason() {
    let design = design(
        "interface link(input clk, a); clocking cb @(posedge clk); input a; input #2 early = a; endclocking
           a_skewed: assert property (@(cb) cb.early);
           a_edge: assert property (@(negedge clk) cb.a);
           always @(cb) if (a) a_process: assert (cb.a);
         endinterface
         module top(input clk, input a, input [3:0] n);
           logic r, s; integer k; int errors; link l(clk, a);
           always @(posedge clk) {r, s} <= {r, s};
           a_far: assert property (@(posedge clk) l.cb.a);
           initial begin #1 a_kept: assert (a); #1 a_long: assert (a); @(posedge clk) m_waits: assume (a); end
           initial begin m_early: assume (!r); r = 0; s <= 0; m_pending: assume (!s); end
           always @(posedge clk) for (k = 0; k < 2; k++) a_static: assert property (n[k]);
           always @(posedge clk) for (int i = 0; i < 4; i++) begin a_skips: assert property (n[i]); i++; end
           always @(posedge clk) a_cast: assert property (##1 const'(a));
           sequence own; logic x; (1, x = a) ##1 x; endsequence
           sequence again; a ##1 again.triggered; endsequence
           a_variable: assert property (@(posedge clk) own.triggered);
           a_recursive: assert property (@(posedge clk) again.triggered);
           always @(posedge clk) a_now: assert (again.triggered);
           always @(posedge clk) a_counts: assert (a) else begin errors++; a_nested: assert (n); end
           always_comb a_errors: assert (errors == 0);
         endmodule",
    );
    let expected = [
        ("l.a_skewed", "`cb.early`, which is no input sampled just before its clock"),
        ("l.a_edge", "`cb.a`, which is no input"),
        ("l.a_process", "the code around it uses a clocking block"),
        ("a_far", "the clocking block `cb`"),
        ("a_long", "a delay of more than one time unit"),
        ("m_waits", "after a wait for an event"),
        ("m_early", "has yet to assign"),
        ("m_pending", "has yet to assign"),
        ("a_static", "must declare its one counter"),
        ("a_skips", "count between constants"),
        ("a_cast", "`const'`"),
        ("a_variable", "a local variable"),
        ("a_recursive", "recursive"),
        ("a_now", "outside a concurrent property"),
        ("a_nested", "the action block of another check"),
        ("a_errors", "`errors`, which the action block"),
    ];
    let omissions = Vec::from_iter(design.symbols.omissions.iter().map(|it| (&it.check.name, &it.why)));
    assert_eq!(omissions.len(), expected.len(), "{omissions:#?}");
    for ((name, why), (expected, words)) in omissions.into_iter().zip(expected) {
        assert!(name == expected && why.contains(words), "{name}: {why}");
    }
    assert_eq!(Vec::from_iter(design.symbols.assertions.iter().map(|it| &it.name)), ["a_kept", "a_counts"]);
}

#[test]
fn a_check_that_reads_what_an_action_block_assigns_is_left_out() {
    let design = design(
        "module leaf(input clk, input a, output logic hit); initial hit = 0; bit seen, far;
           c_leaf: cover property (@(posedge clk) a) hit = 1;
           a_own: assert property (@(posedge clk) !seen);
           a_far: assert property (@(posedge clk) !far);
         endmodule
         module top(input clk, input a);
           bit seen, late, flag, out; int errors, unread; bit [1:0] bits; wire hit;
           leaf u(clk, a, hit);
           bit read; int count; final $display(errors);
           task note(); int count = 0; $display(read, ++errors, count); endtask
           task set(input bit read, output bit it); it = read; read = 0; endtask
           always @(posedge clk) begin late <= seen; if (!a) flag <= 0; end
           c_acts: cover property (@(posedge clk) a) begin seen <= 1; {flag, bits[a]} = 3; u.far = 1; end
           a_acts: assert property (@(posedge clk) a) else begin note(); set(read, out); set(.it(out), .read(read)); unread += 1; end
           a_late: assert property (@(posedge clk) !late);
           a_flag: assert property (@(posedge clk) !flag);
           m_bits: assume property (@(posedge clk) bits == 0);
           always_comb a_errors: assert (errors == 0);
           a_out: assert property (@(posedge clk) !out);
           a_read: assert property (@(posedge clk) read || count == 0);
           a_hit: assert property (@(posedge clk) !hit);
         endmodule",
    );
    let read = |it: &cairn_model::symbols::Omission| {
        format!("{} {}", it.check.name, it.why.split(" on `").nth(1).unwrap().split('`').next().unwrap())
    };
    assert_eq!(
        Vec::from_iter(design.symbols.omissions.iter().map(read)),
        [
            "u.a_far u.far",
            "a_late seen",
            "a_flag flag",
            "m_bits bits",
            "a_errors errors",
            "a_out out",
            "a_hit u.hit"
        ]
    );
    let kept = Vec::from_iter(design.symbols.assertions.iter().map(|it| &it.name));
    assert_eq!(kept, ["u.c_leaf", "u.a_own", "c_acts", "a_acts", "a_read"]);
}

#[test]
fn a_stray_comma_among_the_ports_of_a_task_in_an_action_block_hides_no_assignment() {
    let text = "module top(input clk, input a); int e; task t(input x,); e++; endtask
        assert property (@(posedge clk) a) else t(a); a_none: assert property (@(posedge clk) e == 0); endmodule";
    let omissions = design(text).symbols.omissions;
    assert_eq!(Vec::from_iter(omissions.iter().map(|it| &it.check.name)), ["a_none"]);
}

#[test]
fn a_checker_that_only_a_testbench_binds_and_an_error_on_success_are_left_out() {
    let text = "module top(input clk, input a); logic q; always @(posedge clk) q <= #1 a;
        always_comb assert (q) else $error; endmodule module probe(input a); endmodule module spare; endmodule
        module bench; wire w; bind top probe p(.*);
        bind spare probe p(1); endmodule
        module watch(input clk, a); cover property (@(posedge clk) a) $error(\"never\"); endmodule bind top watch u(.*);";
    let built = built(attempt(text, Request { top: Some("top".into()), ..Request::default() }));
    let omitted = built.design.symbols.omissions.iter().map(|it| it.check.name.as_str());
    assert_eq!(Vec::from_iter(omitted), ["bench.bind_3", "u.error_5"]);
    for words in ["top.sv:1: this delay is ignored", "top.sv:4: this `bind` has no effect"] {
        assert!(built.warnings.iter().any(|warning| warning.starts_with(words)), "{:?}", built.warnings);
    }
}

#[test]
fn liveness_is_left_out_with_the_offer_of_a_bound_and_its_weak_form_gets_a_warning() {
    let elaborated = built(attempt(LIVE, Request::default()));
    let [omission] = &elaborated.design.symbols.omissions[..] else { panic!("not one omission") };
    assert!(omission.check.name == "a_live" && omission.why.contains("--liveness-bound"));
    assert_eq!(elaborated.warnings, ["top.sv:3: `a_weak` can never fail"]);
}

#[test]
fn a_bound_makes_liveness_a_hang() {
    let design = built(attempt(LIVE, Request { liveness_bound: Some(20), ..Request::default() })).design;
    assert_eq!(design.symbols.assertions[0].bound, Some(20));
    let mut run = Run::new(&design, 0);
    let hangs = |cycle: &u64| {
        run.cycle(&[("a", u64::from(*cycle == 3)), ("b", 0)]).broken_names().contains(&"a_live")
    };
    assert_eq!((0..40).find(hangs), Some(23));
}

#[test]
fn an_error_that_runs_when_an_immediate_check_passes_is_a_check() {
    let design =
        design("module top(input a, input b);\nalways_comb if (a) assert (b) $error(\"passed\"); endmodule");
    let broken = |a, b| Run::new(&design, 0).cycle(&[("a", a), ("b", b)]).broken_names();
    assert_eq!([broken(0, 1), broken(1, 0), broken(1, 1)], [vec![], vec!["assert_2"], vec!["error_2"]]);
}

#[test]
fn a_property_whose_clock_has_another_condition_than_its_block_is_left_out() {
    let text = "module top(input clk, go); always @(posedge clk) if (go) assert property (@(posedge clk iff !go) 0); endmodule";
    assert!(design(text).symbols.omissions[0].why.contains("another clock"));
}

#[test]
fn code_that_switches_assumptions_is_refused_for_whatever_it_is_left_out() {
    let text = "module top(input clk, a); always @(posedge clk) assume (a); initial begin\n#5;\n$assertoff;\nend endmodule";
    crate::sources::assert_fails(attempt(text, Request::default()), &["top.sv:", "`$assertoff` or its kin"]);
}
