TOPLEVEL = uart_link
MODULE = test_uart_link
VERILOG = $(RTL)/peripherals/byte_fifo.sv $(RTL)/board/uart_link.sv
PARAMETERS = CyclesPerBit=30

include ../testbench.mk
