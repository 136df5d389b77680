// Free values.
module top(input clk, input a);
  wire [3:0] fixed = $anyconst, free = $anyseq;
  (* anyconst *) logic [3:0] marked;
  rand const reg [3:0] picked;
  rand reg [3:0] drawn;
  logic [3:0] stored;
  reg f_past_valid;
  initial f_past_valid <= 0;
  always @(posedge clk) begin
    f_past_valid <= 1;
    stored <= a ? $anyseq : 4'd0;
    holds_first: assert ($initstate == !f_past_valid);
    fails_any: assert (fixed == 0 || marked == 0 || picked == 0);
    if (f_past_valid) begin
      holds_constant: assert ($stable(fixed) && $stable(marked) && $stable(picked));
      fails_free: assert ($stable(free));
      fails_drawn: assert ($stable(drawn));
      fails_stored: assert (stored != 9);
    end
  end
endmodule

// Checks of the first cycle.
module top(input clk, input rst, input a);
  initial holds_reset: assert (rst);
  initial begin if (a) fails_early: assume (!rst); end
  always @(posedge clk) fails_restriction: restrict (a);
  fails_item: assert (a);
  fails_deferred: assert final (a);
endmodule

// A label in a loop, and a task that reports an error.
module top(input clk, input [1:0] a);
  always @(posedge clk) begin
    for (int i = 0; i < 2; i++) fails_each: assert (a[i]);
    if (a == 2) begin : fails_error $error("two"); end
    if (a[0] && !a[0]) begin : holds_fatal $fatal(1, "never"); end
  end
endmodule

// A gated sample, and one beside an asynchronous reset.
module top(input clk, input rst, input a, input [3:0] d);
  logic [3:0] kept, q;
  logic is_kept = 0;
  always @(posedge clk) begin
    if (a) {is_kept, kept} <= {1'b1, d};
    if (is_kept) holds_gated: assert (kept == $past(d, 1, a));
    q <= d;
  end
  always @(posedge clk or posedge rst) if (rst) begin end else holds_beside: assert (q == $past(d));
endmodule

// The global clock is the one clock.
module top(input clk, input a);
  (* gclk *) reg step;
  logic p = 0, q = 0, r = 0;
  always @(posedge clk) p <= a;
  always @($global_clock) q <= a;
  always @(posedge step) r <= a;
  holds_same: assert property (@($global_clock) p == q && q == r);
endmodule

// A bus with two tristate drivers.
module driver(input on, input [1:0] value, output [1:0] pad);
  assign pad = on ? value : 2'bzz;
endmodule
module top(input a, input b, input [1:0] x, input [1:0] y);
  wire [1:0] fails_bus, holds_bus;
  driver p(a, x, fails_bus), q(b, y, fails_bus), r(a, x, holds_bus), s(!a, y, holds_bus);
  always_comb begin
    holds_value: assert (holds_bus == (a ? x : y));
    if (!a && !b) fails_floating: assert (fails_bus == 0);
  end
endmodule

// What is written for a linter or a simulator, and a latch that no clock opens.
module top(input clk, input a, input b);
  logic kept, last;
  logic [1:0] unused_both = {a, b};
  always @* if (a) kept = b;
  always @(posedge clk) begin last <= kept; $display("%t %d", $time, bench.count); end
  holds_latched: assert property (@(posedge clk) ##1 kept == (a ? b : last));
endmodule

// A macro that changes another, and one that stands for another's name.
`define W 1
`define SET(v) \
  `undef W \
  `define W v \
  localparam X = `W;
`define CHECK(name, p) always_comb name: assert (p);
`define ASSERT `CHECK
module top(input a);
  `SET(2)
  `ASSERT(holds_new, X == 2)
  `ASSERT(fails_alias, a)
endmodule
