// The divider of PicoRV32 gives the results that RISC-V defines.
module harness (input logic clk, rst, start, foreign, input logic [31:0] any_insn, any_a, any_b);
  logic pcpi_valid, pcpi_wr, pcpi_wait, pcpi_ready;
  logic [31:0] pcpi_insn, pcpi_rs1, pcpi_rs2, pcpi_rd;

  picorv32_pcpi_div dut (.resetn(!rst), .*);
  pcpi_master #(.DIVIDES(1)) check (.*);
endmodule
