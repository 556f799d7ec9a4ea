# Holds the memory component too, so that it links on its own.
RTHEAP_LIBRARY := $(BUILD)/lib/libpapimem-rtheap.a

# Dyninst's runtime goes into every program that it instruments, and should take in the heap alone. So the files that
# the heap calls are compiled again, against a table of their own. Either form serves a program that has both archives.
HEAP_SOURCES := $(if $(filter linux,$(SUBSTRATE)),rtheap/linux_slots.c components/lock.c \
	components/memory/placement.c components/memory/mappings.c)

$(BUILD)/obj/heap/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) -Dpmm_substrate=pmm_heap_substrate $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(RTHEAP_LIBRARY): $$(call objects,rtheap/rtheap.c $(HEAP_SOURCES:%=heap/%) framework/dmem_info.c \
	$$(filter-out $(HEAP_SOURCES),$$(MEMORY_SOURCES)))

$(call installs_in,$(RTHEAP_LIBRARY),$$(LIBDIR),644)
