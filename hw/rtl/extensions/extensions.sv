// RISC-V's ratified extensions for bit manipulation and scalar cryptography, on RV32, as one ALU.
//
// `result` is zero unless the instruction `is_known`, here and in each part.
// Combinational and stateless: no latency, whatever the operands.
module extensions #(
  parameter int Chosen = 127  // from bit 0: Zbb, Zbkb, Zbkc, Zbkx, Zknd, Zkne, Zknh
) (
  input  logic [31:0] instruction,
  input  logic [31:0] rs1,
  input  logic [31:0] rs2,
  output logic        is_known,
  output logic [31:0] result
);
  logic [4:0]  known;
  logic [31:0] from_bits, from_clmul, from_xperm, from_aes, from_sha;

  zb_bits #(.Zbb(Chosen[0]), .Zbkb(Chosen[1])) u_bits (.is_known(known[0]), .result(from_bits), .*);
  zbkc_clmul #(.Zbkc(Chosen[2])) u_clmul (.is_known(known[1]), .result(from_clmul), .*);
  zbkx_xperm #(.Zbkx(Chosen[3])) u_xperm (.is_known(known[2]), .result(from_xperm), .*);
  zkn_aes #(.Zknd(Chosen[4]), .Zkne(Chosen[5])) u_aes (.is_known(known[3]), .result(from_aes), .*);
  zknh_sha2 #(.Zknh(Chosen[6])) u_sha (.is_known(known[4]), .result(from_sha), .*);

  assign is_known = |known;
  assign result   = from_bits | from_clmul | from_xperm | from_aes | from_sha;
endmodule
