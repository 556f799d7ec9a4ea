THREADED_TESTS += ctests/peak/threads_test.c

ACTOR := $(BUILD)/ctests/peak/actor
PEAK_PROGRAMS := $(patsubst ctests/peak/programs/%.c,$(BUILD)/ctests/peak/%,$(wildcard ctests/peak/programs/*.c))

$(PEAK_PROGRAMS): $(BUILD)/ctests/peak/%: $(BUILD)/obj/ctests/peak/programs/%.o $(STATIC_LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(ALL_LDLIBS)

test-programs: $(if $(filter $(ONLY),$(wildcard ctests/peak/*_test.sh)),$(PEAK_PROGRAMS))

tidy/examples/solver.c: TIDY_FLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags mpich))

.PHONY: test-vm-peak
test-vm: test-vm-peak
test-vm-peak: all vm-amd64 $(BUILD)/vm/recent/vm/amd64/kernel
	+$(call vm_make,amd64) $(addprefix $(BUILD)/vm/amd64/build/,bin/papi_mem_run bin/papi_mem_report \
		ctests/peak/actor ctests/peak/mixture)
	@BUILD='$(abspath $(BUILD))' ctests/run ctests/peak/guest/limits.sh
