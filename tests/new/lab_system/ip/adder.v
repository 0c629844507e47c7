// Adds what is written to a total, and interrupts once that reaches LIMIT.
module adder #(parameter LIMIT = 1000) (
  input clock, nreset, cs, wr_n,
  input [31:0] d,
  output reg [31:0] q,
  output full,
  output [7:0] lamps
);
  reg [31:0] total;
  assign full = total >= LIMIT;
  assign lamps = total[7:0];
  always @(posedge clock) begin
    q <= cs ? total : 0;
    if (!nreset) total <= 0;
    else if (cs && !wr_n) total <= total + d;
  end
endmodule
