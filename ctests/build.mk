# A test is ctests/AREA/NAME_test.c (cmocka) or NAME_test.sh. The other C files of an area's folder are linked
# into each of its tests; what a test needs besides (programs, libraries) is added by the area's build.mk.
.PHONY: test test-programs test-sanitized test-valgrind coverage lint format

CMOCKA_LIBS ?= -lcmocka
TESTS := $(wildcard ctests/*/*_test.c ctests/*/*_test.sh)
# Tests that start threads; ThreadSanitizer runs these.
THREADED_TESTS :=
# Patterns that narrow a run, as in `make test ONLY=ctests/process/%`.
ONLY ?= %
EXCEPT ?=

-include $(wildcard ctests/*/build.mk)

CHOSEN_TESTS = $(patsubst %.c,$(BUILD)/%,$(filter-out $(EXCEPT),$(filter $(ONLY),$(TESTS))))
test_support = $(filter-out %_test.c,$(sort $(wildcard ctests/support/*.c ctests/$(dir $(1))*.c)))

$(BUILD)/ctests/%_test: $(BUILD)/obj/ctests/%_test.o $$(call objects,$$(call test_support,$$*)) $(STATIC_LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $(TEST_LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(CMOCKA_LIBS) $(ALL_LDLIBS)

test-programs: all $(CHOSEN_TESTS)

# EMULATOR runs programs that were built for another CPU; SANITIZER names the one that they were built with.
# AROUND_TESTS is a command that runs the whole suite.
test: test-programs
	@$(if $(GUEST),$(IN_GUEST),$(AROUND_TESTS) env) BUILD='$(abspath $(BUILD))' CC='$(CC)' EMULATOR='$(EMULATOR)' \
		SANITIZER='$(SANITIZER)' ctests/run $(CHOSEN_TESTS)

sanitized = $(MAKE) test BUILD=$(BUILD)/$(1) SANITIZER=$(1) CFLAGS='-O1 -g -fno-sanitize-recover=all -fsanitize=$(2)'
ADDRESS_CHECKS := address,undefined
test-sanitized:
	+$(call sanitized,address,$(ADDRESS_CHECKS))
	+$(call sanitized,thread,thread) ONLY='$(THREADED_TESTS)'

VALGRIND := valgrind -q --error-exitcode=99 --suppressions=$(CURDIR)/ctests/valgrind.supp \
	--leak-check=full --show-leak-kinds=definite --errors-for-leak-kinds=definite
# These start a program hundreds of times, which is slow under Valgrind. The sanitizers run them.
MANY_STARTS := ctests/peak/ranks_test.sh ctests/peak/report_test.sh ctests/report/options_test.sh
test-valgrind:
	+$(MAKE) test EMULATOR='$(VALGRIND)' EXCEPT='$(MANY_STARTS)'

# Of all four substrates, the other three against their stand-ins. Tests of linking would miss gcov's runtime.
coverage:
	rm -rf $(BUILD)/coverage
	+for system in linux $(PORTS); do \
		$(MAKE) test SUBSTRATE=$$system BUILD=$(BUILD)/coverage/$$system \
			CFLAGS='-O1 --coverage -fprofile-update=atomic' LDFLAGS=-Wl,-u,__gcov_dump \
			EXCEPT='ctests/docs/% ctests/install/% %/linkers_test.sh %/toolchains_test.sh' || exit; \
	done
	ctests/show-coverage $(BUILD)/coverage 90

C_FILES = $(shell find . -name '*.[ch]' -not -path './build/*' -not -path './$(BUILD)/*' | sed 's,^\./,,')
SHELL_FILES = $(shell grep -rlIE --exclude-dir=.git --exclude-dir=build '^.!/(usr/)?bin/(env )?(ba)?sh' .)
# Files that only compile with other flags are left out here, and their area lints them.
TIDY_FILES = $(filter-out $(TIDY_ELSEWHERE),$(filter %.c,$(C_FILES)))

# Not phony, as patterns do not match phony targets; no such file is ever made.
tidy/%:
	clang-tidy --quiet $* -- $(ALL_CPPFLAGS) $(TIDY_FLAGS) -std=c11 2>&1 | (! grep -v ' generated\.$$')

lint: $$(addprefix tidy/,$$(TIDY_FILES))
	clang-format --dry-run --Werror $(C_FILES)
	shellcheck -x $(SHELL_FILES)
	+for compiler in gcc clang; do \
		$(MAKE) all CC=$$compiler BUILD=$(BUILD)/lint-$$compiler \
			CFLAGS='-O2 -Wconversion -Wmissing-field-initializers -Werror' || exit; done

format:
	clang-format -i $(C_FILES)
