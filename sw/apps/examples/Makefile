# make [CPU=nios2]    builds every example in build-CPU/
# make run-parity     builds one, and runs it in the simulator
CPU ?= vexriscv
BSP ?= bsp-$(CPU)
BUILD := build-$(CPU)
EXAMPLES := $(basename $(wildcard *.c))
CFLAGS ?= -Wall -Wextra

.PHONY: all clean
.SECONDARY:

all: $(EXAMPLES:%=$(BUILD)/%.elf)

include $(BSP)/bsp.mk

$(BSP)/bsp.mk:
	fantosoc bsp $(BSP) --cpu $(CPU)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(BSP_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(BUILD)/%.elf: $(BUILD)/%.o $(BSP_OBJECTS) $(BSP_LIBRARY)
	$(CC) $(BSP_LDFLAGS) $< $(filter %.kernel.o,$^) $(BSP_OBJECTS) $(BSP_LIBS) -o $@

# The implementations that an example calls. A masked one's context grows with its shares.
$(BUILD)/lbox_demo.elf: $(fantomas_table) $(fantomas_table_bypass) $(fantomas_online) $(fantomas_parity)
$(BUILD)/masked_call.elf: $(fantomas_masked)
$(BUILD)/masked_call.o: CPPFLAGS += -DSHARES=2

run-%: $(BUILD)/%.elf
	fantosoc run $< --cpu $(CPU)

clean:
	rm -rf $(BUILD) $(BSP)/obj
