// A checker with a port that is a sequence.
checker watch(sequence a);
  assert property (a);
endchecker
module top(input a, input b);
  watch w(a); // refused: watch w(a)
  always_comb assert (b);
endmodule

// A program.
program watch(input a);
  initial assert (a);
endprogram
module top(input a, input b);
  watch w(a); // refused: program
  always_comb assert (b);
endmodule

// Random numbers.
module top(input clk);
  logic [31:0] r;
  always @(posedge clk) r <= $urandom; // refused: $urandom
  always_comb assert (r);
endmodule

// A latch in always_comb.
module top(input a, input b);
  logic l; always_comb if (a) l = b; // refused: latch
  always_comb assert (l);
endmodule

// A combinational loop.
module top(input a);
  wire p, q;
  assign p = !(q && a), q = p; // refused: combinational loop
  always_comb assert (p);
endmodule

// An open-drain driver.
module top(input a);
  wire w; assign (strong0, highz1) w = a; // refused: strength
  always_comb assert (w == a);
endmodule

// An alias.
module top(input a);
  wire p = a, q;
  alias p = q; // refused: alias
  always_comb assert (q == a);
endmodule

// A delay.
module top(input clk, input a);
  logic r;
  always @(posedge clk) begin #1 r <= a; end // refused: timing
  always_comb assert (r);
endmodule

// A block that waits in its middle.
module top(input clk, input a);
  logic r;
  always begin @(posedge clk) r <= a; @(posedge clk) r <= 0; end // refused: unsynthesizable
  always_comb assert (r);
endmodule

// An initial block that goes on in time.
module top(input clk, input a);
  logic r;
  initial begin r = 0; @(posedge clk) r = 1; end // refused: timing
  always_comb assert (!r);
endmodule

// An initial value that comes from an input.
module top(input clk, input a);
  logic r = a; // refused: initial
  always @(posedge clk) begin r <= r; assert (r); end
endmodule

// Force.
module top(input clk, input a);
  logic r;
  always @(posedge clk) if (a) force r = 1; // refused: force
  always_comb assert (r);
endmodule

// Both edges in one block.
module top(input clk, input a);
  logic r;
  always @(edge clk) r <= a; // refused: edge
  always_comb assert (r);
endmodule

// A black box.
(* blackbox *) module box(input a, output y); endmodule
module top(input a);
  wire y;
  box u(a, y); // refused: black box `box`
  always_comb assert (y);
endmodule

// A user-defined primitive.
primitive flip(output y, input a); table 0 : 1; 1 : 0; endtable endprimitive
module top(input a);
  wire y;
  flip (y, a); // refused: flip
  always_comb assert (y);
endmodule

// A real number.
module top(input clk);
  real r; // refused: real
  always @(posedge clk) begin r <= r + 0.5; assert (r < 3.0); end
endmodule

// A loop whose end is not known.
module top(input [7:0] a);
  logic [7:0] n;
  always_comb begin n = a; while (n > 2) n = n - 3; end // refused: unroll
  always_comb assert (n < 3);
endmodule

// A static function that remembers.
module top(input clk, input a);
  function logic last(input v); logic kept; last = kept; kept = v; endfunction // refused: kept
  logic r;
  always @(posedge clk) begin r <= last(a); assert (r); end
endmodule

// A side effect in an operand that may be skipped.
module top(input clk, input a);
  logic [3:0] n;
  logic r;
  always @(posedge clk) begin r <= a && n++ > 2; assert (r); end // refused: side effect
endmodule

