# GCC or Clang, 64-bit, on AIX 7.
MEMORY_SOURCES += $(wildcard substrate/aix/*.c substrate/aix-solaris/*.c substrate/posix/*.c)

# Under -std=c11 the headers have O_DIRECTORY and the rest of POSIX 2008 only if that is asked for. A module with
# initial-exec thread-local data can be loaded only with the program.
SYSTEM_CPPFLAGS := -D_ALL_SOURCE -D_XOPEN_SOURCE=700 -Isubstrate/aix/getopt -DTLS_MODEL='"global-dynamic"'
# Clang 14 knows only the one, and older releases of GCC only the other.
SYSTEM_CFLAGS := $(if $(findstring __clang__,$(shell $(CC) -dM -E -x c /dev/null)),-m64,-maix64)
# Without -brtl the linker takes only archives for -l, and passes over libpapimem.so.
SYSTEM_LDFLAGS := -Wl,-brtl
# For programs too. The linker has no -rpath: it records the folders of -L.
RPATH := -Wl,-brtl
shared_flags = -shared
# For ar, which leaves 64-bit objects out otherwise.
export OBJECT_MODE := 64

$(addprefix $(BUILD)/bin/,papi_mem_info papi_mem_report): $(call objects,substrate/aix/getopt/getopt_long.c)
