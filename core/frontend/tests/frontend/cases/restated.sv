// Code for a simulator alone stops nothing, even in the block that the checks read.
import uvm_pkg::*;
`include "uvm_macros.svh"
module top(input clk, input rst, input [3:0] a);
  class item; int pc; endclass
  covergroup seen @(posedge clk); coverpoint $root.tb.dut.a; endgroup
  seen group = new;
  item last;
  logic [3:0] q, queue[$];
  int log;
  time stamp;
  initial log = $fopen("trace.log");
  initial forever begin @(posedge clk) queue.push_back(a); end
  always @(posedge clk) begin
    q <= a;
    stamp <= $time;
    if (a == 3) $fwrite(log, "%0t", $realtime);
    if (a == 4) last = new;
    if (a == 5) $fsdbDumpvars(0, top);
    if (a == 6) $finish;
    `uvm_info("top", $sformatf("%d", a), UVM_LOW)
  end
  holds_copy: assert property (@(posedge clk) 1 |=> q == $past(a)) else `REPORT(q);
  fails_copy: assert property (@(posedge clk) q == a) else `uvm_error("top", "no")
endmodule

// Plusargs are absent.
module top(input clk);
  logic [7:0] limit = 1, other = 2;
  initial begin
    void'($value$plusargs("other=%d", other));
    if (!$value$plusargs("limit=%d", limit) && !$test$plusargs("long")) limit = 9;
  end
  holds_default: assert property (@(posedge clk) limit == 9 && other == 2);
  fails_default: assert property (@(posedge clk) limit == 1);
endmodule

