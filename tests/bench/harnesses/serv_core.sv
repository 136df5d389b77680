// SERV runs any RV32I program as the reference does. The buses answer when they like, after WAIT cycles at least.
module harness #(parameter int WAIT = 0) (
  input logic clk, rst, go, input logic [3:0] any_kind, input logic [31:0] any_bits, any_data
);
  logic i_cyc, d_cyc, i_ack, d_ack, we, may_answer;
  logic [3:0] strobes;
  logic [31:0] fetch_addr, access_addr, wdata, rdata, insn;
  wire fetch = i_ack && !rst, access = d_ack && !rst, bus_busy = i_cyc || d_cyc;

  wait_states #(WAIT) memory (.clk, .rst, .asked(bus_busy), .answered(i_ack || d_ack), .may_answer);

  always @(posedge clk) begin
    i_ack <= !rst && i_cyc && go && may_answer && !i_ack;
    d_ack <= !rst && d_cyc && go && may_answer && !d_ack;
  end

  serv_rf_top #(.WITH_CSR(0)) dut (
    .clk, .i_rst(rst), .i_timer_irq(1'b0), .o_ibus_adr(fetch_addr), .o_ibus_cyc(i_cyc), .i_ibus_rdt(insn),
    .i_ibus_ack(fetch), .o_dbus_adr(access_addr), .o_dbus_dat(wdata), .o_dbus_sel(strobes), .o_dbus_we(we),
    .o_dbus_cyc(d_cyc), .i_dbus_rdt(rdata), .i_dbus_ack(access), .o_ext_rs1(), .o_ext_rs2(), .o_ext_funct3(),
    .i_ext_rd(32'd0), .i_ext_ready(1'b0), .o_mdu_valid());
  rv32_reference check (.*);
endmodule
