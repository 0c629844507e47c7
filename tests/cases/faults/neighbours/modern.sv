// Yosys 0.23 reads neither `import` nor `return`. The module `lbox` has a namesake in every SoC.
`define STEP 9
package stage;
  function automatic logic [31:0] stepped(logic [31:0] x);
    return x + `STEP;
  endfunction
endpackage

module lbox (input logic [31:0] x, output logic [31:0] y);
  import stage::*;
  assign y = stepped(x);
endmodule

module modern (input logic [31:0] dataa, datab, output logic [31:0] result);
  lbox inner (.x(dataa ^ datab), .y(result));
endmodule
