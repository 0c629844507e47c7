TOPLEVEL = extensions
MODULE = test_extensions
PARTS = isa_pkg zb_bits zbkc_clmul zbkx_xperm zkn_aes zknh_sha2 extensions
VERILOG = $(PARTS:%=$(RTL)/extensions/%.sv)
PARAMETERS = Chosen=127

include ../testbench.mk
