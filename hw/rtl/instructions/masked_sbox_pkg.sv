// Fantomas' S-layer on one share, cut into steps of one layer of ANDs each. A step gives its
// linear part, and in some words also products(left_factors(x), right_factors(x)).
//
// The five-bit box is Open then Close, and its inverse is Undo, Restore and Open. Down adds words
// 5-7 to 0-2 and complements 3 and 4; Up adds words 0-2 to 5-7 and does the three-bit box.
//
// A product across the shares has its left factor from the share that it joins, and its right
// factor from the other. A glitch can show all that such logic reads, in any step. So over all
// steps together, a word's left and right factors come from different words:
//
//   word   left factors from   right factors from
//   0      1, 2                3
//   1      1, 4                2, 3, 7
//   2      0                   1
//   3      0                   4
//   5      6, 1                7, 2
//   6      7, 2                5, 0
//   7      5, 0                6, 1
package masked_sbox_pkg;
  // The linear parts; Open has none. `ones` is this share of a word of ones.
  function automatic logic [127:0] close(input logic [127:0] x);
    close = x ^ {48'd0, x[31:16] ^ x[47:32], 16'd0, x[63:48], x[15:0], 16'd0};
  endfunction

  function automatic logic [127:0] undo(input logic [127:0] x);
    undo = x ^ {80'd0, x[63:48], x[15:0], 16'd0};
  endfunction

  function automatic logic [127:0] restore(input logic [127:0] x);
    restore = x ^ {48'd0, x[31:16], 32'd0, x[47:32], 16'd0};
  endfunction

  function automatic logic [127:0] down(input logic [127:0] x, input logic [15:0] ones);
    down = x ^ {48'd0, ones, ones, x[127:80]};
  endfunction

  function automatic logic [127:0] up(input logic [127:0] x);
    up = x ^ {x[47:0], 80'd0};
  endfunction

  // Word 4 gains no product, so its place holds a second pair of factors for word 1.
  // `after_down` is for an Undo in the same step as a Down.
  function automatic logic [127:0] left_factors(input logic decrypting, input logic after_down,
                                                input logic [127:0] x, input logic [15:0] ones);
    logic [15:0] x0, x1, x2, unused_x3, x4, a, b, c;
    {x4, unused_x3, x2, x1, x0} = x[79:0];
    {c, b, a} = decrypting ? x[127:80] ^ {x2, x1, x0} : x[127:80];
    left_factors = {
      a ^ ones, c ^ ones, b ^ ones, after_down ? x4 ^ ones : x4,
      x0, x0, x1, decrypting ? x1 : x1 ^ x2
    };
  endfunction

  function automatic logic [127:0] right_factors(input logic decrypting, input logic after_down,
                                                 input logic [127:0] x);
    logic [15:0] x0, x1, x2, x3, x4, a, b, c;
    {x4, x3, x2, x1, x0} = x[79:0];
    {c, b, a} = decrypting ? x[127:80] ^ {x2, x1, x0} : x[127:80];
    right_factors = {
      b, a, c, x2 ^ (!decrypting ? x3 : after_down ? x[127:112] : 16'd0),
      x4, x1, decrypting ? 16'd0 : x2, x3
    };
  endfunction

  function automatic logic [127:0] products(input logic [127:0] left, input logic [127:0] right);
    logic [127:0] both;
    both     = left & right;
    products = {both[127:80], 16'd0, both[63:32], both[31:16] ^ both[79:64], both[15:0]};
  endfunction

  function automatic logic [127:0] whole_words(input logic [7:0] words);
    for (int i = 0; i < 8; i++) whole_words[16*i+:16] = {16{words[i]}};
  endfunction

  // Five masks serve the eight words: 5, 6 and 7 have those of 0, 1 and 4. No step changes both
  // words of such a pair, and neither is a factor of the other's product.
  function automatic logic [127:0] masks_by_word(input logic [79:0] masks);
    masks_by_word = {masks[79:64], masks[31:0], masks};
  endfunction
endpackage
