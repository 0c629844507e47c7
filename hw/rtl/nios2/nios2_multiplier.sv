// The low word of a product, from three 16-bit multipliers: products in Execute, the sum in Memory.
module nios2_multiplier (
  input  logic        clk_i,
  input  logic        enable_i,
  input  logic [31:0] a_i,
  input  logic [31:0] b_i,
  output logic [31:0] product_o   // a cycle after `enable`
);
  logic [31:0] low_q;
  logic [15:0] high_a_q, high_b_q;

  always_ff @(posedge clk_i) begin
    if (enable_i) begin
      low_q    <= a_i[15:0] * b_i[15:0];
      high_a_q <= a_i[31:16] * b_i[15:0];
      high_b_q <= a_i[15:0] * b_i[31:16];
    end
  end

  assign product_o = {low_q[31:16] + high_a_q + high_b_q, low_q[15:0]};
endmodule
