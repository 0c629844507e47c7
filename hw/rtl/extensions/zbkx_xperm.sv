// Zbkx: each nibble or byte of rs2 chooses one of rs1, or zero if it is out of range.
// Combinational and stateless: no latency, whatever the operands.
module zbkx_xperm #(
  parameter logic Zbkx = 1'b1
) (
  input  logic [31:0] instruction,
  input  logic [31:0] rs1,
  input  logic [31:0] rs2,
  output logic        is_known,
  output logic [31:0] result
);
  // A byte is two nibbles, so both instructions use the same eight multiplexers.
  function automatic logic [31:0] permuted(input logic [31:0] entries, input logic [31:0] indices,
                                           input logic by_bytes);
    logic [2:0] index;
    logic       is_outside;
    for (int i = 0; i < 8; i++) begin
      index      = by_bytes ? {indices[i/2*8+:2], i % 2 == 1} : indices[4*i+:3];
      is_outside = by_bytes ? |indices[i/2*8+2+:6] : indices[4*i+3];
      permuted[4*i+:4] = is_outside ? 4'd0 : entries[{index, 2'd0}+:4];
    end
  endfunction

  assign is_known = Zbkx && (isa_pkg::is_binary(instruction, 7'h14, 3'd2) ||
                             isa_pkg::is_binary(instruction, 7'h14, 3'd4));

  always_comb begin
    result = 32'd0;
    if (is_known) result = permuted(rs1, rs2, instruction[14]);
  end
endmodule
