// The slow multiplier and divider of Ibex, with the ALU whose adder it uses, gives the results that RISC-V defines.
module harness (
  input logic clk, rst, start, take, any_fixed_time,
  input logic [2:0] any_f3,
  input logic [31:0] any_a, any_b
);
  import ibex_pkg::*;
  logic busy, done, fixed_time;
  logic [2:0] f3;
  logic [1:0] keep;
  logic [5:0] age;
  logic [31:0] a, b, result, expected;
  logic [33:0] partial_d[2], partial_q[2];
  md_op_e op;
  assign op = f3[2] ? (f3[1] ? MD_OP_REM : MD_OP_DIV) : f3 == 0 ? MD_OP_MULL : MD_OP_MULH;
  wire [1:0] signs = f3[2] ? {2{!f3[0]}} : {f3 == 1, f3 == 1 || f3 == 2};

  ibex_ex_block #(.RV32M(RV32MSlow)) dut (
    .clk_i(clk), .rst_ni(!rst), .alu_operator_i(ALU_ADD), .alu_operand_a_i(a), .alu_operand_b_i(b),
    .alu_instr_first_cycle_i(1'b0), .bt_a_operand_i(32'd0), .bt_b_operand_i(32'd0), .multdiv_operator_i(op),
    .mult_en_i(busy && !f3[2]), .div_en_i(busy && f3[2]), .mult_sel_i(busy && !f3[2]), .div_sel_i(busy && f3[2]),
    .multdiv_signed_mode_i(signs), .multdiv_operand_a_i(a), .multdiv_operand_b_i(b), .multdiv_ready_id_i(take),
    .data_ind_timing_i(fixed_time), .imd_val_we_o(keep), .imd_val_d_o(partial_d), .imd_val_q_i(partial_q),
    .alu_adder_result_ex_o(), .result_ex_o(result), .branch_target_o(), .branch_decision_o(), .ex_valid_o(done));
  rv32m model (.f3, .a, .b, .result(expected));

  always @(posedge clk)
    if (rst) {busy, f3, a, b, fixed_time, age, partial_q[0], partial_q[1]} <= '0;
    else begin
      for (int i = 0; i < 2; i++) if (keep[i]) partial_q[i] <= partial_d[i];
      if (!busy || done && take) {busy, f3, a, b, fixed_time} <= {start, any_f3, any_a, any_b, any_fixed_time};
      age <= busy && !done ? age + 1'b1 : '0;
      if (busy && done) a_result: assert (result == expected);
      a_answered: assert (age < 48);
      c_answered: cover (busy && done && take);
    end
endmodule
