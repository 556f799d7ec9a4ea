ifeq ($(SUBSTRATE),linux)
STACK_SAMPLER := $(BUILD)/lib/papimem/libpapimem-stacks.so
STACK_SAMPLER_OBJECTS := $(call objects,$(wildcard recorder/stacks/*.c))

# The unwinder is the compiler's. The sampler has a hidden copy, which shares no lock with the program's exceptions.
UNWINDER_FLAGS := -shared -static-libgcc -Wl,-z,defs -Wl,--exclude-libs,ALL
UNWINDER := $(shell out=$$(mktemp) && $(CC) $(UNWINDER_FLAGS) -Wl,-u,_Unwind_Backtrace -o $$out -lgcc_eh \
	>/dev/null 2>&1 && echo yes; rm -f $$out)

# Exceptions pass through operator new, and the compiler must not take malloc for libc's.
$(STACK_SAMPLER_OBJECTS): ALL_CFLAGS += -fexceptions -fasynchronous-unwind-tables -fno-builtin-malloc -fno-builtin-free \
	-fno-lto -falign-functions=64

$(STACK_SAMPLER): $(STACK_SAMPLER_OBJECTS) $(STATIC_LIBRARY)
	@mkdir -p $(@D)
	$(SAY) $@
	$(LINK) $(UNWINDER_FLAGS) -Wl,--wrap=dl_iterate_phdr -o $@ $^ $(ALL_LDLIBS)

ifeq ($(UNWINDER),)
all: without-sampler
.PHONY: without-sampler
without-sampler:
	$(SAY) "no sampler for papi_mem_run --stacks: the compiler's unwinder (libgcc_eh.a) is missing or for another libc"
else ifeq ($(filter -fsanitize% --coverage -static,$(CFLAGS) $(LDFLAGS)),)
# The runtime of a sanitizer, or of gcov, cannot be preloaded into other programs.
$(call installs_in,$(STACK_SAMPLER),$$(LIBDIR)/papimem,644)
endif
endif
