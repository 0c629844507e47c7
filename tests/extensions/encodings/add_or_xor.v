module add_or_xor #(parameter EXTRA = 0) (input n, input [31:0] dataa, datab, output [31:0] result);
  assign result = (n ? dataa ^ datab : dataa + datab) + EXTRA;
endmodule
