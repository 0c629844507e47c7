// Four products in GF(2^8), byte by byte. Combinational.
module mine_mul (
  input  logic [31:0] dataa,
  input  logic [31:0] datab,
  output logic [31:0] result
);
  function automatic logic [7:0] doubled(input logic [7:0] a);
    doubled = {a[6:0], 1'b0} ^ (a[7] ? 8'h1b : 8'h00);
  endfunction

  // Horner's rule, from the top bit of b.
  function automatic logic [7:0] product(input logic [7:0] a, input logic [7:0] b);
    product = 8'h00;
    for (int i = 7; i >= 0; i--) product = doubled(product) ^ (b[i] ? a : 8'h00);
  endfunction

  assign result = {
    product(dataa[31:24], datab[31:24]),
    product(dataa[23:16], datab[23:16]),
    product(dataa[15:8], datab[15:8]),
    product(dataa[7:0], datab[7:0])
  };
endmodule
