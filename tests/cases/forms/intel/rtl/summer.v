// n = 0 clears and 1 adds, both at once; 2 reads, a cycle later. A read in the cycle after a
// write would end too soon, but a Nios II never issues one.
module summer (ncs_clk, ncs_reset, ncs_clk_en, ncs_start, ncs_n, ncs_dataa, ncs_done, ncs_result);
  parameter STEP = 1;
  input ncs_clk, ncs_reset, ncs_clk_en, ncs_start;
  input [1:0] ncs_n;
  input [31:0] ncs_dataa;
  output ncs_done;
  output reg [31:0] ncs_result;
  reg started;
  reg [31:0] sum;
  wire [31:0] terms [0:0];

  scaled by_step (.word(ncs_dataa), .product(terms[0]));
  defparam by_step.FACTOR = STEP;

  assign ncs_done = ncs_n[1] ? started : ncs_start;
  always @(posedge ncs_clk or posedge ncs_reset)
    if (ncs_reset) begin started <= 0; sum <= 0; ncs_result <= 0; end
    else begin
      started <= ncs_start;
      if (ncs_clk_en && ncs_start && ncs_n[1]) ncs_result <= sum;
      else if (ncs_clk_en && ncs_start) sum <= ncs_n[0] ? sum + terms[0] : 0;
    end
endmodule

module scaled (input [31:0] word, output [31:0] product);
  parameter FACTOR = 1;
  assign product = word * FACTOR;
endmodule
