// The prefetch buffer of Ibex delivers the program, across branches and stalls.
module harness (
  input logic clk, rst, any_branch, ready, bus_gnt, answer,
  input logic [15:0] any_key,
  input logic [31:1] any_target
);
  logic valid, bus_req, bus_rvalid, started;
  logic [31:0] bus_addr, bus_rdata, pc, insn;
  wire branch = any_branch && !rst;
  wire [31:0] target = {any_target, 1'b0};

  ibex_prefetch_buffer dut (
    .clk_i(clk), .rst_ni(!rst), .req_i(!rst && (started || branch)), .branch_i(branch), .addr_i(target),
    .ready_i(ready), .valid_o(valid), .rdata_o(insn), .addr_o(pc), .err_o(), .err_plus2_o(), .busy_o(),
    .instr_req_o(bus_req), .instr_gnt_i(bus_gnt), .instr_addr_o(bus_addr), .instr_rdata_i(bus_rdata),
    .instr_err_i(1'b0), .instr_rvalid_i(bus_rvalid));
  fetch_check check (.*);
endmodule
