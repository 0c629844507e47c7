// Adds its switches to what is written. Each transfer waits for longer than the bus's time-out,
// and read data comes two cycles after that. A write interrupts until the next read.
module patient (
  input clock, rst, rd, wr,
  input [31:0] wdata,
  output [31:0] rdata,
  output waitrequest, readdatavalid,
  output reg irq_n,
  input [7:0] switches,
  output [7:0] leds
);
  reg [31:0] total;
  reg [4:0] waited;
  reg [1:0] reads;
  assign waitrequest = waited != 20;
  assign readdatavalid = reads[1];
  assign rdata = readdatavalid ? total : 32'hdead;
  assign leds = total[7:0];
  always @(posedge clock) begin
    waited <= (rd || wr) && waitrequest ? waited + 5'd1 : 5'd0;
    reads <= {reads[0], rd && !waitrequest};
    if (wr && !waitrequest) {irq_n, total} <= {1'b0, wdata + {24'd0, switches}};
    if (rd) irq_n <= 1'b1;
    if (rst) {irq_n, total, waited, reads} <= {1'b1, 39'd0};
  end
endmodule
