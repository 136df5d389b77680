// A FIFO of BaseJump, which spills from two registers into a memory with one port, keeps order and uses all its room.
module harness #(parameter int DEPTH = 12) (input logic clk, rst, offer, take, pick, input logic [15:0] in);
  localparam int N = $clog2(DEPTH) + 4;
  logic ready, valid;
  logic [15:0] out;
  logic [N-1:0] held;
  logic [1:0] withheld;

  bsg_fifo_1r1w_pseudo_large #(.width_p(16), .els_p(DEPTH)) dut (
    .clk_i(clk), .reset_i(rst), .v_i(offer), .ready_o(ready), .data_i(in), .v_o(valid), .data_o(out), .yumi_i(take));
  in_order #(16, N) check (.clk, .rst, .pick, .push(offer), .in, .pop(take), .out, .held);

  always @(posedge clk) begin
    withheld <= !rst && held != 0 && !valid && !offer ? withheld + 1'b1 : '0;
    if (!rst) begin
      m_no_overrun: assume (!offer || ready);
      m_no_underrun: assume (!take || valid);
      a_accepts: assert (ready || held >= DEPTH);
      a_bounded: assert (held <= DEPTH + 2);
      a_offers: assert (withheld < 3 && !(valid && held == 0));
    end
  end
endmodule
