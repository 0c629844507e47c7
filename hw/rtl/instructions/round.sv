// A quarter of one of Fantomas' layers. Combinational and stateless, whatever the operands.
//
// A state is four registers. Each holds the low or the high bytes of words 0 to 3 or of words 4 to
// 7, in the order 0, 2, 1, 3. Every operation maps two registers to two: n[0] picks the result,
// and n[1] the inverse.
//
//   n[3:2]  operation  dataa, datab
//   0       transpose  64 bits of a block in memory order, or their low and high bytes
//   1       S-boxes    the same byte of words 0 to 3 and of words 4 to 7
//   2       L-boxes    the low and the high bytes of four words
//   3       reserved, and gives 0
module round (
  input  logic [31:0] dataa,
  input  logic [31:0] datab,
  input  logic [3:0]  n,
  output logic [31:0] result
);
  typedef enum logic [1:0] {Transpose, SBoxes, LBoxes} operation_e;

  // Its own inverse.
  function automatic logic [63:0] transpose(input logic [31:0] a, input logic [31:0] b);
    transpose = {b[31:24], a[31:24], b[15:8], a[15:8], b[23:16], a[23:16], b[7:0], a[7:0]};
  endfunction

  // The package's boxes take 16 columns, of which these use the low eight.
  function automatic logic [63:0] widen(input logic [31:0] bytes);
    widen = {8'd0, bytes[31:24], 8'd0, bytes[15:8], 8'd0, bytes[23:16], 8'd0, bytes[7:0]};
  endfunction

  function automatic logic [31:0] narrow(input logic [63:0] words);
    for (int i = 0; i < 4; i++) narrow[8*i+:8] = words[32*(i%2)+16*(i/2)+:8];
  endfunction

  function automatic logic [63:0] s_boxes(input logic [31:0] a, input logic [31:0] b);
    logic [79:0] five;
    logic [47:0] three;
    {three, five} = {widen(b), widen(a)};
    five  = fantomas_pkg::five_bit_box(five) ^ {32'hffff_ffff, three};
    three = fantomas_pkg::three_bit_box(three) ^ five[47:0];
    five  = fantomas_pkg::five_bit_box(five);
    s_boxes = {narrow({three, five[79:64]}), narrow(five[63:0])};
  endfunction

  function automatic logic [63:0] s_boxes_inverse(input logic [31:0] a, input logic [31:0] b);
    logic [79:0] five;
    logic [47:0] three;
    {three, five} = {widen(b), widen(a)};
    five  = fantomas_pkg::five_bit_box_inverse(five);
    three = fantomas_pkg::three_bit_box(three ^ five[47:0]);
    five  = fantomas_pkg::five_bit_box_inverse(five ^ {32'hffff_ffff, three});
    s_boxes_inverse = {narrow({three, five[79:64]}), narrow(five[63:0])};
  endfunction

  function automatic logic [63:0] l_boxes(input logic inverse, input logic [31:0] low,
                                          input logic [31:0] high);
    logic [15:0] word;
    for (int i = 0; i < 4; i++) begin
      word = fantomas_pkg::l_box_or_inverse(inverse, {high[8*i+:8], low[8*i+:8]});
      l_boxes[8*i+:8]    = word[7:0];
      l_boxes[32+8*i+:8] = word[15:8];
    end
  endfunction

  function automatic logic [31:0] pick(input logic second, input logic [63:0] both);
    pick = second ? both[63:32] : both[31:0];
  endfunction

  // One branch for each operation, so that a simulator computes only that one.
  always_comb begin
    case (n[3:2])
      Transpose: result = pick(n[0], transpose(dataa, datab));
      SBoxes: begin
        if (n[1]) result = pick(n[0], s_boxes_inverse(dataa, datab));
        else result = pick(n[0], s_boxes(dataa, datab));
      end
      LBoxes:    result = pick(n[0], l_boxes(n[1], dataa, datab));
      default:   result = 32'd0;
    endcase
  end
endmodule
