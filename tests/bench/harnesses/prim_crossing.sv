// The FIFO of lowRISC for two clocks, whose pointers cross in Gray code, keeps order. Here both sides have one clock.
// Once nothing has moved for a few cycles, each side knows how full it is.
module harness #(parameter int DEPTH = 16) (input logic clk, rst, wvalid, rready, pick, input logic [7:0] wdata);
  localparam int N = $clog2(DEPTH + 1) + 4;
  logic wready, rvalid;
  logic [N-5:0] wdepth, rdepth;
  logic [7:0] rdata;
  logic [N-1:0] held;
  logic [2:0] moved;
  wire push = wvalid && wready, pop = rvalid && rready;

  prim_fifo_async #(.Width(8), .Depth(DEPTH)) dut (
    .clk_wr_i(clk), .rst_wr_ni(!rst), .wvalid_i(wvalid), .wready_o(wready), .wdata_i(wdata), .wdepth_o(wdepth),
    .clk_rd_i(clk), .rst_rd_ni(!rst), .rvalid_o(rvalid), .rready_i(rready), .rdata_o(rdata), .rdepth_o(rdepth));
  in_order #(8, N) check (.clk, .rst, .pick, .push, .in(wdata), .pop, .out(rdata), .held);

  always @(posedge clk) begin
    moved <= rst ? '0 : {moved[1:0], push || pop};
    if (!rst) a_cautious: assert (N'(rdepth) <= held && held <= N'(wdepth));
    if (!rst && moved == 0) begin
      a_depths: assert (wdepth == rdepth);
      a_accepts: assert (wready == (held < DEPTH));
      a_offers: assert (rvalid == (held != 0));
    end
  end
endmodule

// lowRISC generates this module for each technology.
module prim_flop_2sync #(parameter int Width = 1) (
  input logic clk_i, rst_ni, input logic [Width-1:0] d_i, output logic [Width-1:0] q_o
);
  logic [Width-1:0] first;
  always @(posedge clk_i) {q_o, first} <= rst_ni ? {first, d_i} : '0;
endmodule
