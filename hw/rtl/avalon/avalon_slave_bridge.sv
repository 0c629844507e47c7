// Gives any Avalon-MM slave one form: 32 bits wide, with `waitrequest` and no read latency.
//
// It adds no cycle of its own, and no timing depends on data. A narrow slave gets one transfer for
// each of its words that has an enabled byte, as under Avalon's dynamic bus sizing.
module avalon_slave_bridge #(
  parameter int DataBits = 32,  // 8 times a power of two
  parameter int Reads = 1,      // 0 if the slave cannot see a read, which then ends at once
  parameter int Writes = 1,
  parameter int SetupTime = 0,  // these five count cycles, as the properties of the same names
  parameter int ReadWaitTime = 0,
  parameter int WriteWaitTime = 0,
  parameter int HoldTime = 0,
  parameter int ReadLatency = 0,
  parameter int HasReadDataValid = 0
) (
  input  logic                  clk,
  input  logic                  reset,

  input  logic [29:0]           address,  // in 32-bit words
  input  logic                  read,
  input  logic                  write,
  input  logic [3:0]            byteenable,
  input  logic [31:0]           writedata,
  output logic [31:0]           readdata,
  output logic                  waitrequest,

  output logic [31:0]           own_byte_address,
  output logic                  own_read,
  output logic                  own_write,
  output logic                  own_chipselect,
  output logic                  own_begintransfer,
  output logic [DataBits/8-1:0] own_byteenable,
  output logic [DataBits-1:0]   own_writedata,
  input  logic [DataBits-1:0]   own_readdata,
  input  logic                  own_waitrequest,
  input  logic                  own_readdatavalid,

  output logic                  stray_readdatavalid
);
  localparam int Bytes = DataBits / 8;
  localparam int LongestCount = SetupTime + ReadWaitTime + WriteWaitTime + HoldTime + ReadLatency;
  localparam int CountBits = $clog2(LongestCount + 2);

  logic [CountBits-1:0] count_q;
  logic [31:0]          count;
  logic                 begun_q, trailing_q;  // the read latency or the hold time is passing
  logic                 request, strobe, waited, has_tail, accepted, tail_ends, part_ends, is_last;

  assign request   = (read && Reads != 0) || (write && Writes != 0);
  assign count     = LongestCount == 0 ? 32'd0 : 32'(count_q);
  assign strobe    = request && !trailing_q && (SetupTime == 0 || count + 1 > SetupTime);
  assign waited    = count + 1 > SetupTime + (read ? ReadWaitTime : WriteWaitTime);
  assign accepted  = strobe && waited && !own_waitrequest;
  assign has_tail  = read ? HasReadDataValid != 0 || ReadLatency != 0 : HoldTime != 0;
  assign tail_ends = read && HasReadDataValid != 0 ? own_readdatavalid
                                                   : count + 1 == (read ? ReadLatency : HoldTime);
  assign part_ends = trailing_q ? tail_ends : accepted && !has_tail;

  assign waitrequest         = request && !(part_ends && is_last);
  assign own_read            = strobe && read;
  assign own_write           = strobe && write;
  assign own_begintransfer   = request && !begun_q;
  assign own_chipselect      = request && !(read && trailing_q && (HasReadDataValid != 0 || tail_ends));
  assign stray_readdatavalid = own_readdatavalid && !(read && trailing_q);

  always_ff @(posedge clk) begin
    if (reset || !request || part_ends) begin
      count_q    <= '0;
      begun_q    <= 1'b0;
      trailing_q <= 1'b0;
    end else begin
      begun_q    <= 1'b1;
      trailing_q <= has_tail && (trailing_q || accepted);
      if (accepted) count_q <= '0;
      else if (count != LongestCount) count_q <= count_q + 1'b1;
    end
  end

  generate
    if (DataBits < 32) begin : g_narrow
      localparam int Parts = 32 / DataBits;
      logic [Parts-1:0] finished_q, pending, current;
      logic [31:0]      gathered_q, part;

      always_comb begin
        part = 0;
        for (int i = Parts - 1; i >= 0; i--) begin
          pending[i] = byteenable[Bytes*i+:Bytes] != '0 && !finished_q[i];
          if (pending[i]) part = i;
        end
        current = Parts'(1) << part;
        for (int i = 0; i < Parts; i++) begin
          readdata[DataBits*i+:DataBits] =
              current[i] ? own_readdata : gathered_q[DataBits*i+:DataBits];
        end
      end

      assign is_last          = (pending & ~current) == '0;
      assign own_byte_address = {address, 2'b00} | part * Bytes;
      assign own_byteenable   = Bytes'(byteenable >> part * Bytes);
      assign own_writedata    = DataBits'(writedata >> part * DataBits);

      always_ff @(posedge clk) begin
        if (reset || !waitrequest) {finished_q, gathered_q} <= '0;
        else if (part_ends) {finished_q, gathered_q} <= {finished_q | current, readdata};
      end
    end else begin : g_wide
      localparam int Words = DataBits / 32;
      logic [31:0] word;

      assign word             = {2'b00, address} & (Words - 1);
      assign is_last          = 1'b1;
      assign readdata         = 32'(own_readdata >> 32 * word);
      assign own_byte_address = {address, 2'b00} & ~(Bytes - 1);
      assign own_byteenable   = Bytes'(byteenable) << 4 * word;
      assign own_writedata    = {Words{writedata}};
    end
  endgenerate
endmodule
