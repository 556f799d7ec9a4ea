$(patsubst %.c,$(BUILD)/%,$(wildcard ctests/report/*_test.c)): \
	$(call objects,$(wildcard recorder/analysis/*.c) common/cli/messages.c $(HOLDER_READER_SOURCES))

.PHONY: test-csv
test-csv: all
	@BUILD='$(abspath $(BUILD))' ctests/run ctests/report/csv_readers.sh