// An attribute that only Yosys takes for an initial value.
module top(input clk);
  (* init = 1'b0 *) logic r; // refused: `(* init *)` on `r`
  always @(posedge clk) begin r <= r; assert (!r); end
endmodule

// A stream that takes part of a value.
module top(input [3:0] a);
  logic [1:0] high;
  assign {>>{high}} = a; // refused: streaming
  always_comb assert (high == a[3:2]);
endmodule

// A variable of a package.
package p; logic flag; endpackage
module top(input clk, input a);
  always @(posedge clk) begin p::flag <= a; assert (p::flag); end // refused: flag
endmodule

// An asynchronous reset that is not the outermost condition.
module top(input clk, input rst, input a);
  logic r;
  always @(posedge clk or posedge rst) begin r <= a; if (rst) r <= 0; end // refused: asynchronous
  always_comb assert (r);
endmodule

// A statement before an asynchronous reset.
module top(input clk, input clear, input a);
  logic r, early;
  always @(posedge clk or posedge clear) begin early <= a; if (clear) r <= 0; else r <= a; end // refused: asynchronous
  always_comb assert (r == early);
endmodule

// A fork.
module top(input clk, input a);
  logic r;
  always @(posedge clk) fork r <= a; join // refused: fork
  always_comb assert (r);
endmodule

// A disable.
module top(input clk, input a);
  logic r;
  always @(posedge clk) begin : step if (a) disable step; r <= 1; end // refused: disable
  always_comb assert (r);
endmodule

// A block that reads its own result.
module top(input [3:0] a);
  logic [3:0] n; always_comb n = n + a; // refused: loop
  always_comb assert (n);
endmodule

// A switch.
module top(input a);
  wire p = a, q;
  tran (p, q); // refused: tran
  always_comb assert (q);
endmodule

// A clocking block.
module top(input clk, input a);
  clocking cb @(posedge clk); input a; endclocking // refused: clocking block
  wire seen = cb.a;
  always_comb assert (seen);
endmodule

// An assumption in a task that an initial block calls.
module top(input clk);
  logic r;
  task automatic start; assume (!r); endtask // refused: initial
  initial start();
  always @(posedge clk) begin r <= r; assert (!r); end
endmodule

// A variable outside every module.
logic flag;
module top(input clk, input a);
  always @(posedge clk) begin flag <= a; assert (flag); end // refused: flag
endmodule

// A sample of what the same block has just assigned.
module top(input clk, input [3:0] d);
  logic [3:0] q = 0;
  always @(posedge clk) begin q = d; assert ($past(q) == $past(d)); end // refused: `$past` of `q`
endmodule

// Encrypted code.
module top(input a);
  always_comb assert (a);
`pragma protect begin_protected // refused: protect
`pragma protect encoding=(enctype="base64", line_length=76, bytes=3)
`pragma protect data_block
YWJj
`pragma protect end_protected
endmodule

// Values for which all must hold at once.
module top(input clk);
  (* allconst *) reg [3:0] each; // refused: `(* allconst *)` on `each`
  always_comb assert (each);
endmodule

// A free value with no width.
module top(input [3:0] a);
  wire less = a + $anyconst > 20; // refused: no assignment gives it a width
  always_comb assert (less);
endmodule

// Latches in a ring that are open at once.
module top(input a);
  logic p, q; always_latch if (a) p = !q; // refused: open latch
  always_latch if (a) q = p;
  always_comb assert (p);
endmodule

// A clock that runs itself.
module top(input a);
  logic p = 0, q = 0;
  wire ring = a ^ p ^ q; // refused: the clock `ring`
  always @(posedge ring) p <= !p;
  always @(negedge ring) q <= !q;
  always_comb assert (p);
endmodule

// A clock that shares an input with data.
module top(input [1:0] pins); // refused: only some bits are clocks
  always @(posedge pins[0]) assert (pins[1]);
endmodule

// An input that is to be constant.
module top(input clk, (* anyconst *) input [3:0] c); // refused: `anyconst` on the input `c`
  always @(posedge clk) assert (c != 3);
endmodule

// A `$past` with no depth, which the design itself reads.
module top(input clk, input a, output logic q);
  always @(posedge clk) q <= $past(a, 0, a); // refused: a depth of `$past`
  always @(posedge clk) assert (a);
endmodule

// A function from C.
module top(input [31:0] a);
  import "DPI-C" function int model(int a); // refused: model
  wire [31:0] y = model(a);
  always_comb assert (y == a);
endmodule

// Control of assumptions.
module top(input clk, input a, input b);
  always @(posedge clk) if (a) $assertoff; // refused: $assertoff
  always @(posedge clk) assume (b);
  always_comb assert (a);
endmodule

// Time.
module top(input clk);
  logic [31:0] p;
  always @(posedge clk) p <= $time; // refused: $time
  always_comb assert (p);
endmodule

// A wildcard that is not constant.
module top(input clk, input [31:0] a, input [31:0] p);
  logic r;
  always @(posedge clk) r <= a ==? p; // refused: ==?
  always_comb assert (r);
endmodule

// A value that the rest of its block reads, and a check there.
module top(input clk, input a);
  logic [31:0] t, kept;
  always @(posedge clk) begin
    t = 0;
    if (a) t = $random; // refused: $random
    kept <= t;
    assert (t == 0);
  end
  always_comb assert (kept == 0);
endmodule

// A function that cannot be modelled, behind another.
module top(input clk);
  function automatic int now(); return $stime; endfunction // refused: $stime
  function automatic int later(); return now() + 1; endfunction
  int t;
  always @(posedge clk) t <= later();
  always_comb assert (t == 0);
endmodule

// An output of a system task, and of a function from C.
module top(input clk);
  import "DPI-C" function void fetch(input int from, output int to); // refused: `fetch`
  int n = 0, m = 0, f;
  always @(posedge clk) if ($fscanf(f, "%d", n) != 1) $finish; // refused: $fscanf
  always @(posedge clk) fetch(1, m);
  always_comb assert (n == 0);
  always_comb assert (m == 0);
endmodule

// A check in a task that such code calls.
module top(input clk, input a);
  task automatic watch(); assert (a); endtask
  always @(posedge clk) if ($time > 5) watch(); // refused: $time
endmodule

// A memory that such code writes.
module top(input clk, input [1:0] at);
  logic [7:0] words[4] = '{default: 0};
  always @(posedge clk) words[at] <= 0;
  always @(posedge clk) if ($time > 5) words[at] <= 1; // refused: $time
  always_comb assert (words[at] == 0);
endmodule

// A variable that a class assigns through a virtual interface.
interface link; bit busy; endinterface
class driver; virtual link port; task run(); port.busy <= 1; endtask endclass // refused: virtual interface
module top(input clk);
  link l();
  always @(posedge clk) assert (!l.busy);
endmodule

// A pad that such code drives.
module leaf(inout pad); assign pad = $time > 5 ? 1'b0 : 1'bz; endmodule // refused: $time
module top(input clk);
  tri1 line;
  leaf u(line);
  always @(posedge clk) assert (line);
endmodule

// Drivers that may disagree.
module top(input a, input b);
  wire y; assign y = a; assign y = b; // refused: several drivers of `y`
  always_comb assert (y == a);
endmodule

// A loop that one value of its select closes.
module top(input sel, input i);
  wire p, q; assign p = sel ? q : i; assign q = p; // refused: loop or latch `q` -> `q`
  always_comb assert (p == i);
endmodule

// A task of another instance that such code calls.
interface link; logic busy = 0; task start; busy = 1; endtask endinterface
module top(input clk);
  link l();
  always @(posedge clk) if ($urandom % 2) l.start(); // refused: $urandom
  always @(posedge clk) assert (!l.busy);
endmodule

// A weak driver.
module top(input clk);
  wire kept; pullup (kept); assign (weak0, weak1) kept = 0; // refused: strength `weak`
  always @(posedge clk) assert (!kept);
endmodule

// A named event.
module top(input clk);
  event go;
  logic done = 0;
  always @(go) done = 1; // refused: named event
  always @(posedge clk) assert (done);
endmodule
