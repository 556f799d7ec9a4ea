# The component inside PAPI: Debian's source, or the unpacked one that PAPI_SOURCE names.
.PHONY: test-papi-component

PAPI_SOURCE ?= $(BUILD)/papi-source

$(BUILD)/papi-source/src/configure:
	ctests/cross/fetch-source papi $(BUILD)/papi-source

test-papi-component: papi-component $(BUILD)/bin/papi_mem_info $(PAPI_SOURCE)/src/configure
	@BUILD='$(abspath $(BUILD))' PAPI_SOURCE='$(abspath $(PAPI_SOURCE))' ctests/run ctests/plugin/built_in.sh
