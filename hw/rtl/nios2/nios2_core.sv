// An open core that runs the Nios II R1 instruction set, timed like a default Nios II/f.
// It is not Intel's core. docs/nios2.md lists its timings, and which of them are assumed.
//
// Six stages in order: Fetch, Decode, Execute, Memory, Align, Writeback. A signal's first letter
// names the stage that it describes. No instruction's time depends on its operands, apart from
// what addresses do to the caches and outcomes to the branch predictor.
//
// Inside, ports end in _i or _o, registers in _q and their next values in _d. A port between two
// stages is explained where it is an output. The names of the ports below are public.
module nios2_core #(
  parameter logic [31:0]  ResetAddress      = 32'h0,
  parameter logic [31:0]  ExceptionAddress  = 32'h20,
  parameter logic [31:0]  BreakAddress      = 32'h1c,
  parameter logic [255:0] MulticycleOpcodes = 256'd0,  // bit N: opcode N uses the `multi_` port
  parameter int           IcacheBytes       = 4096,
  parameter int           DcacheBytes       = 2048,
  parameter int           PredictorBits     = 8,

  // What Intel does not publish.
  parameter int           BrCycles          = 2,
  parameter int           FlushCycles       = 4,
  parameter int           BypassLoadCycles  = 5,
  parameter int           BypassStoreCycles = 3,
  parameter int           FillCycles        = 12,
  parameter int           VictimBuffered    = 1,
  parameter int           StoreDataStalls   = 1,
  parameter int           StoreToLoadCycles = 0,
  parameter int           HistoryBits       = 8,
  parameter int           InitialCounter    = 1
) (
  input  logic        clk,
  input  logic        reset,  // synchronous, and active high
  input  logic [31:0] irq,    // level-sensitive

  // Wishbone masters. Bursts wrap at eight words.
  output logic        ibus_cyc,
  output logic        ibus_stb,
  output logic [29:0] ibus_adr,
  output logic [2:0]  ibus_cti,
  input  logic [31:0] ibus_dat_r,
  input  logic        ibus_ack,

  output logic        dbus_cyc,
  output logic        dbus_stb,
  output logic        dbus_we,
  output logic [29:0] dbus_adr,
  output logic [3:0]  dbus_sel,
  output logic [2:0]  dbus_cti,
  output logic [31:0] dbus_dat_w,
  input  logic [31:0] dbus_dat_r,
  input  logic        dbus_ack,

  // Combinational custom instructions. These see the operands of every instruction.
  output logic [31:0] combo_dataa,
  output logic [31:0] combo_datab,
  output logic [7:0]  combo_n,
  input  logic [31:0] combo_result,

  // Multicycle ones, which start only once they have committed. These are Intel's signals:
  // multi_start is high for the first cycle, and all outputs hold until multi_done.
  output logic        multi_clk_en,
  output logic        multi_start,
  output logic [31:0] multi_dataa,
  output logic [31:0] multi_datab,
  output logic [7:0]  multi_n,
  output logic [4:0]  multi_a,
  output logic [4:0]  multi_b,
  output logic [4:0]  multi_c,
  output logic        multi_readra,
  output logic        multi_readrb,
  output logic        multi_writerc,
  input  logic [31:0] multi_result,
  input  logic        multi_done
);
  nios2_pkg::operation_t d_operation, e_operation, m_operation;

  logic        stall;
  logic        f_filling, f_hit, f_valid, f_redirected;
  logic [31:0] f_pc, f_next_pc, f_coming_pc, f_instruction;
  logic        d_accepts, d_issues, d_redirect, d_predicts_taken;
  logic [31:0] d_instruction, d_next_pc, d_resume_pc, d_target, d_a, d_b;
  logic        e_redirect, e_predicted_taken, e_taken;
  logic [31:0] e_instruction, e_next_pc, e_resume_pc, e_target, e_a, e_b, e_address, e_result;
  logic        m_commits, m_traps, m_redirect, m_pause, m_taken;
  logic [31:0] m_instruction, m_target, m_a, m_b, m_address, m_result, m_late_result;
  logic        a_data_busy;
  logic [1:0]  a_byte;
  logic [4:0]  a_destination, w_destination;
  logic [31:0] a_loaded_word, a_result, w_result;

