TOPLEVEL = random_source
MODULE = test_random_source
VERILOG = $(RTL)/peripherals/random_source.sv

include ../testbench.mk
