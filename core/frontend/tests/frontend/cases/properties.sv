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

// End points of sequences, in any place of a property.
package sequences;
  sequence pair(x, y); x ##1 y; endsequence
endpackage
module top(input clk, input a, input b);
  logic [1:0] was = 0;
  logic done = 0;
  always @(posedge clk) begin was <= {was[0], a}; done <= was[0] && b; end
  default clocking @(posedge clk); endclocking
  sequence soon; a ##[1:2] b; endsequence
  sequence again; soon.triggered ##1 b; endsequence
  property ends(sequence s, x); s.triggered == x; endproperty
  holds_every_match: assert property (soon.triggered == (|was && b));
  fails_first_match: assert property (soon.triggered |-> was[0]);
  holds_package: assert property ((done == $past(sequences::pair(a, b).triggered)) ##1 1);
  holds_nested: assert property (again.triggered == (b && $past(soon.triggered)));
  holds_formal: assert property (ends(a ##2 b, was[1] && b));
  holds_sampled: assert property (sequences::pair($rose(a), 1).triggered |-> was[0]);
  holds_matched: assert property (sequences::pair(a, b).matched == done);
  holds_assumed: assume property (disable iff (soon.triggered) !(was[1] && b));
  fails_covered: cover property (again.triggered);
endmodule

// A match that began with a value from before reset fails nothing.
module top(input clk, input rst, input a);
  logic q;
  always @(posedge clk) q <= rst ? 0 : q;
  sequence stuck; @(posedge clk) q ##2 a; endsequence
  sequence free; @(posedge clk) a ##2 a; endsequence
  holds_stale: assert property (@(posedge clk) !stuck.triggered);
  fails_fresh: assert property (@(posedge clk) !free.triggered);
endmodule

// Clocks with `iff`, and the clock of a named sequence.
module top(input clk, input en, input d);
  logic q = 0, was = 0;
  always @(posedge clk) begin was <= d; if (en) q <= d; end
  sequence high; @(posedge clk) d; endsequence
  holds_gated: assert property (@(posedge clk iff en) d |=> q);
  fails_gated: assert property (@(posedge clk iff en) d |=> was);
  holds_past: assert property (@(posedge clk iff en) ##1 q == $past(d));
  holds_own_past: assert property (@(posedge clk) en ##1 1 |-> q == $past(d, 1, 1, @(posedge clk iff en)));
  holds_mixed: assert property (@(posedge clk) en && d |=> @(posedge clk iff en) q);
  holds_named: assert property (high |=> was);
  fails_named: assert property (high |=> q);
  holds_between: assert property (@(posedge clk iff en) accept_on (!en) d |=> was);
  fails_between: assert property (@(posedge clk iff en) sync_accept_on (!en) d |=> was);
  initial fails_first_tick: assert property (@(posedge clk iff en) !was);
endmodule

// Several clocks in one property.
module top(input c1, input c2, input go);
  logic flag = 0, seen = 0, later = 0;
  always @(posedge c1) if (go) flag <= 1;
  always @(posedge c2) begin seen <= flag; later <= seen; end
  sequence raised; @(posedge c1) go; endsequence
  holds_next: assert property (@(posedge c1) go |=> @(posedge c2) flag ##1 seen ##1 later);
  fails_next: assert property (@(posedge c1) go |=> @(posedge c2) seen);
  fails_same_step: assert property (@(posedge c1) go |-> @(posedge c2) flag);
  holds_flow: assert property (@(posedge c1) flag ##1 @(posedge c2) 1 |=> seen);
  holds_own_past: assert property (@(posedge c1) go ##1 @(posedge c2) 1 |=> $past(flag));
  holds_matched: assert property (@(posedge c2) raised.matched |-> flag);
  fails_triggered: assert property (@(posedge c2) raised.triggered |-> flag);
  holds_assumed: assume property (@(posedge c2) seen |=> @(posedge c1) flag);
  fails_covered: cover property (@(posedge c1) go ##1 @(posedge c2) !seen ##1 seen);
endmodule

// Events of several edges.
module top(input clk);
  logic up = 0, down = 0;
  always @(posedge clk) up <= !up;
  always @(negedge clk) down <= up;
  holds_any_change: assert property (@(clk) up != down |=> up == down);
  holds_both: assert property (@(posedge clk or negedge clk) ##1 $changed(up != down));
  holds_edge: assert property (@(edge clk) up == down |=> up != down);
  fails_one: assert property (@(posedge clk) up == down |=> up != down);
endmodule

// A global clocking block counts in the modules below it.
module leaf(input a, input q);
  logic r = 0;
  always @($global_clock) r <= a;
  holds_below: assert property (@($global_clock) ##1 q == $past_gclk(a) && r == q);
  fails_below: assert property (@($global_clock) a |=> !q);
endmodule
module top(input clk, input a);
  logic q = 0;
  always @(posedge clk) q <= a;
  global clocking main @(posedge clk); endclocking
  leaf u(a, q);
  holds_rose: assert property (@($global_clock) ##1 $rose_gclk(a) == (a && !q) && $fell_gclk(a) == (q && !a));
  holds_stable: assert property (@(main) ##1 $stable_gclk(a) == (a == q) && $changed_gclk(a) == (a != q));
endmodule

// A case takes its first matching branch, at the width of its widest label.
module top(input clk, input a, input [1:0] d);
  logic [1:0] tap = 0;
  always @(posedge clk) tap <= {tap[0], a};
  default clocking @(posedge clk); endclocking
  property delayed(n);
    logic v;
    (1, v = a) |-> case (n) 0: a == v; 1, 2: case (n[0]) 1: ##1 tap[0] == v; default ##2 tap[1] == v; endcase; 0: 0; endcase;
  endproperty
  holds_named: assert property (delayed(d));
  holds_widest: assert property (case (d + d) 2'd0: d == 0; 3'd4: d == 2; endcase);
  fails_default: assert property (a |-> case (d) 0: ##1 tap[0]; default: ##1 tap[1]; endcase);
endmodule

// Each pass of a loop starts attempts with its own counters.
module top #(parameter N = 3) (input clk, input [N-1:0] req, input [1:0][1:0] grid, input en);
  logic [N-1:0] gnt = 0;
  logic [1:0][1:0] kept = 0;
  always @(posedge clk) begin gnt <= req & 3'b011; if (en) kept <= grid; end
  always @(posedge clk) for (int i = 0; i < N; i++) begin
    if (i < 2) holds_lane: assert property (req[i] |=> gnt[i] && $past(req[i]));
    else fails_lane: assert property (req[const'(i)] |=> gnt[i]);
    if (req[i]) holds_enabled: assume property (req[i] ##(i + 1) 1);
  end
  always @(posedge clk) if (en) foreach (grid[x, y]) begin : cells
    holds_grid: assert property (grid[x][y] |=> kept[x][y]);
  end
  always_comb for (int unsigned i = N; i > 0; i = i / 2) for (int j = -1; j < 0; ++j)
    fails_covered: cover property (@(posedge clk) req[i + j] ##1 !req[i + j]);
endmodule

// Initial blocks with delays, and with both assignments and checks.
module top(input clk, input a);
  logic [1:0] p, q, r;
  logic s;
  wire w = 1;
  always @(posedge clk) {p, q, r, s} <= ~{p, q, r, s};
  initial {p, q[1:0]} <= 4'b0110;
  initial begin : named #1ps; holds_first: assert (p == 1 && q == 2); #0.5 fails_first: assert (a); end
  initial begin #10; holds_constant: assert (w); fails_constant: assert (!w); end
  initial begin
    r = 3;
    holds_assigned: assert (r == 3);
    if (a) fails_assumed: assume (r == 0);
    holds_property: assert property (@(posedge clk) s ##1 !s);
    for (int i = 0; i < 2; i++) holds_lane: assert property (@(posedge clk) r[i]);
    s = 1;
    #1 holds_late: assert (s);
  end
endmodule

// An action block runs where its own block can see what it does.
module top(input clk, input a);
  logic x, q = 0, was = 0;
  int errors = 0;
  function automatic logic checked(logic v);
    cover (v) return 1;
    return 0;
  endfunction
  always @(posedge clk) begin
    x = 0;
    fails_running: assert (!a) else begin x = 1; $error("high"); end
    q <= x;
    was <= checked(a);
  end
  always @(posedge clk) fails_counted: assert (a) else errors++;
  holds_seen: assert property (@(posedge clk) ##1 q == $past(a) && was == q);
endmodule

// Clocking blocks that only checks use.
interface link(input clk, input a, input q);
  logic drive;
  clocking cb @(posedge clk); default input #1step output #2; input a, late = q; output drive; endclocking
  modport bench(clocking cb, input a);
  task automatic idle; @(cb); cb.drive <= 0; endtask
  holds_inputs: assert property (@(cb) cb.a |=> cb.late);
  fails_inputs: assert property (@cb cb.late |=> cb.a);
endinterface
module top(input clk, input a);
  logic q = 0;
  always @(posedge clk) q <= a;
  link l(clk, a, q);
endmodule

// The untyped ports of a checker are as wide as what is connected to them.
checker follows(clk, from, untyped to, logic on = 1);
  holds_width: assert property (@(posedge clk) $bits(from) == 4 && on |=> to == $past(from));
  fails_high: assert property (@(posedge clk) from < 8 || $bits(to) != 4);
endchecker
module top(input clk, input [3:0] from);
  logic [3:0] q;
  always @(posedge clk) q <= from;
  follows near(clk, from, q, 1);
endmodule
bind top follows far(.to(q), .clk, .from(from));
