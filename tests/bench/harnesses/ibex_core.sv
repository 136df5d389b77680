// Ibex stores what a program with no branches computes. Instructions are assumed to be legal, and are not built so.
// The instruction memory answers when it likes, after WAIT cycles at least.
module harness #(parameter int WAIT = 0) (input logic clk, rst, go, input logic [31:0] insn);
  logic asks, pending, may_answer, stores, stored, writes;
  logic [4:0] read_a, read_b, written;
  logic [31:0] store_data, word_a, word_b, word;
  wire fetch = pending && go && may_answer && !rst;

  wait_states #(WAIT) memory (.clk, .rst, .asked(pending), .answered(fetch), .may_answer);
  ibex_core #(.RV32M(ibex_pkg::RV32MNone)) dut (
    .clk_i(clk), .rst_ni(!rst), .hart_id_i('0), .boot_addr_i('0), .fetch_enable_i(ibex_pkg::IbexMuBiOn),
    .instr_req_o(asks), .instr_gnt_i(asks && !pending), .instr_rvalid_i(fetch), .instr_rdata_i(insn), .instr_err_i(1'b0),
    .data_req_o(stores), .data_gnt_i(stores), .data_rvalid_i(stored), .data_wdata_o(store_data), .data_rdata_i('0),
    .data_err_i(1'b0), .rf_raddr_a_o(read_a), .rf_raddr_b_o(read_b), .rf_waddr_wb_o(written), .rf_we_wb_o(writes),
    .rf_wdata_wb_ecc_o(word), .rf_rdata_a_ecc_i(word_a), .rf_rdata_b_ecc_i(word_b), .ic_tag_rdata_i('{default: '0}),
    .ic_data_rdata_i('{default: '0}), .ic_scr_key_valid_i(1'b0), .irq_software_i(1'b0), .irq_timer_i(1'b0),
    .irq_external_i(1'b0), .irq_fast_i('0), .irq_nm_i(1'b0), .debug_req_i(1'b0));
  ibex_register_file_ff registers (
    .clk_i(clk), .rst_ni(!rst), .test_en_i(1'b0), .dummy_instr_id_i(1'b0), .dummy_instr_wb_i(1'b0), .raddr_a_i(read_a),
    .rdata_a_o(word_a), .raddr_b_i(read_b), .rdata_b_o(word_b), .waddr_a_i(written), .wdata_a_i(word), .we_a_i(writes));

  logic [31:0] regs[32], due[8], known, result;
  logic [2:0] wr, rd;
  wire [4:0] rs1 = insn[19:15], rs2 = insn[24:20], dest = insn[11:7];
  wire [2:0] f3 = insn[14:12];
  wire is_lui = insn[6:0] == 7'h37, is_shift = f3[1:0] == 1;
  wire has_plain_top = insn[31:25] == 0 || insn[31:25] == 7'h20 && (f3 == 5 || f3 == 0 && insn[5]);
  wire is_immediate = insn[6:0] == 7'h13 && (!is_shift || has_plain_top), is_register = insn[6:0] == 7'h33 && has_plain_top;
  wire is_store = insn[6:0] == 7'h23 && f3 == 2 && rs1 == 0 && insn[8:7] == 0;
  wire [31:0] a = rs1 == 0 ? '0 : regs[rs1], b = rs2 == 0 ? '0 : regs[rs2];
  wire [31:0] operand = is_register ? b : 32'($signed(insn[31:20])), shifted_signed = $signed(a) >>> operand[4:0];

  always_comb
    case (f3)
      0: result = is_register && insn[30] ? a - operand : a + operand;
      1: result = a << operand[4:0];
      2: result = 32'($signed(a) < $signed(operand));
      3: result = 32'(a < operand);
      4: result = a ^ operand;
      5: result = insn[30] ? shifted_signed : a >> operand[4:0];
      6: result = a | operand;
      7: result = a & operand;
    endcase

  always @(posedge clk)
    if (rst) {pending, stored, wr, rd, known} <= 40'd1;
    else begin
      pending <= pending ? !fetch : asks;
      stored <= stores;
      if (fetch) begin
        m_legal: assume (is_lui || known[rs1] && (is_immediate || (is_register || is_store) && known[rs2]));
        if (is_store) {due[wr], wr} <= {b, wr + 3'd1};
        else if (dest != 0) {regs[dest], known[dest]} <= {is_lui ? {insn[31:12], 12'd0} : result, 1'b1};
      end
      if (stores) begin
        rd <= rd + 1'b1;
        a_store: assert (wr != rd && store_data == due[rd]);
      end
    end
endmodule
