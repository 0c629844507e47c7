// Memory: the commit point. An instruction either leaves here for good or is replaced by an
// exception; before that it has changed nothing. Also finishes shifts and multiplies.
module nios2_memory #(
  parameter logic [31:0] ExceptionAddress = 32'h20,
  parameter logic [31:0] BreakAddress     = 32'h1c,
  parameter int          FlushCycles      = 4,
  parameter int          StoreDataStalls  = 1
) (
  input  logic                  clk_i,
  input  logic                  reset_i,
  input  logic                  stall_i,
  input  logic [31:0]           irq_i,            // level-sensitive

  input  nios2_pkg::operation_t e_operation_i,
  input  logic [31:0]           e_instruction_i,
  input  logic [31:0]           e_next_pc_i,
  input  logic [31:0]           e_resume_pc_i,
  input  logic                  e_predicted_taken_i,
  input  logic                  e_taken_i,
  input  logic [31:0]           e_a_i,
  input  logic [31:0]           e_b_i,
  input  logic [31:0]           e_address_i,
  input  logic [31:0]           e_result_i,

  input  logic [4:0]            a_destination_i,
  input  logic [31:0]           a_result_i,
  input  logic [4:0]            w_destination_i,
  input  logic [31:0]           w_result_i,

  output nios2_pkg::operation_t m_operation_o,
  output logic [31:0]           m_instruction_o,
  output logic [31:0]           m_a_o,
  output logic [31:0]           m_b_o,            // also the data of a store
  output logic [31:0]           m_address_o,
  output logic [31:0]           m_result_o,       // of Execute
  output logic [31:0]           m_late_result_o,  // what Align gets
  output logic                  m_taken_o,        // the outcome of a branch
  output logic                  m_commits_o,      // the instruction takes effect in this cycle
  output logic                  m_traps_o,        // an exception or interrupt takes its place
  output logic                  m_redirect_o,     // drop the earlier stages, and fetch m_target
  output logic                  m_pause_o,        // with m_redirect: start one cycle later
  output logic [31:0]           m_target_o
);
  localparam logic [2:0] InterruptCause = 3'd2;

  nios2_pkg::operation_t m_operation_q;
  logic [31:0]           m_instruction_q;
  logic [31:0]           m_a_q;
  logic [31:0]           m_address_q;
  logic [31:0]           m_result_q;
  logic                  m_taken_q;

  logic        interrupt, excepts, mispredicted, predicted_taken_q;
  logic [4:0]  register_b;
  logic [31:0] next_pc_q, resume_pc_q, b_q, shifted, product, control_value;

  assign excepts     = interrupt || m_operation_q.cause != 3'd0;
  assign m_traps_o   = m_operation_q.valid && !stall_i && excepts;
  assign m_commits_o = m_operation_q.valid && !stall_i && !excepts;

  assign mispredicted = m_operation_q.branch && m_taken_q != predicted_taken_q;
  assign m_redirect_o = m_traps_o || (m_commits_o && (m_operation_q.refetch || mispredicted));
  assign m_pause_o    = FlushCycles == 5 &&
                        (m_traps_o || (m_commits_o && m_operation_q.serializing));

  always_comb begin
    if (excepts) m_target_o = ExceptionAddress;
    else if (m_operation_q.breakpoint) m_target_o = BreakAddress;
    else if (m_operation_q.exception_return || m_operation_q.break_return) m_target_o = m_a_q;
    else m_target_o = resume_pc_q;

    if (excepts) m_late_result_o = next_pc_q;
    else if (m_operation_q.shift) m_late_result_o = shifted;
    else if (m_operation_q.multiply) m_late_result_o = product;
    else if (m_operation_q.read_control) m_late_result_o = control_value;
    else m_late_result_o = m_result_q;
  end

  // A store that did not wait in Decode for late data picks it up here.
  assign register_b = StoreDataStalls == 0 && m_operation_q.store ? m_instruction_q[26:22] : 5'd0;

  always_comb begin
    if (register_b == 5'd0) m_b_o = b_q;
    else if (register_b == a_destination_i) m_b_o = a_result_i;
    else if (register_b == w_destination_i) m_b_o = w_result_i;
    else m_b_o = b_q;
  end

  nios2_shifter u_shifter (
    .value_i     (m_a_q),
    .count_i     (b_q[4:0]),
    .rightwards_i(m_operation_q.rightwards),
    .rotates_i   (m_operation_q.rotates),
    .arithmetic_i(m_operation_q.arithmetic),
    .result_o    (shifted)
  );

  nios2_multiplier u_multiplier (
    .clk_i    (clk_i),
    .enable_i (e_operation_i.multiply && !stall_i),
    .a_i      (e_a_i),
    .b_i      (e_b_i),
    .product_o(product)
  );

  nios2_control_registers u_control_registers (
    .clk_i            (clk_i),
    .reset_i          (reset_i),
    .irq_i            (irq_i),
    .interrupted_o    (interrupt),
    .number_i         (m_instruction_q[10:6]),
    .read_data_o      (control_value),
    .write_i          (m_commits_o && m_operation_q.write_control),
    .write_data_i     (m_a_q),
    .enter_exception_i(m_traps_o),
    .cause_i          (interrupt ? InterruptCause : m_operation_q.cause),
    .leave_exception_i(m_commits_o && m_operation_q.exception_return),
    .enter_break_i    (m_commits_o && m_operation_q.breakpoint),
    .leave_break_i    (m_commits_o && m_operation_q.break_return)
  );

  always_ff @(posedge clk_i) begin
    if (reset_i || m_redirect_o) m_operation_q <= '0;
    else if (!stall_i) m_operation_q <= e_operation_i;
    if (!stall_i) begin
      m_instruction_q   <= e_instruction_i;
      next_pc_q         <= e_next_pc_i;
      resume_pc_q       <= e_resume_pc_i;
      predicted_taken_q <= e_predicted_taken_i;
      m_taken_q         <= e_taken_i;
      m_a_q             <= e_a_i;
      b_q               <= e_b_i;
      m_address_q       <= e_address_i;
      m_result_q        <= e_result_i;
    end
  end

  assign m_operation_o   = m_operation_q;
  assign m_instruction_o = m_instruction_q;
  assign m_a_o           = m_a_q;
  assign m_address_o     = m_address_q;
  assign m_result_o      = m_result_q;
  assign m_taken_o       = m_taken_q;
endmodule
