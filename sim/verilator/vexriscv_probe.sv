// Reads VexRiscv's write-back stage. The core traps misaligned accesses by itself.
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
  output logic        misaligned,
  output logic [31:0] address,
  output logic [31:0] store_data
);
  localparam logic [4:0] StackPointer = 5'd2;
  localparam logic [6:0] Load = 7'h03, Custom = 7'h0b, OpImmediate = 7'h13, Store = 7'h23, Op = 7'h33;

  logic [6:0] opcode;
  logic [4:0] rs1, rs2;

  assign instruction      = soc.VexRiscv.lastStageInstruction;
  assign opcode           = instruction[6:0];
  assign rs1              = instruction[19:15];
  assign rs2              = instruction[24:20];
  assign trapped          = 1'b0;  // an instruction that traps never fires in this stage
  assign retired          = soc.VexRiscv.lastStageIsFiring;
  assign pc               = soc.VexRiscv.lastStagePc;
  assign written_register = soc.VexRiscv.lastStageRegFileWrite_valid ?
                            soc.VexRiscv.lastStageRegFileWrite_payload_address : 5'd0;
  assign written_value    = soc.VexRiscv.lastStageRegFileWrite_payload_data;
  assign moves_stack      = written_register == StackPointer && rs1 == StackPointer &&
                            (opcode == OpImmediate || opcode == Op);
  assign custom           = opcode == Custom;
  assign custom_opcode    = {instruction[29:25], instruction[14:12]};
  assign loads            = opcode == Load;
  assign stores           = opcode == Store;
  assign misaligned       = 1'b0;
  assign address          = soc.VexRiscv.memory_to_writeBack_REGFILE_WRITE_DATA;
  assign store_data       = soc.VexRiscv.RegFilePlugin_regFile[rs2];
endmodule
