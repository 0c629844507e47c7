TOPLEVEL = console
MODULE = test_console
VERILOG = $(RTL)/peripherals/byte_fifo.sv $(RTL)/peripherals/console.sv

include ../testbench.mk
