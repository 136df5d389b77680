// Makes up a legal RV32I instruction for each fetch, runs it, and checks the addresses of fetches and the loads and
// stores of a core against it. It uses four registers, and reads none before it is written.
// A core with PREFETCH fetches the instruction behind a taken branch too, and drops it.
module rv32_reference #(parameter bit PREFETCH = 0) (
  input  logic clk, rst, bus_busy, fetch, access, we,
  input  logic [3:0] any_kind, strobes,
  input  logic [31:0] any_bits, any_data, fetch_addr, access_addr, wdata,
  output logic [31:0] insn, rdata
);
  typedef enum logic [3:0] {LUI, AUIPC, JAL, JALR, BRANCH, LOAD, IMMEDIATE, REGISTER, STORE} kind_t;
  typedef struct packed {logic we; logic [3:0] strobes; logic [29:0] word; logic [31:0] data;} access_t;

  logic [31:0] regs[4], pc, result;
  logic [3:0] known;
  logic [7:0] idle;
  logic [1:0] wr, rd;
  logic dropping;
  access_t due[2], oldest;
  kind_t kind;

  function automatic logic [4:0] number(input logic [1:0] register);
    number = {register, register, ^register};
  endfunction

  assign kind = any_kind < STORE ? kind_t'(any_kind) : any_kind < 12 ? STORE : any_kind[0] ? IMMEDIATE : REGISTER;
  wire [1:0] r1 = known[any_bits[1:0]] ? any_bits[1:0] : '0, r2 = known[any_bits[3:2]] ? any_bits[3:2] : '0;
  wire [1:0] dest = any_bits[5:4];
  wire [2:0] f3 = any_bits[8:6];
  wire [31:0] a = regs[r1], b = regs[r2];
  wire alternate = any_bits[9] && (f3 == 5 || f3 == 0 && kind == REGISTER);
  wire [1:0] size = kind == JALR || f3[1] ? 2'd2 : {1'b0, f3[0]};
  wire [1:0] lane = size == 2 ? 2'd0 : {any_bits[21], any_bits[20] && size == 0};
  wire [11:0] offset = {any_bits[31:22], lane - a[1:0]};
  wire [11:0] immediate = f3[1:0] == 1 ? {1'b0, alternate, 5'd0, any_bits[24:20]} : any_bits[31:20];
  wire [20:0] jump = {any_bits[31:13], 2'b0};
  wire [12:0] hop = {any_bits[31:23], 1'b1, any_bits[22], 2'b0};
  wire [2:0] condition = {f3[2] || f3[1], f3[1:0]};
  wire is_unsigned = f3[2] && size != 2;

  wire [31:0] addr = a + 32'($signed(offset)), operand = kind == REGISTER ? b : 32'($signed(immediate));
  wire [31:0] upper = {any_bits[31:12], 12'd0}, read = any_data >> 8 * lane;
  wire [31:0] shifted_signed = $signed(a) >>> operand[4:0];
  wire holds = !condition[2] ? a == b : condition[1] ? a < b : $signed(a) < $signed(b);
  wire taken = kind == BRANCH && holds != condition[0];
  wire [3:0] lanes = (size == 2 ? 4'hF : size == 1 ? 4'h3 : 4'h1) << lane;

  always_comb
    case (kind)
      LUI: {insn, result} = {upper[31:12], number(dest), 7'h37, upper};
      AUIPC: {insn, result} = {upper[31:12], number(dest), 7'h17, pc + upper};
      JAL: {insn, result} = {jump[20], jump[10:1], jump[11], jump[19:12], number(dest), 7'h6F, pc + 32'd4};
      JALR: {insn, result} = {offset, number(r1), 3'd0, number(dest), 7'h67, pc + 32'd4};
      BRANCH: {insn, result} = {hop[12], hop[10:5], number(r2), number(r1), condition, hop[4:1], hop[11], 7'h63, 32'd0};
      STORE: {insn, result} = {offset[11:5], number(r2), number(r1), 1'b0, size, offset[4:0], 7'h23, 32'd0};
      LOAD: begin
        insn = {offset, number(r1), is_unsigned, size, number(dest), 7'h03};
        result = size == 2 ? read : size == 1 ? {{16{!is_unsigned && read[15]}}, read[15:0]}
          : {{24{!is_unsigned && read[7]}}, read[7:0]};
      end
      default: begin
        insn = kind == REGISTER ? {1'b0, alternate, 5'd0, number(r2), number(r1), f3, number(dest), 7'h33}
          : {immediate, number(r1), f3, number(dest), 7'h13};
        case (f3)
          0: result = alternate ? a - operand : a + operand;
          1: result = a << operand[4:0];
          2: result = 32'($signed(a) < $signed(operand));
          3: result = 32'(a < operand);
          4: result = a ^ operand;
          5: result = alternate ? shifted_signed : a >> operand[4:0];
          6: result = a | operand;
          7: result = a & operand;
        endcase
      end
    endcase

  assign oldest = due[rd[0]];
  assign rdata = oldest.data;
  wire [31:0] written = {{8{strobes[3]}}, {8{strobes[2]}}, {8{strobes[1]}}, {8{strobes[0]}}};

  always @(posedge clk)
    if (rst) begin
      {pc, wr, rd, dropping, idle, due[0], due[1], regs[0], regs[1], regs[2], regs[3]} <= '0;
      known <= 4'b0001;
    end else begin
      if (fetch) dropping <= PREFETCH && taken && !dropping;
      if (fetch && !dropping) begin
        a_fetch_address: assert (fetch_addr == pc);
        a_no_access_lost: assert (2'(wr - rd) <= 2'(PREFETCH));
        pc <= kind == JALR ? addr : pc + (kind == JAL ? 32'($signed(jump)) : taken ? 32'($signed(hop)) : 32'd4);
        if (kind == LOAD || kind == STORE) begin
          due[wr[0]] <= {kind == STORE, lanes, addr[31:2], kind == STORE ? b << 8 * lane : any_data};
          wr <= wr + 1'b1;
        end
        if (kind != BRANCH && kind != STORE && dest != 0) {regs[dest], known[dest]} <= {result, 1'b1};
      end
      if (access) begin
        rd <= rd + 1'b1;
        a_access: assert (wr != rd && we == oldest.we && access_addr[31:2] == oldest.word);
        if (we) a_store: assert (strobes == oldest.strobes && ((wdata ^ oldest.data) & written) == 0);
        c_store: cover (we && wdata != 0);
      end
      idle <= bus_busy ? '0 : idle + 1'b1;
      a_progress: assert (idle < 150);
    end
endmodule
