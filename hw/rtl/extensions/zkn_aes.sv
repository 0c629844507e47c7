// Zkne and Zknd: one byte of rs2 goes through AES' S-box, and in a middle round through its share
// of MixColumns, and is added to the column in rs1.
//
// The S-boxes are tables (FIPS 197), which suit LUTs and are shallower than a tower field.
// Combinational and stateless: no latency, whatever the operands.
module zkn_aes #(
  parameter logic Zknd = 1'b1,
  parameter logic Zkne = 1'b1
) (
  input  logic [31:0] instruction,
  input  logic [31:0] rs1,
  input  logic [31:0] rs2,
  output logic        is_known,
  output logic [31:0] result
);
  // Entry 0 is on the left.
  logic [2047:0] s_box, inverse_s_box;
  assign s_box = {
    128'h637c777bf26b6fc53001672bfed7ab76, 128'hca82c97dfa5947f0add4a2af9ca472c0,
    128'hb7fd9326363ff7cc34a5e5f171d83115, 128'h04c723c31896059a071280e2eb27b275,
    128'h09832c1a1b6e5aa0523bd6b329e32f84, 128'h53d100ed20fcb15b6acbbe394a4c58cf,
    128'hd0efaafb434d338545f9027f503c9fa8, 128'h51a3408f929d38f5bcb6da2110fff3d2,
    128'hcd0c13ec5f974417c4a77e3d645d1973, 128'h60814fdc222a908846eeb814de5e0bdb,
    128'he0323a0a4906245cc2d3ac629195e479, 128'he7c8376d8dd54ea96c56f4ea657aae08,
    128'hba78252e1ca6b4c6e8dd741f4bbd8b8a, 128'h703eb5664803f60e613557b986c11d9e,
    128'he1f8981169d98e949b1e87e9ce5528df, 128'h8ca1890dbfe6426841992d0fb054bb16
  };
  assign inverse_s_box = {
    128'h52096ad53036a538bf40a39e81f3d7fb, 128'h7ce339829b2fff87348e4344c4dee9cb,
    128'h547b9432a6c2233dee4c950b42fac34e, 128'h082ea16628d924b2765ba2496d8bd125,
    128'h72f8f66486689816d4a45ccc5d65b692, 128'h6c704850fdedb9da5e154657a78d9d84,
    128'h90d8ab008cbcd30af7e45805b8b34506, 128'hd02c1e8fca3f0f02c1afbd0301138a6b,
    128'h3a9111414f67dcea97f2cfcef0b4e673, 128'h96ac7422e7ad3585e2f937e81c75df6e,
    128'h47f11a711d29c5896fb7620eaa18be1b, 128'hfc563e4bc6d279209adbc0fe78cd5af4,
    128'h1fdda8338807c731b11210592780ec5f, 128'h60517fa919b54a0d2de57a9f93c99cef,
    128'ha0e03b4dae2af5b0c8ebbb3c83539961, 128'h172b047eba77d626e169146355210c7d
  };

  function automatic logic [7:0] doubled(input logic [7:0] x);
    doubled = {x[6:0], 1'b0} ^ (8'h1b & {8{x[7]}});
  endfunction

  logic        decrypts, mixes;
  logic [1:0]  lane;
  logic [7:0]  index, x1, x2, x4, x8;
  logic [31:0] column;

  assign lane     = instruction[31:30];
  assign mixes    = instruction[26];
  assign decrypts = Zknd && (!Zkne || instruction[27]);
  assign is_known = (Zknd || Zkne) &&
                    isa_pkg::is_binary(instruction, {lane, 2'b10, decrypts, mixes, 1'b1}, 3'd0);

  assign index = ~rs2[{lane, 3'd0}+:8];
  assign x1    = decrypts ? inverse_s_box[{index, 3'd0}+:8] : s_box[{index, 3'd0}+:8];
  assign x2    = doubled(x1);
  assign x4    = doubled(x2);
  assign x8    = doubled(x4);

  always_comb begin
    if (!mixes) column = {24'd0, x1};
    else if (decrypts) column = {x8 ^ x2 ^ x1, x8 ^ x4 ^ x1, x8 ^ x1, x8 ^ x4 ^ x2};
    else column = {x2 ^ x1, x1, x1, x2};
    if (lane[0]) column = {column[23:0], column[31:24]};
    if (lane[1]) column = {column[15:0], column[31:16]};
  end

  assign result = is_known ? rs1 ^ column : 32'd0;
endmodule
