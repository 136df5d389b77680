// Implication, delays and sampled values, against a pipeline.
module top(input clk, input rst, input a, input [3:0] d);
  logic [2:0] pipe;
  logic [3:0] q, kept;
  always @(posedge clk) begin pipe <= rst ? 0 : {pipe[1:0], a}; q <= d; if (a) kept <= d; end
  holds_next: assert property (@(posedge clk) disable iff (rst) a |=> pipe[0]);
  holds_three: assert property (@(posedge clk) disable iff (rst) a |-> ##3 pipe[2]) else $error("late");
  fails_two: assert property (@(posedge clk) disable iff (rst) a |-> ##2 pipe[2]);
  holds_past: assert property (@(posedge clk) ##1 q == $past(d));
  holds_nested: assert property (@(posedge clk) ##3 $past($past(d), 2) == $past(q, 2));
  holds_gated: assert property (@(posedge clk) a |=> kept == $past(d, 1, a));
  fails_gated: assert property (@(posedge clk) a ##2 1 |-> kept == $past(d));
  holds_rose: assert property (@(posedge clk) disable iff (rst) ##1 $rose(a) |-> a && !pipe[0]);
  holds_fell: assert property (@(posedge clk) ##1 $fell(d) |-> !d[0] && q[0]);
  holds_stable: assert property (@(posedge clk) ##1 $stable(d) == (d == q) && $changed(d) == (d != q));
  holds_counts: assert property (@(posedge clk) $onehot(d) == ($countones(d) == 1) && $onehot0(4'b0));
  fails_cover: cover property (@(posedge clk) a ##1 !a ##1 pipe == 3'b010);
  holds_never: cover property (@(posedge clk) disable iff (rst) a ##1 !pipe[0]);
  fails_unclocked: assert property (d != 3);
  holds_sampled: assert property (@(posedge clk) $sampled(d) == d);
endmodule

// Defaults reach into generate blocks, and count wherever they stand.
module top(input clk, input rst, input [1:0] a);
  logic [1:0] q;
  always @(posedge clk) q <= rst ? 0 : a;
  for (genvar i = 0; i < 2; i++) begin : lane
    holds_lane: assert property (a[i] |=> q[i]);
    if (i == 1) fails_other: assert property (a[i] |=> q[0]);
    else holds_delay: assert property (a[i] |-> ##(i + 1) q[i]);
  end
  for (genvar i = 0; i < 2; i++) holds_bare: assert property (!rst);
  fails_own: assert property (disable iff (1'b0) !rst);
  clocking ticks @(posedge clk); endclocking
  holds_named: assert property (@(ticks) a[0] |=> q[0]);
  default clocking ticks;
  default disable iff rst;
endmodule

// Named sequences and properties, from a package too, with local variables.
package checks;
  localparam int WAIT = 2;
  sequence later(x); ##WAIT x; endsequence
  property follows(x, y); x |-> later(y); endproperty
endpackage
module top(input clk, input a, input [3:0] d);
  import checks::follows;
  localparam int WAIT = 1;
  logic [1:0] pipe = 0;
  logic [3:0] q, r;
  always @(posedge clk) begin pipe <= {pipe[0], a}; q <= d; r <= q; end
  default clocking @(posedge clk); endclocking
  property carries(out, int n = 2); logic [3:0] seen; (a, seen = d) |-> ##n out == seen; endproperty : carries
  let same(x, y) = x == y;
  holds_package: assert property (follows(a, pipe[1]));
  fails_package: assert property (checks::follows(a, pipe[0]));
  holds_local: assert property (carries(r));
  fails_local: assert property (carries(.out(r), .n(1)));
  holds_let: assert property (##1 same(q, $past(d)));
endmodule

// Macros, an interface, a bound module and a bound checker.
`define ASSERT(name, holds, clock = clk) \
  `ifdef FORMAL \
    name``_a: assert property (@(posedge clock) holds) else begin $error(`"name failed`"); end \
  `endif
interface link(input clk);
  logic valid, seen = 0;
  `ASSERT(holds_inside, valid |=> seen)
endinterface
module stage(link l);
  always @(posedge l.clk) l.seen <= l.valid;
  `ASSERT(holds_port, ##1 l.seen == $past(l.valid), l.clk)
endmodule
module watch(input clk, input x);
  `ASSERT(fails_bound, x |=> x)
endmodule
checker steady(logic clk, logic x);
  fails_checker: assert property (@(posedge clk) x |=> x);
endchecker
module top(input clk, input a);
  link l(clk);
  assign l.valid = a;
  stage s(l);
endmodule
bind top watch w(.clk, .x(a));
bind top steady c(clk, a);

// In a block, a property takes its clock from the block, and starts where the block runs it.
module top(input clk, input rst, input a, input b);
  logic q;
  always @(posedge clk) begin
    if (a) begin : inner
      holds_enabled: assert property (a ##1 q);
    end else fails_enabled: assert property (b);
  end
  always @(posedge clk or posedge rst) if (rst) q <= 1; else begin q <= a; holds_running: assert property (!rst); end
  initial holds_first: assert property (@(posedge clk) rst ##1 !rst);
endmodule

// The sampled value of a register starts at its initial value, and that of an input at any.
module top(input clk, input a);
  logic [3:0] n = 5;
  always @(posedge clk) n <= n;
  holds_known: assert property (@(posedge clk) $stable(n) && $past(n, 3) == 5);
  fails_open: assert property (@(posedge clk) $initstate |-> !$past(a));
  holds_shared: assert property (@(posedge clk) $past(a) == $past(a));
endmodule

// Typed arguments beside an equality, and binds in a module of their own.
module top(input clk, input [7:0] d);
  logic [7:0] q;
  always @(posedge clk) q <= #(1) d;
  property same(int x, logic [3:0] y); @(posedge clk) ##1 (x) == y [*2]; endproperty
  property below(byte x); @(posedge clk) 0 != x |-> x < 0; endproperty
  holds_same: assert property (same(q[3:0], $past(d)));
  fails_same: assert property (same(q, $past(d)));
  holds_signed: assert property (below({d[7], 7'b0}));
endmodule
module probe(input clk, input [7:0] d); fails_bound: assert property (@(posedge clk) d[0]); endmodule
module binds(); bind top probe u(.*); endmodule : binds

// What a block's own code does not hide from its checks.
module top(input clk, input rst_n, input [3:0] d, input [3:0] more);
  logic [3:0] q, r, sum;
  logic ok, runs = 0;
  const rand reg [3:0] c;
  always @(posedge clk) begin
    r <= #0.5 d; runs <= 1; sum += more;
    for (int j = 0; j < 4; j++) if (runs) assert (r[j] == $past(d[j]));
    holds_sum: assert property (more == 0 |=> $stable(sum) && $stable(c));
  end
  always @(posedge clk or negedge rst_n) if (!rst_n) {q, ok} <= 0; else begin
    q <= d; ok <= 1;
    holds_next: assert property (@(posedge clk) 1 |=> q == $past(d));
    if (ok) holds_past: assert (q == $past(d));
  end
endmodule
