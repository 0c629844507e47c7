// Takes two shares at words 0 and 1, and inverts the first. With JOINS, it joins them a little later.
module shared_not #(parameter JOINS = 0) (
  input clk, reset, write,
  input [1:0] address,
  input [31:0] writedata,
  output [31:0] readdata
);
  reg [31:0] first, second, joined;
  reg [15:0] delay;
  assign readdata = address == 0 ? first : address == 1 ? second : {31'd0, &joined};
  always @(posedge clk) begin
    if (write && address == 0) first <= ~writedata;
    if (write && address == 1) second <= writedata;
    delay <= {delay[14:0], write && address == 1};
    joined <= JOINS && delay[15] ? first ^ second : 32'd0;
    if (reset) {first, second, delay} <= 0;
  end
endmodule
