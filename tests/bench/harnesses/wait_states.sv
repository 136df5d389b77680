// A slow memory, which may answer once it has been asked for CYCLES cycles.
module wait_states #(parameter int CYCLES = 0) (input logic clk, rst, asked, answered, output logic may_answer);
  logic [$clog2(CYCLES + 2) - 1:0] waited;
  assign may_answer = CYCLES == 0 || waited == CYCLES;

  always @(posedge clk)
    if (rst || answered) waited <= '0;
    else if (asked && !may_answer) waited <= waited + 1'b1;
endmodule
