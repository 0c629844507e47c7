// Inverts the word written at 0, once 1 is written. It registers the bus before it decodes it.
// Word 2 gives the status: bit 0 says that it is busy, and bit 8 is a bit of the data.
// With HASTY, the data decides how long it works; and then a read of the result waits for it.
module worker #(parameter HASTY = 0) (
  input clk, reset, read, write,
  input [1:0] address,
  input [31:0] writedata,
  output reg [31:0] readdata,
  output waitrequest
);
  reg [31:0] data, written;
  reg [1:0] place;
  reg [4:0] left;
  reg wrote, answered;
  assign waitrequest = read && !answered;
  always @(posedge clk) begin
    {wrote, place, written} <= {write, address, writedata};
    if (left != 0) left <= left - 5'd1;
    if (wrote && place == 0) data <= written;
    if (wrote && place == 1 && written[0]) {left, data} <= {HASTY ? data[4:0] : 5'd31, ~data};
    answered <= waitrequest && !wrote && !(HASTY && address == 0 && left != 0);
    readdata <= address == 2 ? {23'd0, data[0], 7'd0, left != 0} : data;
    if (reset) {wrote, left, answered, data} <= 0;
  end
endmodule
