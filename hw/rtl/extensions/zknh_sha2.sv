// Zknh: the sums and sigmas of SHA-256, and those of SHA-512 on half of a 64-bit word.
// Combinational and stateless: no latency, whatever the operands.
module zknh_sha2 #(
  parameter logic Zknh = 1'b1
) (
  input  logic [31:0] instruction,
  input  logic [31:0] rs1,
  input  logic [31:0] rs2,
  output logic        is_known,
  output logic [31:0] result
);
  logic sha256, sha512;

  assign sha256   = Zknh && isa_pkg::is_unary(instruction, {10'h040, instruction[21:20]}, 3'd1);
  assign sha512   = Zknh && isa_pkg::is_binary(instruction, {4'h5, instruction[27:25]}, 3'd0) &&
                    instruction[27:26] != 2'b10;
  assign is_known = sha256 || sha512;

  // The low half of {high, low}, rotated right by up to 31 places.
  function automatic logic [31:0] funnel(input logic [31:0] high, input logic [31:0] low,
                                         input int places);
    funnel = low >> places | high << 32 - places;
  endfunction

  // A sigma's shift brings bits of rs2 into the low half, and zeros into the high one.
  logic [31:0] above;
  assign above = instruction[27] ? 32'd0 : rs2;

  always_comb begin
    result = 32'd0;
    if (sha256) begin
      case (instruction[21:20])
        2'd0:    result |= funnel(rs1, rs1, 2) ^ funnel(rs1, rs1, 13) ^ funnel(rs1, rs1, 22);
        2'd1:    result |= funnel(rs1, rs1, 6) ^ funnel(rs1, rs1, 11) ^ funnel(rs1, rs1, 25);
        2'd2:    result |= funnel(rs1, rs1, 7) ^ funnel(rs1, rs1, 18) ^ rs1 >> 3;
        default: result |= funnel(rs1, rs1, 17) ^ funnel(rs1, rs1, 19) ^ rs1 >> 10;
      endcase
    end
    if (sha512) begin
      case (instruction[26:25])
        2'd0:    result |= funnel(rs2, rs1, 28) ^ funnel(rs1, rs2, 2) ^ funnel(rs1, rs2, 7);
        2'd1:    result |= funnel(rs2, rs1, 14) ^ funnel(rs2, rs1, 18) ^ funnel(rs1, rs2, 9);
        2'd2:    result |= funnel(rs2, rs1, 1) ^ funnel(rs2, rs1, 8) ^ funnel(above, rs1, 7);
        default: result |= funnel(rs2, rs1, 19) ^ funnel(rs1, rs2, 29) ^ funnel(above, rs1, 6);
      endcase
    end
  end
endmodule
