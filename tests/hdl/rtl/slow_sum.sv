// A clocked unit with no `n`, for testing the unit bench: dataa + datab after three edges.
module slow_sum (
  input  logic        clk,
  input  logic        clk_en,
  input  logic        reset,
  input  logic        start,
  input  logic [31:0] dataa,
  input  logic [31:0] datab,
  output logic [31:0] result,
  output logic        done
);
  logic [2:0] stage_q;
  assign done = stage_q[2];

  always_ff @(posedge clk) begin
    if (reset) stage_q <= '0;
    else if (clk_en) stage_q <= {stage_q[1:0], start};

    if (clk_en) result <= stage_q[1] ? dataa + datab : '0;
  end
endmodule
