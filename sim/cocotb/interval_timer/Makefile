TOPLEVEL = interval_timer
MODULE = test_interval_timer
VERILOG = $(RTL)/peripherals/interval_timer.sv

include ../testbench.mk
