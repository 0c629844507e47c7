// Execute: the ALU, combinational custom instructions, addresses, and jumps through a register.
module nios2_execute (
  input  logic                  clk_i,
  input  logic                  reset_i,
  input  logic                  stall_i,

  input  logic                  d_issues_i,
  input  nios2_pkg::operation_t d_operation_i,
  input  logic [31:0]           d_instruction_i,
  input  logic [31:0]           d_next_pc_i,
  input  logic [31:0]           d_resume_pc_i,
  input  logic                  d_predicts_taken_i,
  input  logic [31:0]           d_a_i,
  input  logic [31:0]           d_b_i,

  output logic [31:0]           combo_dataa_o,
  output logic [31:0]           combo_datab_o,
  output logic [7:0]            combo_n_o,
  input  logic [31:0]           combo_result_i,

  output nios2_pkg::operation_t e_operation_o,
  output logic [31:0]           e_instruction_o,
  output logic [31:0]           e_next_pc_o,
  output logic [31:0]           e_resume_pc_o,
  output logic                  e_predicted_taken_o,  // what Decode assumed
  output logic                  e_taken_o,            // the condition holds
  output logic [31:0]           e_a_o,
  output logic [31:0]           e_b_o,
  output logic [31:0]           e_address_o,          // of a load, store or cache instruction
  output logic [31:0]           e_result_o,
  output logic                  e_redirect_o,         // a jump through a register: fetch e_target
  output logic [31:0]           e_target_o
);
  nios2_pkg::operation_t e_operation_q;
  logic [31:0]           e_instruction_q;
  logic [31:0]           e_next_pc_q;
  logic [31:0]           e_resume_pc_q;
  logic                  e_predicted_taken_q;
  logic [31:0]           e_a_q;
  logic [31:0]           e_b_q;

  logic [31:0] sum, bitwise;

  nios2_alu u_alu (
    .a_i             (e_a_q),
    .b_i             (e_b_q),
    .condition_i     (e_operation_q.condition),
    .logic_function_i(e_operation_q.logic_function),
    .subtract_i      (e_operation_q.subtract),
    .sum_o           (sum),
    .bitwise_o       (bitwise),
    .holds_o         (e_taken_o)
  );

  assign combo_dataa_o = e_a_q;
  assign combo_datab_o = e_b_q;
  assign combo_n_o     = e_instruction_q[13:6];

  always_comb begin
    if (e_operation_q.custom) e_result_o = combo_result_i;
    else if (e_operation_q.compare) e_result_o = {31'd0, e_taken_o};
    else if (e_operation_q.bitwise) e_result_o = bitwise;
    else if (e_operation_q.link) e_result_o = e_next_pc_q;
    else e_result_o = sum;
  end

  assign e_address_o  = e_a_q + {{16{e_instruction_q[21]}}, e_instruction_q[21:6]};
  assign e_redirect_o = e_operation_q.jump_register && !stall_i;
  assign e_target_o   = e_a_q;

  always_ff @(posedge clk_i) begin
    if (reset_i) e_operation_q <= '0;
    else if (!stall_i) e_operation_q <= d_issues_i ? d_operation_i : '0;
    if (d_issues_i) begin
      e_instruction_q     <= d_instruction_i;
      e_next_pc_q         <= d_next_pc_i;
      e_resume_pc_q       <= d_resume_pc_i;
      e_predicted_taken_q <= d_predicts_taken_i;
      e_a_q               <= d_a_i;
      e_b_q               <= d_b_i;
    end
  end

  assign e_operation_o       = e_operation_q;
  assign e_instruction_o     = e_instruction_q;
  assign e_next_pc_o         = e_next_pc_q;
  assign e_resume_pc_o       = e_resume_pc_q;
  assign e_predicted_taken_o = e_predicted_taken_q;
  assign e_a_o               = e_a_q;
  assign e_b_o               = e_b_q;
endmodule
