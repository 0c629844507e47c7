// Reads a data file. Its `stage` is not that of the other units.
module stage (input [3:0] x, output [3:0] y);
  reg [3:0] rom [0:15];
  initial $readmemh("table.hex", rom);
  assign y = rom[rom[x]];
endmodule

module lookup (input [31:0] dataa, input [31:0] datab, output [31:0] result);
  (* keep *) wire [3:0] found_twice;
  stage inner (dataa[3:0], found_twice);
  assign result = {28'd0, found_twice} ^ datab;
endmodule
