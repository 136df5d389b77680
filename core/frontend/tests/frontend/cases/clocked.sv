// Two clocks, with a memory between them.
module top(input c1, input c2, input [1:0] at, input [3:0] d);
  logic [3:0] m[4], q = 0, n = 0, seen = 0;
  initial for (int i = 0; i < 4; i++) m[i] = 0;
  always @(posedge c1) begin m[at] <= d; n <= n + q; end
  always @(posedge c2) begin q <= m[n[1:0]]; seen <= n; end
  always_comb assert (q);
endmodule

// Both edges, and the clock as data.
module top(input c1, input [3:0] d);
  logic [3:0] p = 0, q = 0;
  logic level = 0;
  wire [3:0] either = c1 ? p : q;
  always @(posedge c1) begin p <= d + q; level <= c1; end
  always @(negedge c1) q <= p ^ d;
  always_comb assert (either);
endmodule

// A gate with a latch, and one that lets glitches through.
module top(input c1, input on, input [3:0] d);
  logic open = 0, slow = 0;
  logic [3:0] p = 0, q = 0, r = 0;
  always @* if (!c1) open <= on;
  wire clean = c1 & open, rough = c1 & slow;
  always @(posedge c1) begin slow <= on; r <= d; end
  always @(posedge clean) p <= p + r;
  always @(posedge rough) q <= q + 1;
  always_comb assert ({p, q});
endmodule

// A ripple counter, whose stages see what the ones before them have just stored.
module top(input c1, input [3:0] d);
  logic half = 0, quarter = 0;
  logic [3:0] p = 0, q = 0, r = 0;
  always @(posedge c1) begin half <= !half; p <= d; end
  always @(posedge half) begin quarter <= !quarter; q <= p; end
  always @(posedge quarter) r <= q + p;
  always_comb assert (r);
endmodule

// A ring of a master and a slave latch.
module top(input c1, input [3:0] d);
  logic [3:0] master = 0, slave = 0, q = 0;
  always @* if (!c1) master <= slave + d;
  always @* if (c1) slave <= master;
  always @(posedge c1) q <= slave;
  always_comb assert (q);
endmodule

// An asynchronous reset that is a free input, also of a divider.
module top(input c1, input c2, input clear, input [3:0] d);
  logic half = 0;
  logic [3:0] p = 0, q = 0;
  always @(posedge c1 or posedge clear) if (clear) half <= 0; else half <= !half;
  always @(posedge c2 or posedge clear) if (clear) p <= 3; else p <= p + d;
  always @(posedge half) q <= q + 1;
  always_comb assert ({p, q});
endmodule

// A clock that an input chooses.
module top(input c1, input c2, input pick);
  logic [3:0] p = 0, q = 0, r = 0;
  wire chosen = pick ? c1 : c2;
  always @(posedge c1) p <= p + 1;
  always @(posedge c2) q <= q + 1;
  always @(posedge chosen) r <= r + 1;
  always_comb assert ({p, q, r});
endmodule
