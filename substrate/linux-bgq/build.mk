# A C11 compiler for the compute nodes, such as bgclang. The driver's own GCC 4.4 is too old.
BGQ_DRIVER ?= /bgsys/drivers/ppcfloor

MEMORY_SOURCES += $(wildcard substrate/linux-bgq/*.c substrate/posix/*.c substrate/elf/*.c)

SYSTEM_CPPFLAGS := -D_GNU_SOURCE -includesubstrate/linux-bgq/prelude.h \
	-isystem $(BGQ_DRIVER) -isystem $(BGQ_DRIVER)/spi/include/kernel/cnk
# The driver's headers are GNU C, with `extern inline` in its old sense; libSPI_cnk has what is not inlined.
SYSTEM_CFLAGS := -std=gnu11 -fgnu89-inline
SYSTEM_LDLIBS := -L$(BGQ_DRIVER)/spi/lib -lSPI_cnk -lrt
shared_flags = -shared -Wl,-soname,$(1)
