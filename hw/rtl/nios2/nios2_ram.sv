// A block RAM with one write port and one read port. Read data follows its address by a cycle.
// With Transparent set, a read sees a write made on the same clock edge.
module nios2_ram #(
  parameter int Words       = 32,
  parameter int Width       = 32,
  parameter bit Transparent = 1'b0
) (
  input  logic                     clk_i,
  input  logic                     write_i,
  input  logic [$clog2(Words)-1:0] write_address_i,
  input  logic [Width-1:0]         write_data_i,
  input  logic [$clog2(Words)-1:0] read_address_i,
  output logic [Width-1:0]         read_data_o
);
  logic [Width-1:0] cells[0:Words-1];
  logic [Width-1:0] stored_q, written_q;
  logic             collided_q;

  always_ff @(posedge clk_i) begin
    if (write_i) cells[write_address_i] <= write_data_i;
    stored_q <= cells[read_address_i];
  end

  always_ff @(posedge clk_i) begin
    collided_q <= Transparent && write_i && write_address_i == read_address_i;
    if (write_i) written_q <= write_data_i;
  end

  assign read_data_o = collided_q ? written_q : stored_q;
endmodule
