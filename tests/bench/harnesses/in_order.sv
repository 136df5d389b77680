// Follows one item, chosen by `pick`, through a channel that must keep order and lose nothing.
module in_order #(parameter int W = 8, N = 8) (
  input  logic clk, rst, pick, push, pop,
  input  logic [W-1:0] in, out,
  output logic [N-1:0] held
);
  logic [N-1:0] ahead;
  logic picked;
  logic [W-1:0] wanted;
  wire passes_through = pop && held == 0;

  always @(posedge clk)
    if (rst) {held, ahead, picked, wanted} <= '0;
    else begin
      held <= held + N'(push) - N'(pop);
      if (!picked && push && pick && !passes_through) begin
        picked <= 1'b1;
        wanted <= in;
        ahead <= held - N'(pop);
      end else if (picked && pop) begin
        if (ahead == 0) picked <= 1'b0;
        else ahead <= ahead - 1'b1;
      end
      if (passes_through) a_not_invented: assert (push && out == in);
      if (pop && picked && ahead == 0) a_intact: assert (out == wanted);
      c_delivered: cover (pop && picked && ahead == 0);
    end
endmodule
