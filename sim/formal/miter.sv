// Two copies of a unit, driven as a CPU drives them, for a model checker to tell apart.
//
// The solver chooses every input in every cycle. Both copies get the same instructions at the same
// times. A run that starts an instruction during another, or with no such `n`, shows nothing.
module miter #(
  parameter int Opcodes = 1,
  parameter int Faults = 0  // 0 compares `done` for different operands; else `result` for the same
) (
  input  logic            clk,
  input  logic            start,
  input  logic            idle_clk_en,  // a Nios II lowers clk_en between instructions
  input  logic [9:0]      n,            // as wide as a CFU's function ID
  input  logic [63:0]     operands,
  input  logic [63:0]     other_operands,
  input  logic [7:0]      fault,        // which one the second copy has; read during reset
  output logic [Faults:0] differ        // bit 0 for `done`, and then a bit for each fault
);
  logic         reset_q = 1'b1, legal_q = 1'b1, busy_q = 1'b0;
  logic [7:0]   fault_q;
  logic [9:0]   held_n;
  logic [137:0] instruction_q;
  logic [63:0]  first_operands, second_operands;
  logic [31:0]  first_result, second_result;
  logic         first_done, second_done, active, legal;

  assign {held_n, first_operands, second_operands} =
      busy_q ? instruction_q : {n, operands, Faults == 0 ? other_operands : operands};
  assign active = start || busy_q;
  assign legal  = legal_q && !(start && (reset_q || busy_q || n >= Opcodes));

  always_ff @(posedge clk) begin
    reset_q       <= 1'b0;
    legal_q       <= legal;
    busy_q        <= active && !first_done;
    instruction_q <= {held_n, first_operands, second_operands};
    if (reset_q) fault_q <= fault;
  end

  first u_first (
    .clk, .reset(reset_q), .clk_en(active || idle_clk_en), .start, .n(held_n),
    .dataa(first_operands[31:0]), .datab(first_operands[63:32]),
    .result(first_result), .done(first_done), .fault(8'd0)
  );
  second u_second (
    .clk, .reset(reset_q), .clk_en(active || idle_clk_en), .start, .n(held_n),
    .dataa(second_operands[31:0]), .datab(second_operands[63:32]),
    .result(second_result), .done(second_done), .fault(fault_q)
  );

  // The copies are alike, so if they can differ at all, the first can be the early one.
  assign differ[0] = legal && active && first_done && !second_done;
  for (genvar i = 1; i <= Faults; i++) begin : g_fault
    assign differ[i] = legal && active && first_done && fault_q == i &&
                       (!second_done || first_result != second_result);
  end
endmodule
