// One read port of the register file, with forwarding from every later stage.
module nios2_operand (
  input  logic        clk_i,
  input  logic [4:0]  coming_register_i,  // `d_register` of the next cycle
  input  logic [4:0]  d_register_i,

  input  logic [4:0]  e_destination_i,
  input  logic        e_late_i,           // e_result is not yet the result
  input  logic [31:0] e_result_i,
  input  logic [4:0]  m_destination_i,
  input  logic        m_late_i,           // nor is m_result
  input  logic [31:0] m_result_i,
  input  logic [4:0]  a_destination_i,
  input  logic [31:0] a_result_i,
  input  logic [4:0]  w_destination_i,
  input  logic [31:0] w_result_i,

  output logic [31:0] value_o,
  output logic        ready_o             // low while the value is a late result
);
  logic [31:0] stored;

  nios2_ram #(
    .Transparent(1'b1)
  ) u_registers (
    .clk_i          (clk_i),
    .write_i        (w_destination_i != 5'd0),
    .write_address_i(w_destination_i),
    .write_data_i   (w_result_i),
    .read_address_i (coming_register_i),
    .read_data_o    (stored)
  );

  always_comb begin
    ready_o = 1'b1;
    if (d_register_i == 5'd0) begin
      value_o = 32'd0;
    end else if (d_register_i == e_destination_i) begin
      value_o = e_result_i;
      ready_o = !e_late_i;
    end else if (d_register_i == m_destination_i) begin
      value_o = m_result_i;
      ready_o = !m_late_i;
    end else if (d_register_i == a_destination_i) begin
      value_o = a_result_i;
    end else if (d_register_i == w_destination_i) begin
      value_o = w_result_i;
    end else begin
      value_o = stored;
    end
  end
endmodule
