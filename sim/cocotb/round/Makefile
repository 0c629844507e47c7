TOPLEVEL = round
MODULE = unit_bench,test_round
VERILOG = $(RTL)/instructions/fantomas_pkg.sv $(RTL)/instructions/round.sv

include ../testbench.mk
