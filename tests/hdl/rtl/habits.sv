// What habits.vhd means.
module habits (
  input  logic [7:0] dataa,
  output logic [7:0] result
);
  logic [7:0] shifted;

  assign shifted = {{3{dataa[7]}}, dataa[7:3]};
  assign result  = dataa[1] ? dataa : dataa[0] ? shifted : ~shifted;
endmodule
