# Builds and installs libfantomas. The Makefile at the root runs it; see README.md.
BUILD ?= build/lib
export PREFIX ?= /usr/local
export DESTDIR

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' pyproject.toml)
SONAME := libfantomas.so.0
MACROS := $(shell $(CC) $(CFLAGS) -dM -E -x c /dev/null)

ifeq ($(MACROS),)
$(error `$(strip $(CC) $(CFLAGS))` does not compile C; install gcc, or mend CC or CFLAGS)
else ifneq ($(filter __x86_64__ __i386__,$(MACROS)),)
KERNELS := avx512 avx512_groups avx2_gfni avx2 sse_x16 bitsliced
else ifneq ($(filter __aarch64__,$(MACROS)),)
KERNELS := neon_x16
else ifneq ($(filter __ARM_PCS_VFP,$(MACROS)),)
KERNELS := neon_x16 bitsliced
else
KERNELS := bitsliced
endif

ifeq ($(filter /%,$(firstword $(PREFIX))),)
$(error PREFIX must be an absolute path)
endif

FLAGS_avx512 := -mavx512bw -mavx512vl -mgfni
FLAGS_avx512_groups := $(FLAGS_avx512)
FLAGS_avx2_gfni := -mavx2 -mgfni
FLAGS_avx2 := -mavx2
FLAGS_sse_x16 := -mssse3
FLAGS_bitsliced := -fno-tree-vectorize
DEPTHS := $(addsuffix _depth,$(filter-out avx512_groups,$(KERNELS)))
OBJECTS := $(patsubst %,$(BUILD)/%.o,fantomas $(KERNELS) $(DEPTHS))

# The functions that messages of up to 256 bytes, and of up to 4,095, never enter; see erase.h.
NOT_SHORT_avx512 := fantomas_avx512_groups whole_groups
NOT_SHORT_avx2 := in_groups padded_group slice_group finish_group encrypt_group decrypt_group
NOT_SHORT_bitsliced := in_batches padded_batch encrypt_batch decrypt_batch cbc_decrypt_batch \
	ctr_batch encrypt_planes decrypt_planes ctr_in_parts ctr_pair
ONLY_LONG_avx2 := in_planes encrypt_planes decrypt_planes spread_bits transpose_bits
NOT_SHORT_avx2_gfni := $(NOT_SHORT_avx2)
ONLY_LONG_avx2_gfni := $(ONLY_LONG_avx2)

# These follow CFLAGS, because erase.h counts on the frames that the compiler reports. Link-time
# optimisation would change them, and a lazy binding would save the registers below them.
FIXED_FLAGS := -O2 -fno-lto -fno-plt -fPIC -fvisibility=hidden -fstack-usage
export COMPILE := $(CC) -std=gnu11 -Wall -Wextra -Isw/crypto $(CPPFLAGS) $(CFLAGS) $(FIXED_FLAGS)
export LINK := $(CC) -shared -Wl,-soname,$(SONAME),-z,now $(CFLAGS) $(LDFLAGS)

vpath %.c sw/lib sw/crypto/fantomas/host sw/crypto/fantomas/bitsliced

.PHONY: lib lib-bench install always
.DELETE_ON_ERROR:

lib: $(BUILD)/libfantomas.a $(BUILD)/libfantomas.so $(BUILD)/fantomas.h $(BUILD)/fantomas.pc

# Changes only with the compiler or its flags, and then everything is built again.
$(BUILD)/commands: always
	@mkdir -p $(BUILD)
	@echo "$$COMPILE; $$LINK" | cmp -s - $@ || echo "$$COMPILE; $$LINK" >$@

$(BUILD)/%.o: %.c $(BUILD)/commands
	$(COMPILE) $(FLAGS_$*) -MMD -MP -c $< -o $@

$(BUILD)/avx512_depth.o: $(BUILD)/avx512_groups.o
$(BUILD)/%_depth.o: $(BUILD)/%.o sw/lib/stack_depth.awk sw/lib/library.mk
	awk -v kernel=$* -v not_short='$(NOT_SHORT_$*)' -v only_long='$(ONLY_LONG_$*)' \
		-f sw/lib/stack_depth.awk $(patsubst %.o,%.su,$(filter %.o,$^)) >$(@:.o=.c)
	$(COMPILE) -c $(@:.o=.c) -o $@

$(BUILD)/libfantomas.a: $(OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/$(SONAME): $(OBJECTS)
	$(LINK) $^ -o $@

$(BUILD)/libfantomas.so: $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $@

$(BUILD)/fantomas.h: sw/lib/fantomas.h $(BUILD)/commands
	cp $< $@

# A pkg-config file for the shell's $folder. The arguments say where the header and libraries are.
describe = prefix=$$(printf %s "$$folder" | sed 's/[[:blank:]\#"'\''\\]/\\&/g'); \
	printf '%s\n' "prefix=$$prefix" '' \
	'Name: fantomas' 'Description: The Fantomas block cipher, in constant time' \
	'Version: $(VERSION)' 'Cflags: -I$${prefix}$1' 'Libs: -L$${prefix}$2 -lfantomas'

# For use where it was built.
$(BUILD)/fantomas.pc: always | $(BUILD)/commands
	@folder=$$(cd $(BUILD) && pwd); $(call describe,,) >$@

lib-bench: $(BUILD)/libfantomas.a
	@$(COMPILE) -Isw/bsp/host sw/lib/speed.c $< -o $(BUILD)/speed
	@$(BUILD)/speed

install: lib
	install -d "$$DESTDIR$$PREFIX/include" "$$DESTDIR$$PREFIX/lib/pkgconfig"
	install -m 644 $(BUILD)/fantomas.h "$$DESTDIR$$PREFIX/include"
	install -m 644 $(BUILD)/libfantomas.a $(BUILD)/$(SONAME) "$$DESTDIR$$PREFIX/lib"
	ln -sf $(SONAME) "$$DESTDIR$$PREFIX/lib/libfantomas.so"
	@folder=$$PREFIX; $(call describe,/include,/lib) | \
		install -m 644 /dev/stdin "$$DESTDIR$$PREFIX/lib/pkgconfig/fantomas.pc"

-include $(OBJECTS:.o=.d)
