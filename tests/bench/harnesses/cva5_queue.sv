// The FIFO of CVA5, whose pointers are shift registers with feedback, keeps its words in order.
module harness #(parameter int DEPTH = 16) (input logic clk, rst, push, pop, pick, input logic [15:0] in);
  localparam int N = $clog2(DEPTH) + 4;
  logic [N-1:0] held;

  fifo_interface #(.DATA_WIDTH(16)) fifo ();
  assign {fifo.push, fifo.potential_push, fifo.pop, fifo.data_in} = {push, push, pop, in};
  cva5_fifo #(.DATA_WIDTH(16), .FIFO_DEPTH(DEPTH)) dut (.clk, .rst, .fifo);
  in_order #(16, N) check (.clk, .rst, .pick, .push, .in, .pop, .out(fifo.data_out), .held);

  always @(posedge clk)
    if (!rst) begin
      m_no_overrun: assume (!(push && fifo.full && !pop));
      m_no_underrun: assume (!(pop && !fifo.valid));
      a_full: assert (fifo.full == (held == DEPTH));
      a_valid: assert (fifo.valid == (held != 0));
    end
endmodule
