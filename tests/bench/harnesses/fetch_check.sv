// A memory that answers in order, and a check that instructions of 16 and 32 bits come from it in program order.
// What the memory holds is a function of the address, and of a key that is chosen at reset.
module fetch_check (
  input  logic clk, rst, answer, bus_req, bus_gnt,
  input  logic [15:0] any_key,
  input  logic [31:0] bus_addr,
  output logic bus_rvalid,
  output logic [31:0] bus_rdata,
  output logic started,
  input  logic branch, valid, ready,
  input  logic [31:0] target, pc, insn
);
  logic [15:0] key;
  logic [31:0] asked[4], expected_pc;
  logic [1:0] wr, rd;
  logic [2:0] idle;

  function automatic logic [15:0] half(input logic [15:0] seed, input logic [31:0] addr);
    half = seed ^ addr[16:1] ^ addr[18:3] ^ addr[31:16];
  endfunction

  wire [15:0] low = half(key, expected_pc), high = half(key, expected_pc + 2);
  wire is_long = &low[1:0];
  assign bus_rvalid = !rst && answer && wr != rd;
  assign bus_rdata = {half(key, asked[rd] + 2), half(key, asked[rd])};

  always @(posedge clk)
    if (rst) begin
      key <= any_key;
      {wr, rd, idle, started, expected_pc} <= '0;
      for (int i = 0; i < 4; i++) asked[i] <= '0;
    end else begin
      if (bus_req && bus_gnt) begin
        asked[wr] <= bus_addr;
        wr <= wr + 1'b1;
      end
      if (bus_rvalid) rd <= rd + 1'b1;
      if (branch) {started, expected_pc} <= {1'b1, target};
      else if (valid && ready) expected_pc <= expected_pc + (is_long ? 4 : 2);
      idle <= started && ready && !valid && !bus_req && wr == rd ? idle + 1'b1 : '0;
      if (started && valid && !branch) begin
        a_pc: assert (pc == expected_pc);
        a_instruction: assert (insn[15:0] == low && (!is_long || insn[31:16] == high));
        c_straddles: cover (is_long && pc[1]);
      end
      a_two_outstanding: assert (2'(wr - rd) <= 2);
      a_progress: assert (idle < 4);
    end

  a_request_stays: assert property (@(posedge clk) disable iff (rst) bus_req && !bus_gnt |=> bus_req && $stable(bus_addr));
endmodule
