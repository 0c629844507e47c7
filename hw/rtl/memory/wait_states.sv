// Holds each Wishbone access back from the RAM for `cycles` cycles; a burst is held once.
// Only simulated SoCs have it. No timing depends on the address or the data.
module wait_states (
  input  logic       clk,
  input  logic       request,
  input  logic [2:0] cti,
  input  logic       ack,
  output logic       delayed_request
);
  localparam logic [2:0] IncrementingBurst = 3'b010;

  // The simulator sets this during reset, so that one build serves every latency.
  logic [7:0] cycles = 8'd0;
  logic [7:0] left_q = 8'd0;

  assign delayed_request = request && left_q == 8'd0;

  always_ff @(posedge clk) begin
    if (!request || (ack && cti != IncrementingBurst)) left_q <= cycles;
    else if (left_q != 8'd0) left_q <= left_q - 8'd1;
  end
endmodule
