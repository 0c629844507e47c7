// Recognises the forms of instruction that the extensions use, and reorders a word's bits.
package isa_pkg;
  // An instruction on two registers.
  function automatic logic is_binary(input logic [31:0] word, input logic [6:0] funct7,
                                     input logic [2:0] funct3);
    is_binary = (word & 32'hfe00707f) == {funct7, 10'd0, funct3, 12'h033};
  endfunction

  // An instruction on one register, which has a function code in place of an immediate.
  function automatic logic is_unary(input logic [31:0] word, input logic [11:0] funct12,
                                    input logic [2:0] funct3);
    is_unary = (word & 32'hfff0707f) == {funct12, 5'd0, funct3, 12'h013};
  endfunction

  function automatic logic [31:0] bytes_reversed(input logic [31:0] x);
    bytes_reversed = {x[7:0], x[15:8], x[23:16], x[31:24]};
  endfunction

  function automatic logic [31:0] bits_reversed(input logic [31:0] x);
    for (int i = 0; i < 32; i++) bits_reversed[i] = x[31-i];
  endfunction
endpackage
