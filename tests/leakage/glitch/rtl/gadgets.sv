// Masked gadgets with known verdicts. A test finds a line by the label in its comment.

// Domain-oriented AND.
module dom (
  input  logic clk, a0, a1, b0, b1, r,
  output logic c0, c1
);
  logic [1:0] inner_q, cross_q;
  always_ff @(posedge clk) begin
    inner_q <= {a1 & b1, a0 & b0};
    cross_q <= {(a1 & b0) ^ r, (a0 & b1) ^ r};
  end
  assign {c1, c0} = inner_q ^ cross_q;
endmodule

// The same values, but with its register after the sum.
module late_register (
  input  logic clk, a0, a1, b0, b1, r,
  output logic c0, c1
);
  logic inner, masked, sum;
  assign inner  = a0 & b0;
  assign masked = (a0 & b1) ^ r;
  assign sum    = inner ^ masked;  // late-sum
  always_ff @(posedge clk) {c1, c0} <= {r ^ (a1 & b0) ^ (a1 & b1), sum};
endmodule

// One register takes each share in turn.
module in_turn (
  input  logic clk, rst_n, a0, a1,
  output logic bus_q
);
  logic turn_q, first_q, second_q;
  always_ff @(posedge clk or negedge rst_n)
    if (!rst_n) turn_q <= 1'b0;
    else turn_q <= !turn_q;
  always_ff @(posedge clk) begin
    first_q  <= a0 & turn_q;
    second_q <= a1 & !turn_q;
    bus_q    <= first_q | second_q;
  end
endmodule

// Unmasks its secret, but only in one mode, and only Delay cycles after `start` falls.
module sleeper #(parameter int Delay = 40) (
  input  logic       clk, reset, start,
  input  logic [1:0] mode,
  input  logic [7:4] shares,
  output logic [1:0] value_q
);
  logic [15:0] count_q;
  logic [1:0]  low_q, high_q;
  logic        started_q;
  always_ff @(posedge clk) begin
    started_q <= start;
    if (reset) count_q <= 16'd0;
    else if (started_q && !start) count_q <= 16'(Delay);
    else if (count_q != 16'd0) count_q <= count_q - 16'd1;
    low_q   <= shares[5:4];
    high_q  <= count_q == 16'd1 && mode == 2'd2 ? shares[7:6] : 2'd0;
    value_q <= low_q ^ high_q;
  end
endmodule

// One cone of 40 bits. Kind 0 is safe. In kind 1 the XOR of all its bits is the secret. In kind 2
// that of three, which meet in no narrower cone, agrees with the secret three times in four.
module wide #(parameter int Kind = 0) (
  input  logic        clk, a0, a1,
  input  logic [41:0] r,
  output logic        all
);
  logic [39:0] bits_q;
  logic        mask;
  assign mask = Kind == 1 ? ^r[38:0] : Kind == 2 ? r[0] ^ r[20] ^ (r[40] & r[41]) : r[39];
  always_ff @(posedge clk) bits_q <= {a1 ^ mask, r[38:1], a0 ^ r[0]};
  assign all = &bits_q;
endmodule

// Its shares meet in one trace of 128, which moves a bit's probability by 0.4%.
module faint (
  input  logic       clk, a0, a1,
  input  logic [7:0] r,
  output logic       both
);
  logic first_q, second_q;
  always_ff @(posedge clk) {first_q, second_q} <= {a0, r[7:1] == 7'd0 ? a1 : r[0]};
  assign both = first_q & second_q;
endmodule

module gated_clock (input logic clk, enable, a0, a1, output logic c0, c1);
  logic gated;
  assign gated = clk & enable;
  always_ff @(posedge clk) c0 <= a0;
  always_ff @(posedge gated) c1 <= a1;
endmodule

module loop (input logic a0, a1, output logic ring);
  assign ring = !(ring & a0) ^ a1;
endmodule
