// The control registers of a core with no MMU, MPU or shadow registers, and its interrupt logic.
module nios2_control_registers (
  input  logic        clk_i,
  input  logic        reset_i,
  input  logic [31:0] irq_i,          // level-sensitive
  output logic        interrupted_o,  // an enabled interrupt is pending

  input  logic [4:0]  number_i,       // of the register to read or write
  output logic [31:0] read_data_o,
  input  logic        write_i,
  input  logic [31:0] write_data_i,

  input  logic        enter_exception_i,
  input  logic [2:0]  cause_i,        // with enter_exception
  input  logic        leave_exception_i,
  input  logic        enter_break_i,
  input  logic        leave_break_i
);
  localparam logic [4:0] Status = 5'd0, Estatus = 5'd1, Bstatus = 5'd2;
  localparam logic [4:0] Ienable = 5'd3, Ipending = 5'd4, Exception = 5'd7;

  // Of each status register, only the interrupt enable exists.
  logic        status_q, estatus_q, bstatus_q;
  logic [31:0] ienable_q, ipending_q;
  logic [2:0]  cause_q;

  assign interrupted_o = status_q && ipending_q != 32'd0;

  always_comb begin
    case (number_i)
      Status:    read_data_o = {31'd0, status_q};
      Estatus:   read_data_o = {31'd0, estatus_q};
      Bstatus:   read_data_o = {31'd0, bstatus_q};
      Ienable:   read_data_o = ienable_q;
      Ipending:  read_data_o = ipending_q;
      Exception: read_data_o = {27'd0, cause_q, 2'b00};
      default:   read_data_o = 32'd0;
    endcase
  end

  always_ff @(posedge clk_i) begin
    ipending_q <= irq_i & ienable_q;
    if (reset_i) begin
      status_q  <= 1'b0;
      estatus_q <= 1'b0;
      bstatus_q <= 1'b0;
      ienable_q <= 32'd0;
      cause_q   <= 3'd0;
    end else if (enter_exception_i) begin
      status_q  <= 1'b0;
      estatus_q <= status_q;
      cause_q   <= cause_i;
    end else if (enter_break_i) begin
      status_q  <= 1'b0;
      bstatus_q <= status_q;
    end else if (leave_exception_i) begin
      status_q <= estatus_q;
    end else if (leave_break_i) begin
      status_q <= bstatus_q;
    end else if (write_i) begin
      if (number_i == Status) status_q <= write_data_i[0];
      if (number_i == Estatus) estatus_q <= write_data_i[0];
      if (number_i == Bstatus) bstatus_q <= write_data_i[0];
      if (number_i == Ienable) ienable_q <= write_data_i;
    end
  end
endmodule
