// The FIFO of BlackParrot keeps each word that was read until it is retired, and can roll back to read such words again.
// Each word carries its place in the stream.
module harness #(parameter int DEPTH = 16) (input logic clk, rst, offer, take, retire, roll, clear);
  localparam int N = $clog2(DEPTH) + 4;
  logic ready, valid;
  logic [N-1:0] out, written, read, retired;

  bsg_fifo_1r1w_rolly #(.width_p(N), .els_p(DEPTH)) dut (
    .clk_i(clk), .reset_i(rst), .clr_v_i(clear), .deq_v_i(retire), .roll_v_i(roll), .data_i(written), .v_i(offer),
    .ready_o(ready), .data_o(out), .v_o(valid), .yumi_i(take));

  always @(posedge clk)
    if (rst) {written, read, retired} <= '0;
    else begin
      m_no_underrun: assume ((!take || valid) && (!retire || retired != read));
      m_one_command: assume (!(roll && clear));
      retired <= retired + N'(retire);
      read <= roll ? retired + N'(retire) : read + N'(take);
      written <= clear ? read + N'(take) : written + N'(offer && ready);
      a_accepts: assert (ready == (!clear && written - retired != N'(DEPTH)));
      a_offers: assert (valid == (!roll && read != written));
      if (valid) a_intact: assert (out == read);
    end
endmodule
