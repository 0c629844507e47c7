// Four registers, with active-low controls and read data that comes LATENCY cycles after `read`.
module registers #(parameter WIDTH = 32, LATENCY = 1) (
  input csi_clk, rsi_reset_n, avs_chipselect, avs_read_n, avs_write_n,
  input [1:0] avs_address,
  input [WIDTH/8-1:0] avs_byteenable_n,
  input [WIDTH-1:0] avs_writedata,
  output [WIDTH-1:0] avs_readdata
);
  reg [4*WIDTH-1:0] cells;
  reg [WIDTH-1:0] first, second;
  integer word, i;
  assign avs_readdata = LATENCY == 1 ? first : second;
  always @(posedge csi_clk) begin
    first <= avs_chipselect && !avs_read_n ? cells[WIDTH*avs_address+:WIDTH] : 0;
    second <= first;
    for (word = 0; word < 4; word = word + 1)
      for (i = 0; i < WIDTH / 8; i = i + 1)
        if (avs_chipselect && !avs_write_n && avs_address == word[1:0] && !avs_byteenable_n[i])
          cells[WIDTH*word+8*i+:8] <= avs_writedata[8*i+:8];
    if (!rsi_reset_n) cells <= 0;
  end
endmodule
