//! The checks that cairn adds on request.

use cairn_frontend::{AutoCheck, Request};
use cairn_model::Design;

use crate::run::Run;
use crate::sources::{attempt, built};

fn design(text: &str, kind: AutoCheck) -> Design {
    built(attempt(text, Request { auto_checks: vec![kind], ..Request::default() })).design
}

fn names(design: &Design) -> Vec<&str> {
    design.symbols.assertions.iter().map(|check| check.name.as_str()).collect()
}

/// For each value of the input `a`, the checks that fail or are covered.
fn broken(design: &Design, values: std::ops::Range<u64>) -> Vec<String> {
    values.map(|a| Run::new(design, a).cycle(&[("a", a)]).broken_names().join(" ")).collect()
}

#[test]
fn unique_and_priority_fail_where_a_simulator_would_warn() {
    let text = "module top(input [1:0] a, output logic p, q, r, s);
          always_comb unique casez (a) 2'b1?: p = 0; 2'b?1: p = 1; endcase
          always_comb priority if (a[0]) q = 0; else if (a[1]) q = 1;
          always_comb unique0 case (1'b1) a[0]: r = 0; a[1]: r = 1; default: r = 0; endcase
          always_comb priority case (a) inside [0:1]: s = 0; default: s = 1; endcase
        endmodule";
    let design = design(text, AutoCheck::Case);
    assert_eq!(names(&design), ["auto_unique_2", "auto_priority_3", "auto_unique0_4"]);
    assert_eq!(
        broken(&design, 0..4),
        ["auto_unique_2 auto_priority_3", "", "", "auto_unique_2 auto_unique0_4"]
    );
}

#[test]
fn an_index_fails_only_where_it_is_evaluated() {
    let text = "module top(input clk, input [2:0] a, input [5:0] v, output logic p, q, r, output [1:0] s);
          logic [7:0] words[1:7], all;
          assign p = v[a];
          assign q = a < 6 ? v[a] : all[a];
          always @(posedge clk) if (a > 5) r <= 0; else if (v[a]) words[a] <= 1; else words[a] <= 0;
          assign s = v[a +: 2];
          for (genvar i = 0; i < 2; i++) begin : lane wire w = v[i]; end
          wire last = lane[2 - 1].w;
        endmodule";
    let design = design(text, AutoCheck::Index);
    let found = broken(&design, 0..8);
    assert!(found[0].starts_with("auto_index_5"), "{found:?}");
    let both = "auto_index_3 auto_index_6";
    assert_eq!(found[1..], ["", "", "", "", "auto_index_6", both, both]);
    assert!(names(&design).iter().all(|name| !name.contains("lane")), "{:?}", names(&design));
}

#[test]
fn a_divisor_fails_at_zero_unless_it_is_guarded() {
    let text = "module top(input [1:0] a, input [3:0] v, output [3:0] p, q, r);
          assign p = v / (a - 2'd1) + 1;
          assign q = a != 0 && v % a == 1;
          assign r = v / 3;
        endmodule";
    let design = design(text, AutoCheck::Divide);
    assert_eq!(names(&design), ["auto_divide_2", "auto_divide_3"]);
    assert_eq!(broken(&design, 0..3), ["", "auto_divide_2", ""]);
}

#[test]
fn each_member_of_an_enum_register_has_one_cover() {
    let text = "typedef enum logic [1:0] {IDLE, BUSY, DONE} state_t;
        module flop(input clk, input [1:0] d, output logic [1:0] q = 0); always @(posedge clk) q <= d; endmodule
        module top(input clk, input [1:0] a, output state_t shown_out);
          state_t state, next;
          wire [1:0] raw;
          flop u(clk, next, raw);
          assign state = state_t'(raw), next = state_t'(a), shown_out = state;
        endmodule";
    let design = design(text, AutoCheck::Enum);
    assert_eq!(names(&design), ["state_is_BUSY", "state_is_DONE", "state_is_IDLE"]);
    let mut run = Run::new(&design, 0);
    assert_eq!(run.cycle(&[("a", 2)]).broken_names(), ["state_is_IDLE"]);
    assert_eq!(run.cycle(&[("a", 0)]).broken_names(), ["state_is_DONE"]);
}

#[test]
fn a_divisor_may_wrap_to_zero_and_a_side_effect_is_not_repeated() {
    let text = "module top(input [1:0] a, input [1:0] v, output [1:0] p, output logic [1:0] j, z);
          assign p = v / (a + 2'd1);
          always_comb begin j = 0; unique case (j++) 0: z = 1; default: z = 0; endcase end
        endmodule";
    assert_eq!(broken(&design(text, AutoCheck::Divide), 2..4), ["", "auto_divide_2"]);
    assert_eq!(Run::new(&design(text, AutoCheck::Case), 0).cycle(&[]).get("z"), 1);
}
