/* The little of <linux/perf_event.h> that we use; musl's compiler has no kernel headers. A test holds it to them. */
#ifndef COMPONENTS_PERF_EVENT_KERNEL_H
#define COMPONENTS_PERF_EVENT_KERNEL_H

#include <stdint.h>
#include <sys/ioctl.h>

/* perf_event_attr, up to its first extension. */
struct counter_request {
    uint32_t type;
    uint32_t size;
    uint64_t config;
    uint64_t sample_period;
    uint64_t sample_type;
    uint64_t read_format;
    uint64_t disabled : 1, inherit : 1, pinned : 1, exclusive : 1;
    uint64_t exclude_user : 1, exclude_kernel : 1, exclude_hv : 1, : 3, freq : 1, : 4, precise_ip : 2, : 3;
    uint64_t exclude_guest : 1, : 43;
    uint32_t wakeup_events;
    uint32_t bp_type;
    uint64_t config1;
    uint64_t config2;
};

enum { TYPE_HARDWARE, TYPE_SOFTWARE, TYPE_TRACEPOINT, TYPE_HW_CACHE };
enum { HW_CPU_CYCLES, HW_INSTRUCTIONS, HW_BRANCH_INSTRUCTIONS = 4, HW_REF_CPU_CYCLES = 9 };
enum { SW_TASK_CLOCK = 1, SW_CONTEXT_SWITCHES = 3, SW_CPU_MIGRATIONS, SW_CGROUP_SWITCHES = 11 };
/* A cache event's config is one of each of the three. */
enum { HW_CACHE_L1D, HW_CACHE_L1I, HW_CACHE_DTLB = 3, HW_CACHE_ITLB };
enum { CACHE_READ, CACHE_WRITE = 1 << 8 };
enum { CACHE_MISS = 1 << 16 };

enum { FORMAT_TOTAL_TIME_ENABLED = 1, FORMAT_TOTAL_TIME_RUNNING = 2, FORMAT_ID = 4, FORMAT_GROUP = 8 };
enum { FLAG_FD_CLOEXEC = 8 };

#define EVENT_IOC_ENABLE  _IO('$', 0)
#define EVENT_IOC_DISABLE _IO('$', 1)
#define EVENT_IOC_ID      _IOR('$', 7, uint64_t *)

#endif
