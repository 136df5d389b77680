// The UART of PicoSoC, with its output looped back, receives each byte that it sends, and at the rate that is set.
// The firmware sets the divider once, and reads each byte as it arrives.
module harness #(parameter int DIVIDER = 3) (
  input logic clk, rst, any_send, pick, input logic [1:0] any_divider, input logic [7:0] data
);
  logic line, stalled, is_set;
  logic [31:0] received, divider;
  logic [7:0] held;
  logic [$clog2(DIVIDER) + 5:0] waited;
  wire send = any_send && is_set, arrives = !rst && received != '1;

  simpleuart #(.DEFAULT_DIV(4)) dut (
    .clk, .resetn(!rst), .ser_tx(line), .ser_rx(line), .reg_div_we({4{!rst && !is_set}}),
    .reg_div_di(32'(any_divider) + DIVIDER), .reg_div_do(divider), .reg_dat_we(send), .reg_dat_re(arrives),
    .reg_dat_di(32'(data)), .reg_dat_do(received), .reg_dat_wait(stalled));
  in_order #(8) check (.clk, .rst, .pick, .push(send && !stalled), .in(data), .pop(arrives), .out(received[7:0]), .held);

  always @(posedge clk) begin
    is_set <= !rst;
    waited <= rst || held == 0 || arrives ? '0 : waited + 1'b1;
    if (!rst) a_arrives: assert (waited <= 11 * (divider + 2));
    if (!rst && arrives) a_not_early: assert (waited >= 8 * (divider + 2));
  end
endmodule
