// Shifts and rotates, as a left rotation and a mask. Combinational, so the same for every count.
module nios2_shifter (
  input  logic [31:0] value_i,
  input  logic [4:0]  count_i,
  input  logic        rightwards_i,
  input  logic        rotates_i,
  input  logic        arithmetic_i,  // fills with the sign bit
  output logic [31:0] result_o
);
  logic        fill;
  logic [4:0]  left;
  logic [31:0] by_4, rotated, kept;

  assign fill = arithmetic_i && value_i[31];
  assign left = rightwards_i ? -count_i : count_i;

  always_comb begin
    by_4 = value_i;
    if (left[4]) by_4 = {by_4[15:0], by_4[31:16]};
    if (left[3]) by_4 = {by_4[23:0], by_4[31:24]};
    if (left[2]) by_4 = {by_4[27:0], by_4[31:28]};
    rotated = by_4;
    if (left[1]) rotated = {rotated[29:0], rotated[31:30]};
    if (left[0]) rotated = {rotated[30:0], rotated[31]};

    if (rotates_i) kept = ~32'd0;
    else if (rightwards_i) kept = ~32'd0 >> count_i;
    else kept = ~32'd0 << count_i;
  end

  assign result_o = (rotated & kept) | ({32{fill}} & ~kept);
endmodule
