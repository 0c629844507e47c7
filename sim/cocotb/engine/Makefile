TOPLEVEL = engine
MODULE = unit_bench,test_engine
VERILOG = $(RTL)/instructions/fantomas_pkg.sv $(RTL)/instructions/engine.sv

include ../testbench.mk
