// Align and Writeback: aligns loaded data, runs multicycle custom instructions, and hands each
// result to the register file. The whole pipeline stalls while Align is busy.
module nios2_align (
  input  logic                  clk_i,
  input  logic                  reset_i,
  output logic                  stall_o,          // Align is busy, and every stage holds

  input  nios2_pkg::operation_t m_operation_i,
  input  logic [31:0]           m_instruction_i,
  input  logic [31:0]           m_a_i,
  input  logic [31:0]           m_b_i,
  input  logic [31:0]           m_late_result_i,
  input  logic                  m_commits_i,
  input  logic                  m_traps_i,

  input  logic                  a_data_busy_i,
  input  logic [1:0]            a_byte_i,
  input  logic [31:0]           a_loaded_word_i,

  output logic                  multi_clk_en_o,
  output logic                  multi_start_o,
  output logic [31:0]           multi_dataa_o,
  output logic [31:0]           multi_datab_o,
  output logic [7:0]            multi_n_o,
  output logic [4:0]            multi_a_o,
  output logic [4:0]            multi_b_o,
  output logic [4:0]            multi_c_o,
  output logic                  multi_readra_o,
  output logic                  multi_readrb_o,
  output logic                  multi_writerc_o,
  input  logic [31:0]           multi_result_i,
  input  logic                  multi_done_i,

  output logic [4:0]            a_destination_o,  // 0 if it writes no register
  output logic [31:0]           a_result_o,
  output logic [4:0]            w_destination_o,  // 0 if it writes no register
  output logic [31:0]           w_result_o
);
  localparam logic [4:0] ExceptionAddressRegister = 5'd29;

  logic        multi_clk_en_q;
  logic        multi_start_q;
  logic [31:0] multi_dataa_q;
  logic [31:0] multi_datab_q;
  logic [7:0]  multi_n_q;
  logic [4:0]  multi_a_q;
  logic [4:0]  multi_b_q;
  logic [4:0]  multi_c_q;
  logic        multi_readra_q;
  logic        multi_readrb_q;
  logic        multi_writerc_q;
  logic [4:0]  a_destination_q;
  logic [4:0]  w_destination_q;
  logic [31:0] w_result_q;

  logic        starts, loads_q, sign_extend_q;
  logic [1:0]  size_q;
  logic [7:0]  loaded_byte;
  logic [15:0] loaded_half;
  logic [31:0] result_q;

  assign stall_o = a_data_busy_i || multi_clk_en_q;
  assign starts  = m_commits_i && m_operation_i.multicycle;

  assign loaded_half = a_byte_i[1] ? a_loaded_word_i[31:16] : a_loaded_word_i[15:0];
  assign loaded_byte = a_byte_i[0] ? loaded_half[15:8] : loaded_half[7:0];

  always_comb begin
    if (!loads_q) a_result_o = result_q;
    else if (size_q == nios2_pkg::SizeByte)
      a_result_o = {{24{sign_extend_q && loaded_byte[7]}}, loaded_byte};
    else if (size_q == nios2_pkg::SizeHalf)
      a_result_o = {{16{sign_extend_q && loaded_half[15]}}, loaded_half};
    else a_result_o = a_loaded_word_i;
  end

  always_ff @(posedge clk_i) begin
    multi_start_q  <= !reset_i && starts;
    multi_clk_en_q <= !reset_i && (starts || (multi_clk_en_q && !multi_done_i));
    if (starts) begin
      multi_dataa_q <= m_a_i;
      multi_datab_q <= m_b_i;
      {multi_a_q, multi_b_q, multi_c_q} <= m_instruction_i[31:17];
      {multi_readra_q, multi_readrb_q, multi_writerc_q, multi_n_q} <= m_instruction_i[16:6];
    end

    if (!stall_o) begin
      if (m_traps_i) a_destination_q <= ExceptionAddressRegister;
      else a_destination_q <= m_operation_i.destination;
      loads_q         <= m_commits_i && m_operation_i.load;
      sign_extend_q   <= m_operation_i.sign_extend;
      size_q          <= m_operation_i.size;
      result_q        <= m_late_result_i;
      w_destination_q <= a_destination_q;
      w_result_q      <= a_result_o;
    end else if (multi_clk_en_q && multi_done_i) begin
      result_q <= multi_result_i;
    end
  end

  // Earlier stages have acted on the rest.
  logic unused_fields;
  assign unused_fields = ^{m_operation_i, m_instruction_i[5:0]};

  assign multi_clk_en_o  = multi_clk_en_q;
  assign multi_start_o   = multi_start_q;
  assign multi_dataa_o   = multi_dataa_q;
  assign multi_datab_o   = multi_datab_q;
  assign multi_n_o       = multi_n_q;
  assign multi_a_o       = multi_a_q;
  assign multi_b_o       = multi_b_q;
  assign multi_c_o       = multi_c_q;
  assign multi_readra_o  = multi_readra_q;
  assign multi_readrb_o  = multi_readrb_q;
  assign multi_writerc_o = multi_writerc_q;
  assign a_destination_o = a_destination_q;
  assign w_destination_o = w_destination_q;
  assign w_result_o      = w_result_q;
endmodule
