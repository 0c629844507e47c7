// The simulated SoC, with a CPU-neutral view of each instruction as it retires.
module sim_top (
  input  logic        clk,
  input  logic        reset,

  output logic        tx_valid,
  output logic [7:0]  tx_data,
  input  logic        rx_valid,
  output logic        rx_ready,
  input  logic [7:0]  rx_data,

  // These have the names and meanings of riscv-formal's RVFI, on every instruction set.
  output logic        rvfi_valid,      // an instruction retires; the rest holds only then
  output logic        rvfi_trap,       // an exception or interrupt took its place
  output logic [31:0] rvfi_pc_rdata,
  output logic [31:0] rvfi_insn,
  output logic [31:0] rvfi_rs2_rdata,  // needed only for a store: its whole source register
  output logic [4:0]  rvfi_rd_addr,    // 0 if it writes no register
  output logic [31:0] rvfi_rd_wdata,
  output logic [31:0] rvfi_mem_addr,   // of the first byte
  output logic [3:0]  rvfi_mem_rmask,  // the bytes loaded, counted from that address
  output logic [3:0]  rvfi_mem_wmask,  // the bytes stored

  // RVFI has no name for these.
  output logic [31:0] enabled_lines,   // of interrupt
  output logic        interrupts_on,
  output logic        moves_stack,     // it computes sp from sp
  output logic        custom,
  output logic [7:0]  custom_opcode,
  output logic        misaligned       // rvfi_mem_addr is, and the core does not trap
);
  // Registering the inputs spares Verilator a pass over the SoC each time the harness calls it.
  logic       reset_q = 1'b1;
  logic       rx_valid_q = 1'b0;
  logic [7:0] rx_data_q;
  logic       console_ready;

  assign rx_ready = !rx_valid_q || console_ready;

  always_ff @(posedge clk) begin
    reset_q <= reset;
    if (rx_ready) begin
      rx_valid_q <= rx_valid;
      rx_data_q  <= rx_data;
    end
  end

  fantomas_soc soc (
    .clk             (clk),
    .reset           (reset_q),
    .console_tx_valid(tx_valid),
    .console_tx_ready(1'b1),
    .console_tx_data (tx_data),
    .console_rx_valid(rx_valid_q),
    .console_rx_ready(console_ready),
    .console_rx_data (rx_data_q)
  );

  cpu_probe probe (.*);
endmodule
