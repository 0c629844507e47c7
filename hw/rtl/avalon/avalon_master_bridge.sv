// Gives any Avalon-MM master one form: single 32-bit transfers that end with `waitrequest` low.
//
// A wide transfer becomes one for each word, and a burst one for each beat. With `readdatavalid`,
// a read is accepted when its first beat has been fetched, and that beat follows a cycle later.
module avalon_master_bridge #(
  parameter int DataBits = 32,  // 8 times a power of two
  parameter int HasReadDataValid = 0
) (
  input  logic                  clk,
  input  logic                  reset,

  input  logic [31:0]           own_byte_address,
  input  logic                  own_read,
  input  logic                  own_write,
  input  logic [10:0]           own_burstcount,
  input  logic [DataBits/8-1:0] own_byteenable,
  input  logic [DataBits-1:0]   own_writedata,
  output logic [DataBits-1:0]   own_readdata,
  output logic                  own_waitrequest,
  output logic                  own_readdatavalid,

  output logic [31:0]           address,  // in bytes
  output logic                  read,
  output logic                  write,
  output logic [3:0]            byteenable,
  output logic [31:0]           writedata,
  input  logic [31:0]           readdata,
  input  logic                  waitrequest
);
  localparam int Bytes = DataBits / 8;

  logic [31:0]         next_beat_q, beat_address;
  logic [10:0]         beats_left_q;
  logic [DataBits-1:0] fetched, fetched_q;
  logic                bursting, reads_on_q, word_ends, beat_ends;

  assign bursting        = beats_left_q != 11'd0;
  assign beat_address    = (bursting ? next_beat_q : own_byte_address) & ~(Bytes - 1);
  assign read            = !reset && (bursting ? reads_on_q : own_read);
  assign write           = !reset && own_write && !read;
  assign word_ends       = (read || write) && !waitrequest;
  assign own_waitrequest = (own_read || own_write) && (!beat_ends || (bursting && reads_on_q));
  assign own_readdata    = HasReadDataValid != 0 ? fetched_q : fetched;

  always_ff @(posedge clk) begin
    own_readdatavalid <= beat_ends && read;
    if (word_ends && read) fetched_q <= fetched;
    if (reset) begin
      beats_left_q <= 11'd0;
    end else if (beat_ends) begin
      if (bursting) beats_left_q <= beats_left_q - 11'd1;
      else if (own_burstcount > 11'd1) beats_left_q <= own_burstcount - 11'd1;
      next_beat_q <= beat_address + Bytes;
      reads_on_q  <= read;
    end
  end

  generate
    if (DataBits <= 32) begin : g_narrow
      assign beat_ends  = word_ends;
      assign address    = {beat_address[31:2], 2'b00};
      assign byteenable = read ? 4'b1111 : 4'(own_byteenable) << beat_address[1:0];
      assign writedata  = {32 / DataBits{own_writedata}};
      assign fetched    = DataBits'(readdata >> 8 * beat_address[1:0]);
    end else begin : g_wide
      logic [$clog2(DataBits/32)-1:0] word_q;

      assign beat_ends  = word_ends && &word_q;
      assign address    = beat_address | 32'({word_q, 2'b00});
      assign byteenable = read ? 4'b1111 : own_byteenable[4*word_q+:4];
      assign writedata  = own_writedata[32*word_q+:32];
      assign fetched    = {readdata, fetched_q[DataBits-1:32]};

      always_ff @(posedge clk) begin
        if (reset) word_q <= '0;
        else if (word_ends) word_q <= word_q + 1'b1;
      end
    end
  endgenerate
endmodule
