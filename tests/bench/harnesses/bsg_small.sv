// A FIFO of BaseJump, whose depth is no power of two, keeps order and uses all its room.
module harness #(parameter int DEPTH = 12) (input logic clk, rst, offer, take, pick, input logic [15:0] in);
  localparam int N = $clog2(DEPTH) + 4;
  logic ready, valid;
  logic [15:0] out;
  logic [N-1:0] held;

  bsg_fifo_1r1w_small_unhardened #(.width_p(16), .els_p(DEPTH)) dut (
    .clk_i(clk), .reset_i(rst), .v_i(offer), .ready_o(ready), .data_i(in), .v_o(valid), .data_o(out), .yumi_i(take));
  in_order #(16, N) check (.clk, .rst, .pick, .push(offer && ready), .in, .pop(take), .out, .held);

  always @(posedge clk)
    if (!rst) begin
      m_no_underrun: assume (!take || valid);
      a_accepts: assert (ready == (held < DEPTH));
      a_offers: assert (valid == (held != 0));
    end
endmodule
