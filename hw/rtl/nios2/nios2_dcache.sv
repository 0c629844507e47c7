// The data cache's RAMs: direct-mapped 32-byte lines, each with a tag, a valid and a dirty bit.
// Reads are addressed a cycle early, and see every earlier write.
module nios2_dcache #(
  parameter int Bytes = 2048
) (
  input  logic        clk_i,

  input  logic [30:2] read_address_i,
  output logic [31:0] word_o,
  output logic        valid_o,
  output logic        dirty_o,
  output logic [30:5] line_o,         // the address that the line holds

  input  logic [30:2] write_address_i,
  input  logic [3:0]  write_lanes_i,  // one bit for each byte of write_word
  input  logic [31:0] write_word_i,
  input  logic        write_tag_i,    // stores the tag, valid and dirty bits
  input  logic        write_valid_i,
  input  logic        write_dirty_i
);
  localparam int Bits = $clog2(Bytes);

  logic [32-Bits:0] entry;
  logic [Bits-1:5]  index_q;

  assign {valid_o, dirty_o, line_o} = {entry, index_q};

  always_ff @(posedge clk_i) index_q <= read_address_i[Bits-1:5];

  nios2_ram #(
    .Words      (Bytes / 32),
    .Width      (33 - Bits),
    .Transparent(1'b1)
  ) u_tags (
    .clk_i          (clk_i),
    .write_i        (write_tag_i),
    .write_address_i(write_address_i[Bits-1:5]),
    .write_data_i   ({write_valid_i, write_dirty_i, write_address_i[30:Bits]}),
    .read_address_i (read_address_i[Bits-1:5]),
    .read_data_o    (entry)
  );

  genvar lane;
  generate
    for (lane = 0; lane < 4; lane++) begin : g_lane
      nios2_ram #(
        .Words      (Bytes / 4),
        .Width      (8),
        .Transparent(1'b1)
      ) u_bytes (
        .clk_i          (clk_i),
        .write_i        (write_lanes_i[lane]),
        .write_address_i(write_address_i[Bits-1:2]),
        .write_data_i   (write_word_i[8*lane+:8]),
        .read_address_i (read_address_i[Bits-1:2]),
        .read_data_o    (word_o[8*lane+:8])
      );
    end
  endgenerate

  logic unused_tag_bits;
  assign unused_tag_bits = ^read_address_i[30:Bits];
endmodule
