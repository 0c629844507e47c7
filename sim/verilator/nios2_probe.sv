// Follows each instruction through the core's Align stage, and shows it in its last cycle there.
// The core lets misaligned addresses pass, as a default Nios II/f does, so they are flagged here.
module cpu_probe (
  output logic        retired,
  output logic        trapped,
  output logic [31:0] pc,
  output logic [31:0] instruction,
  output logic [4:0]  written_register,
  output logic [31:0] written_value,
  output logic        moves_stack,
  output logic        custom,
  output logic [7:0]  custom_opcode,
  output logic        loads,
  output logic        stores,
  output logic [31:0] store_data,
  output logic        misaligned,
  output logic [31:0] address
);
  localparam logic [4:0] StackPointer = 5'd27;
  localparam logic [5:0] Custom = 6'h32;

  nios2_pkg::operation_t operation;
  logic commits, accesses, jumps, in_align_q;
  logic [1:0] alignment;
  logic [31:0] used_address;

  assign operation    = soc.nios2_core.m_operation;
  assign commits      = soc.nios2_core.m_commits;
  assign accesses     = operation.load || operation.store;
  assign jumps        = operation.jump_register || operation.exception_return ||
                        operation.break_return;
  assign used_address = jumps ? soc.nios2_core.m_a : soc.nios2_core.m_address;
  assign alignment    = jumps ? 2'b11 :
                        accesses ? {operation.size[1], |operation.size} : 2'b00;

  always_ff @(posedge soc.nios2_core.clk) begin
    if (!soc.nios2_core.stall) begin
      in_align_q  <= operation.valid;
      trapped     <= soc.nios2_core.m_traps;
      pc          <= soc.nios2_core.u_memory.next_pc_q - 32'd4;
      instruction <= soc.nios2_core.m_instruction;
      custom      <= commits && soc.nios2_core.m_instruction[5:0] == Custom;
      loads       <= commits && operation.load;
      stores      <= commits && operation.store;
      store_data  <= soc.nios2_core.m_b;
      misaligned  <= commits && (used_address[1:0] & alignment) != 2'b00;
      address     <= used_address;
    end
  end

  assign retired          = in_align_q && !soc.nios2_core.stall;
  assign written_register = soc.nios2_core.a_destination;
  assign written_value    = soc.nios2_core.a_result;
  assign custom_opcode    = instruction[13:6];
  assign moves_stack      = written_register == StackPointer &&
                            instruction[31:27] == StackPointer && !loads;
endmodule
