TOPLEVEL = sigma
MODULE = unit_bench,test_sigma
VERILOG = $(RTL)/instructions/sigma.sv

include ../testbench.mk
