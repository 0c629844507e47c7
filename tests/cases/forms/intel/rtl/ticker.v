// No operand, no start, no done and no reset: it counts the edges of its own instructions.
module ticker (input CLK, input CLK_EN, output reg [31:0] RESULT);
  always @(posedge CLK) if (CLK_EN) RESULT <= RESULT + 1;
endmodule
