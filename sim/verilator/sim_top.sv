// The simulated SoC, with a CPU-neutral view of each instruction as it retires.
module sim_top (
  input  logic        clk,
  input  logic        reset,

  output logic        tx_valid,
  output logic [7:0]  tx_data,
  input  logic        rx_valid,
  output logic        rx_ready,
  input  logic [7:0]  rx_data,

  output logic        retired,
  output logic        trapped,           // an exception or interrupt took the instruction's place
  output logic [31:0] pc,
  output logic [31:0] instruction,
  output logic [4:0]  written_register,  // 0 if none
  output logic [31:0] written_value,
  output logic        moves_stack,       // computes sp from sp
  output logic        custom,
  output logic [7:0]  custom_opcode,
  output logic        loads,
  output logic        stores,
  output logic        misaligned,
  output logic [31:0] address,
  output logic [31:0] store_data         // the whole source register, unshifted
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
