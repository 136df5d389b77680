// A round-robin arbiter of lowRISC grants one request at a time, keeps to its choice, and passes nobody over twice.
module harness (input logic clk, rst, ready, input logic [4:0] req, input logic [4:0][7:0] payload);
  localparam int N = 5;
  logic valid;
  logic [2:0] index;
  logic [N-1:0] gnt;
  logic [7:0] data[N], chosen;

  prim_arbiter_ppc #(.N(N), .DW(8)) dut (
    .clk_i(clk), .rst_ni(!rst), .req_chk_i(1'b1), .req_i(req), .data_i(data), .gnt_o(gnt), .idx_o(index),
    .valid_o(valid), .data_o(chosen), .ready_i(ready));

  for (genvar i = 0; i < N; i++) begin : port
    logic [2:0] passed_over;
    assign data[i] = payload[i];
    always @(posedge clk) passed_over <= rst || !req[i] || gnt[i] ? '0 : passed_over + 3'(ready);
    m_request_stays: assume property (@(posedge clk) disable iff (rst) req[i] && !gnt[i] |=> req[i]);
    a_fair: assert property (@(posedge clk) disable iff (rst) passed_over < N);
  end

  a_valid: assert property (@(posedge clk) disable iff (rst) valid == (req != 0));
  a_grant: assert property (@(posedge clk) disable iff (rst) gnt == (valid && ready ? req & N'(1) << index : '0));
  a_data: assert property (@(posedge clk) disable iff (rst) valid |-> index < N && chosen == payload[index]);
  a_choice_stays: assert property (@(posedge clk) disable iff (rst) valid && !ready |=> $stable(index));
  c_longest_wait: cover property (@(posedge clk) disable iff (rst) port[0].passed_over == N - 1);
endmodule
