# Old systems: gcc 8 with the glibc and kernel headers of RHEL 7 and 8, and a kernel that refuses what 3.10 lacked.
.PHONY: test-old test-old-kernel

OLD_GLIBCS := 2.17 2.28
OLD_TOOLCHAINS ?= $(BUILD)/old
CONDA_TRIPLE := x86_64-conda-linux-gnu

test-old: test-old-kernel $(OLD_GLIBCS:%=test-old-glibc-%)

# micromamba keeps its downloads below -r. Two at once would only wait for each other's lock there.
$(OLD_TOOLCHAINS)/toolchains-made:
	$(if $(shell command -v micromamba),,$(error make test-old needs micromamba, to fetch gcc 8 from conda-forge))
	for glibc in $(OLD_GLIBCS); do \
		micromamba create -qy -r $(abspath $(@D))/cache -p $(abspath $(@D))/$$glibc --override-channels -c conda-forge \
			gcc_impl_linux-64=8 sysroot_linux-64=$$glibc >/dev/null || exit; \
	done
	touch $@

old_cc = $(abspath $(OLD_TOOLCHAINS))/$(1)/bin/$(CONDA_TRIPLE)-gcc
old_libraries = $(abspath $(OLD_TOOLCHAINS))/$(1)/$(CONDA_TRIPLE)/sysroot/lib64

$(BUILD)/old/cmocka-%.o: $(OLD_TOOLCHAINS)/toolchains-made $(CMOCKA_SOURCE)/include/cmocka.h
	@mkdir -p $(@D)
	$(call old_cc,$*) -w -fPIC $(CMOCKA_HAS:%=-DHAVE_%) -I$(CMOCKA_SOURCE)/include -c -o $@ $(CMOCKA_SOURCE)/src/cmocka.c

# The programs are linked to run on the old glibc itself. The tests of these folders are those that lean on it.
OF_THE_LIBC := $(foreach area,conformance events maps process residency,ctests/$(area)/%.c)
test-old-glibc-%: $(BUILD)/old/cmocka-%.o
	+GLIBC=$* $(MAKE) test BUILD=$(BUILD)/old/build-$* CC=$(call old_cc,$*) CFLAGS='-O2 -Werror' FC= \
		CPPFLAGS='-isystem $(CMOCKA_SOURCE)/include' CMOCKA_LIBS=$< \
		LDFLAGS='-Wl,-I,$(call old_libraries,$*)/ld-linux-x86-64.so.2,--disable-new-dtags,-rpath,$(call old_libraries,$*)' \
		TESTS='ctests/old/glibc.sh $(filter $(OF_THE_LIBC),$(TESTS))'

OLD_KERNEL := $(BUILD)/ctests/old/old_kernel
$(OLD_KERNEL): $(call objects,ctests/old/programs/old_kernel.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^

# Less the tests that spend their time in a compiler or a browser.
NOT_OF_THE_KERNEL := ctests/docs/% ctests/fortran/% ctests/old/% ctests/page/% %/examples_test.sh %/stock_test.sh
test-old-kernel: all $(OLD_KERNEL)
	+$(MAKE) test AROUND_TESTS=$(OLD_KERNEL) EXCEPT='$(NOT_OF_THE_KERNEL)'
