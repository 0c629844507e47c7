`include "../width.v"
`define LOW ((1 << `WIDTH) - 1)
