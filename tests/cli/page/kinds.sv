package kinds;
  typedef enum logic [1:0] {IDLE, WAIT_FOR_THE_ACKNOWLEDGE_OF_THE_LAST_BURST, DONE} state_t;
  typedef struct packed { logic valid; logic [3:0] tag; state_t state; } entry_t;
endpackage
module lane #(parameter logic [31:0] FIRST = 0) (input logic clk, input logic rst, input logic go, output logic [31:0] word);
  always_ff @(posedge clk)
    if (rst) word <= FIRST;
    else if (go) word <= word + 1;
endmodule
module top import kinds::*; (input logic clk, input logic rst, input logic go, input logic [3:0] tag);
  entry_t entry;
  logic [7:0] words[16];
  logic [15:0] age;
  logic signed [7:0] debt;
  logic [31:0] counts[18];
  for (genvar g = 0; g < 18; g++) begin : a_rather_long_name_for_the_lanes_of_the_engine
    lane #(32'h8000_0000 + g) the_lane_that_counts (.clk, .rst, .go, .word(counts[g]));
  end
  always_ff @(posedge clk) begin
    if (rst) begin
      entry <= '0;
      age <= '0;
      debt <= '0;
    end else begin
      age <= age + 1'b1;
      debt <= debt - 8'sd3;
      if (age == 1) entry.tag <= tag;
      if (age == 2) words[entry.tag] <= 8'd200;
      if (age == 3) entry.state <= WAIT_FOR_THE_ACKNOWLEDGE_OF_THE_LAST_BURST;
    end
  end
  wire [7:0] looked_up = words[entry.tag];
  always @(posedge clk) if (!rst)
    a : assert (!(age == 6 && entry.tag == 9 && entry.state != IDLE && looked_up == 200 && counts[17] == 32'h8000_0014));
endmodule
