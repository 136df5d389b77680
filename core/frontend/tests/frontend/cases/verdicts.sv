// Operators that Icarus lacks.
module top(input [7:0] a, input [7:0] b, input signed [3:0] k);
  wire [7:0] nibbles = {<<4{a}}, bits = {<<{a}}, threes = {<<3{a}};
  always_comb begin
    holds_inside: assert ((a inside {1, [4:6], [b:b], 8'b1???_0000}) == (a == 1 || a >= 4 && a <= 6 || a == b || a[7] && !a[3:0]));
    holds_signed_inside: assert ((k inside {[-2:1]}) == (k >= -2 && k <= 1));
    holds_nibbles: assert (nibbles == {a[3:0], a[7:4]});
    holds_bits: assert (bits[0] == a[7] && bits[6] == a[1]);
    holds_threes: assert (threes == {a[2:0], a[5:3], a[7:6]});
    holds_implication: assert ((a -> b) == (!a || b));
  end
endmodule

// A case inside, unique and priority.
module top(input [3:0] a);
  logic [1:0] p, q, r;
  always_comb begin
    case (a) inside [1:3], 9: p = 1; 4'b1??1: p = 2; default: p = 0; endcase
    q = 0;
    unique case (1'b1) a[0]: q = 1; a[1]: q = 2; endcase
    r = 0;
    priority if (a[0]) r = 1; else if (a[1]) r = 2;
    holds_inside: assert (p == (a >= 1 && a <= 3 || a == 9 ? 1 : a[3] && a[0] ? 2 : 0));
    holds_first: assert (q == (a[0] ? 1 : a[1] ? 2 : 0) && r == q);
  end
endmodule

// Interfaces and bind.
interface link(input clk);
  logic [3:0] data;
  modport source(output data);
  always @(posedge clk) fails_interface: assert (data != 3);
endinterface
module sender(link.source out, input [3:0] a);
  assign out.data = a;
endmodule
module watcher(input clk, input [3:0] seen);
  always @(posedge clk) fails_bound: assert (seen != 5);
endmodule
bind top watcher w(.clk, .seen(l.data));
module top(input clk, input [3:0] a);
  link l(clk);
  sender s(l, a);
  always_comb holds_through: assert (s.a == l.data);
endmodule

// A bind into each instance of a module.
module leaf(input [1:0] a);
endmodule
module watcher(input [1:0] a);
  always_comb fails_bound: assert (a != 1);
endmodule
module top(input [1:0] a);
  leaf u(a), v(~a);
  bind leaf watcher w(.a);
endmodule

// Deferred assertions, and assertions in loops, tasks and functions.
module top(input clk, input [3:0] a);
  fails_deferred: assert #0 (a != 1);
  fails_final: assert final (a != 2);
  task automatic look(input [3:0] v); fails_task: assert (v != 3); endtask
  function automatic [3:0] same(input [3:0] v); fails_function: assert (v != 4); return v; endfunction
  logic [3:0] r;
  always @(posedge clk) begin
    for (int i = 0; i < 4; i++) if (i == 2) fails_loop: assert (a[i]);
    look(a);
    r <= same(a);
  end
endmodule

// An assertion in a function that a continuous assignment calls.
module top(input [3:0] a);
  function automatic [3:0] same(input [3:0] v); fails_function: assert (v != 4); return v; endfunction
  wire [3:0] w = same(a);
  always_comb holds_same: assert (w == a);
endmodule

// An assertion after a return, a break or a continue is not reached.
module top(input clk, input [3:0] a);
  task automatic look; if (a[0]) return; holds_return: assert (!a[0]); endtask
  always @(posedge clk) begin
    look();
    for (int i = 0; i < 4; i++) begin if (a[i]) break; if (i == 3) holds_break: assert (!a[0]); end
    for (int i = 0; i < 4; i++) begin if (a[i]) continue; if (i == 3) holds_continue: assert (!a[i]); end
  end
endmodule

// Assertions in a block with an asynchronous reset.
module top(input clk, input clear, input a);
  logic r;
  always @(posedge clk or posedge clear)
    if (clear) r <= 0;
    else begin r <= a; holds_idle: assert (!clear); fails_running: assert (a); end
endmodule

// Sampled values.
module top(input clk, input rst, input [3:0] a, input go);
  logic [3:0] one, two;
  logic [1:0] age;
  always @(posedge clk) begin
    {one, two} <= {a, one};
    age <= rst ? 0 : age + (age != 3);
    if (!rst && age == 3 && go) begin
      holds_past: assert ($past(a) == one);
      holds_older: assert ($past(a, 2) == two);
    end
    if (rst) holds_before_reset: assert ($past(a) == one);
    else if (age == 0) fails_before_time: assert (!$past(a[0], 2));
  end
endmodule

// Changes of sampled values.
module top(input clk, input rst, input [1:0] a);
  logic [1:0] one;
  always @(posedge clk) begin
    one <= a;
    if (!rst) begin
      holds_rose: assert ($rose(a) == (a[0] && !one[0]));
      holds_fell: assert ($fell(a) == (!a[0] && one[0]));
      holds_stable: assert ($stable(a) == (a == one));
      holds_changed: assert ($changed(a) == (a != one));
    end
  end
endmodule

// What the sources leave open is not taken for zero.
module leaf(input [3:0] open, output [3:0] y, output [3:0] never);
  assign y = open;
endmodule
module top(input clk, input [3:0] a, input [2:0] i, input signed [3:0] k);
  logic [3:0] unset, still, m[4], y, never;
  logic [2:0][3:0] rows;
  (* anyseq *) logic [3:0] free;
  leaf u(.open(), .y, .never);
  assign rows = 0;
  wire [4:0] zeros = 0;
  always @(posedge clk) begin
    still <= still;
    m[a[1:0]] <= 0;
    fails_unset: assert (unset == 0);
    fails_register: assert (still == 0);
    fails_memory: assert (m[i[1:0]] == 0);
    fails_port: assert (y == 0);
    fails_output: assert (never == 0);
    fails_anyseq: assert (free == 0);
    if (a == 0) fails_quotient: assert (i / a == 0 || &(i / a));
    if (a == 0) fails_remainder: assert (i % a == 0 || i % a == i);
    fails_bit: assert (zeros[i] == 0);
    if (k < 0) fails_negative: assert (zeros[k] == 0);
    fails_part: assert (zeros[i+:2] == 0);
    fails_row: assert (rows[i] == 0);
    if (i < 3) holds_row: assert (rows[i] == 0);
  end
endmodule

// An x may be either value, wherever it is used.
module top(input clk, input a);
  logic p, q = 1'bx;
  localparam logic [1:0] OPEN = 2'bx1;
  always_comb if (a) p = 1'bx; else p = 0;
  always @(posedge clk) begin
    q <= q;
    fails_zero: assert (!p);
    if (a) fails_one: assert (p);
    fails_initial: assert (!q);
    fails_parameter: assert (OPEN[a]);
    fails_literal: assert (1'bx);
    fails_and: assert (!(a & 1'bx));
    holds_masked: assert (a || !(a & 1'bx));
  end
endmodule

// Attributes for synthesis hide nothing.
(* keep_hierarchy *)
module kept(input a, output y);
  assign y = !a;
  always_comb fails_kept: assert (a);
endmodule
module top(input a);
  wire y;
  (* keep *) kept u(a, y);
  always_comb holds_inverted: assert (y != a);
endmodule

// Variables that are only initialised keep their value.
module top(input clk, input [1:0] i);
  logic [3:0] fixed = 5, late, table_[4] = '{1, 2, 3, 4}, down[3:0] = '{4, 3, 2, 1};
  localparam logic [3:0] ROM[4] = '{1, 2, 3, 4};
  bit [3:0] zero;
  initial late = fixed + 1;
  always @(posedge clk) begin
    holds_fixed: assert (fixed == 5 && late == 6 && zero == 0);
    holds_table: assert (table_[i] == i + 1 && down[i] == i + 1 && ROM[i] == i + 1);
  end
endmodule

// Initial values of memories, by declaration.
module top(input clk, input [1:0] i, input [1:0] j);
  logic [3:0] up[4] = '{1, 2, 3, 4}, down[5:2] = '{4, 3, 2, 1};
  bit [3:0] zero[4];
  always @(posedge clk) begin
    up[j] <= j + 1; down[j+2] <= j + 1; zero[j] <= 0;
    holds_up: assert (up[i] == i + 1);
    holds_down: assert (down[i+2] == i + 1);
    holds_zero: assert (zero[i] == 0);
  end
endmodule

// An index past an inner dimension does not reach the next row.
module top(input clk, input [1:0] i, input [2:0] j, input [1:0] p, input [1:0] q);
  logic [3:0] m[3][3] = '{default: 1};
  logic [2:0][2:0][3:0] flat = {9{4'd1}};
  always @(posedge clk) begin
    if (i > 2 || j > 2) begin m[i][j] <= 0; flat[i][j] <= 0; end
    if (p < 3 && q < 3) holds_rows: assert (m[p][q] == 1 && flat[p][q] == 1);
    if (i < 3) fails_beyond: assert (m[i][j] == 1);
  end
endmodule

// A wide index is not cut to the size of its array.
module top(input clk, input [69:0] i, input [1:0] j);
  logic [3:0] m[4] = '{default: 1};
  logic [3:0] v = '1;
  always @(posedge clk) begin
    if (i > 3) begin m[i] <= 0; v[i] <= 0; end
    holds_memory: assert (m[j] == 1);
    holds_vector: assert (&v);
  end
endmodule

// Two blocks that write one word at once race.
module top(input clk, input rst, input i, input j);
  logic [3:0] m[2];
  logic same, was;
  always @(posedge clk) m[i] <= 1;
  always @(posedge clk) m[j] <= 2;
  always @(posedge clk) begin
    {same, was} <= {i == j, i};
    if (!rst && same) begin fails_first: assert (m[was] == 1); fails_second: assert (m[was] == 2); end
    if (!rst && !same) holds_apart: assert (m[was] == 1 && m[!was] == 2);
  end
endmodule

// A clock with iff.
module top(input clk, input rst, input go, input [1:0] a);
  logic [1:0] p = 0, q = 0;
  always @(posedge clk iff go) begin p <= a; holds_gated: assert (go); end
  always @(posedge clk) begin if (go) q <= a; holds_same: assert (p == q); end
endmodule

// Unpacked structs, unions, patterns and type parameters.
module leaf #(parameter type T = logic) (input T a, output T y);
  assign y = a;
endmodule
module top(input [3:0] a, input [3:0] b);
  typedef struct {logic [3:0] x; logic [3:0] y[2];} loose_t;
  union packed {logic [7:0] whole; logic [1:0][3:0] halves;} u;
  loose_t s, t;
  assign s = '{x: a, y: '{b, ~b}};
  assign u.whole = {a, b};
  leaf #(loose_t) copy(s, t);
  always_comb holds_fields: assert (t.x == u.halves[1] && t.y[0] == u.halves[0] && t.y[1] == ~b && s == t);
endmodule

// Printing, and checks of parameters that hold, have no effect.
module top #(parameter N = 4) (input clk, input a);
  initial begin $display("N is %0d", N); assert (N > 1) else $fatal(1, "small"); end
  always @(posedge clk) begin $display("%b", a); fails_a: assert (a) else $error("low"); end
endmodule

// A defparam, and an array of instances.
module leaf #(parameter N = 1) (input [1:0] a, output [1:0] y);
  assign y = a + N;
  always @* fails_each: assert (a != 2);
endmodule
module top(input [3:0] a);
  wire [1:0] y;
  wire [3:0] z;
  leaf u(a[1:0], y), row[2:1] (a, z);
  defparam u.N = 2;
  always_comb holds_sums: assert (y == 2'(a + 2) && z[3:2] == 2'(a[3:2] + 1));
endmodule

// A variable of a block is static, unless it is automatic.
module top(input clk);
  logic [3:0] count = 0;
  always @(posedge clk) begin : step
    static logic [3:0] kept = 0;
    automatic logic [3:0] fresh = 0;
    holds_static: assert (kept == count && fresh == 0);
    kept++; fresh++;
    count <= count + 1;
  end
endmodule

// A signal is never x or z.
module top(input [1:0] a);
  always_comb begin
    holds_not_x: assert (a !== 2'bx0 && ^a !== 1'bx);
  end
endmodule

// Streams as targets.
module top(input [7:0] a);
  logic [3:0] p, q, r, s;
  assign {>>{p, q}} = a;
  always_comb {<<4{r, s}} = a;
  always_comb holds_streams: assert ({p, q} == a && {s, r} == a);
endmodule

// A sampled value of a memory word.
module top(input clk, input rst, input [3:0] a, input go);
  logic [3:0] m[2], one;
  always @(posedge clk) begin
    m[go] <= a;
    one <= a + m[0];
    if (!rst) holds_sum: assert ($past(a + m[0]) == one);
  end
endmodule

// A memory that is written under iff.
module top(input clk, input go, input i);
  logic [3:0] m[2] = '{1, 1};
  always @(posedge clk iff go) m[i] <= go;
  always_comb holds_gated: assert (m[i] == 1);
endmodule

// A memory is indexed from another module, and by an expression of its own words.
module leaf(input clk, input [1:0] i);
  logic signed [2:0] m[-2:1] = '{-2, -1, 0, 1};
  always @(posedge clk) m[$signed(i)] <= $signed(i);
endmodule
module top(input clk, input signed [1:0] k);
  leaf u(clk, k), v(clk, ~k);
  always_comb holds_own: assert (u.m[k] == k && v.m[u.m[k]] == k);
endmodule

// A memory is indexed by an enum, a field and a type parameter that are signed.
module top #(parameter type T = logic signed [1:0]) (input clk, input [1:0] a);
  typedef enum logic signed [1:0] {LOW = -2, NEXT, ZERO, ONE} index_t;
  struct packed signed {logic [1:0] bits;} s;
  logic signed [1:0][0:0] rows;
  logic [3:0] p[4] = '{default: 1}, q[4] = '{default: 1}, r[4] = '{default: 1}, t[4] = '{default: 1};
  assign s = a, rows = a;
  always @(posedge clk) begin
    p[index_t'(a)] <= 0; q[T'(a)] <= 0; r[s] <= 0; t[rows] <= 0;
    holds_enum: assert (p[3] == 1);
    holds_parameter: assert (q[3] == 1);
    holds_struct: assert (r[3] == 1);
    holds_rows: assert (t[3] == 1);
  end
endmodule

// Functions of a package.
package p;
  localparam logic [3:0] K = 3;
  function automatic logic [3:0] twice(input logic [3:0] v); return v + v; endfunction
  function logic [3:0] thrice(input logic [3:0] v); thrice = v + v + v; endfunction
endpackage
module top(input clk, input [3:0] a);
  wire [3:0] x = p::thrice(a), y = p::thrice(p::twice(a));
  always @(posedge clk) holds_calls: assert (y == 4'(x + x) && x == 4'(a * p::K));
endmodule

// A combinational block that assigns a variable twice.
module top(input [3:0] a);
  logic [3:0] first, second;
  always_comb begin first = a; second = first + 1; first = second + 1; end
  always_comb holds_order: assert (first == 4'(a + 2) && second == 4'(a + 1));
endmodule

// A non-blocking assignment in a combinational block.
module top(input [3:0] a);
  logic [3:0] p, q;
  always @* begin p <= a; q <= p; end
  always_comb holds_settled: assert (q == a);
endmodule

// An input with a default value, and an output that is initialised in its port.
module leaf(input clk, input [3:0] a = 5, output logic [3:0] y = 2, output [3:0] z);
  always @(posedge clk) y <= y;
  assign z = a;
endmodule
module top(input clk);
  wire [3:0] y, z;
  leaf u(.clk, .y, .z);
  always_comb holds_defaults: assert (y == 2 && z == 5);
endmodule

// A register with an initial value and a synchronous reset starts at that value.
module top(input clk, input rst);
  logic [3:0] r = 3;
  always @(posedge clk) begin r <= rst ? 7 : r; holds_start: assert (r == (rst ? 3 : 7)); end
endmodule

// The declared reset used with the other polarity resets after it ends.
module top(input clk, input rst);
  logic [3:0] r = 0;
  always @(posedge clk or negedge rst) if (!rst) r <= 1; else r <= 2;
  always @(posedge clk) begin if (rst) fails_open: assert (r == 1); else holds_reset: assert (r == 1); end
endmodule

// An asynchronous reset to x, and an assertion in the branch of the reset.
module top(input clk, input rst, input a);
  logic [1:0] r;
  always @(posedge clk or posedge rst) if (rst) begin r <= 2'bx1; fails_branch: assert (a); end else r <= r;
  always @(posedge clk) begin holds_low: assert (r[0]); fails_high: assert (r[1]); end
endmodule

// An x that is stored stays what it became.
module top(input clk, input rst);
  logic r, copy;
  logic [1:0] age;
  always @(posedge clk) begin
    r <= rst ? 1'bx : r; copy <= r; age <= rst ? 0 : age + (age != 3);
    if (!rst && age > 1) begin holds_steady: assert (r == copy); fails_either: assert (r); end
  end
endmodule

// An x as a condition or the subject of a case may go either way.
module top(input clk, input [3:0] a);
  logic p, q, t;
  wire open;
  always_comb begin
    if (1'bx) p = 1; else p = 0;
    q = 1'bx ? 1'b1 : 1'b0;
    case (open) 1'b0: t = 0; 1'b1: t = 1; endcase
  end
  always @(posedge clk) begin
    fails_if: assert (p);
    fails_choice: assert (q);
    fails_choice_too: assert (!q);
    fails_case: assert (t);
    fails_case_too: assert (!t);
  end
endmodule

// An x does not become zero in arithmetic, a comparison or a reduction.
module top(input clk, input [3:0] a);
  localparam logic [3:0] OPEN = 4'bxx00;
  wire [3:0] sum = a + OPEN, shifted = a << OPEN;
  always @(posedge clk) begin
    fails_sum: assert (sum == a);
    fails_shift: assert (shifted == a);
    if (a == 0) fails_equal: assert (a == OPEN);
    if (a == 0) fails_unequal: assert (a != OPEN);
    if (a == 0) fails_less: assert (!(a < OPEN));
    fails_any: assert (!(|{a & 4'd0, OPEN}));
  end
endmodule

// An anyseq variable with a type of two states, and in an instance.
module leaf(output [3:0] y);
  (* anyseq *) wire [3:0] free;
  assign y = free;
endmodule
module top(input clk);
  (* anyseq *) bit [3:0] free;
  wire [3:0] p, q;
  leaf u(p), v(q);
  always @(posedge clk) begin fails_bits: assert (free == 0); fails_apart: assert (p == q); end
endmodule

// A let, a generate case, and names that need escaping.
module top #(parameter MODE = 1) (input clk, input [3:0] \a+b , input [3:0] c);
  let same(x, y) = x == y;
  case (MODE)
    0: always_comb assert (0);
    1: begin : \mode.one always @(posedge clk) fails_escaped: assert (same(\a+b , c)); end
  endcase
endmodule

// Unpacked arrays as ports of the top, and an interface in an array.
interface pair; logic [1:0] d; endinterface
module top(input clk, input [1:0] a[2]);
  pair links[2] ();
  for (genvar i = 0; i < 2; i++) assign links[i].d = a[i];
  always @(posedge clk) begin holds_link: assert (links[1].d == a[1]); fails_apart: assert (links[0].d == a[1]); end
endmodule

// A loop counter that two blocks share.
module top(input [3:0] a);
  integer i;
  logic [3:0] p, q;
  always @* for (i = 0; i < 4; i = i + 1) p[i] = a[i];
  always @* for (i = 0; i < 4; i = i + 1) q[i] = a[3-i];
  always_comb holds_mirror: assert (p[0] == q[3]);
endmodule

// An array that only an initial block fills, as the locals of a function do.
module top(input [1:0] i);
  function logic [3:0] pick(input [1:0] at);
    logic [3:0] row[4];
    for (int n = 0; n < 4; n++) row[n] = n * 3;
    return row[at];
  endfunction
  logic [3:0] rom[4];
  initial for (int n = 0; n < 4; n++) rom[n] = pick(n);
  always_comb holds_table: assert (rom[i] == i * 3 && pick(i) == i * 3);
endmodule

// An asynchronous reset in a named block, tested by comparison.
module top(input clk, input clear, input a);
  logic r, t;
  always @(posedge clk or posedge clear) begin : named
    if (clear == 1'b1) r <= 0; else r <= a;
  end
  always_comb if (clear) holds_cleared: assert (!r);
endmodule

// A full case that matches nothing gives any value in place of a latch, and is not trusted.
module top(input clk, input [1:0] s, input [3:0] a);
  logic [3:0] p, q, r, given, held = 1;
  always @* (* full_case *) case (s) 0: p = a; 1: p = ~a; 2: case (a[0]) 0: p = 1; 1: p = 2; endcase endcase
  always_comb unique case (s) 0: q = a; 1, 2: q = 0; endcase
  always @* if (a[0]) r = 0; else priority case (s) 0: r[3:0] = a; 1, 2: r = 0; endcase
  always_comb begin given = a; unique case (s) 0, 1, 2: given = 0; endcase end
  always @(posedge clk) begin
    unique case (s) 0, 1, 2: held <= 1; endcase
    holds_held: assert (held == 1);
    if (s == 0) holds_matched: assert (p == a && q == a && r == (a[0] ? 0 : a));
    if (s == 3) begin
      holds_given: assert (given == a);
      fails_attribute: assert (p == a || p == ~a || p < 3);
      fails_unique: assert (q == a || q == 0);
      fails_priority: assert (r == a || r == 0);
    end
  end
endmodule
