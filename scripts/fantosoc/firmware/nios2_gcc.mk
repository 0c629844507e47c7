# Appended to GCC's gcc/Makefile.in, to compile the compiler sooner. None of it changes what that
# compiler emits.

# Code that hardly runs for this target is not optimised. The rest gets -Og, less the passes that
# gain least, because at -O0 all of GCC compiles four times as slowly.
unoptimised = gimple-match.o generic-match.o gtype-desc.o analyzer/% rtl-ssa/% omp-% %san.o san% \
  trans-mem.o lto-% %-streamer.o %-streamer-in.o %-streamer-out.o graphite% %pretty-print.o \
  print-% %profile.o value-prof.o coverage.o ctf% btf% dwarf2ctf.o dbxout.o sel-sched% sched-% \
  haifa-sched.o reload.o reload1.o caller-save.o tree-vect-% tree-vectorizer.o tree-if-conv.o \
  tree-parloops.o tree-predcom.o tree-loop-distribution.o tree-ssa-loop-prefetch.o gimple-loop-% \
  tree-nested.o tree-complex.o tree-call-cdce.o tree-switch-conversion.o tree-data-ref.o \
  ipa-devirt.o ipa-polymorphic-call.o ipa-icf% ipa-cp.o ipa-sra.o ipa-split.o \
  ipa-param-manipulation.o ipa-free-lang-data.o gimple-ssa-sprintf.o gimple-ssa-store-merging.o \
  gimple-ssa-warn-% tree-ssa-strlen.o tree-ssa-math-opts.o tree-ssa-phiopt.o tree-ssa-reassoc.o \
  builtins.o fold-const-call.o godump.o gcc.o collect2.o lto-wrapper.o
slow_passes = -fno-ipa-modref -fno-ipa-pure-const -fno-ipa-reference -fno-ipa-profile \
  -fno-tree-fre -fno-tree-sink -fno-shrink-wrap -fno-cprop-registers -fno-forward-propagate \
  -fno-compare-elim -fno-split-wide-types -fira-algorithm=priority -fira-region=one
flags-Og := -Og $(shell $(CXX) $(slow_passes) -fsyntax-only -xc++ /dev/null 2>/dev/null && \
  echo $(slow_passes))
flags-O0 := -O0
level = $(if $(filter $(unoptimised) %-O0.h.gch,$@),O0,Og)
ALL_COMPILERFLAGS += $(flags-$(level)) -fno-asynchronous-unwind-tables -pipe
BUILD_COMPILERFLAGS += -O0
WARN_CXXFLAGS = -w -Wno-narrowing

# The generators use the host's libraries, since `make_options` skips a second build of them.
$(shell test -e $(build_objdir) || ln -s . $(build_objdir))

# The linker keeps the first copy of an inline function, which should be an optimised one.
BACKEND := $(filter-out $(unoptimised) $(ALL_HOST_FRONTEND_OBJS),$(OBJS)) $(BACKEND)

# Most files start with the same headers, so those are precompiled: one set for the passes, and a
# smaller one for the front ends. A file that defines a macro before them is left alone.
headers-front = config system coretypes tm tree
headers-back = config system coretypes backend target rtl tree gimple cfghooks tree-pass memmodel \
  ssa cgraph diagnostic-core fold-const gimple-iterator cfgloop gimple-pretty-print
ALL_COMPILERFLAGS += -UIN_GCC_FRONTEND # which only forbids headers, and would void the set
precompiled = $(foreach set,front back,common-$(set)-Og.h.gch common-$(set)-O0.h.gch)
$(precompiled): common-%.h.gch: | $(generated_files)
	printf '#include "%s.h"\n' $(headers-$(firstword $(subst -, ,$*))) >common-$*.h
	$(COMPILE.base) -xc++-header common-$*.h
$(ALL_HOST_OBJS): | $(precompiled)

header_set = $(shell awk '/^.define/ && !begun { exit } /^.include "coretypes/ { begun = 1 } \
  /^.include ".*(tree|c-common)\.h"/ { set = "front" } \
  /^.include "backend\.h"/ { set = "back"; exit } END { print set }' $<)
# A file that clashes with its set is compiled again without it.
COMPILE = $(foreach set,$(header_set),$(COMPILE.base) -include common-$(set)-$(level).h $< ||) \
  $(COMPILE.base)
POSTCOMPILE =
