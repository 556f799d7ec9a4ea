# `make papi-component` writes the folder that PAPI's own build takes as src/components/memory.
.PHONY: papi-component

BUILT_IN := $(BUILD)/papi-component/memory
BUILT_IN_SOURCES := $(wildcard plugin/built_in/*.c)
# -MG passes over PAPI's headers, which are not here.
BUILT_IN_HEADERS = $(sort $(wildcard $(filter %.h,$(shell $(CC) $(ALL_CPPFLAGS) -MM -MG $(MEMORY_SOURCES) $(BUILT_IN_SOURCES)))))
TIDY_ELSEWHERE += $(BUILT_IN_SOURCES) plugin/built_in/tests/memory_basic.c

papi-component:
	$(SAY) $(BUILT_IN)
	rm -rf $(BUILT_IN) && mkdir -p $(BUILT_IN)/papimem
	tar -cf - $(MEMORY_SOURCES) $(BUILT_IN_SOURCES) $(BUILT_IN_HEADERS) | tar -xf - -C $(BUILT_IN)/papimem
	cp -R LICENSE $(addprefix plugin/built_in/,README.md threads.mk tests) $(BUILT_IN)
	$(call fill_with,MEMORY_SOURCES BUILT_IN_SOURCES BUILT_IN_HEADERS SYSTEM_CPPFLAGS SYSTEM_CFLAGS) \
		plugin/built_in/Rules.memory.in >$(BUILT_IN)/Rules.memory
