// Drives one unit as a Nios II drives the only unit that it has: `clk_en` is high only during the
// unit's own instructions, and at least one idle cycle parts them. Some units count on that.
// It delays only a `start` that comes right after a `done`, by one cycle, whatever the data.
module instruction_pacer (
  input  logic clk,
  input  logic reset,

  input  logic start,
  output logic done,

  output logic unit_clk_en,
  output logic unit_start,
  input  logic unit_done
);
  logic resting_q, delayed_q, running_q;

  assign unit_start  = (start && !resting_q) || delayed_q;
  assign unit_clk_en = unit_start || running_q;
  assign done        = unit_clk_en && unit_done;

  always_ff @(posedge clk) begin
    resting_q <= !reset && done;
    delayed_q <= !reset && start && resting_q;
    running_q <= !reset && unit_clk_en && !unit_done;
  end
endmodule
