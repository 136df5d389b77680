//! Small designs that several tests share.

/// `count` goes up to `LIMIT`, where the assertion fails. `stuck` never leaves 0, and `slow` needs
/// 2³² cycles to fill.
pub const COUNTER: &str = "\
module top #(parameter int LIMIT = 100) (input logic clk, input logic rst, input logic up, input logic clear);
  logic [15:0] count;
  logic [31:0] slow;
  logic stuck;
  always_ff @(posedge clk) begin
    count <= rst || clear ? '0 : count + up;
    slow <= rst ? '0 : slow + 1;
    stuck <= !rst && stuck && up;
  end
  always @(posedge clk) if (!rst) begin
    m_one_at_a_time : assume (!(up && clear));
    a_below_limit : assert (count != LIMIT);
  end
endmodule
";

/// A top with one register `r` of 32 bits, its next value after reset, and some checks.
pub fn register(next: &str, checks: &str) -> String {
    format!(
        "module top (input logic clk, input logic rst, input logic [31:0] in);
  logic [31:0] r;
  always_ff @(posedge clk) r <= rst ? '0 : {next};
  always @(posedge clk) if (!rst) begin
    {checks}
  end
endmodule
"
    )
}

/// Fails once `step` has been 1 in 15 cycles. `poison` would get there at once, but is assumed away.
pub fn btor2(first_input_width: u32) -> String {
    format!(
        "1 sort bitvec 1
2 sort bitvec 4
3 sort bitvec {first_input_width}
4 input 3 unused
5 input 1 step
6 input 1 poison
7 state 2 count
8 zero 2
9 init 2 7 8
10 uext 2 5 3
11 add 2 7 10
12 ones 2
13 ite 2 6 12 11
14 next 2 7 13
15 constraint -6 no_poison
16 eq 1 7 12
17 bad 16 full
"
    )
}

/// Like [`btor2`], with the first input in the cone of influence, so that a backend is given all three. That input
/// still makes no difference.
pub fn btor2_in_full(first_input_width: u32) -> String {
    let next = "18 inc 3 4\n19 eq 1 18 4\n20 ite 2 19 8 13\n21 next 2 7 20\n";
    btor2(first_input_width).replace("14 next 2 7 13\n", "") + next
}

/// Fails once `step` has been 1 in `limit` cycles since the last `clear`.
pub fn far(limit: u32) -> String {
    format!(
        "1 sort bitvec 1
2 sort bitvec 32
3 input 1 step
4 input 1 clear
5 state 2 count
6 zero 2
7 init 2 5 6
8 uext 2 3 31
9 add 2 5 8
10 ite 2 4 6 9
11 next 2 5 10
12 constd 2 {limit}
13 eq 1 5 12
14 bad 13 full
"
    )
}

/// The arguments for a design in `top.sv`, and more.
pub fn rtl<'a>(more: &[&'a str]) -> Vec<&'a str> {
    [&["top.sv", "--top", "top", "--reset", "rst"], more].concat()
}
