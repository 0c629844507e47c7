# Runs every block's testbench. The whole board's takes minutes: `make -C board_top`.
BLOCKS := $(filter-out board_top,$(patsubst %/Makefile,%,$(wildcard */Makefile)))

.PHONY: sim clean parity-vhdl $(BLOCKS)
sim: $(BLOCKS) parity-vhdl
	@echo 'Every testbench passed.'

$(BLOCKS):
	@$(MAKE) -C $@

parity-vhdl: parity
	@$(MAKE) -C parity SIM=ghdl

clean:
	@for block in $(BLOCKS) board_top; do $(MAKE) -C $$block clean; done
