# A whole DE0-Nano, from the project that `fantosoc build` writes. It takes some minutes.
CPU ?= vexriscv
CONSOLE ?= jtag
PROJECT = project-$(CPU)-$(CONSOLE)

TOPLEVEL = fantomas_top
MODULE = test_board_top
PACKAGES = $(wildcard $(PROJECT)/rtl/*_pkg.sv)
VERILOG = $(PACKAGES) $(filter-out $(PACKAGES),$(wildcard $(PROJECT)/rtl/*.*v)) \
          ../../models/alt_jtag_atlantic.sv
SIM_BUILD = sim_build/$(CPU)-$(CONSOLE)-$(WAVES)
PREPARE = fantosoc build --board de0-nano --cpu $(CPU) --console $(CONSOLE) --no-compile -o $(PROJECT)

include ../testbench.mk
