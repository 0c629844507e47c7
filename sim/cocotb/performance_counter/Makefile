TOPLEVEL = performance_counter
MODULE = test_performance_counter
VERILOG = $(RTL)/peripherals/performance_counter.sv
PARAMETERS = Sections=4

include ../testbench.mk
