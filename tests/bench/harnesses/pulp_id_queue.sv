// A queue of PULP with linked lists keeps the order within each ID, and uses all its room. One ID is watched.
module harness (
  input logic clk, rst, push, read, pop, pick,
  input logic [1:0] push_id, read_id, any_id,
  input logic [7:0] data, sought, mask
);
  localparam int CAPACITY = 6;
  logic pushed, granted, found, exists;
  logic [1:0] watched;
  logic [7:0] out, held, total;
  wire leaves = granted && found && pop;

  id_queue #(.ID_WIDTH(2), .CAPACITY(CAPACITY), .data_t(logic [7:0])) dut (
    .clk_i(clk), .rst_ni(!rst), .inp_id_i(push_id), .inp_data_i(data), .inp_req_i(push), .inp_gnt_o(pushed),
    .exists_data_i(sought), .exists_mask_i(mask), .exists_req_i(1'b1), .exists_o(exists), .exists_gnt_o(),
    .oup_id_i(read_id), .oup_pop_i(pop), .oup_req_i(read), .oup_data_o(out), .oup_data_valid_o(found),
    .oup_gnt_o(granted));
  in_order #(8) check (
    .clk, .rst, .pick, .push(push && pushed && push_id == watched), .in(data),
    .pop(leaves && read_id == watched), .out, .held);

  always @(posedge clk)
    if (rst) {watched, total} <= {any_id, 8'd0};
    else begin
      total <= total + 8'(push && pushed) - 8'(leaves);
      a_accepts: assert (pushed == (total < CAPACITY));
      if (read && !push) a_answers: assert (granted);
      if (granted && read_id == watched) a_found: assert (found == (held != 0));
      if (check.picked && ((check.wanted ^ sought) & mask) == 0) a_exists: assert (exists);
      if (total == 0) a_nothing_exists: assert (!exists);
      c_full: cover (!pushed);
    end
endmodule
