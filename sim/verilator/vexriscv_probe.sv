// Reads VexRiscv's write-back stage. The core traps misaligned accesses by itself.
module cpu_probe (
  output logic        rvfi_valid,
  output logic        rvfi_trap,
  output logic [31:0] rvfi_pc_rdata,
  output logic [31:0] rvfi_insn,
  output logic [31:0] rvfi_rs2_rdata,
  output logic [4:0]  rvfi_rd_addr,
  output logic [31:0] rvfi_rd_wdata,
  output logic [31:0] rvfi_mem_addr,
  output logic [3:0]  rvfi_mem_rmask,
  output logic [3:0]  rvfi_mem_wmask,

  output logic [31:0] enabled_lines,
  output logic        interrupts_on,
  output logic        moves_stack,
  output logic        custom,
  output logic [7:0]  custom_opcode,
  output logic        misaligned
);
  localparam logic [4:0] StackPointer = 5'd2;
  localparam logic [6:0] Load = 7'h03, OpImmediate = 7'h13, Store = 7'h23, Op = 7'h33;
  localparam logic [6:0] Custom0 = 7'h0b, Custom1 = 7'h2b, Custom2 = 7'h5b, Custom3 = 7'h7b;

  logic [6:0] opcode;
  logic [4:0] rs1, rs2;
  logic [3:0] byte_mask;

  assign opcode    = rvfi_insn[6:0];
  assign rs1       = rvfi_insn[19:15];
  assign rs2       = rvfi_insn[24:20];
  assign byte_mask = {{2{rvfi_insn[13]}}, |rvfi_insn[13:12], 1'b1};

  assign rvfi_valid     = soc.VexRiscv.lastStageIsFiring;
  assign rvfi_trap      = 1'b0;  // an instruction that traps never fires in this stage
  assign rvfi_pc_rdata  = soc.VexRiscv.lastStagePc;
  assign rvfi_insn      = soc.VexRiscv.lastStageInstruction;
  assign rvfi_rs2_rdata = soc.VexRiscv.RegFilePlugin_regFile[rs2];
  assign rvfi_rd_addr   = soc.VexRiscv.lastStageRegFileWrite_valid ?
                          soc.VexRiscv.lastStageRegFileWrite_payload_address : 5'd0;
  assign rvfi_rd_wdata  = soc.VexRiscv.lastStageRegFileWrite_payload_data;
  assign rvfi_mem_addr  = soc.VexRiscv.memory_to_writeBack_REGFILE_WRITE_DATA;
  assign rvfi_mem_rmask = opcode == Load ? byte_mask : 4'd0;
  assign rvfi_mem_wmask = opcode == Store ? byte_mask : 4'd0;

  // The generator leaves the mask of the external interrupts without a name of its own.
  assign enabled_lines = soc.VexRiscv._zz_CsrPlugin_csrMapping_readDataInit;
  assign interrupts_on = soc.VexRiscv.CsrPlugin_mstatus_MIE;
  assign moves_stack   = rvfi_rd_addr == StackPointer && rs1 == StackPointer &&
                         (opcode == OpImmediate || opcode == Op);
  assign custom        = opcode == Custom0 || opcode == Custom1 || opcode == Custom2 ||
                         opcode == Custom3;
  assign custom_opcode = {rvfi_insn[29:25], rvfi_insn[14:12]};
  assign misaligned    = 1'b0;
endmodule
