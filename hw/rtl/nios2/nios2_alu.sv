// Sums, logic functions and comparisons. Combinational.
module nios2_alu (
  input  logic [31:0] a_i,
  input  logic [31:0] b_i,
  input  logic [2:0]  condition_i,
  input  logic [1:0]  logic_function_i,
  input  logic        subtract_i,
  output logic [31:0] sum_o,
  output logic [31:0] bitwise_o,
  output logic        holds_o   // the condition, which needs `subtract`
);
  logic carry, below, less;

  assign {carry, sum_o} = {1'b0, a_i} + {1'b0, subtract_i ? ~b_i : b_i} + {32'd0, subtract_i};
  assign below = !carry;
  assign less  = a_i[31] == b_i[31] ? below : a_i[31];

  always_comb begin
    case (logic_function_i)
      nios2_pkg::LogicNor: bitwise_o = ~(a_i | b_i);
      nios2_pkg::LogicAnd: bitwise_o = a_i & b_i;
      nios2_pkg::LogicOr:  bitwise_o = a_i | b_i;
      default:             bitwise_o = a_i ^ b_i;
    endcase

    case (condition_i)
      nios2_pkg::IfNotLess:  holds_o = !less;
      nios2_pkg::IfLess:     holds_o = less;
      nios2_pkg::IfNotEqual: holds_o = a_i != b_i;
      nios2_pkg::IfEqual:    holds_o = a_i == b_i;
      nios2_pkg::IfNotBelow: holds_o = !below;
      default:               holds_o = below;
    endcase
  end
endmodule