// Set and reset by priority, with a register that only one of them assigns.
module top(input clk, input clr_n, input pre, input d);
  logic p, q;
  always @(posedge clk or negedge clr_n or posedge pre)
    if (clr_n == 1'b0) begin p <= 0; q <= 0; end else if (pre) p <= 1; else begin p <= d; q <= d; end
  holds_clear: assert property (@(posedge clk) !clr_n |-> !p && !q);
  holds_set: assert property (@(posedge clk) clr_n && pre |-> p);
  holds_kept: assert property (@(posedge clk) pre ##1 clr_n |-> $stable(q));
  fails_set: assert property (@(posedge clk) pre |-> p);
endmodule

// An inverted edge, two resets in one test, a reset in the `else`, and none with an `else`.
module top(input clk, input a_n, input b, input d);
  logic p, q, r, s;
  always @(posedge clk or posedge !a_n) if (!a_n) p <= 0; else p <= d;
  always @(posedge clk or negedge a_n or posedge b) if (!a_n || b) q <= 0; else q <= d;
  always @(posedge clk or negedge a_n) if (a_n) r <= d; else r <= 1;
  always @(posedge clk or posedge b) begin if (b) s <= 1; end
  holds_at_once: assert property (@(posedge clk) (a_n || !p && !q && r) && (!b || !q && s));
  holds_clocked: assert property (@(posedge clk) (a_n && !b)[*2] |-> {p, q, r} == {3{$past(d)}});
  holds_for_good: assert property (@(posedge clk) b |=> s);
  fails_low: assert property (@(posedge clk) !q);
endmodule

// An asynchronous load follows its value, and keeps the last.
module top(input clk, input load, input [3:0] v);
  logic [3:0] n;
  always @(posedge clk or posedge load) if (load) n <= v; else n <= n + 1;
  holds_follows: assert property (@(posedge clk) load |-> n == v);
  holds_keeps: assert property (@(posedge clk) load ##1 !load |-> n == $past(v));
  fails_late: assert property (@(posedge clk) load |=> n == $past(v));
endmodule

// Pads, pulls and open drains.
module pad(inout io, input low, output seen);
  assign io = low ? 1'b0 : 1'bz;
  assign seen = io;
endmodule
module ring(inout io, input low, output seen); pad inner(io, low, seen); endmodule
module top(input clk, input a, input b, input on, inout pin, inout sense);
  tri1 line;
  wire x, y, gated;
  supply1 high;
  pad one(line, a, x);
  ring two(line, b, y);
  bufif1 (gated, a, on);
  pulldown (gated);
  assign pin = on ? a : 1'bz;
  holds_wired: assert property (@(posedge clk) x == !(a || b) && y == x && high);
  holds_gated: assert property (@(posedge clk) gated == (a && on));
  holds_driven: assert property (@(posedge clk) on |-> pin == a);
  fails_released: assert property (@(posedge clk) pin == a);
  fails_sensed: assert property (@(posedge clk) sense);
endmodule

// The interfaces on the top's ports have free inputs, and keep their own logic and checks.
interface link(input clk);
  bit valid = 0, ready, both;
  logic [3:0] data;
  assign both = valid && ready;
  modport sink(input clk, valid, data, output ready);
  holds_inside: assert property (@(posedge clk) both |-> valid);
endinterface
module top(link.sink l, input other);
  assign l.ready = l.data == 3;
  holds_ready: assert property (@(posedge l.clk) l.ready |-> l.data[0]);
  fails_valid: assert property (@(posedge l.clk) !l.valid);
endmodule

// The steps of an enum.
module top(input clk, input [1:0] pick);
  typedef enum logic [2:0] {A = 5, B = 1, C = 2} state;
  state s, after, before_it, far;
  assign s = pick[0] ? A : pick[1] ? B : C;
  assign after = s.next(), before_it = s.prev, far = s.next(2);
  holds_next: assert property (@(posedge clk) after == (s == A ? B : s == B ? C : A));
  holds_prev: assert property (@(posedge clk) s.prev() == before_it && before_it == far && far != s && far != after);
  fails_next: assert property (@(posedge clk) after == 3'(s + 1));
endmodule

// Slices of unpacked arrays.
module pair(input [3:0] p[2], output [3:0] q[1:0]); assign q = p; endmodule
module top(input clk, input [3:0] a[4], input i);
  logic [3:0] line[4], out[1:0], picked[2];
  always @(posedge clk) begin line[1:3] <= line[0:2]; line[0] <= a[0]; end
  pair u(a[1:2], out);
  assign picked = a[i+:2];
  holds_shift: assert property (@(posedge clk) ##4 line[3] == $past(a[0], 4));
  holds_port: assert property (@(posedge clk) out[1] == a[1] && out[0] == a[2] && picked[1] == a[i + 1]);
  holds_whole: assert property (@(posedge clk) 1 |=> line[1:2] == $past(line[0:1]));
  fails_port: assert property (@(posedge clk) out[0] == a[1]);
endmodule

// A free value takes its width from the other side of a comparison.
module top(input clk, input [1:0] a);
  wire less = a < $anyseq, either = $anyseq ? a[0] : a[1];
  holds_width: assert property (@(posedge clk) a == 3 |-> !less && either);
  fails_less: assert property (@(posedge clk) !less);
endmodule

// A check in a function that an operand calls, where it cannot fail, and a range that only dead code selects.
module top #(parameter LOW = 0) (input clk, input on, input [1:0] k, input [3:0] a);
  function automatic int size(logic [1:0] k);
    case (k) 0, 1, 2, 3: return 8 << k; default: begin $fatal(1, "bad"); return 0; end endcase
  endfunction
  logic [3:0] y;
  wire big = on && size(k) > 16;
  always @* begin y = a[3:LOW]; if (LOW > 0) y = a[LOW-1:0]; end
  holds_both: assert property (@(posedge clk) y == a && big == (on && k[1]));
  fails_big: assert property (@(posedge clk) !big);
endmodule

// A `bind` that passes on a parameter from outside all modules.
localparam logic [3:0] LIMIT = 5;
module watch #(parameter logic [3:0] MOST = 0) (input [3:0] n);
  always_comb holds_limit: assert (n <= MOST);
  always_comb fails_limit: assert (n < MOST);
endmodule
module top(input [3:0] a);
  wire [3:0] n = a > 5 ? 4'd5 : a;
endmodule
bind top watch #(.MOST(LIMIT)) u(n);

// Early copies, narrow counts, `let`, and members of an interface.
package p; typedef logic [3:0] word; endpackage
interface link; logic a, b; endinterface
module top(input clk, input d);
  localparam [1:0] P = 3, Q = 2;
  task automatic step(inout int v, output int was); p::word spare; int old = v; v = v + 1; was = old; endtask
  task automatic idle(inout int v); endtask
  int n, before_it, rounds;
  logic [3:0] g = 0, h = 2;
  let shown = g;
  link l();
  always_comb begin n = 5; step(n, before_it); idle(n); rounds = 0; repeat (P + Q) rounds++; end
  always @(posedge clk) begin g = 2; g <= 1; h <= shown; l.a = d; l.b <= l.a; end
  holds_all: assert property (@(posedge clk) n == 6 && before_it == 5 && rounds == 1 && h == 2);
  holds_members: assert property (@(posedge clk) 1 |=> l.b == $past(d));
  fails_last: assert property (@(posedge clk) 1 |=> g == 2);
endmodule

// A stub and a constant `z` drive nothing, and an `x` and an open gate do.
module stub(output o); endmodule
module drain(input a, output tri1 o); assign o = a ? 1'b0 : 1'bz; endmodule
module top(input clk, input on, input d);
  wire idle, bus, lost, gated, inner = on ? d : 1'bz, pulled;
  stub u(idle), v(bus);
  pullup (idle), (lost), (gated);
  assign bus = on ? d : 1'bz;
  assign bus = 1'bz;
  assign lost = 1'bx;
  bufif1 (gated, inner, 1'b1);
  drain w(d, pulled);
  holds_off: assert property (@(posedge clk) idle && (!on || bus == d) && pulled == !d);
  fails_x: assert property (@(posedge clk) lost);
  fails_gate: assert property (@(posedge clk) on || gated);
endmodule

// A loop's counter keeps its width for the properties in the loop.
module top(input clk, input [3:0] v);
  always @(posedge clk) for (logic [1:0] i = '1; i > 0; i--) holds_down: assert property (i > 0);
  always @(posedge clk) for (logic [1:0] i = 1; i != 0; i++) fails_up: assert property (v[i]);
endmodule
