// A stream crossbar of PULP keeps the order from each input to each output, and starves no input.
// One input and one output are watched.
module harness (
  input logic clk, rst, pick, any_to,
  input logic [1:0] any_from, out_ready,
  input logic [3:0] in_valid, select,
  input logic [3:0][7:0] in_data
);
  logic to;
  logic [1:0] from, out_valid;
  logic [3:0] in_ready, waited;
  logic [1:0][1:0] source;
  logic [1:0][7:0] out_data;
  logic [7:0] held;
  wire offered = in_valid[from] && select[from] == to;

  stream_xbar #(.NumInp(4), .NumOut(2), .DataWidth(8), .OutSpillReg(1)) dut (
    .clk_i(clk), .rst_ni(!rst), .flush_i(1'b0), .rr_i('0), .data_i(in_data), .sel_i(select), .valid_i(in_valid),
    .ready_o(in_ready), .data_o(out_data), .idx_o(source), .valid_o(out_valid), .ready_i(out_ready));
  in_order #(8) check (
    .clk, .rst, .pick, .push(offered && in_ready[from]), .in(in_data[from]),
    .pop(out_valid[to] && out_ready[to] && source[to] == from), .out(out_data[to]), .held);

  for (genvar i = 0; i < 4; i++) begin : port
    m_offer_stays: assume property (@(posedge clk) disable iff (rst)
      in_valid[i] && !in_ready[i] |=> in_valid[i] && $stable({select[i], in_data[i]}));
  end

  always @(posedge clk)
    if (rst) {from, to, waited} <= {any_from, any_to, 4'd0};
    else begin
      waited <= offered && !in_ready[from] ? waited + 4'(out_ready[to]) : '0;
      a_not_starved: assert (waited < 8);
      if (held != 0) a_offers: assert (out_valid[to]);
    end

  a_output_stays: assert property (@(posedge clk) disable iff (rst)
    out_valid[to] && !out_ready[to] |=> out_valid[to] && $stable({source[to], out_data[to]}));
endmodule
