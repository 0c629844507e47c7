// RISC-V's ratified extensions for bit manipulation and scalar cryptography, on RV32, as one ALU.
//
// `result` is zero unless the instruction `is_known`, here and in each part.
// Combinational and stateless: no latency, whatever the operands.
module extensions #(
  parameter int Chosen = 127  // a bit for each
) (
  input  logic [31:0] instruction,
  input  logic [31:0] rs1,
  input  logic [31:0] rs2,
  output logic        is_known,
  output logic [31:0] result
);
  localparam logic Zbb  = (Chosen & 1) != 0;
  localparam logic Zbkb = (Chosen & 2) != 0;
  localparam logic Zbkc = (Chosen & 4) != 0;
  localparam logic Zbkx = (Chosen & 8) != 0;
  localparam logic Zknd = (Chosen & 16) != 0;
  localparam logic Zkne = (Chosen & 32) != 0;
  localparam logic Zknh = (Chosen & 64) != 0;

  logic [4:0]  known;
  logic [31:0] from_bits, from_clmul, from_xperm, from_aes, from_sha;

  zb_bits #(.Zbb(Zbb), .Zbkb(Zbkb)) u_bits (.is_known(known[0]), .result(from_bits), .*);
  zbkc_clmul #(.Zbkc(Zbkc)) u_clmul (.is_known(known[1]), .result(from_clmul), .*);
  zbkx_xperm #(.Zbkx(Zbkx)) u_xperm (.is_known(known[2]), .result(from_xperm), .*);
  zkn_aes #(.Zknd(Zknd), .Zkne(Zkne)) u_aes (.is_known(known[3]), .result(from_aes), .*);
  zknh_sha2 #(.Zknh(Zknh)) u_sha (.is_known(known[4]), .result(from_sha), .*);

  assign is_known = |known;
  assign result   = from_bits | from_clmul | from_xperm | from_aes | from_sha;
endmodule
