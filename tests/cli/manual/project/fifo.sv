// A FIFO that tries again while it is full. Its sixth retry drops a word.
module fifo #(parameter int TIMEOUT = 3) (
    input logic clk, rst_n, push, pop, flush,
    input logic [3:0] in,
    output logic [3:0] out,
    output logic full, empty
);
  logic [3:0] words[4], timer;
  logic [2:0] head, tail, retries;
  assign {full, empty, out} = {head == (tail ^ 3'd4), head == tail, words[tail[1:0]]};
  always_ff @(posedge clk) begin
    if (push && !full) words[head[1:0]] <= in;
    head <= head + 3'(push && !full);
    if (pop && !empty || retries == 6 && timer == TIMEOUT) tail <= tail + 1'b1;
    timer <= full && timer != TIMEOUT ? timer + 1'b1 : '0;
    if (timer == TIMEOUT) retries <= retries == 6 ? '0 : retries + 1'b1;
    if (!rst_n || flush) {head, tail, timer, retries} <= '0;
  end
endmodule
