FAULT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard ctests/faults/*_test.c))

$(FAULT_TESTS): $(BUILD)/obj/rtheap/rtheap.o
# musl-gcc does not look for the kernel's headers.
$(call objects,ctests/faults/injector.c ctests/peak/programs/marker.c): ALL_CPPFLAGS += \
	$(if $(findstring musl,$(CC)),-idirafter /usr/include -idirafter /usr/include/$(shell gcc -print-multiarch))
