module swap (input [31:0] dataa, output [31:0] result);
  assign result = {dataa[15:0], dataa[31:16]};
endmodule
