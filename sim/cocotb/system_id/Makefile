TOPLEVEL = system_id
MODULE = test_system_id
VERILOG = $(RTL)/peripherals/system_id.sv
PARAMETERS = Id=1234567890 Timestamp=1700000000

include ../testbench.mk
