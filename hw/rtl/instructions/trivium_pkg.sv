// Trivium's state update (De Canniere and Preneel), as a source of masks. Its bit s_i is bit
// 288 - i of a state. The all-zero state stays zero and gives zeros.
package trivium_pkg;
  // Gives {64 output bits, the state after them}. No tap is closer than 66 bits to its register's
  // input, so these steps do not depend on each other.
  function automatic logic [351:0] advance(input logic [287:0] state);
    logic [92:0] a;
    logic [83:0] b;
    logic [110:0] c;
    logic [63:0] from_a, from_b, from_c, bits;
    {a, b, c} = state;
    from_a    = a[0+:64] ^ a[27+:64];
    from_b    = b[0+:64] ^ b[15+:64];
    from_c    = c[0+:64] ^ c[45+:64];
    bits      = from_a ^ from_b ^ from_c;
    from_a    = from_a ^ (a[1+:64] & a[2+:64]) ^ b[6+:64];
    from_b    = from_b ^ (b[1+:64] & b[2+:64]) ^ c[24+:64];
    from_c    = from_c ^ (c[1+:64] & c[2+:64]) ^ a[24+:64];
    advance   = {bits, from_c, a[92:64], from_a, b[83:64], from_b, c[110:64]};
  endfunction
endpackage
