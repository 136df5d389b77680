// A packer of lowRISC makes words of three bytes from runs of up to four, and a flush gives up the rest.
// Each byte carries its place in the stream.
module harness (
  input logic clk, rst, any_valid, any_flush, out_ready,
  input logic [1:0] first, last,
  input logic [3:0][7:0] junk
);
  logic in_ready, out_valid, flushing, flushed;
  logic [3:0][7:0] in_data, in_mask;
  logic [2:0][7:0] out_data, out_mask;
  logic [7:0] sent, seen;
  logic [2:0] idle;
  wire flush = any_flush && !flushing, in_valid = any_valid && !flush && !flushing;
  wire [7:0] held = sent - seen, leaving = held < 3 ? held : 3;

  for (genvar i = 0; i < 4; i++) begin : lane
    assign in_mask[i] = {8{first <= i && i <= last}};
    assign in_data[i] = in_mask[i][0] ? sent + 8'(i) - 8'(first) : junk[i];
  end

  prim_packer #(.InW(32), .OutW(24)) dut (
    .clk_i(clk), .rst_ni(!rst), .valid_i(in_valid), .data_i(in_data), .mask_i(in_mask), .ready_o(in_ready),
    .valid_o(out_valid), .data_o(out_data), .mask_o(out_mask), .ready_i(out_ready), .flush_i(flush),
    .flush_done_o(flushed), .err_o());

  always @(posedge clk)
    if (rst) {sent, seen, flushing, idle} <= '0;
    else begin
      m_some_bytes: assume (first <= last);
      flushing <= flush || flushing && !flushed;
      if (in_valid && in_ready) sent <= sent + 8'(last) - 8'(first) + 1'b1;
      if (out_valid && out_ready) seen <= seen + leaving;
      idle <= !out_valid && (flushing && !flushed || held >= 3 || !in_ready) ? idle + 1'b1 : '0;
      if (out_valid) a_whole_words: assert (held >= 3 || flushing && held != 0);
      if (flushed) a_flushed: assert (held == 0);
      a_progress: assert (idle < 4);
      c_partial_word: cover (out_valid && held < 3);
    end

  for (genvar i = 0; i < 3; i++) begin : out
    a_byte: assert property (@(posedge clk) disable iff (rst)
      out_valid |-> (i < leaving ? out_mask[i] == 8'hFF && out_data[i] == 8'(seen + i) : out_mask[i] == 0));
  end
endmodule
