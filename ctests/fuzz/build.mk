# `make fuzz` is a short, seeded pass; `make fuzz FUZZ_FOR=-max_total_time=300` runs each target for five minutes.
# An input that fails is left in the build folder. Once the fault is mended, keep the input in cases/TARGET/.
.PHONY: fuzz fuzz-all fuzz-seeds

FUZZ_TARGETS ?= $(patsubst ctests/fuzz/%_fuzz.c,%,$(wildcard ctests/fuzz/*_fuzz.c))
FUZZ_FOR ?= -seed=1 -runs=10000

fuzz:
	+$(MAKE) fuzz-all CC=clang BUILD=$(BUILD)/fuzz \
		CFLAGS='-O1 -g -fno-sanitize-recover=all -fsanitize=fuzzer-no-link,$(ADDRESS_CHECKS)'

fuzz-all: $(FUZZ_TARGETS:%=fuzz-with-%)

fuzz-seeds:
	ctests/fuzz/make-seeds $(BUILD)/corpus

$(BUILD)/%_fuzz: $(BUILD)/obj/ctests/fuzz/%_fuzz.o $(BUILD)/obj/ctests/fuzz/fuzz.o $(STATIC_LIBRARY)
	$(LINK) -fsanitize=fuzzer -o $@ $(filter %.o,$^) $(filter %.a,$^) $(ALL_LDLIBS)

$(BUILD)/recording_fuzz: \
	$(call objects,$(filter-out %/main.c,$(wildcard utils/*.c common/cli/*.c recorder/analysis/*.c utils/papi_mem_report/*.c)) $(HOLDER_READER_SOURCES))

fuzz-with-%: $(BUILD)/%_fuzz fuzz-seeds
	@$< $(FUZZ_FOR) -max_len=16384 -timeout=10 -malloc_limit_mb=128 -close_fd_mask=2 -artifact_prefix=$(BUILD)/$*- \
		$(BUILD)/corpus/$* >$(BUILD)/$*.log 2>&1 || { grep -vE "(NEW|REDUCE) " $(BUILD)/$*.log | tail -n 60 && false; }
	@echo "ok   fuzz/$* ($$(tail -n 1 $(BUILD)/$*.log))"
