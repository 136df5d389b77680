//! A cut frees what reads a signal, and nothing else.

use cairn_frontend::Request;

use crate::run::Run;
use crate::sources::{assert_fails, attempt, built};

const DESIGN: &str = "\
module pass (input logic [3:0] in, output logic [3:0] out);
  assign out = in;
  always_comb a_inner : assert (out == in);
endmodule
module top (input logic clk, input logic [3:0] in);
  logic [3:0] copy, twin, joined, after, left, right, held, late;
  logic [3:0] words [64];
  assign copy = in;
  assign twin = in;
  assign joined = {copy[1:0], twin[3:2]};
  assign after = {joined[1:0], joined[3:2]};
  pass one (.in(twin), .out(left));
  pass two (.in(twin), .out(right));
  always_ff @(posedge clk) begin held <= in; words[in] <= in; end
  assign late = held;
  always_comb a : assert (words[0] != in);
endmodule
";

/// The signals that ever differ from an input which stays the same, and the assertions that are left.
fn freed(request: Request) -> (Vec<&'static str>, usize) {
    let design = built(attempt(DESIGN, request)).design;
    let (mut run, mut names) = (Run::new(&design, 1), vec!["after", "copy", "late", "left", "right", "twin"]);
    run.cycle(&[("in", 6)]);
    let mut steady = names.clone();
    for _ in 0..20 {
        let run = run.cycle(&[("in", 6)]);
        steady.retain(|name| run.get(name) == 6);
    }
    names.retain(|name| !steady.contains(name));
    (names, design.model.bads.len())
}

fn cut(signal: &str) -> Request {
    Request { cuts: vec![signal.into()], ..Request::default() }
}

#[test]
fn a_cut_frees_its_readers_and_not_its_driver_or_its_twin() {
    assert_eq!(freed(Request::default()), (vec![], 3));
    assert_eq!(freed(cut("copy")).0, ["after", "copy"]);
    assert_eq!(freed(cut("joined")).0, ["after"]);
    assert_eq!(freed(cut("held")).0, ["late"]);
    assert_eq!(freed(cut("one.in")).0, ["left"]);
    assert_eq!(freed(cut("top.two.out")).0, ["right"]);
}

#[test]
fn a_black_box_frees_the_outputs_of_each_instance_and_has_no_checks() {
    assert_eq!(
        freed(Request { blackboxes: vec!["pass".into()], ..Request::default() }),
        (vec!["left", "right"], 1)
    );
}

#[test]
fn what_cannot_be_cut_is_named() {
    for (signal, words) in [("words", "a memory"), ("in", "an input"), ("held[0]", "no such whole signal")] {
        assert_fails(attempt(DESIGN, cut(signal)), &[signal, words]);
    }
}

#[test]
fn a_missing_module_drives_any_values_once_it_is_a_black_box() {
    let text = |ty: &str| {
        format!(
            "module top(input a); {ty} [3:0] y; wire b = !a;
               vendor #(.N(2)) u(.in(b), .on(1'b1), .sum(a + 1), .out(y), .spare());
               always_comb begin a_y: assert (y != 9); a_b: assert (b != a); end
             endmodule"
        )
    };
    let boxed = || Request { blackboxes: vec!["vendor".into()], ..Request::default() };
    assert_fails(attempt(&text("logic"), Request::default()), &["top.sv:2", "--blackbox vendor"]);
    assert_fails(attempt(&text("bit"), boxed()), &["top.sv:2", "two-state"]);
    for first in ["y = 3;", "y; initial y[0] = 0;"] {
        assert_fails(
            attempt(&text("logic").replacen("y;", first, 1), boxed()),
            &["top.sv:2", "only an initial value"],
        );
    }
    let design = built(attempt(&text("logic"), boxed())).design;
    assert_eq!(Vec::from_iter(design.symbols.unknowns.iter().map(|it| &it.what)), ["`y`, which is cut"]);
    let mut run = Run::new(&design, 0);
    assert!((0..200).any(|_| run.cycle(&[]).broken_names() == ["a_y"]));
}

#[test]
fn a_tie_holds_an_input_or_a_register_at_its_value() {
    let text = "module top #(parameter K = 5) (input clk, input [3:0] a); logic [3:0] r;
        always @(posedge clk) begin r <= r + 1; assert (a != r); end endmodule";
    let tied = |a: &str, r: &str| {
        attempt(
            text,
            Request { ties: vec![("a".into(), a.into()), ("r".into(), r.into())], ..Request::default() },
        )
    };
    let design = built(tied("K + 7", "-1")).design;
    let mut run = Run::new(&design, 0);
    assert!((0..3).all(|_| (run.cycle(&[]).get("a"), run.get("r")) == (12, 15)));
    assert_fails(tied("16", "0"), &["cannot tie `a` to `16`", "does not fit in 4 bits"]);
    assert_fails(tied("0", "a"), &["cannot tie `r` to `a`"]);
}
