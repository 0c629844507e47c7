TOPLEVEL = jtag_link
MODULE = test_jtag_link
VERILOG = $(RTL)/peripherals/byte_fifo.sv \
          ../../models/alt_jtag_atlantic.sv \
          $(RTL)/board/jtag_link.sv

include ../testbench.mk
