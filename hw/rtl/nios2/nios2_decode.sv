// Decode: reads the operands, waits for late ones, and follows jumps and predicted branches.
module nios2_decode #(
  parameter logic [255:0] MulticycleOpcodes = 256'd0,
  parameter int           BrCycles          = 2,
  parameter int           StoreDataStalls   = 1
) (
  input  logic                  clk_i,
  input  logic                  reset_i,
  input  logic                  stall_i,
  input  logic                  e_redirect_i,
  input  logic                  m_redirect_i,

  input  logic                  f_valid_i,
  input  logic [31:0]           f_instruction_i,
  input  logic [31:0]           f_next_pc_i,
  input  logic                  d_predicts_taken_i,

  input  logic [4:0]            e_destination_i,
  input  logic                  e_late_i,       // e_result is not yet the result
  input  logic [31:0]           e_result_i,
  input  logic [4:0]            m_destination_i,
  input  logic                  m_late_i,       // nor is m_result
  input  logic [31:0]           m_result_i,
  input  logic [4:0]            a_destination_i,
  input  logic [31:0]           a_result_i,
  input  logic [4:0]            w_destination_i,
  input  logic [31:0]           w_result_i,

  output logic                  d_accepts_o,    // Decode takes what Fetch has
  output logic                  d_issues_o,     // an instruction enters Execute
  output nios2_pkg::operation_t d_operation_o,
  output logic [31:0]           d_instruction_o,
  output logic [31:0]           d_next_pc_o,    // the address of the instruction, plus 4
  output logic [31:0]           d_a_o,          // register A, forwarded
  output logic [31:0]           d_b_o,          // register B, forwarded, or the immediate
  output logic                  d_redirect_o,   // a jump or a predicted branch: fetch d_target
  output logic [31:0]           d_target_o,
  output logic [31:0]           d_resume_pc_o   // where to go if Memory restarts the pipeline
);
  logic [31:0] d_instruction_q;
  logic [31:0] d_next_pc_q;

  logic        valid_q;
  logic        reads_a, reads_b, has_immediate, jumps_relative, jumps_absolute;
  logic        a_ready, b_ready, waits_for_b, waits, follows, defers;
  logic [31:0] immediate, register_b, branch_target;
  logic [9:0]  coming_registers;
  logic [3:0]  region;

  nios2_decoder #(
    .MulticycleOpcodes(MulticycleOpcodes),
    .BrCycles         (BrCycles)
  ) u_decoder (
    .instruction_i   (d_instruction_q),
    .operation_o     (d_operation_o),
    .reads_a_o       (reads_a),
    .reads_b_o       (reads_b),
    .has_immediate_o (has_immediate),
    .immediate_o     (immediate),
    .jumps_relative_o(jumps_relative),
    .jumps_absolute_o(jumps_absolute)
  );

  assign coming_registers = d_accepts_o ? f_instruction_i[31:22] : d_instruction_q[31:22];

  nios2_operand u_a (
    .clk_i            (clk_i),
    .coming_register_i(coming_registers[9:5]),
    .d_register_i     (d_instruction_q[31:27]),
    .e_destination_i  (e_destination_i),
    .e_late_i         (e_late_i),
    .e_result_i       (e_result_i),
    .m_destination_i  (m_destination_i),
    .m_late_i         (m_late_i),
    .m_result_i       (m_result_i),
    .a_destination_i  (a_destination_i),
    .a_result_i       (a_result_i),
    .w_destination_i  (w_destination_i),
    .w_result_i       (w_result_i),
    .value_o          (d_a_o),
    .ready_o          (a_ready)
  );

  nios2_operand u_b (
    .clk_i            (clk_i),
    .coming_register_i(coming_registers[4:0]),
    .d_register_i     (d_instruction_q[26:22]),
    .e_destination_i  (e_destination_i),
    .e_late_i         (e_late_i),
    .e_result_i       (e_result_i),
    .m_destination_i  (m_destination_i),
    .m_late_i         (m_late_i),
    .m_result_i       (m_result_i),
    .a_destination_i  (a_destination_i),
    .a_result_i       (a_result_i),
    .w_destination_i  (w_destination_i),
    .w_result_i       (w_result_i),
    .value_o          (register_b),
    .ready_o          (b_ready)
  );

  assign waits_for_b = reads_b && (StoreDataStalls != 0 || !d_operation_o.store);

  assign d_b_o = has_immediate ? immediate : register_b;
  assign waits = valid_q && ((reads_a && !a_ready) || (waits_for_b && !b_ready));

  assign d_accepts_o = !stall_i && !waits;
  assign d_issues_o  = valid_q && d_accepts_o && !e_redirect_i && !m_redirect_i;

  // A call stays in the 256 MiB region of its own address, even from that region's last word.
  assign region        = d_next_pc_q[31:28] - {3'd0, d_next_pc_q[27:2] == 26'd0};
  assign branch_target = d_next_pc_q + {{16{d_instruction_q[21]}}, d_instruction_q[21:6]};
  assign follows       = jumps_absolute || (jumps_relative && !d_operation_o.refetch) ||
                         (d_operation_o.branch && d_predicts_taken_i);
  assign defers        = (jumps_relative || d_operation_o.branch) && !follows;

  assign d_redirect_o  = valid_q && d_accepts_o && follows;
  assign d_target_o    = jumps_absolute ? {region, d_instruction_q[31:6], 2'b00} : branch_target;
  assign d_resume_pc_o = defers ? branch_target : d_next_pc_q;

  always_ff @(posedge clk_i) begin
    if (reset_i || e_redirect_i || m_redirect_i) valid_q <= 1'b0;
    else if (d_accepts_o) valid_q <= f_valid_i;
    if (d_accepts_o) begin
      d_instruction_q <= f_instruction_i;
      d_next_pc_q     <= f_next_pc_i;
    end
  end

  assign d_instruction_o = d_instruction_q;
  assign d_next_pc_o     = d_next_pc_q;
endmodule
