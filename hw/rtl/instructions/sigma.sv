// Ascon's linear layer (NIST SP 800-232), on half of a 64-bit lane.
//
// The result is the low half of x ^ (x >>> r) ^ (x >>> s), where x is {datab, dataa}. Swapping the
// operands gives the high half. n[2:0] is the lane, which sets r and s; 5 to 7 act as 4. n[3]
// inverts the result, which spares the S-box in software its NOTs.
// Combinational and stateless: no latency, whatever the operands.
module sigma (
  input  logic [31:0] dataa,
  input  logic [31:0] datab,
  input  logic [3:0]  n,
  output logic [31:0] result
);
  // Any rotation's low half is a slice of this.
  logic [92:1] ring;
  assign ring = {dataa[28:0], datab, dataa[31:1]};

  logic [31:0] rotations;
  always_comb begin
    case (n[2:0])
      3'd0:    rotations = ring[19+:32] ^ ring[28+:32];
      3'd1:    rotations = ring[61+:32] ^ ring[39+:32];
      3'd2:    rotations = ring[1+:32] ^ ring[6+:32];
      3'd3:    rotations = ring[10+:32] ^ ring[17+:32];
      default: rotations = ring[7+:32] ^ ring[41+:32];
    endcase
  end

  assign result = dataa ^ rotations ^ {32{n[3]}};
endmodule