`ifndef SYNTHESIS
  // synthesis translate_off
  nios2_parameter_check #(
    .IcacheBytes      (IcacheBytes),
    .DcacheBytes      (DcacheBytes),
    .PredictorBits    (PredictorBits),
    .BrCycles         (BrCycles),
    .FlushCycles      (FlushCycles),
    .BypassLoadCycles (BypassLoadCycles),
    .BypassStoreCycles(BypassStoreCycles),
    .FillCycles       (FillCycles),
    .StoreToLoadCycles(StoreToLoadCycles),
    .HistoryBits      (HistoryBits)
  ) u_parameter_check ();
  // synthesis translate_on
`endif

  nios2_fetch #(.ResetAddress(ResetAddress)) u_fetch (
    .clk_i         (clk),
    .reset_i       (reset),
    .d_redirect_i  (d_redirect),
    .d_target_i    (d_target),
    .e_redirect_i  (e_redirect),
    .e_target_i    (e_target),
    .m_redirect_i  (m_redirect),
    .m_target_i    (m_target),
    .m_pause_i     (m_pause),
    .d_accepts_i   (d_accepts),
    .f_filling_i   (f_filling),
    .f_hit_i       (f_hit),
    .f_pc_o        (f_pc),
    .f_next_pc_o   (f_next_pc),
    .f_coming_pc_o (f_coming_pc),
    .f_redirected_o(f_redirected),
    .f_valid_o     (f_valid)
  );

  nios2_icache #(
    .Bytes     (IcacheBytes),
    .FillCycles(FillCycles)
  ) u_icache (
    .clk_i              (clk),
    .reset_i            (reset),
    .f_pc_i             (f_pc),
    .f_coming_pc_i      (f_coming_pc),
    .f_redirected_i     (f_redirected),
    .f_filling_o        (f_filling),
    .f_hit_o            (f_hit),
    .f_instruction_o    (f_instruction),
    .m_drops_code_line_i(m_commits && m_operation.drop_code_line),
    .m_a_i              (m_a),
    .ibus_cyc_o         (ibus_cyc),
    .ibus_stb_o         (ibus_stb),
    .ibus_adr_o         (ibus_adr),
    .ibus_cti_o         (ibus_cti),
    .ibus_dat_r_i       (ibus_dat_r),
    .ibus_ack_i         (ibus_ack)
  );

  nios2_predictor #(
    .IndexBits     (PredictorBits),
    .HistoryBits   (HistoryBits),
    .InitialCounter(InitialCounter)
  ) u_predictor (
    .clk_i             (clk),
    .reset_i           (reset),
    .stall_i           (stall),
    .d_accepts_i       (d_accepts),
    .f_word_i          (f_pc[PredictorBits+1:2]),
    .d_predicts_taken_o(d_predicts_taken),
    .m_trains_i        (m_commits && m_operation.branch),
    .m_taken_i         (m_taken)
  );

  nios2_decode #(
    .MulticycleOpcodes(MulticycleOpcodes),
    .BrCycles         (BrCycles),
    .StoreDataStalls  (StoreDataStalls)
  ) u_decode (
    .clk_i             (clk),
    .reset_i           (reset),
    .stall_i           (stall),
    .e_redirect_i      (e_redirect),
    .m_redirect_i      (m_redirect),
    .f_valid_i         (f_valid),
    .f_instruction_i   (f_instruction),
    .f_next_pc_i       (f_next_pc),
    .d_predicts_taken_i(d_predicts_taken),
    .e_destination_i   (e_operation.destination),
    .e_late_i          (e_operation.late),
    .e_result_i        (e_result),
    .m_destination_i   (m_operation.destination),
    .m_late_i          (m_operation.late),
    .m_result_i        (m_result),
    .a_destination_i   (a_destination),
    .a_result_i        (a_result),
    .w_destination_i   (w_destination),
    .w_result_i        (w_result),
    .d_accepts_o       (d_accepts),
    .d_issues_o        (d_issues),
    .d_operation_o     (d_operation),
    .d_instruction_o   (d_instruction),
    .d_next_pc_o       (d_next_pc),
    .d_a_o             (d_a),
    .d_b_o             (d_b),
    .d_redirect_o      (d_redirect),
    .d_target_o        (d_target),
    .d_resume_pc_o     (d_resume_pc)
  );

  nios2_execute u_execute (
    .clk_i              (clk),
    .reset_i            (reset),
    .stall_i            (stall),
    .d_issues_i         (d_issues),
    .d_operation_i      (d_operation),
    .d_instruction_i    (d_instruction),
    .d_next_pc_i        (d_next_pc),
    .d_resume_pc_i      (d_resume_pc),
    .d_predicts_taken_i (d_predicts_taken),
    .d_a_i              (d_a),
    .d_b_i              (d_b),
    .combo_dataa_o      (combo_dataa),
    .combo_datab_o      (combo_datab),
    .combo_n_o          (combo_n),
    .combo_result_i     (combo_result),
    .e_operation_o      (e_operation),
    .e_instruction_o    (e_instruction),
    .e_next_pc_o        (e_next_pc),
    .e_resume_pc_o      (e_resume_pc),
    .e_predicted_taken_o(e_predicted_taken),
    .e_taken_o          (e_taken),
    .e_a_o              (e_a),
    .e_b_o              (e_b),
    .e_address_o        (e_address),
    .e_result_o         (e_result),
    .e_redirect_o       (e_redirect),
    .e_target_o         (e_target)
  );

  nios2_memory #(
    .ExceptionAddress(ExceptionAddress),
    .BreakAddress    (BreakAddress),
    .FlushCycles     (FlushCycles),
    .StoreDataStalls (StoreDataStalls)
  ) u_memory (
    .clk_i              (clk),
    .reset_i            (reset),
    .stall_i            (stall),
    .irq_i              (irq),
    .e_operation_i      (e_operation),
    .e_instruction_i    (e_instruction),
    .e_next_pc_i        (e_next_pc),
    .e_resume_pc_i      (e_resume_pc),
    .e_predicted_taken_i(e_predicted_taken),
    .e_taken_i          (e_taken),
    .e_a_i              (e_a),
    .e_b_i              (e_b),
    .e_address_i        (e_address),
    .e_result_i         (e_result),
    .a_destination_i    (a_destination),
    .a_result_i         (a_result),
    .w_destination_i    (w_destination),
    .w_result_i         (w_result),
    .m_operation_o      (m_operation),
    .m_instruction_o    (m_instruction),
    .m_a_o              (m_a),
    .m_b_o              (m_b),
    .m_address_o        (m_address),
    .m_result_o         (m_result),
    .m_late_result_o    (m_late_result),
    .m_taken_o          (m_taken),
    .m_commits_o        (m_commits),
    .m_traps_o          (m_traps),
    .m_redirect_o       (m_redirect),
    .m_pause_o          (m_pause),
    .m_target_o         (m_target)
  );

  nios2_data_port #(
    .CacheBytes       (DcacheBytes),
    .BypassLoadCycles (BypassLoadCycles),
    .BypassStoreCycles(BypassStoreCycles),
    .FillCycles       (FillCycles),
    .VictimBuffered   (VictimBuffered),
    .StoreToLoadCycles(StoreToLoadCycles)
  ) u_data_port (
    .clk_i          (clk),
    .reset_i        (reset),
    .stall_i        (stall),
    .e_address_i    (e_address),
    .m_operation_i  (m_operation),
    .m_commits_i    (m_commits),
    .m_address_i    (m_address),
    .m_b_i          (m_b),
    .a_data_busy_o  (a_data_busy),
    .a_byte_o       (a_byte),
    .a_loaded_word_o(a_loaded_word),
    .dbus_cyc_o     (dbus_cyc),
    .dbus_stb_o     (dbus_stb),
    .dbus_we_o      (dbus_we),
    .dbus_adr_o     (dbus_adr),
    .dbus_sel_o     (dbus_sel),
    .dbus_cti_o     (dbus_cti),
    .dbus_dat_w_o   (dbus_dat_w),
    .dbus_dat_r_i   (dbus_dat_r),
    .dbus_ack_i     (dbus_ack)
  );

  nios2_align u_align (
    .clk_i          (clk),
    .reset_i        (reset),
    .stall_o        (stall),
    .m_operation_i  (m_operation),
    .m_instruction_i(m_instruction),
    .m_a_i          (m_a),
    .m_b_i          (m_b),
    .m_late_result_i(m_late_result),
    .m_commits_i    (m_commits),
    .m_traps_i      (m_traps),
    .a_data_busy_i  (a_data_busy),
    .a_byte_i       (a_byte),
    .a_loaded_word_i(a_loaded_word),
    .multi_clk_en_o (multi_clk_en),
    .multi_start_o  (multi_start),
    .multi_dataa_o  (multi_dataa),
    .multi_datab_o  (multi_datab),
    .multi_n_o      (multi_n),
    .multi_a_o      (multi_a),
    .multi_b_o      (multi_b),
    .multi_c_o      (multi_c),
    .multi_readra_o (multi_readra),
    .multi_readrb_o (multi_readrb),
    .multi_writerc_o(multi_writerc),
    .multi_result_i (multi_result),
    .multi_done_i   (multi_done),
    .a_destination_o(a_destination),
    .a_result_o     (a_result),
    .w_destination_o(w_destination),
    .w_result_o     (w_result)
  );
endmodule
