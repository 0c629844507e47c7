// Zbb and Zbkb, which share their rotations, inverted logic and `rev8`.
// Combinational and stateless: no latency, whatever the operands.
module zb_bits #(
  parameter logic Zbb  = 1'b1,
  parameter logic Zbkb = 1'b1
) (
  input  logic [31:0] instruction,
  input  logic [31:0] rs1,
  input  logic [31:0] rs2,
  output logic        is_known,
  output logic [31:0] result
);
  localparam logic Either = Zbb || Zbkb;

  logic inverts, rotates, rev8, counts, compares, extends_sign, orc_b, pack, packh, brev8, zips;
  logic [2:0] funct3;

  assign funct3  = instruction[14:12];
  assign inverts = Either && isa_pkg::is_binary(instruction, 7'h20, {1'b1, funct3[1:0]}) &&
                   funct3[1:0] != 2'd1;
  assign rotates = Either && (isa_pkg::is_binary(instruction, 7'h30, {funct3[2], 2'b01}) ||
                              isa_pkg::is_unary(instruction, {7'h30, instruction[24:20]}, 3'd5));
  assign rev8    = Either && isa_pkg::is_unary(instruction, 12'h698, 3'd5);

  assign counts = Zbb && isa_pkg::is_unary(instruction, {10'h180, instruction[21:20]}, 3'd1) &&
                  instruction[21:20] != 2'd3;
  assign compares     = Zbb && isa_pkg::is_binary(instruction, 7'h05, {1'b1, funct3[1:0]});
  assign extends_sign = Zbb && isa_pkg::is_unary(instruction, {11'h302, instruction[20]}, 3'd1);
  assign orc_b        = Zbb && isa_pkg::is_unary(instruction, 12'h287, 3'd5);

  // Zbb has only its form with the zero register, as `zext.h`.
  assign pack  = (Zbkb || Zbb && instruction[24:20] == 5'd0) &&
                 isa_pkg::is_binary(instruction, 7'h04, 3'd4);
  assign packh = Zbkb && isa_pkg::is_binary(instruction, 7'h04, 3'd7);
  assign brev8 = Zbkb && isa_pkg::is_unary(instruction, 12'h687, 3'd5);
  assign zips  = Zbkb && isa_pkg::is_unary(instruction, 12'h08f, {funct3[2], 2'b01});

  assign is_known = |{inverts, rotates, rev8, counts, compares, extends_sign, orc_b, pack, packh,
                      brev8, zips};

  function automatic logic [31:0] rotated_right(input logic [31:0] x, input logic [4:0] places);
    rotated_right = x;
    if (places[0]) rotated_right = {rotated_right[0], rotated_right[31:1]};
    if (places[1]) rotated_right = {rotated_right[1:0], rotated_right[31:2]};
    if (places[2]) rotated_right = {rotated_right[3:0], rotated_right[31:4]};
    if (places[3]) rotated_right = {rotated_right[7:0], rotated_right[31:8]};
    if (places[4]) rotated_right = {rotated_right[15:0], rotated_right[31:16]};
  endfunction

  // By halving, so that the logic is five stages deep and has no carry chain.
  function automatic logic [5:0] trailing_zeros(input logic [31:0] x);
    logic [15:0] half;
    logic [7:0] quarter;
    logic [3:0] nibble;
    logic [4:0] count;
    count[4] = x[15:0] == 16'd0;
    half     = count[4] ? x[31:16] : x[15:0];
    count[3] = half[7:0] == 8'd0;
    quarter  = count[3] ? half[15:8] : half[7:0];
    count[2] = quarter[3:0] == 4'd0;
    nibble   = count[2] ? quarter[7:4] : quarter[3:0];
    count[1] = nibble[1:0] == 2'd0;
    count[0] = count[1] ? !nibble[2] : !nibble[0];
    trailing_zeros = nibble == 4'd0 ? 6'd32 : {1'b0, count};
  endfunction

  function automatic logic [5:0] ones_in_nibble(input logic [3:0] x);
    ones_in_nibble = {3'd0, &x, ^{x[0] & x[1], x[2] & x[3], ^x[1:0] & ^x[3:2]}, ^x};
  endfunction

  function automatic logic [5:0] ones_in_half(input logic [15:0] x);
    ones_in_half = (ones_in_nibble(x[3:0]) + ones_in_nibble(x[7:4])) +
                   (ones_in_nibble(x[11:8]) + ones_in_nibble(x[15:12]));
  endfunction

  function automatic logic [31:0] zipped(input logic [31:0] x);
    for (int i = 0; i < 32; i++) zipped[i] = x[i/2+i%2*16];
  endfunction

  function automatic logic [31:0] unzipped(input logic [31:0] x);
    for (int i = 0; i < 32; i++) unzipped[i] = x[i%16*2+i/16];
  endfunction

  logic [4:0] places;
  logic       is_less;

  assign places  = !instruction[5] ? instruction[24:20] : funct3[2] ? rs2[4:0] : -rs2[4:0];
  // Flipping the signs orders signed numbers as unsigned ones.
  assign is_less = {rs1[31] ^ !funct3[0], rs1[30:0]} < {rs2[31] ^ !funct3[0], rs2[30:0]};

  // At most one condition holds, so these are the inputs of an OR, and no chain of choices.
  always_comb begin
    result = 32'd0;
    if (inverts) result |= !funct3[1] ? rs1 ^ ~rs2 : funct3[0] ? rs1 & ~rs2 : rs1 | ~rs2;
    if (rotates) result |= rotated_right(rs1, places);
    if (rev8) result |= isa_pkg::bytes_reversed(rs1);
    if (counts && instruction[21])
      result |= {26'd0, ones_in_half(rs1[15:0]) + ones_in_half(rs1[31:16])};
    if (counts && !instruction[21])
      result |= {26'd0, trailing_zeros(instruction[20] ? rs1 : isa_pkg::bits_reversed(rs1))};
    if (compares) result |= is_less != funct3[1] ? rs1 : rs2;
    if (extends_sign)
      result |= instruction[20] ? {{16{rs1[15]}}, rs1[15:0]} : {{24{rs1[7]}}, rs1[7:0]};
    if (orc_b) result |= {{8{|rs1[31:24]}}, {8{|rs1[23:16]}}, {8{|rs1[15:8]}}, {8{|rs1[7:0]}}};
    if (pack) result |= {Zbkb ? rs2[15:0] : 16'd0, rs1[15:0]};
    if (packh) result |= {16'd0, rs2[7:0], rs1[7:0]};
    if (brev8) result |= isa_pkg::bytes_reversed(isa_pkg::bits_reversed(rs1));
    if (zips) result |= funct3[2] ? unzipped(rs1) : zipped(rs1);
  end
endmodule
