// The result of a multiplication or division of RISC-V, by its field funct3.
module rv32m #(parameter int W = 32) (
  input  logic [2:0] f3,
  input  logic [W-1:0] a, b,
  output logic [W-1:0] result
);
  wire a_negative = a[W-1] && (f3[2] ? !f3[0] : f3[1:0] != 3);
  wire b_negative = b[W-1] && (f3[2] ? !f3[0] : !f3[1]);
  wire [2*W-1:0] product = {{W{a_negative}}, a} * {{W{b_negative}}, b};
  wire [W-1:0] abs_a = a_negative ? -a : a, abs_b = b_negative ? -b : b;
  wire [W-1:0] q = abs_a / abs_b, r = abs_a % abs_b;
  wire [W-1:0] quotient = b == 0 ? '1 : a_negative != b_negative ? -q : q;
  wire [W-1:0] remainder = b == 0 ? a : a_negative ? -r : r;
  assign result = f3[2] ? (f3[1] ? remainder : quotient) : f3 == 0 ? product[W-1:0] : product[2*W-1:W];
endmodule
