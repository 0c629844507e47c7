// funct3 = 0 sets the sum and 1 adds to it, each answering a cycle later. 2 answers with its own
// function ID, after three cycles. 3 never answers, unless funct7 is not 0.
module Cfu (
  input             clk,
  input             reset,
  input             cmd_valid,
  output            cmd_ready,
  input      [9:0]  cmd_payload_function_id,
  input      [31:0] cmd_payload_inputs_0,
  input      [31:0] cmd_payload_inputs_1,
  output reg        rsp_valid,
  input             rsp_ready,
  output reg [31:0] rsp_payload_outputs_0
);
  reg [31:0] sum;
  reg [1:0] slow;
  wire [31:0] next = (cmd_payload_function_id[0] ? sum : 32'd0) + (cmd_payload_inputs_0 ^ cmd_payload_inputs_1);

  assign cmd_ready = !rsp_valid && slow == 0;
  always @(posedge clk)
    if (reset) begin rsp_valid <= 0; slow <= 0; sum <= 0; end
    else if (rsp_valid) rsp_valid <= !rsp_ready;
    else if (slow != 0) begin slow <= slow - 2'd1; rsp_valid <= slow == 1; end
    else if (cmd_valid && cmd_payload_function_id != 3) begin
      if (cmd_payload_function_id[1]) begin slow <= 2; rsp_payload_outputs_0 <= {22'd0, cmd_payload_function_id}; end
      else begin rsp_valid <= 1; sum <= next; rsp_payload_outputs_0 <= next; end
    end
endmodule
