/* Linux's bounds on placement. */
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "common/scan.h"
#include "substrate/linux/slots.h"
#include "substrate/maps/gaps.h"

/* MAP_FIXED_NOREPLACE, which older headers lack. Kernels before 4.17 ignore it and take the address as a hint. */
enum { FIXED_NOREPLACE = 0x100000 };

/* The kernel's default stack_guard_gap: a stack does not grow to within this of another mapping. */
enum { STACK_GUARD_PAGES = 256 };

enum { USUAL_MMAP_MIN_ADDR = 65536 };

/* In 4.17 and 4.18 the flag could replace a mapping that overlapped in part; a plain hint never does. */
static int exact_address_flag(void)
{
    static atomic_int flag = -1;
    struct utsname system;

    if (atomic_load(&flag) < 0) {
        bool sound =
            uname(&system) == 0 && strncmp(system.release, "4.17.", 5) != 0 && strncmp(system.release, "4.18.", 5) != 0;
        atomic_store(&flag, sound ? FIXED_NOREPLACE : 0);
    }
    return atomic_load(&flag);
}

/* The kernel itself would let a privileged process map lower. */
static uintptr_t lowest_address(uintptr_t page)
{
    char buffer[32];
    struct lines lines = LINES_IN(buffer);
    long long lowest = USUAL_MMAP_MIN_ADDR;
    int descriptor = pmm_open("/proc/sys/vm/mmap_min_addr", 0);

    if (descriptor >= 0) {
        pmm_lines_begin(&lines, descriptor);
        const char *line = pmm_next_line(&lines);
        if (line)
            scan_keyed(line, "", 1, &lowest);
        pmm_close(descriptor);
    }
    return lowest > 0 ? ((uintptr_t)lowest + page - 1) / page * page : page;
}

/* An unlimited stack still ends where memory does, or at a fair share of a small address space. */
static uint64_t largest_stack(void)
{
    uint64_t largest = UINTPTR_MAX / 4;
    struct rlimit limit;
    struct sysinfo memory;

    if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < largest)
        return limit.rlim_cur;
    if (sysinfo(&memory) == 0 && ((uint64_t)memory.totalram + memory.totalswap) * memory.mem_unit < largest)
        return ((uint64_t)memory.totalram + memory.totalswap) * memory.mem_unit;
    return largest;
}

/* On Linux, MS_ASYNC does nothing but check the range. */
static bool is_all_mapped(uintptr_t start, size_t size)
{
    return msync((void *)start, size, MS_ASYNC) == 0;
}

int pmm_linux_place(size_t size, uintptr_t low, uintptr_t high, unsigned permissions, void **block)
{
    uintptr_t page = (uintptr_t)getpagesize();
    /* The kernel leaves its random bytes on the main stack. */
    uintptr_t stack = getauxval(AT_RANDOM) / page * page;
    uint64_t room = (largest_stack() / page + 1 + STACK_GUARD_PAGES) * page;
    /* To read the setting costs more than to place the block, and nobody sets it to gigabytes. */
    uintptr_t lowest = low <= INT32_MAX ? lowest_address(page) : 0;
    struct placement placement = {
        .size = size,
        .low = low > lowest ? low : lowest,
        .high = high,
        .permissions = permissions,
        .mmap_flags = MAP_PRIVATE | MAP_ANONYMOUS | exact_address_flag(),
        .mappings = pmm_linux_mappings,
        .is_all_mapped = is_all_mapped,
        .stack_address = stack,
        .stack_floor = stack > room ? (uintptr_t)(stack - room) : 0,
    };

    return pmm_place_in_gap(&placement, block);
}
