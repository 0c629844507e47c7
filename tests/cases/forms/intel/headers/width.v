`define WIDTH 12
