TOPLEVEL = parity
MODULE = unit_bench,test_parity
VERILOG = $(RTL)/instructions/parity.sv
VHDL = $(RTL)/instructions/parity.vhd

include ../testbench.mk
