// Blocking and non-blocking assignments, and the last one wins.
module top(input clk, input rst, input [7:0] a, input [2:0] s);
  logic [7:0] p, q, t, kept;
  always @(posedge clk) begin
    t = a + p;
    if (s[0]) t = t ^ q;
    p <= t;
    q <= p;
    if (s[1]) q[5:2] <= t[3:0];
    if (s[2]) kept = kept + 1;
    if (rst) begin p <= 0; q <= 1; end
  end
endmodule

// The first branch of a case that matches is taken, whatever the pragmas say.
module top(input clk, input [3:0] a, input [3:0] b);
  logic [3:0] p, q, r, t, u, v;
  always @* begin
    casez (a) 4'b1???: p = 1; 4'b?1?1, 4'b0010: p = 2; 4'b???1: p = b; default: p = 0; endcase
    casex (a) 4'b1x0x: q = 1; 4'bxz1x: q = 2; default: q = 3; endcase
    r = 0;
    (* parallel_case, full_case *) case (1'b1) a[0]: r = 1; a[1]: r[3] = 1; b[0]: r = 3; endcase
    case (a) default: t = 0; b: t = 1; 3: t = 2; 3: t = 4; 4'b1x00: t = 5; 17: t = 6; endcase
    case (a[1:0]) 0: u = b; 1: u = ~b; 2: u = 7; 3: u = a; endcase
  end
  always @(posedge clk) case (a) /* synopsys full_case parallel_case */ 1: v <= b; b: v <= 0; endcase
endmodule

// A case compares with the sign of all its expressions.
module top(input signed [2:0] a, input signed [3:0] b);
  logic [3:0] p, q;
  always @* begin
    case (a) -1: p = 1; b: p = 2; 4'sd7: p = 3; default: p = 0; endcase
    case (a) -1: q = 1; b: q = 2; 4'd7: q = 3; default: q = 0; endcase
  end
endmodule

// Loops, with break and continue.
module top(input clk, input [7:0] a);
  logic [3:0] first, ones, total;
  logic [7:0] flipped;
  integer j;
  always @(posedge clk) begin
    first = 8;
    for (int i = 0; i < 8; i++) if (a[i]) begin first = i; break; end
    ones = 0;
    for (int i = 0; i < 8; i++) begin if (!a[i]) continue; ones++; end
    total = 0;
    foreach (a[n]) total = total + a[n] * n;
  end
  always @(posedge clk) for (j = 0; j < 8; j = j + 1) flipped[j] <= a[7-j];
endmodule

// Functions and tasks.
module top(input clk, input [7:0] a, input [7:0] b);
  function automatic [7:0] least(input [7:0] x, input [7:0] y);
    if (x < y) return x;
    return y;
  endfunction
  function signed [3:0] low(input [7:0] x);
    low = x[3:0];
  endfunction
  logic [7:0] p, q;
  task swap(input [7:0] x, output [7:0] y);
    y = {x[3:0], x[7:4]};
  endtask
  wire [7:0] m = least(least(a, b), p), n = low(a) + low(b);
  always @(posedge clk) begin swap(a, q); p <= q + least(q, b); end
endmodule

// Selects of vectors with ascending, shifted and negative ranges.
module top(input [7:0] a, input [2:0] i, input [3:0] j, input signed [3:0] k);
  wire [0:7] up = a;
  wire [11:4] high = a;
  wire [4:11] high_up = a;
  wire [3:-4] around = a;
  wire [-4:3] around_up = a;
  wire [4:0] by_i = {up[i], high[i], high_up[i], around[i], around_up[i]};
  wire [5:0] by_j = {a[j], up[j], high[j], high_up[j], around[j], around_up[j]};
  wire [5:0] by_k = {a[k], up[k], high[k], high_up[k], around[k], around_up[k]};
  wire [11:0] rising = {up[i+:3], high[j+:3], high_up[j+:3], around[k+:3]};
  wire [11:0] falling = {up[i-:3], high[j-:3], high_up[j-:3], around_up[k-:3]};
endmodule

// Writes to selects, in range and out of it.
module top(input clk, input [2:0] d, input [2:0] i, input [3:0] j, input signed [3:0] k);
  logic [5:0] p, q, r, s, t;
  logic [0:5] u, v;
  logic [9:4] w, x;
  logic [2:-3] y, z;
  always @(posedge clk) begin
    p[i] <= d[0]; q[j+:3] <= d; r[k+:3] <= d; s[i-:3] <= d; t[k] <= d[0];
    u[j] <= d[0]; v[i+:3] <= d;
    w[j] <= d[0]; x[j-:3] <= d;
    y[k] <= d[0]; z[k+:3] <= d;
  end
endmodule

// An index that is narrower than the range.
module top(input clk, input [19:0] a, input [1:0] i, input signed [1:0] k, input [1:0] d);
  wire [0:19] up = a;
  wire [20:1] shifted = a;
  wire [5:0] bits = {a[i], a[k], up[i], up[k], shifted[i], shifted[k]};
  wire [11:0] parts = {a[i+:2], a[k+:2], up[i+:2], up[k+:2], shifted[i+:2], shifted[i-:2]};
  logic [19:0] p, q;
  logic [0:19] u, v;
  always @(posedge clk) begin p[i] <= d[0]; q[k+:2] <= d; u[i] <= d[0]; v[i+:2] <= d; end
endmodule

// Packed arrays and structs.
module top(input clk, input [1:0] i, input [3:0] d);
  typedef struct packed {logic [3:0] high; logic signed [3:0] low;} pair_t;
  logic [3:0][3:0] rows;
  logic [0:3][3:0] rows_up;
  pair_t pair;
  wire [7:0] picked = {rows[i], rows_up[~i]};
  always @(posedge clk) begin rows[i] <= d; rows_up[i] <= d; pair.low <= d; pair.high <= pair.low; end
endmodule

// Memories with ranges of every kind, and indices of both signs.
module top(input clk, input [3:0] i, input signed [3:0] k, input [7:0] d, input we);
  logic [7:0] p[6], q[9:2], r[-3:4], s[2:-5], t[16], u[-3:4], v[3:20];
  wire [55:0] read = {p[i], q[i], r[k], s[k], t[k], u[i], v[i+1]};
  always @(posedge clk) if (we) begin
    p[i] <= d; q[i] <= d; r[k] <= d; s[k] <= d; t[k] <= d; u[i] <= d; v[i-1] <= d;
  end
endmodule

// A memory with byte lanes, two ports in one block, and a registered read.
module top(input clk, input [1:0] i, input [1:0] j, input [15:0] d, input [2:0] we, input [3:0] b);
  logic [15:0] m[4], bits[4], q;
  always @(posedge clk) begin
    if (we[0]) m[i][7:0] <= d[7:0];
    if (we[1]) m[i][15:8] <= d[15:8];
    if (we[2]) m[j] <= ~d;
    q <= m[j];
    bits[i][b] <= d[0];
    bits[j][b+:3] <= d[3:1];
  end
endmodule

// A memory with blocking writes is read back in the same cycle.
module top(input clk, input [1:0] i, input [1:0] j, input [7:0] d);
  logic [7:0] m[3], q;
  always @(posedge clk) begin m[i] = d; q <= j < 3 ? m[j] : 0; end
endmodule

// An array of two dimensions.
module top(input clk, input [1:0] i, input [1:0] j, input [7:0] d);
  logic [7:0] m[4][4], n[3:0][0:3];
  wire [15:0] q = {m[j][i], n[j][i]};
  always @(posedge clk) begin m[i][j] <= d; n[i][j] <= d; end
endmodule

// Initial values, in whole and in part.
module top(input clk, input [2:0] i, input [7:0] d, input we);
  logic [7:0] a = 3, b, m[8], part[7:0], rom[2:9], row[3:0];
  int two_state;
  initial begin
    b = 9;
    for (int n = 0; n < 8; n++) begin m[n] = n * n; rom[n+2] = 50 - n; end
    part[1] = 4; part[6] = 5; row[0] = 1; row[3] = 2;
  end
  wire [31:0] q = {m[i], part[i], rom[i+2], row[i[1:0]]};
  always @(posedge clk) if (we) begin
    a <= a + 1; b <= b + a; m[i] <= d; part[i] <= d; two_state <= two_state + 1;
    row[0] <= d; row[1] <= row[0]; row[2] <= row[1]; row[3] <= row[2];
  end
endmodule

// An asynchronous reset that leaves some registers alone, and clears an array.
module top(input clk, input rst_n, input [7:0] d, input [1:0] i);
  logic [7:0] p, half, none, m[4];
  wire [7:0] q = m[i];
  always @(posedge clk or negedge rst_n)
    if (!rst_n) begin
      p <= 8'h5a; half[3:0] <= 1;
      for (int n = 0; n < 4; n++) m[n] <= n;
    end else begin
      p <= p + d; half <= half + p; none <= d; m[i] <= d;
    end
endmodule

// A memory that is written in a block with an asynchronous reset.
module top(input clk, input clear, input [7:0] d);
  logic [1:0] at;
  logic [7:0] m[4];
  wire [7:0] q = m[d[1:0]];
  always @(posedge clk or posedge clear) if (clear) at <= 0; else begin at <= at + 1; m[at] <= d; end
endmodule

// A reset synchroniser.
module top(input clk, input rst_n, input [7:0] d);
  logic [1:0] stages;
  logic [7:0] sum;
  wire inner = !stages[1];
  always @(posedge clk or negedge rst_n) if (!rst_n) stages <= 0; else stages <= {stages[0], 1'b1};
  always @(posedge clk or posedge inner) if (inner) sum <= 7; else sum <= sum + d;
endmodule

// The falling edge.
module top(input clk, input rst, input [3:0] d);
  logic [3:0] q;
  always @(negedge clk) begin q <= rst ? 0 : q + d; if (!rst) assert (q != 3); end
endmodule

// Assertions and assumptions see the values at their place in the block.
module top(input clk, input [1:0] a, input [1:0] b);
  logic [1:0] t, r;
  always @(posedge clk) begin
    t = a;
    assert (t != 1);
    t = t + b;
    r <= t;
    if (b[0]) begin assume (t != 2); end
    else case (a) 0: ; default: assert (r); endcase
  end
endmodule

// Gates, and ports that are wider or narrower than their connections.
module leaf(input signed [3:0] a, input [5:0] b, output signed [3:0] y, output [5:0] z);
  assign y = a, z = b;
endmodule
module top(input signed [2:0] a, input [7:0] b);
  wire [7:0] y;
  wire [2:0] z;
  wire [7:0] g;
  leaf u(a, b, y, z);
  and (g[0], b[0], b[1], b[2]); nand (g[1], b[0], b[1], b[2]); or (g[2], b[0], b[1], b[2]);
  nor (g[3], b[0], b[1], b[2]); xor (g[4], b[0], b[1], b[2]); xnor (g[5], b[0], b[1], b[2]);
  not (g[6], b[0]); buf (g[7], b[0]);
endmodule

// A word that depends on itself, though no bit does.
module top(input [7:0] a, input [7:0] b);
  wire [8:0] carry = {a & b | (a ^ b) & carry[7:0], 1'b0};
  wire [7:0] sum = a ^ b ^ carry[7:0];
endmodule

// Bits that only an asynchronous reset assigns.
module top(input clk, input clear, input [3:0] d);
  logic [3:0] once = 2, m[2];
  always @(posedge clk or posedge clear) if (clear) begin once <= 9; m[0] <= 1; m[1] <= 2; end else m[1] <= d;
endmodule

// Arrays of registers and packed arrays with shifted and negative ranges.
module top(input clk, input rst, input [3:0] i, input signed [3:0] k, input [3:0] d);
  logic [3:0] p[2:6], q[6:2], r[-3:2], s[2:-3], t[-6:-2], u[-2:-6];
  logic [6:2][3:0] v;
  wire [27:0] read = {p[i], q[i], r[k], s[k], t[k], u[k], v[i]};
  always @(posedge clk) begin p[i] = d; q[i] = d; r[k] = d; s[k] = d; t[k] = d; u[k] = d; v[i] <= d; end
endmodule

// Wired logic and a pull-up.
module top(input a, input b);
  wand both;
  wor either;
  wire pulled;
  assign both = a, both = b, either = a, either = b;
  pullup (pulled);
endmodule

// Both kinds of assignment to one variable.
module top(input clk, input rst, input [3:0] a, input [2:0] s);
  logic [3:0] p, q, r, seen, words[0:3];
  always @(posedge clk) begin
    if (rst) p = 0; else p <= a;
    if (s[0]) q[2:1] <= a[1:0];
    q = q + a;
    seen <= q;
    if (s[1]) r = a;
    r[s[1:0]] <= r[0];
    words[s[1:0]] <= a;
    words[a[1:0]] = words[0] + 1;
  end
endmodule

// Ports of subroutines that are `inout` or declared twice, and `repeat`.
module top(input clk, input [3:0] a, input [3:0] b);
  logic [3:0] p, q, r;
  task automatic swap(inout [3:0] x, y, input on); if (on) {x, y} = {y, x}; endtask
  function [3:0] half; input [3:0] v; input [1:0] w; reg signed [3:0] v; reg [1:0] w; half = (v >>> 1) + $signed({1'b0, w}); endfunction
  always @(posedge clk) begin p = a; q = b; repeat (3) swap(p, q, a[0]); r <= half(p, q[1:0]); end
endmodule

// Loops that are false bit by bit and by their selects, and drivers that agree.
module top(input clk, input [3:0] req, input sel, input [3:0] i);
  wire [3:0] gnt, a, b, same;
  for (genvar n = 0; n < 4; n++) assign gnt[n] = req[n] && !(gnt & ((4'd1 << n) - 4'd1));
  assign a = (sel ? b : i) + 4'd3;
  assign b = (sel ? i : a) ^ req;
  assign same = req & i;
  assign same = req & i;
endmodule
