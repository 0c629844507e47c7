TOPLEVEL = lbox
MODULE = unit_bench,test_lbox
VERILOG = $(RTL)/instructions/fantomas_pkg.sv $(RTL)/instructions/lbox.sv

include ../testbench.mk
