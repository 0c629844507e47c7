TOPLEVEL = cfu_adapter
MODULE = test_cfu_adapter
VERILOG = $(RTL)/instructions/cfu_adapter.sv

include ../testbench.mk
