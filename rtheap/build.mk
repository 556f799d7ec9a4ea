# Holds the memory component too, so that it links on its own.
RTHEAP_LIBRARY := $(BUILD)/lib/libpapimem-rtheap.a

$(RTHEAP_LIBRARY): $$(call objects,rtheap/rtheap.c framework/dmem_info.c $$(MEMORY_SOURCES))

$(call installs_in,$(RTHEAP_LIBRARY),$$(LIBDIR),644)
