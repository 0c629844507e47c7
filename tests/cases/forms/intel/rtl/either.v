`include "Masks\low.inc"
module either (input [7:0] n, input [31:0] x, input [31:0] y, input unused, output [31:0] either);
  assign either = n == 0 ? x & `LOW : y >> `SHIFT;
  // synthesis translate_off
  always @(x) $display("%h", x);
  // synthesis translate_on
endmodule
