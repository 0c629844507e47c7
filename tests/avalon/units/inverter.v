// Copies four words and inverts them: it reads two bursts of 64 bits, and writes 16 bits at a time.
// Word 0 is the source, and a write of the target to word 1 starts it. It keeps the CPU waiting.
module inverter (
  input clk, reset, address, read, write,
  input [31:0] writedata,
  output [31:0] readdata,
  output waitrequest,
  output reg [31:0] src_address,
  output reg src_read,
  output [1:0] src_burstcount,
  input [63:0] src_readdata,
  input src_waitrequest, src_readdatavalid,
  output reg [31:0] dst_address,
  output dst_write,
  output [15:0] dst_writedata,
  input dst_waitrequest
);
  reg [127:0] block;
  reg [1:0] beats;
  reg [3:0] halves;
  assign waitrequest = halves != 0;
  assign readdata = dst_address;
  assign src_burstcount = 2'd2;
  assign dst_write = halves != 0 && beats == 0;
  assign dst_writedata = ~block[15:0];
  always @(posedge clk) begin
    if (write && !waitrequest && !address) src_address <= {writedata[31:3], 3'd0};
    if (write && !waitrequest && address)
      {dst_address, src_read, beats, halves} <= {writedata[31:1], 1'b0, 1'b1, 2'd2, 4'd8};
    if (src_read && !src_waitrequest) src_read <= 1'b0;
    if (src_readdatavalid) {block, beats} <= {src_readdata, block[127:64], beats - 2'd1};
    if (dst_write && !dst_waitrequest)
      {block, dst_address, halves} <= {block >> 16, dst_address + 32'd2, halves - 4'd1};
    if (reset) {src_address, dst_address, src_read, beats, halves} <= 0;
  end
endmodule
