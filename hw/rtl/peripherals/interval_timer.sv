// A down-counter with the register map of Intel's interval timer: 16 bits a register.
// It times out every period + 1 cycles, and when a period of 0 is loaded, even while it is
// stopped. Read latency 1, no wait states.
module interval_timer #(
  parameter int CounterSize = 32,  // or 64
  parameter logic [CounterSize-1:0] LoadValue = 49_999,  // the period after reset: 1 ms at 50 MHz
  parameter int AlwaysRun = 0,
  parameter int FixedPeriod = 0
) (
  input  logic                           clk,
  input  logic                           reset,
  input  logic [$clog2(CounterSize)-3:0] address,
  input  logic                           read,
  input  logic                           write,
  input  logic [31:0]                    writedata,
  output logic [31:0]                    readdata,
  output logic                           irq
);
  localparam int Parts = CounterSize / 16;  // the registers of a period or a snapshot, low first

  localparam int Status = 0;
  localparam int Control = 1;
  localparam int Period = 2;
  localparam int Snapshot = Period + Parts;

  localparam int InterruptBit = 0;
  localparam int ContinuousBit = 1;
  localparam int StartBit = 2;
  localparam int StopBit = 3;

  logic [CounterSize-1:0] count_q, period_q, snapshot_q;
  logic [3:0] control_q;
  logic       running_q, timed_out_q, was_zero_q;
  logic       new_period_q;  // reloading a cycle late keeps writedata out of the counter's path

  logic is_zero, runs, expired;
  assign is_zero = count_q == '0;
  assign runs    = running_q || AlwaysRun != 0;
  assign expired = runs && is_zero;
  assign irq     = timed_out_q && control_q[InterruptBit];

  logic unused_writedata;
  assign unused_writedata = ^writedata[31:16];

  always_ff @(posedge clk) begin
    if (reset) count_q <= LoadValue;
    else if (expired || new_period_q) count_q <= period_q;
    else if (runs) count_q <= count_q - 1'b1;
  end

  always_ff @(posedge clk) begin
    if (reset) begin
      period_q     <= LoadValue;
      snapshot_q   <= '0;
      control_q    <= '0;
      running_q    <= 1'b0;
      timed_out_q  <= 1'b0;
      was_zero_q   <= 1'b0;
      new_period_q <= 1'b0;
    end else begin
      new_period_q <= 1'b0;
      was_zero_q   <= is_zero;
      if (expired || (is_zero && !was_zero_q)) timed_out_q <= 1'b1;
      if (expired) running_q <= control_q[ContinuousBit];
      if (write) begin
        if (32'(address) == Status) timed_out_q <= 1'b0;
        if (32'(address) == Control) begin
          control_q <= writedata[3:0];
          if (writedata[StartBit]) running_q <= 1'b1;
          else if (writedata[StopBit]) running_q <= 1'b0;
        end
        for (int i = 0; i < Parts; i++) begin
          if (32'(address) == Period + i) begin
            if (FixedPeriod == 0) period_q[16*i+:16] <= writedata[15:0];
            new_period_q <= 1'b1;
            running_q    <= 1'b0;
          end
          if (32'(address) == Snapshot + i) snapshot_q <= count_q;
        end
      end
    end
  end

  always_ff @(posedge clk) begin
    if (read) begin
      readdata <= '0;
      if (32'(address) == Status) readdata[1:0] <= {runs, timed_out_q};
      if (32'(address) == Control) readdata[3:0] <= control_q;
      for (int i = 0; i < Parts; i++) begin
        if (32'(address) == Period + i) readdata[15:0] <= period_q[16*i+:16];
        if (32'(address) == Snapshot + i) readdata[15:0] <= snapshot_q[16*i+:16];
      end
    end
  end
endmodule
