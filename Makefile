# The build. Each folder adds its sources and targets in a build.mk; there is no recursion.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
# What papi_mem_info is installed as, for systems where PAPI's has that name.
INFO_NAME ?= papi_mem_info
CFLAGS ?= -O2 -g

VERSION := $(shell sed -n 's/^.define PAPIMEM_VERSION "\(.*\)"/\1/p' include/papimem.h)
SONAME := libpapimem.so.1

# Blue Gene/Q's triple also says linux, so it comes first.
TARGET := $(shell $(CC) -dumpmachine)
TARGET_SYSTEM := $(firstword $(if $(findstring bgq,$(TARGET)),linux-bgq) \
	$(foreach system,aix solaris linux,$(findstring $(system),$(TARGET))))
SUBSTRATE ?= $(or $(TARGET_SYSTEM),linux)
# A compiler for Linux builds another system's substrate against its stand-in in ctests/standin/.
STANDIN ?= $(if $(filter linux,$(TARGET_SYSTEM)),$(filter-out linux,$(SUBSTRATE)))
BUILD ?= build$(STANDIN:%=/%)

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla
# gcc 8 finds fields missing from designated initializers; `make lint` has newer compilers look.
WARNINGS += -Wno-missing-field-initializers
ALL_CPPFLAGS = -I. -Iinclude $(SYSTEM_CPPFLAGS) $(CPPFLAGS)
ALL_CFLAGS = -std=c11 -fPIC -fvisibility=hidden -pthread $(WARNINGS) $(SYSTEM_CFLAGS) $(CFLAGS)
LINK = $(CC) $(ALL_CFLAGS) $(SYSTEM_LDFLAGS) $(LDFLAGS)
ALL_LDLIBS = $(SYSTEM_LDLIBS) $(LDLIBS)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

SHARED_LIBRARY := $(BUILD)/lib/libpapimem.so
STATIC_LIBRARY := $(BUILD)/lib/libpapimem.a

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:
.PHONY: all run deps install uninstall clean FORCE

# `make V=1` shows the commands. Otherwise a rule that makes a product names it, with `$(SAY) $@`.
ifneq ($(V),1)
.SILENT:
MAKEFLAGS += --no-print-directory
endif
TERSE := $(filter run,$(MAKECMDGOALS))$(findstring s,$(firstword $(filter-out --%,-$(MAKEFLAGS))))
SAY := @$(if $(TERSE)$(filter 1,$(V)),:,echo Making)

# MEMORY_SOURCES is what every host links; FRAMEWORK_SOURCES is what libpapimem adds.
MEMORY_SOURCES := $(wildcard common/*.c components/*.c components/memory/*.c components/memory/*/*.c \
	substrate/cpu/*.c substrate/maps/*.c) substrate/$(SUBSTRATE)-memory.c
FRAMEWORK_SOURCES := $(wildcard framework/*.c)
LIBRARY_OBJECTS = $(call objects,$(FRAMEWORK_SOURCES) $(MEMORY_SOURCES))

# $(call installs,FILE,DESTINATION,MODE) has `all` build FILE, `install` copy it and `uninstall` remove it.
installs = $(eval INSTALLS += $(1):$(2):$(3))$(eval all: $(1))
installs_in = $(foreach file,$(1),$(call installs,$(file),$(2)/$(notdir $(file)),$(3)))

# A file that is rewritten when the variable of its name changes, for what must be rebuilt then.
$(BUILD)/settings/%: FORCE
	@mkdir -p $(@D) && echo '$($*)' | cmp -s - $@ || echo '$($*)' >$@

# The order matters. The system's flags come first, then `filled` and the lists of sources, then what links them.
include substrate/$(SUBSTRATE)/build.mk
include packaging/build.mk
include substrate/build.mk
include recorder/build.mk
include framework/build.mk
include plugin/build.mk
include rtheap/build.mk
include utils/build.mk
-include python/build.mk
include ctests/build.mk
include bench/build.mk

$(call installs,$(call filled,man/papimem.3.in),$$(DATADIR)/man/man3/papimem.3,644)
$(call installs_in,$(wildcard include/*.h),$$(INCLUDEDIR)/papimem,644)
$(call installs_in,$(STATIC_LIBRARY) $(BUILD)/lib/$(SONAME),$$(LIBDIR),644)
all: $(SHARED_LIBRARY)

# -MT keeps the list of headers valid when BUILD is spelled in another way next time.
$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -MT '$$(BUILD)/obj/$*.o' -c -o $@ $<

$(STATIC_LIBRARY): $(LIBRARY_OBJECTS)

# Appended, since AIX's ar would replace a member with a later one of the same name.
$(BUILD)/lib/%.a:
	@mkdir -p $(@D) && rm -f $@
	$(SAY) $@
	$(AR) qc $@ $^

$(BUILD)/lib/$(SONAME): $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(SAY) $@
	$(LINK) $(call shared_flags,$(SONAME)) -o $@ $^ $(ALL_LDLIBS)

$(SHARED_LIBRARY): $(BUILD)/lib/$(SONAME)
	ln -sf $(SONAME) $@

run: $(BUILD)/bin/papi_mem_info
	@$< --all

deps:
	ctests/install-packages

# So that `make -j deps test` compiles nothing before the packages are there.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
