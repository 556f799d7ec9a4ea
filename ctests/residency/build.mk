$(BUILD)/ctests/residency/%: TEST_LDFLAGS := -Wl,--wrap=ioctl,--wrap=syscall,--wrap=uname
$(BUILD)/ctests/residency/guest/nodes_test: $(call objects,ctests/residency/support.c)

# The usual guest has Linux 6.1. This is the same with 6.12, which has PAGEMAP_SCAN.
RECENT_GUEST := $(BUILD)/vm/recent
$(RECENT_GUEST)/vm/amd64/kernel:
	ctests/vm/unpack amd64 $(@D)/root linux-image-6.12-cloud-amd64+
	ln -sf ../../../amd64/base.cpio $(@D)
	mv $(@D)/root/boot/vmlinuz-* $@
	rm -rf $(@D)/root

.PHONY: test-vm-memory
test-vm: test-vm-memory
MEMORY_GUEST_TESTS := $(abspath $(BUILD))/vm/amd64/build/ctests
test-vm-memory: vm-amd64 $(RECENT_GUEST)/vm/amd64/kernel
	+$(call vm_make,amd64) $(patsubst %,$(BUILD)/vm/amd64/build/ctests/%_test, \
		process/guest/headroom residency/guest/nodes residency/ranges)
	BUILD=$(BUILD) ctests/residency/guest/boot $(MEMORY_GUEST_TESTS)
	BUILD=$(RECENT_GUEST) ctests/residency/guest/boot $(MEMORY_GUEST_TESTS)
