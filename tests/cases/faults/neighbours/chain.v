// Vectors that feed themselves, one after another: Verilator 5.006 gets this text wrong.
module stage (input [3:0] x, output [3:0] y);
  wire [1:0] t;
  assign t[0] = x[0] ^ x[1];
  assign t[1] = t[0] ^ x[2];
  assign y[0] = t[1] ^ x[3];
  assign y[1] = y[0] ^ x[0];
  assign y[2] = t[0] & x[3];
  assign y[3] = y[1] ^ t[1];
endmodule

module chain (input [31:0] dataa, input [31:0] datab, output [31:0] result);
  wire [3:0] a, b, c;
  stage first (dataa[3:0], a);
  stage second (a, b);
  stage third (b, c);
  assign result = {28'd0, c} ^ datab;
endmodule
