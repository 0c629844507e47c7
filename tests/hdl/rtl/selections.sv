// What selections.vhd means.
module selections (
  input  logic [1:0]  n,
  input  logic [39:0] a,
  input  logic [39:0] b,
  output logic [39:0] of_net,
  output logic [39:0] of_port,
  output logic [39:0] of_hex,
  output logic        of_bit
);
  assign of_net  = n[1] ? a ^ b : n[0] ? 40'h12_3456_789a : a;
  assign of_port = n[1] ? b : n[0] ? ~a : a;
  assign of_hex  = n[1] ? 40'hfe_dcba_9876 : n[0] ? b : a;
  assign of_bit  = n[1] || (!n[0] && a[0]);
endmodule
