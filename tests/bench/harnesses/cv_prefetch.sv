// The prefetch buffer and the aligner of CV32E40P deliver the program, across branches and stalls.
module harness (
  input logic clk, rst, any_branch, ready, bus_gnt, answer,
  input logic [15:0] any_key,
  input logic [31:1] any_target
);
  logic fetched, aligned, aligner_ready, bus_req, bus_rvalid, started;
  logic [31:0] word, bus_addr, bus_rdata, pc, insn;
  wire branch = any_branch && !rst;
  wire [31:0] target = {any_target, 1'b0};
  wire advance = fetched && ready, valid = fetched && aligned;

  cv32e40p_prefetch_buffer #(.COREV_PULP(0)) buffer (
    .clk, .rst_n(!rst), .req_i(!rst && (started || branch)), .branch_i(branch), .branch_addr_i(target),
    .hwlp_jump_i(1'b0), .hwlp_target_i(32'd0), .fetch_ready_i(!branch && advance && aligner_ready),
    .fetch_valid_o(fetched), .fetch_rdata_o(word), .instr_req_o(bus_req), .instr_gnt_i(bus_gnt),
    .instr_addr_o(bus_addr), .instr_rdata_i(bus_rdata), .instr_rvalid_i(bus_rvalid), .instr_err_i(1'b0),
    .instr_err_pmp_i(1'b0), .busy_o());
  cv32e40p_aligner aligner (
    .clk, .rst_n(!rst), .fetch_valid_i(fetched), .aligner_ready_o(aligner_ready), .if_valid_i(advance),
    .fetch_rdata_i(word), .instr_aligned_o(insn), .instr_valid_o(aligned), .branch_addr_i(target),
    .branch_i(branch), .hwlp_addr_i(32'd0), .hwlp_update_pc_i(1'b0), .pc_o(pc));
  fetch_check check (.*);
endmodule
