// Whole Fantomas blocks, a round per cycle, while the CPU loads and stores. A block takes 13 cycles.
//
//   n       does
//   0-3     exchange: gives word n of `out` XOR datab; word n of `in` becomes dataa, except in CTR
//   4-7     word n - 4 of `in` becomes dataa
//   8, 9    the key's low 64 bits become {datab, dataa}; then its high 64 bits
//   10      wipes everything
//   12-15   begins a message: encrypt, decrypt, CBC encrypt, CTR
//
// Exchange 0, if the exchange before it was 3 or a message has just begun, first advances the
// pipeline: it waits for the block under way, moves that to `out`, and starts on `in`. Only that
// wait, at most 11 cycles, delays `done`, and it depends on no operand. Repeating an instruction
// changes nothing. No instruction gives the key or an unfinished block.
module engine (
  input  logic        clk,
  input  logic        clk_en,
  input  logic        reset,
  input  logic        start,
  input  logic [3:0]  n,
  input  logic [31:0] dataa,
  input  logic [31:0] datab,
  output logic [31:0] result,
  output logic        done
);
  localparam logic [1:0] Exchange = 2'd0, Load = 2'd1, Begin = 2'd3;
  localparam logic [3:0] KeyLow = 4'd8, KeyHigh = 4'd9, Wipe = 4'd10;
  localparam logic [1:0] Decrypt = 2'd1, Chain = 2'd2, Count = 2'd3;
  localparam logic [3:0] Rounds = 4'd12;

  function automatic logic [127:0] forward_round(input logic [127:0] state);
    logic [79:0] low;
    logic [47:0] high;
    logic [127:0] boxed;
    low   = fantomas_pkg::five_bit_box(state[79:0]) ^ {32'hffff_ffff, state[127:80]};
    high  = fantomas_pkg::three_bit_box(state[127:80]) ^ low[47:0];
    boxed = {high, fantomas_pkg::five_bit_box(low)};
    for (int i = 0; i < 8; i++) forward_round[16*i+:16] = fantomas_pkg::l_box(boxed[16*i+:16]);
  endfunction

  function automatic logic [127:0] inverse_round(input logic [127:0] state);
    logic [79:0] low;
    logic [47:0] high;
    logic [127:0] boxed;
    for (int i = 0; i < 8; i++) boxed[16*i+:16] = fantomas_pkg::l_box_inverse(state[16*i+:16]);
    low           = fantomas_pkg::five_bit_box_inverse(boxed[79:0]);
    high          = fantomas_pkg::three_bit_box(boxed[127:80] ^ low[47:0]);
    inverse_round = {high, fantomas_pkg::five_bit_box_inverse(low ^ {32'hffff_ffff, high})};
  endfunction

  function automatic logic [31:0] swap_bytes(input logic [31:0] word);
    swap_bytes = {word[7:0], word[15:8], word[23:16], word[31:24]};
  endfunction

  // What the coming clock edge does.
  typedef enum logic [2:0] {
    Resting,
    Rounding,    // one round of the block under way
    Advancing,   // the finished block moves to `out`, and `in` starts
    Restarting,  // a new key or message drops the blocks
    Wiping
  } step_e;

  step_e        step;
  logic [127:0] key_q, in_q, state_q, out_q;
  logic [3:0]   rounds_left_q, round_number;
  logic [1:0]   mode_q, word;
  logic         waiting_q, armed_q, half_keyed_q;
  logic         running, exchanges, advances, wipes, keys_low, keys_high, begins, writes;

  // A Nios II lowers clk_en between instructions, which is when this unit does its work.
  logic unused_clk_en;
  assign unused_clk_en = clk_en;

  assign word      = n[1:0];
  assign running   = rounds_left_q != 4'd0;
  assign done      = (start || waiting_q) && !(n == 4'd0 && armed_q && running);
  assign exchanges = done && n[3:2] == Exchange;
  assign advances  = exchanges && word == 2'd0 && armed_q;
  assign wipes     = reset || (done && n == Wipe);
  assign keys_low  = done && n == KeyLow;
  assign begins    = done && n[3:2] == Begin;
  assign writes    = done && (n[3:2] == Load || (n[3:2] == Exchange && mode_q != Count));

  // Half a key cannot be replaced alone: that would let software search for the other half.
  assign keys_high = done && n == KeyHigh && half_keyed_q;

  // Each step adds the key and a constant last, so encryption adds the next round's constant.
  always_comb begin
    if (mode_q == Decrypt) round_number = rounds_left_q;
    else if (!running) round_number = 4'd1;
    else round_number = rounds_left_q == 4'd1 ? 4'd0 : Rounds + 4'd2 - rounds_left_q;

    if (!exchanges) result = 32'd0;
    else result = datab ^ (advances ? state_q[31:0] : out_q[32*word+:32]);
  end

  always_comb begin
    if (wipes) step = Wiping;
    else if (keys_low || keys_high || begins) step = Restarting;
    else if (advances) step = Advancing;
    else if (running) step = Rounding;
    else step = Resting;
  end

  // The round is computed inside the condition, so that a simulator skips it while idle.
  always_ff @(posedge clk) begin : block_state
    logic [127:0] next;
    if (step == Wiping || step == Restarting) begin
      state_q <= '0;
    end else if (step != Resting) begin
      if (!running) next = mode_q == Chain ? in_q ^ state_q : in_q;
      else if (mode_q == Decrypt) next = inverse_round(state_q);
      else next = forward_round(state_q);
      state_q <= next ^ key_q ^ {112'd0, fantomas_pkg::l_box({12'd0, round_number})};
    end
  end

  always_ff @(posedge clk) begin : pipeline
    waiting_q <= !reset && (start || waiting_q) && !done;
    case (step)
      Wiping, Restarting: begin
        rounds_left_q <= 4'd0;
        out_q         <= '0;
        armed_q       <= 1'b1;
      end
      Advancing: begin
        rounds_left_q <= Rounds;
        out_q         <= state_q;
        armed_q       <= 1'b0;
      end
      default: begin
        if (running) rounds_left_q <= rounds_left_q - 4'd1;
        if (exchanges) armed_q <= word == 2'd3;
      end
    endcase
  end

  always_ff @(posedge clk) begin : key_and_mode
    if (step == Wiping) begin
      key_q        <= '0;
      mode_q       <= 2'd0;
      half_keyed_q <= 1'b0;
    end else if (step == Restarting) begin
      half_keyed_q <= keys_low;
      if (keys_low) key_q <= {64'd0, datab, dataa};
      else if (keys_high) key_q[127:64] <= {datab, dataa};
      else mode_q <= word;
    end
  end

  always_ff @(posedge clk) begin : next_block
    if (step == Wiping) begin
      in_q <= '0;
    end else if (step == Advancing && mode_q == Count) begin
      in_q[127:96] <= swap_bytes(swap_bytes(in_q[127:96]) + 32'd1);
    end else if (writes) begin
      for (int i = 0; i < 4; i++) begin
        if (word == i[1:0]) in_q[32*i+:32] <= dataa;
      end
    end
  end

`ifndef SYNTHESIS
  // synthesis translate_off
  logic [67:0] instruction_q;

  always_ff @(posedge clk) begin : handshake_check
    instruction_q <= {n, dataa, datab};
    if (!reset && waiting_q) begin
      assert (!start && {n, dataa, datab} == instruction_q)
      else $error("the instruction changed before done");
    end
  end
  // synthesis translate_on
`endif
endmodule
