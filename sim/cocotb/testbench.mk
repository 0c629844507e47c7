# What every block's Makefile includes last. It hands over to cocotb's own makefiles, with the
# project's Python, and then fails if a test did, which they do not. See README.md.
ROOT := ../../..
RTL := $(ROOT)/hw/rtl
SIM ?= verilator
SIM_BUILD ?= sim_build/$(SIM)-$(WAVES)
COCOTB_RESULTS_FILE ?= results.xml

ifndef INSIDE_COCOTB

ifneq ($(wildcard $(ROOT)/.venv),)
export VIRTUAL_ENV ?= $(abspath $(ROOT)/.venv)
export PATH := $(VIRTUAL_ENV)/bin:$(PATH)
endif
export PYTHONPATH := $(abspath ..):$(PYTHONPATH)

.PHONY: sim clean describe
sim:
	@$(if $(filter ghdl,$(SIM)),$(if $(VHDL),,echo '$(TOPLEVEL) has no VHDL; leave out SIM=ghdl.' >&2; exit 2))
	@command -v cocotb-config >/dev/null || { echo 'Run `make setup` at the top first.' >&2; exit 3; }
	@$(if $(PREPARE),$(PREPARE);)
	@$(MAKE) --no-print-directory INSIDE_COCOTB=1 sim
	@grep -q '<testcase' $(COCOTB_RESULTS_FILE) || { echo 'No test ran.' >&2; exit 1; }
	@! grep -q '<failure' $(COCOTB_RESULTS_FILE) || { echo 'A test failed.' >&2; exit 1; }

clean:
	$(RM) -r sim_build project-* results.xml failures.txt findings.json dump.vcd

# For `make test`, which runs the same testbench through the build cache.
describe:
	@printf '%s\n' '$(MODULE)' '$(VERILOG)' '$(PARAMETERS)'

else

ifeq ($(SIM),ghdl)
TOPLEVEL_LANG = vhdl
VHDL_SOURCES = $(VHDL)
GHDL_ARGS += --std=08
SIM_ARGS += $(addprefix -g,$(PARAMETERS)) $(if $(filter 1,$(WAVES)),--vcd=dump.vcd)
else
VERILOG_SOURCES = $(VERILOG)
VERILATOR_TRACE = $(WAVES)
COMPILE_ARGS += --assert --no-timing -Wno-fatal $(addprefix -G,$(PARAMETERS))
# The time goes on Python, so nothing is optimised. Registers start with noise.
BUILD_ARGS += OPT_FAST=-O0 OPT_GLOBAL=-O0
PLUSARGS += +verilator+rand+reset+2 +verilator+seed+1
CUSTOM_COMPILE_DEPS += Makefile ../testbench.mk
endif

include $(shell cocotb-config --makefiles)/Makefile.sim

endif
