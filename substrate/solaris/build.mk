# GCC or Clang with the system's linker, on Solaris 11.4 and illumos. 64-bit, since a 32-bit process cannot read
# the /proc of a 64-bit one.
MEMORY_SOURCES += $(wildcard substrate/solaris/*.c substrate/aix-solaris/*.c substrate/posix/*.c substrate/elf/*.c)

# Without _STRUCTURED_PROC, sys/procfs.h declares the old ioctl interface. dlopen may refuse a library with
# initial-exec thread-local data.
SYSTEM_CPPFLAGS := -D_XOPEN_SOURCE=700 -D__EXTENSIONS__ -D_STRUCTURED_PROC=1 -DTLS_MODEL='"global-dynamic"'
SYSTEM_CFLAGS := -m64
# Lazy binding takes more stack than a signal handler is promised.
SYSTEM_LDFLAGS := -Wl,-z,now
shared_flags = -shared -Wl,-h,$(1) -Wl,-z,text
