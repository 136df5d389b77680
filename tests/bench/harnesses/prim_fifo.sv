// A FIFO of lowRISC, whose depth is no power of two, keeps order, and tells how full it is.
module harness #(parameter int DEPTH = 12) (input logic clk, rst, clear, wvalid, rready, pick, input logic [7:0] wdata);
  localparam int N = $clog2(DEPTH + 1) + 4;
  logic wready, rvalid, full, awake;
  logic [N-5:0] depth;
  logic [7:0] rdata;
  logic [N-1:0] held;

  prim_fifo_sync #(.Width(8), .Depth(DEPTH)) dut (
    .clk_i(clk), .rst_ni(!rst), .clr_i(clear), .wvalid_i(wvalid), .wready_o(wready), .wdata_i(wdata),
    .rvalid_o(rvalid), .rready_i(rready), .rdata_o(rdata), .full_o(full), .depth_o(depth), .err_o());
  in_order #(8, N) check (
    .clk, .rst(rst || clear), .pick, .push(wvalid && wready), .in(wdata), .pop(rvalid && rready), .out(rdata), .held);

  always @(posedge clk) begin
    awake <= !rst;
    if (!rst && awake) begin
      a_depth: assert (N'(depth) == held);
      a_accepts: assert (wready == (held < DEPTH));
      if (held != 0) a_offers: assert (rvalid);
      c_full: cover (full);
    end
  end
endmodule
