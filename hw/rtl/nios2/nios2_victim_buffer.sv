// Holds an evicted dirty line: copies it out of the cache in eight cycles, one step ahead of the
// fill that replaces it, then writes it to memory while the pipeline goes on.
module nios2_victim_buffer (
  input  logic        clk_i,
  input  logic        reset_i,

  input  logic        evict_i,         // the cache gives up evicted_line
  input  logic [30:5] evicted_line_i,
  output logic        copying_o,       // the cache's read port is wanted for `copied_word`
  output logic [2:0]  copied_word_o,
  input  logic [31:0] cache_word_i,
  input  logic        release_line_i,  // the fill is over
  output logic        holds_line_o,    // from `evict` until `release_line`

  output logic        draining_o,      // the line is being written to memory
  output logic [30:2] drain_address_o,
  output logic [31:0] drain_word_o,
  input  logic        drain_ack_i      // memory took drain_word
);
  logic        holds_line_q;
  logic        draining_q;
  logic [30:2] drain_address_q;

  logic        arriving_q;
  logic [2:0]  arriving_word_q, drained_word;
  logic [3:0]  requested_q;
  logic [30:5] line_q;

  // A line waits until the one before it has drained.
  assign copying_o     = holds_line_q && !draining_q && !requested_q[3];
  assign copied_word_o = requested_q[2:0];
  assign drained_word  = drain_address_q[4:2] + {2'b00, draining_q && drain_ack_i};

  nios2_ram #(
    .Words(8)
  ) u_words (
    .clk_i          (clk_i),
    .write_i        (arriving_q),
    .write_address_i(arriving_word_q),
    .write_data_i   (cache_word_i),
    .read_address_i (drained_word),
    .read_data_o    (drain_word_o)
  );

  always_ff @(posedge clk_i) begin
    arriving_q           <= copying_o;
    arriving_word_q      <= copied_word_o;
    drain_address_q[4:2] <= drained_word;
    if (copying_o) requested_q <= requested_q + 4'd1;
    if (drain_ack_i && drain_address_q[4:2] == 3'd7) draining_q <= 1'b0;

    if (evict_i) begin
      holds_line_q <= 1'b1;
      line_q       <= evicted_line_i;
      requested_q  <= 4'd0;
    end else if (release_line_i && holds_line_q) begin
      holds_line_q          <= 1'b0;
      draining_q            <= 1'b1;
      drain_address_q[30:5] <= line_q;
    end

    if (reset_i) begin
      holds_line_q         <= 1'b0;
      draining_q           <= 1'b0;
      drain_address_q[4:2] <= 3'd0;
    end
  end

  assign holds_line_o    = holds_line_q;
  assign draining_o      = draining_q;
  assign drain_address_o = drain_address_q;
endmodule
