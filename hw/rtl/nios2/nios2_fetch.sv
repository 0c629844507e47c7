// Fetch: the program counter. A later stage's redirect wins over an earlier one's.
module nios2_fetch #(
  parameter logic [31:0] ResetAddress = 32'd0
) (
  input  logic        clk_i,
  input  logic        reset_i,

  input  logic        d_redirect_i,
  input  logic [31:0] d_target_i,
  input  logic        e_redirect_i,
  input  logic [31:0] e_target_i,
  input  logic        m_redirect_i,
  input  logic [31:0] m_target_i,
  input  logic        m_pause_i,       // with m_redirect: start one cycle later
  input  logic        d_accepts_i,
  input  logic        f_filling_i,
  input  logic        f_hit_i,

  output logic [31:0] f_pc_o,
  output logic [31:0] f_next_pc_o,     // f_pc + 4
  output logic [31:0] f_coming_pc_o,   // f_pc of the next cycle if f_pc hits; addresses the cache
  output logic        f_redirected_o,  // some stage redirects in this cycle
  output logic        f_valid_o        // Decode may take the instruction
);
  logic [31:0] f_pc_q;

  logic        paused_q;
  logic [31:0] target, f_pc_d;

  assign f_next_pc_o    = f_pc_q + 32'd4;
  assign f_redirected_o = d_redirect_i || e_redirect_i || m_redirect_i;
  assign f_valid_o      = f_hit_i && !paused_q && !f_redirected_o;

  // The cache is addressed as if it hit, which keeps its tags out of the path to its own address.
  // A miss starts a fill, and nothing reads the wrong line that follows.
  always_comb begin
    if (reset_i) target = ResetAddress;
    else if (m_redirect_i) target = m_target_i;
    else if (e_redirect_i) target = e_target_i;
    else if (d_redirect_i) target = d_target_i;
    else if (d_accepts_i && !paused_q && !f_filling_i) target = f_next_pc_o;
    else target = f_pc_q;
  end

  // Like a default /f, the core does not check alignment.
  assign f_coming_pc_o = target & ~32'd3;
  assign f_pc_d        = reset_i || f_redirected_o || f_hit_i ? f_coming_pc_o : f_pc_q;

  always_ff @(posedge clk_i) begin
    f_pc_q   <= f_pc_d;
    paused_q <= m_pause_i;
  end

  assign f_pc_o = f_pc_q;
endmodule
