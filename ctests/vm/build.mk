# Guests for ctests/vm/run. `make vm-amd64` and `make vm-arm64` fetch their kernels and packages into the build folder.
.PHONY: vm-amd64 vm-arm64 test-vm

VM_PACKAGES := busybox-static libc6 libgcc-s1 libpfm4 libcmocka0 libcmocka-dev \
	bash libtinfo6 jq libjq1 libonig5 coreutils libselinux1 libpcre2-8-0 libacl1 libattr1 libgmp10 grep sed mawk \
	util-linux libcap-ng0
vm_triple = $(if $(filter arm64,$(1)),aarch64,x86_64)-linux-gnu

vm-amd64 vm-arm64: vm-%: $(BUILD)/vm/%/base.cpio

$(BUILD)/vm/%/init: ctests/vm/guest/init.c
	@mkdir -p $(@D)
	$(call vm_triple,$*)-gcc -std=c11 -D_GNU_SOURCE -O2 $(WARNINGS) -static -o $@ $<

$(BUILD)/vm/%/base.cpio: $(BUILD)/vm/%/init ctests/vm/prepare ctests/vm/build.mk
	ctests/vm/prepare $* $(@D) $(VM_PACKAGES)

# $(call vm_make,ARCH) TARGET... builds for a guest, into $(BUILD)/vm/ARCH/build.
vm_root = $(abspath $(BUILD))/vm/$(1)/root
vm_make = $(MAKE) BUILD=$(BUILD)/vm/$(1)/build CC=$(call vm_triple,$(1))-gcc \
	CPPFLAGS='-idirafter $(call vm_root,$(1))/usr/include' \
	CMOCKA_LIBS=$(call vm_root,$(1))/usr/lib/$(call vm_triple,$(1))/libcmocka.so

# The suite in both guests, less the shell tests that want a compiler, PAPI, MPI or a browser.
GUEST_TESTS ?= %.c ctests/info/%
test-vm: test-in-amd64 test-in-arm64
test-in-%: vm-%
	+$(call vm_make,$*) test GUEST=$* ONLY='$(GUEST_TESTS)' $(if $(filter arm64,$*),EXCEPT=ctests/faults/calls_test.c)

IN_GUEST = BUILD=$(BUILD)/../../.. VM_SECONDS=900 VM_MEMORY=2048 VM_UNCOUNTED=1 ctests/vm/run $(GUEST) ctests \
	$(addprefix $(BUILD)/,bin lib ctests) --
