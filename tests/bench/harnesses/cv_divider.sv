// The serial divider of CV32E40P, at 16 bits, gives the results that RISC-V defines.
// The harness stands in for the ALU, which shifts the divisor up to its leading bit.
module harness (input logic clk, rst, start, take, input logic [1:0] any_op, input logic [15:0] any_a, any_b);
  logic busy, done;
  logic [1:0] op;
  logic [4:0] shift, age;
  logic [15:0] a, b, result, expected;
  wire negative = op[0] && b[15];

  always_comb begin
    shift = 16;
    for (int i = 0; i < 16; i++) if (b[i] != negative) shift = 5'(15 - i);
    shift = shift - 5'(negative);
  end

  cv32e40p_alu_div #(.C_WIDTH(16), .C_LOG_WIDTH(5)) dut (
    .Clk_CI(clk), .Rst_RBI(!rst), .OpA_DI(a), .OpB_DI(b << shift), .OpBShift_DI(shift), .OpBIsZero_SI(b == 0),
    .OpBSign_SI(negative), .OpCode_SI(op), .InVld_SI(busy), .OutRdy_SI(take), .OutVld_SO(done), .Res_DO(result));
  rv32m #(16) model (.f3({1'b1, op[1], !op[0]}), .a, .b, .result(expected));

  always @(posedge clk)
    if (rst) {busy, op, a, b, age} <= '0;
    else begin
      if (!busy || done && take) {busy, op, a, b} <= {start, any_op, any_a, any_b};
      age <= busy && !done ? age + 1'b1 : '0;
      if (busy && done) a_result: assert (result == expected);
      a_answered: assert (age < 24);
      c_answered: cover (busy && done && take);
    end
endmodule
