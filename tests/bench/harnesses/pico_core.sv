`undef FORMAL  // The design's own checks are left out.
// PicoRV32 runs any RV32I program as the reference does. The memory answers when it likes, after WAIT cycles at least.
module harness #(parameter int WAIT = 0) (
  input logic clk, rst, go, input logic [3:0] any_kind, input logic [31:0] any_bits, any_data
);
  logic bus_busy, is_fetch, may_answer;
  logic [3:0] strobes;
  logic [31:0] addr, wdata, rdata, insn;
  wire ready = bus_busy && go && may_answer && !rst;
  wire fetch = ready && is_fetch, access = ready && !is_fetch, we = strobes != 0;

  wait_states #(WAIT) memory (.clk, .rst, .asked(bus_busy), .answered(ready), .may_answer);

  picorv32 #(.ENABLE_COUNTERS(0)) dut (
    .clk, .resetn(!rst), .mem_valid(bus_busy), .mem_instr(is_fetch), .mem_ready(ready), .mem_addr(addr),
    .mem_wdata(wdata), .mem_wstrb(strobes), .mem_rdata(is_fetch ? insn : rdata),
    .pcpi_wr(1'b0), .pcpi_rd(32'd0), .pcpi_wait(1'b0), .pcpi_ready(1'b0), .irq(32'd0));
  rv32_reference #(.PREFETCH(1)) check (.fetch_addr(addr), .access_addr(addr), .*);
endmodule
