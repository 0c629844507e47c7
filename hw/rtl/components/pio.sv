// Parallel input and output, with the register map and the parameters of Intel's PIO core.
// Read latency 1, no wait states. Inputs are sampled once, so they show a cycle late.
module pio #(
  parameter int          Width = 8,
  parameter logic [63:0] Direction = "Output",  // or Input, InOut (two ports), Bidir (one)
  parameter logic [31:0] ResetValue = 32'd0,
  parameter int          BitModifyingOutReg = 0,
  parameter int          CaptureEdge = 0,
  parameter logic [63:0] EdgeType = "RISING",   // or FALLING, ANY
  parameter int          BitClearingEdgeCapReg = 0,
  parameter int          GenerateIRQ = 0,
  parameter logic [63:0] IrqType = "LEVEL"      // or EDGE
) (
  input  logic        clk,
  input  logic        reset,
  input  logic [2:0]  address,
  input  logic        read,
  input  logic        write,
  input  logic [31:0] writedata,
  output logic [31:0] readdata,
  output logic        irq,
  input  logic [31:0] in_port,
  output logic [31:0] out_port  // a bidirectional pin that is not driven shows 0
);
  localparam logic [2:0] Data = 3'd0;
  localparam logic [2:0] Driven = 3'd1;
  localparam logic [2:0] InterruptMask = 3'd2;
  localparam logic [2:0] EdgeCapture = 3'd3;
  localparam logic [2:0] OutSet = 3'd4;
  localparam logic [2:0] OutClear = 3'd5;

  localparam logic [31:0] Pins = 32'hffff_ffff >> (32 - Width);
  localparam logic [31:0] Inputs = Direction == "Output" ? 32'd0 : Pins;
  localparam logic [31:0] Outputs = Direction == "Input" ? 32'd0 : Pins;
  localparam logic [31:0] SharedPins = Direction == "Bidir" ? Pins : 32'd0;

  logic [31:0] out_q, driven_q, in_q, earlier_in_q, mask_q, captured_q, edges;

  assign out_port = out_q & (driven_q | ~SharedPins);
  assign irq      = |(mask_q & (IrqType == "EDGE" ? captured_q : in_q));
  assign edges    = CaptureEdge == 0 ? 32'd0 :
                    (in_q ^ earlier_in_q) &
                    (EdgeType == "RISING" ? in_q : EdgeType == "FALLING" ? ~in_q : Pins);

  always_ff @(posedge clk) begin
    if (reset) begin
      out_q        <= ResetValue & Outputs;
      driven_q     <= '0;
      in_q         <= '0;
      earlier_in_q <= '0;
      mask_q       <= '0;
      captured_q   <= '0;
    end else begin
      in_q         <= ((in_port & ~driven_q) | (out_q & driven_q)) & Inputs;
      earlier_in_q <= in_q;
      captured_q   <= captured_q | edges;
      if (write) begin
        case (address)
          Data:          out_q <= writedata & Outputs;
          Driven:        driven_q <= writedata & SharedPins;
          InterruptMask: if (GenerateIRQ != 0) mask_q <= writedata & Inputs;
          EdgeCapture:   captured_q <= BitClearingEdgeCapReg != 0 ?
                                       (captured_q | edges) & ~writedata : 32'd0;
          OutSet:        if (BitModifyingOutReg != 0) out_q <= out_q | (writedata & Outputs);
          OutClear:      if (BitModifyingOutReg != 0) out_q <= out_q & ~writedata;
          default: ;
        endcase
      end
    end
  end

  always_ff @(posedge clk) begin
    if (read) begin
      case (address)
        Data:          readdata <= Direction == "Output" ? out_q : in_q;
        Driven:        readdata <= driven_q;
        InterruptMask: readdata <= mask_q;
        EdgeCapture:   readdata <= captured_q;
        default:       readdata <= '0;
      endcase
    end
  end
endmodule
