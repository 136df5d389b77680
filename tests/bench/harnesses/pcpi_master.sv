// Offers instructions to a coprocessor of PicoRV32, which must claim and answer its own and no others.
module pcpi_master #(parameter bit DIVIDES = 0) (
  input  logic clk, rst, start, foreign,
  input  logic [31:0] any_insn, any_a, any_b,
  output logic pcpi_valid,
  output logic [31:0] pcpi_insn, pcpi_rs1, pcpi_rs2,
  input  logic pcpi_wr, pcpi_wait, pcpi_ready,
  input  logic [31:0] pcpi_rd
);
  logic [6:0] age;
  logic [31:0] expected;
  wire own = pcpi_insn[6:0] == 7'h33 && pcpi_insn[31:25] == 1 && pcpi_insn[14] == DIVIDES;

  rv32m model (.f3({DIVIDES, pcpi_insn[13:12]}), .a(pcpi_rs1), .b(pcpi_rs2), .result(expected));

  always @(posedge clk)
    if (rst) {pcpi_valid, pcpi_insn, pcpi_rs1, pcpi_rs2, age} <= '0;
    else begin
      age <= pcpi_valid ? age + 1'b1 : '0;
      if (pcpi_valid) pcpi_valid <= own ? !pcpi_ready : age < 4;
      else if (start) begin
        pcpi_valid <= 1'b1;
        pcpi_insn <= foreign ? any_insn : {7'd1, any_insn[24:7], 7'h33};
        {pcpi_rs1, pcpi_rs2} <= {any_a, any_b};
      end
      if (pcpi_ready) a_asked: assert (pcpi_valid && own);
      if (pcpi_ready) a_result: assert (pcpi_wr && pcpi_rd == expected);
      if (pcpi_valid && age == 16) a_claimed: assert (pcpi_wait);
      a_answered: assert (age < 80);
      c_answered: cover (pcpi_ready);
    end
endmodule
