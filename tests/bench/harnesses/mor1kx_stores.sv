`undef FORMAL  // The design's own checks are left out.
// The store buffer of mor1kx gives each store back in order, in the cycle after it is read.
module harness #(parameter int DEPTH = 16) (input logic clk, rst, write, read, pick, input logic [100:0] in);
  localparam int N = $clog2(DEPTH) + 4;
  logic full, empty, was_read;
  logic [100:0] out;
  logic [N-1:0] held;
  wire [N-1:0] stored = held - N'(was_read);

  mor1kx_store_buffer #(.DEPTH_WIDTH($clog2(DEPTH))) dut (
    .clk, .rst, .write_i(write), .read_i(read), .full_o(full), .empty_o(empty),
    .pc_i(in[31:0]), .adr_i(in[63:32]), .dat_i(in[95:64]), .bsel_i(in[99:96]), .atomic_i(in[100]),
    .pc_o(out[31:0]), .adr_o(out[63:32]), .dat_o(out[95:64]), .bsel_o(out[99:96]), .atomic_o(out[100]));
  in_order #(101, N) check (.clk, .rst, .pick, .push(write), .in, .pop(was_read), .out, .held);

  always @(posedge clk) begin
    was_read <= !rst && read;
    if (!rst) begin
      m_no_overrun: assume (!(write && full));
      m_no_underrun: assume (!(read && empty && !write));
      a_full: assert (full == (stored == DEPTH));
      a_empty: assert (empty == (stored == 0));
      c_full: cover (full);
    end
  end
endmodule
