TOPLEVEL = restart_detector
MODULE = test_restart_detector
VERILOG = $(RTL)/board/restart_detector.sv
PARAMETERS = PatienceCycles=20

include ../testbench.mk
