TOPLEVEL = masked_engine
MODULE = unit_bench,engine.test_engine,test_masked_engine
VERILOG = $(RTL)/instructions/fantomas_pkg.sv \
          $(RTL)/instructions/masked_sbox_pkg.sv \
          $(RTL)/instructions/trivium_pkg.sv \
          $(RTL)/instructions/masked_engine.sv

include ../testbench.mk
