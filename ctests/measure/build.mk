.PHONY: test-measure-nodes

THREADED_TESTS += ctests/measure/call_test.c
$(BUILD)/ctests/measure/call_test: TEST_LDFLAGS := -Wl,--wrap=pthread_create

test-measure-nodes: vm-amd64 $(BUILD)/bin/papi_mem_info
	BUILD='$(abspath $(BUILD))' ctests/measure/in-numa-guest
