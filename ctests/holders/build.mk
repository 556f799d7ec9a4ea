HOLDERS_TEST_SOURCES := $(HOLDER_READER_SOURCES) common/cli/messages.c
$(BUILD)/ctests/holders/reader_test: $(call objects,$(HOLDERS_TEST_SOURCES))
$(BUILD)/ctests/holders/pictures_test: $(call objects,$(HOLDERS_TEST_SOURCES) $(PICTURE_SOURCES) \
	$(wildcard substrate/linux/job/*.c))
TESTS := $(filter-out $(if $(filter linux,$(SUBSTRATE)),,ctests/holders/pictures_test.c ctests/holders/%.sh),$(TESTS))
