FANTOSOC := .venv/bin/fantosoc
PYTEST := .venv/bin/python -m pytest --numprocesses=auto --dist=loadfile
C_SOURCES = $$(find sw sim tests -regex '.*\.\(c\|h\|cpp\)')

.PHONY: bench paper setup setup-test nios2-gcc lint test test-full test-long ecp5 figures
.PHONY: format sim campaigns clean lib lib-bench install host-figures tool-bench

bench: setup
	$(FANTOSOC) bench --overview

paper: setup
	$(FANTOSOC) bench --paper

sim: setup
	@$(MAKE) --no-print-directory -C sim/cocotb

# The C library needs a C compiler and nothing else.
lib lib-bench install:
	@$(MAKE) --no-print-directory -f sw/lib/library.mk $@

setup:
	@sh scripts/setup.sh

setup-test:
	@sh scripts/setup.sh test

# Ahead of pytest, which would hide the progress of a first build.
nios2-gcc: setup-test
	@.venv/bin/python scripts/maintain/build_nios2_gcc.py

format: setup-test
	.venv/bin/ruff format
	@clang-format-19 -i $(C_SOURCES)

# The RTL and C linters run among the tests, where each has a control that must fail.
lint: setup-test
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache
	@clang-format-19 --dry-run --Werror $(C_SOURCES)

test: lint
	$(PYTEST) -m 'not long and not full'

# What `test` left out: the slow tests, and those that it skipped for want of the compiler.
test-full: test nios2-gcc
	$(PYTEST) --the-rest

test-long: nios2-gcc
	$(PYTEST) --dist=load -m long

ecp5: setup
	.venv/bin/python scripts/figures/route_ecp5.py

figures: setup
	.venv/bin/python scripts/figures/update_figures.py
	.venv/bin/python scripts/figures/rank_implementations.py

campaigns: setup
	.venv/bin/python scripts/figures/run_campaigns.py

host-figures: setup
	.venv/bin/python scripts/figures/measure_host.py

# For some of it: make tool-bench WORKS="verify run --size small"
tool-bench: setup
	.venv/bin/python scripts/figures/tool_bench.py $(WORKS)

clean:
	rm -rf .venv build dist
