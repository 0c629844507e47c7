// Zbkc: either half of a carry-less product.
//
// The high half is the low half of the reversed operands' product, reversed, so one triangle of
// AND gates gives both. Combinational and stateless: no latency, whatever the operands.
module zbkc_clmul #(
  parameter logic Zbkc = 1'b1
) (
  input  logic [31:0] instruction,
  input  logic [31:0] rs1,
  input  logic [31:0] rs2,
  output logic        is_known,
  output logic [31:0] result
);
  // Each bit is a parity of its own, which synthesis makes a balanced tree.
  function automatic logic [31:0] low_product(input logic [31:0] x, input logic [31:0] reversed_y);
    for (int i = 0; i < 32; i++) low_product[i] = ^(x & reversed_y >> 31 - i);
  endfunction

  logic        high;
  logic [31:0] product;

  assign high     = instruction[13];
  assign is_known = Zbkc && isa_pkg::is_binary(instruction, 7'h05, {1'b0, high, 1'b1});

  always_comb begin
    product = 32'd0;
    result  = 32'd0;
    if (is_known) begin
      product = low_product(high ? isa_pkg::bits_reversed(rs1) : rs1,
                            high ? rs2 : isa_pkg::bits_reversed(rs2));
      result  = high ? isa_pkg::bits_reversed(product) >> 1 : product;
    end
  end
endmodule
