.PHONY: test-install test-unprivileged

test-install:
	@ctests/run ctests/install/packages.sh

# The suite, from the tarball, as an ordinary user.
test-unprivileged: dist
	+ctests/install/unprivileged $(BUILD)/papimem-$(VERSION).tar.gz $(MAKE) test EXCEPT='ctests/faults/% ctests/docs/%'
