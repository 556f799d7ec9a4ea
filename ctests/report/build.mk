$(patsubst %.c,$(BUILD)/%,$(wildcard ctests/report/*_test.c)): $(call objects,$(wildcard recorder/analysis/*.c) utils/cli.c common/cli/messages.c $(HOLDER_READER_SOURCES))
