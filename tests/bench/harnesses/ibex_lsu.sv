// Loads and stores of any size and alignment, through the load-store unit of Ibex to a memory of four words,
// agree with the same accesses to an array of bytes. A bus error in either half of an access is reported.
module harness (
  input logic clk, rst, start, gnt, answer, any_error, any_we, any_signed,
  input logic [1:0] any_size,
  input logic [31:0] any_addr, any_data
);
  logic asking, busy, we, is_signed, failed, bus_req, bus_we, second, asked, answered, loaded, load_error, store_error;
  logic [1:0] size, wr, rd;
  logic [2:0] idle;
  logic [3:0] bus_be;
  logic [31:0] addr, data, last_addr, bus_addr, bus_wdata, rdata, replies[4];
  logic [3:0][3:0][7:0] memory;
  logic [15:0][7:0] bytes;
  wire rvalid = !rst && answer && wr != rd, error = rvalid && any_error;
  wire [2:0] length = size == 0 ? 4 : size == 1 ? 2 : 1;
  wire [31:0] word = 32'({bytes, bytes} >> 8 * addr[3:0]);
  wire [31:0] expected = size == 0 ? word
    : size == 1 ? {{16{is_signed && word[15]}}, word[15:0]} : {{24{is_signed && word[7]}}, word[7:0]};

  ibex_load_store_unit dut (
    .clk_i(clk), .rst_ni(!rst), .data_req_o(bus_req), .data_gnt_i(gnt && bus_req), .data_rvalid_i(rvalid),
    .data_bus_err_i(error), .data_pmp_err_i(1'b0), .data_addr_o(bus_addr), .data_we_o(bus_we), .data_be_o(bus_be),
    .data_wdata_o(bus_wdata), .data_rdata_i(replies[rd]), .lsu_we_i(we), .lsu_type_i(size), .lsu_wdata_i(data),
    .lsu_sign_ext_i(is_signed), .lsu_rdata_o(rdata), .lsu_rdata_valid_o(loaded), .lsu_req_i(asking),
    .adder_result_ex_i(second ? last_addr + 4 : addr), .addr_incr_req_o(second), .addr_last_o(last_addr),
    .lsu_req_done_o(asked), .lsu_resp_valid_o(answered), .load_err_o(load_error), .store_err_o(store_error),
    .load_resp_intg_err_o(), .store_resp_intg_err_o(), .busy_o(), .perf_load_o(), .perf_store_o());

  always @(posedge clk)
    if (rst) begin
      {wr, rd, memory} <= '0;
      for (int i = 0; i < 4; i++) replies[i] <= '0;
    end else begin
      if (bus_req && gnt) begin
        replies[wr] <= memory[bus_addr[3:2]];
        wr <= wr + 1'b1;
        for (int i = 0; i < 4; i++) if (bus_we && bus_be[i]) memory[bus_addr[3:2]][i] <= bus_wdata[8*i+:8];
      end
      if (rvalid) rd <= rd + 1'b1;
    end

  always @(posedge clk)
    if (rst) {asking, busy, we, is_signed, failed, size, addr, data, bytes, idle} <= '0;
    else begin
      if (asked) asking <= 1'b0;
      if (error) failed <= 1'b1;
      if (!busy || answered) begin
        {asking, busy, failed} <= {start, start, 1'b0};
        {we, is_signed, size, addr, data} <= {any_we, any_signed, any_size, any_addr, any_data};
      end
      if (answered) begin
        for (int i = 0; i < 4; i++) if (we && i < length) bytes[4'(addr + i)] <= data[8*i+:8];
        a_asked: assert (busy && !asking);
        a_status: assert ({loaded, load_error, store_error} == (failed || error ? {1'b0, !we, we} : {!we, 2'b0}));
      end
      if (loaded) a_data: assert (rdata == expected);
      idle <= busy && !bus_req && wr == rd ? idle + 1'b1 : '0;
      a_progress: assert (idle < 4);
      c_split_load: cover (loaded && size == 0 && addr[0] && rdata != 0);
    end

  a_request_stays: assert property (@(posedge clk) disable iff (rst)
    bus_req && !gnt |=> bus_req && $stable({bus_addr, bus_we, bus_be}));
endmodule
