module top #(parameter int TIMEOUT = 3) (
    input logic clk, rst_n, push, pop, flush, req, ack,
    input logic [3:0] addr
);
  logic [3:0] in, out, expected;
  logic full, empty;
  fifo #(TIMEOUT) dut (.*);
  always_ff @(posedge clk) begin
    in <= in + 4'(push && !full);
    expected <= expected + 4'(pop && !empty);
    if (!rst_n || flush) {in, expected} <= '0;
  end
  always @(posedge clk) if (rst_n) begin
    a_order : assert (empty || out == expected);
    a_known_overflow : assert (!(in == 15 && push && full));
    c_second_lap : cover (expected == 5);
  end
endmodule
