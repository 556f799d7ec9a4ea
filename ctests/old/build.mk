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

old_toolchain = $(abspath $(OLD_TOOLCHAINS))/$(1)
test-old-glibc-%: $(OLD_TOOLCHAINS)/toolchains-made
	+$(MAKE) all BUILD=$(BUILD)/old/build-$* CC=$(call old_toolchain,$*)/bin/$(CONDA_TRIPLE)-gcc CFLAGS='-O2 -Werror'
	@BUILD='$(abspath $(BUILD))/old/build-$*' CC=$(call old_toolchain,$*)/bin/$(CONDA_TRIPLE)-gcc GLIBC=$* \
		ctests/run ctests/old/glibc.sh

OLD_KERNEL := $(BUILD)/ctests/old/old_kernel
$(OLD_KERNEL): $(call objects,ctests/old/programs/old_kernel.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^

# Less the tests that spend their time in a compiler or a browser.
NOT_OF_THE_KERNEL := ctests/docs/% ctests/fortran/% ctests/old/% ctests/page/% %/examples_test.sh %/stock_test.sh
test-old-kernel: all $(OLD_KERNEL)
	+$(MAKE) test AROUND_TESTS=$(OLD_KERNEL) EXCEPT='$(NOT_OF_THE_KERNEL)'
