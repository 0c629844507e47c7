// Joins the 32-bit Wishbone bus to a 16-bit native port of LiteDRAM. A word takes two commands.
// A read burst is a whole 32-byte line, whose 16 commands go out without waiting for their data.
// The bridge's own timing depends on neither address nor data; the controller's does on the row.
module sdram_bridge #(
  parameter int Words = 1024
) (
  input  logic                     clk,
  input  logic                     reset,

  input  logic                     request,
  input  logic                     we,
  input  logic [$clog2(Words)-1:0] adr,
  input  logic [3:0]               sel,
  input  logic [2:0]               cti,
  input  logic [31:0]              dat_w,
  output logic [31:0]              dat_r,
  output logic                     ack,

  output logic                     cmd_valid,
  input  logic                     cmd_ready,
  output logic                     cmd_we,
  output logic [$clog2(Words):0]   cmd_addr,
  input  logic                     wdata_ready,
  output logic [15:0]              wdata,
  output logic [1:0]               wdata_we,
  input  logic                     rdata_valid,
  input  logic [15:0]              rdata
);
  localparam int AddressBits = $clog2(Words);
  localparam logic [2:0] IncrementingBurst = 3'b010;

  logic        busy_q;
  logic [4:0]  commands_left_q;
  logic        upper_half_q;
  logic [15:0] lower_read_q;
  logic [31:0] write_word_q;
  logic [3:0]  write_lanes_q;
  logic        half_done;

  assign cmd_valid = commands_left_q != 5'd0;
  assign wdata     = upper_half_q ? write_word_q[31:16] : write_word_q[15:0];
  assign wdata_we  = upper_half_q ? write_lanes_q[3:2] : write_lanes_q[1:0];
  assign half_done = wdata_ready || rdata_valid;

  always_ff @(posedge clk) begin
    if (request && !busy_q) begin
      busy_q          <= 1'b1;
      commands_left_q <= !we && cti == IncrementingBurst ? 5'd16 : 5'd2;
      cmd_we          <= we;
      cmd_addr        <= {adr[AddressBits-1:0], 1'b0};
      write_lanes_q   <= sel;
      if (we) write_word_q <= dat_w;
    end
    if (cmd_valid && cmd_ready) begin
      commands_left_q <= commands_left_q - 5'd1;
      cmd_addr[3:0]   <= cmd_addr[3:0] + 4'd1;  // wraps within the line
    end

    if (half_done) upper_half_q <= !upper_half_q;
    if (rdata_valid && !upper_half_q) lower_read_q <= rdata;
    if (rdata_valid && upper_half_q) dat_r <= {rdata, lower_read_q};
    ack <= half_done && upper_half_q;
    if (ack && (cmd_we || cti != IncrementingBurst)) busy_q <= 1'b0;

    if (reset) begin
      busy_q          <= 1'b0;
      commands_left_q <= 5'd0;
      upper_half_q    <= 1'b0;
      ack             <= 1'b0;
    end
  end
endmodule
