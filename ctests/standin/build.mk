# Stand-ins for the systems that we cannot run: NAME/include/ declares the system's interfaces under their real
# names, and NAME/system.c answers them from a model of the process. `make SUBSTRATE=aix test` runs one of them.
.PHONY: test-ports lint-ports

PORTS := aix solaris linux-bgq

ifneq ($(STANDIN),)
ifneq ($(filter install,$(MAKECMDGOALS)),)
$(error $(CC) is a compiler for Linux, so this build would use the stand-in for $(STANDIN), which is only for tests)
endif

MEMORY_SOURCES += $(filter-out %_test.c,$(wildcard ctests/standin/*.c ctests/standin/$(STANDIN)/*.c))
TESTS := $(filter ctests/conformance/%.c,$(TESTS)) $(wildcard ctests/standin/$(STANDIN)/*_test.c) \
	ctests/standin/programs/programs_test.sh
$(patsubst %.c,$(BUILD)/%,$(filter ctests/standin/%.c,$(TESTS))): $(call objects,ctests/conformance/suite.c) \
	| $(BUILD)/ctests/maps/library.so

# glibc then declares only what POSIX has, and MAP_ANON, so a call that is Linux's alone fails to compile. Like AIX's
# headers under -std=c11, it declares not even that unless the port's own flags ask for it.
KEPT_CPPFLAGS := -Isubstrate/% -includesubstrate/% -DTLS_MODEL=% -D_XOPEN_SOURCE=%
SYSTEM_CPPFLAGS := -Ictests/standin/$(STANDIN)/include $(filter $(KEPT_CPPFLAGS),$(SYSTEM_CPPFLAGS)) \
	$(if $(filter -D_GNU_SOURCE,$(SYSTEM_CPPFLAGS)),-D_XOPEN_SOURCE=700) -DMAP_ANON=0x20 -U_FORTIFY_SOURCE -Werror=implicit-function-declaration
BEYOND_POSIX := ctests/ substrate/elf/ substrate/linux-bgq/ substrate/linux-bgq-memory.
$(foreach prefix,$(BEYOND_POSIX),$(BUILD)/obj/$(prefix)% tidy/$(prefix)%): SYSTEM_CPPFLAGS += -D_GNU_SOURCE

# The rest of the system's own flags stays.
NOT_ON_LINUX := -maix64 -m64 -Wl,-brtl -lSPI_cnk
SYSTEM_CFLAGS := $(filter-out $(NOT_ON_LINUX),$(SYSTEM_CFLAGS))
SYSTEM_LDFLAGS := $(filter-out $(NOT_ON_LINUX),$(SYSTEM_LDFLAGS))
SYSTEM_LDLIBS := $(filter-out $(NOT_ON_LINUX),$(SYSTEM_LDLIBS)) -ldl
override AR := $(wildcard ctests/standin/$(STANDIN)/ar) $(AR)
export STANDIN
endif

big_endian_aix := ppc64
big_endian_solaris := sparc64
big_endian_linux-bgq := ppc64

test-ports: $(foreach port,$(PORTS),test-port-$(port) test-emulated-port-$(port))

test-port-%:
	+$(MAKE) test SUBSTRATE=$* BUILD=$(BUILD)/ports/$* SANITIZER=address \
		CFLAGS='-O1 -fno-sanitize-recover=all -fsanitize=$(ADDRESS_CHECKS)'

test-emulated-port-%: $(BUILD)/cross/$$(big_endian_$$*)/cmocka.o
	+$(call cross_make,$(big_endian_$*)) test SUBSTRATE=$* BUILD=$(BUILD)/ports/$*-$(big_endian_$*)

# Each port lints its own files; what several share is linted once, with Solaris.
port_files = $(shell find substrate/$(1) substrate/$(1)-memory.c ctests/standin/$(1) -name '*.c')
SHARED_PORT_FILES := $(wildcard substrate/posix/*.c substrate/aix-solaris/*.c ctests/standin/*.c)
TIDY_ELSEWHERE += $(SHARED_PORT_FILES) $(foreach port,$(PORTS),$(call port_files,$(port)))

lint: lint-ports
lint-ports: $(PORTS:%=lint-port-%)

lint-port-%:
	+$(MAKE) SUBSTRATE=$* $(addprefix tidy/,$(call port_files,$*) $(if $(filter solaris,$*),$(SHARED_PORT_FILES)))
