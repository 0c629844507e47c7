// The `engine` instruction's own RTL, as an Avalon-MM slave. Only a read of word 0 can wait, for
// at most 11 cycles, and no timing depends on data.
//
//   word    read                                   write
//   0-3     word n of `out`; word 0 advances first
//   4-7                                            word n - 4 of `in`
//   8, 9                                           the high word of each half of the key
//   10                                             wipes everything
//   11                                             the low word of the next half of the key
//   12-15                                          begins a message, as the instruction does
module engine_slave (
  input  logic        clk,
  input  logic        reset,
  input  logic [3:0]  address,
  input  logic        read,
  input  logic        write,
  input  logic [31:0] writedata,
  output logic [31:0] readdata,
  output logic        waitrequest
);
  localparam logic [3:0] KeyLow = 4'd8, KeyHigh = 4'd9, Stage = 4'd11;

  logic [31:0] staged_q;
  logic        waiting_q, done, keys;

  assign keys        = write && (address == KeyLow || address == KeyHigh);
  assign waitrequest = !done;

  always_ff @(posedge clk) begin
    waiting_q <= !reset && (read || write) && !done;
    if (reset || write) staged_q <= !reset && address == Stage ? writedata : '0;
  end

  engine u_engine (
    .clk   (clk),
    .clk_en(1'b1),
    .reset (reset),
    .start ((read || write) && !waiting_q),
    .n     (write ? address : {2'b00, address[1:0]}),
    .dataa (keys ? staged_q : write ? writedata : '0),
    .datab (keys ? writedata : '0),
    .result(readdata),
    .done  (done)
  );
endmodule
