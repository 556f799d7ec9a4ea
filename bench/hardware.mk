FIRST_CALLS := $(addprefix $(BUILD)/bench/first_call_,shared static papi cpuinfo)

$(BUILD)/bench/hardware_bench: $(call objects,ctests/hardware/tree.c common/folder.c) | $(FIRST_CALLS) \
	$(BUILD)/bench/hardware_floor
$(BUILD)/bench/hardware_bench: private BENCH_LDLIBS := -lhwloc

first_call_shared = -Iinclude $(BENCH_LIBRARY)
first_call_static = -Iinclude $(STATIC_LIBRARY) $(ALL_LDLIBS)
first_call_papi = -lpapi
first_call_cpuinfo = -DWITH_CPUINFO -lcpuinfo

$(FIRST_CALLS): $(BUILD)/bench/first_call_%: bench/first_call.c $(SHARED_LIBRARY) $(STATIC_LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $(SYSTEM_CPPFLAGS) -o $@ $< $(first_call_$*)

$(BUILD)/bench/hardware_floor: $(call objects,bench/hardware_floor.c substrate/cpu/cpuid_native.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^
