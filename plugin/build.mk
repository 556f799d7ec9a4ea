ifeq ($(SUBSTRATE),linux)
PLUGIN := $(BUILD)/lib/libpapimem-plugin.so

$(PLUGIN): $$(call objects,$$(wildcard plugin/*.c) framework/dmem_info.c framework/getters.c $$(MEMORY_SOURCES))
	@mkdir -p $(@D)
	$(SAY) $@
	$(LINK) $(call shared_flags,$(@F)) -o $@ $^ $(ALL_LDLIBS)

$(call installs_in,$(PLUGIN),$$(LIBDIR),644)
$(call installs_in,$(call filled,plugin/papimem-plugin.pc.in),$$(LIBDIR)/pkgconfig,644)
# Apart from our papi.h, so that it finds stock PAPI's.
$(call installs_in,$(wildcard include/papimem*.h),$$(INCLUDEDIR)/papimem/plugin,644)

include plugin/built_in/build.mk
endif
