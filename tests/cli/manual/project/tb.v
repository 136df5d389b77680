`timescale 1ns / 1ns
module tb;
  reg clk = 0, rst_n = 0, low = 0;
  reg [8*16:1] file;
  top dut (.clk, .rst_n, .push(low), .pop(low), .flush(low), .req(low), .ack(low), .addr({4{low}}));
  always #5 clk = !clk;
  initial begin
    if ($value$plusargs("file=%s", file)) $dumpfile(file);
    $dumpvars;
    #20 rst_n = 1;
    #82000 $finish;
  end
endmodule
