# Each utils/NAME/ is the program NAME. They link the static library: they start faster and run from anywhere.
UTILITIES += papi_mem_info papi_mem_report $(if $(filter linux,$(SUBSTRATE)),papi_mem_run)

# Any build.mk may add to NAME_SOURCES, NAME_OBJECTS and NAME_LDLIBS.
$(BUILD)/bin/%: $$(call objects,$$(sort $$(wildcard utils/$$*/*.c utils/*.c common/cli/*.c) $$($$*_SOURCES))) $$($$*_OBJECTS) \
		$(STATIC_LIBRARY)
	@mkdir -p $(@D)
	$(SAY) $@
	$(LINK) -o $@ $(filter %.o,$^) $(filter %.a,$^) $($*_LDLIBS) $(ALL_LDLIBS)

# recorder/analysis/ reads recordings, for both.
papi_mem_run_SOURCES += $(wildcard recorder/analysis/*.c)
papi_mem_report_SOURCES += $(wildcard recorder/analysis/*.c)

$(call objects,utils/papi_mem_info/main.c): $(BUILD)/settings/INFO_NAME
$(call objects,utils/papi_mem_info/main.c) tidy/utils/papi_mem_info/main.c: ALL_CPPFLAGS += -DINFO_NAME='"$(INFO_NAME)"'

# $(call installs_utility,NAME,INSTALLED_NAME)
installs_utility = $(call installs,$(BUILD)/bin/$(1),$$(BINDIR)/$(2),755) \
	$(call installs,$(call filled,man/$(1).1.in),$$(DATADIR)/man/man1/$(2).1,644) \
	$(call installs,$(call filled,utils/completion.bash.in),$$(DATADIR)/bash-completion/completions/$(2),644)
$(foreach utility,$(UTILITIES),$(call installs_utility,$(utility),$(patsubst papi_mem_info,$(INFO_NAME),$(utility))))

# For the picture's logarithmic axes.
papi_mem_info_LDLIBS += -lm
