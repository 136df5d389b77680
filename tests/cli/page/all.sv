module lane #(parameter int LIMIT = 3) (input logic clk, input logic rst);
  logic [7:0] count;
  always_ff @(posedge clk) count <= rst ? '0 : count + 1'b1;
  always @(posedge clk) if (!rst) a : assert (count != LIMIT);
endmodule
module top (input logic clk, input logic rst, input logic [1:0] up);
  for (genvar g = 0; g < 20; g++) begin : l
    lane #(g == 19 ? 12 : 2 + g / 3) u (.clk, .rst);
  end
  logic [7:0] ring, twin;
  logic [31:0] slow;
  always_ff @(posedge clk) begin
    ring <= rst ? '0 : ring + up[0];
    twin <= rst ? '0 : twin + up[0];
    slow <= rst ? '0 : slow + 1;
  end
  always @(posedge clk) if (!rst) begin
    m_calm : assume (!(up[0] && up[1]));
    a_twins : assert (ring != 200 || twin == 200);
    a_slow : assert (slow != 32'h7000_0000);
    a_known : assert (ring != 1);
    c_ring : cover (ring == 2);
  end
endmodule
