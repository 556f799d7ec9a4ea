/* libpfm4, loaded on first use. These are the parts of its first ABI that we use, so that building needs none of its
 * headers; a test holds them to those. */
#ifndef COMPONENTS_PERF_EVENT_LIBPFM_H
#define COMPONENTS_PERF_EVENT_LIBPFM_H

#include <stddef.h>

#include "common/error.h"
#include "components/perf_event/kernel.h"

enum { LIBPFM_OS_PERF_EVENT_EXT = 2, LIBPFM_PMU_TYPE_UNCORE = 2, LIBPFM_ATTR_UMASK = 1 };
enum { LIBPFM_ERR_INVAL = -2, LIBPFM_ERR_NOTFOUND = -4, LIBPFM_ERR_NOMEM = -7 };
enum { LIBPFM_PLM0 = 0x1, LIBPFM_PLM3 = 0x8, LIBPFM_PLMH = 0x10 };

struct libpfm_pmu {
    const char *name;
    const char *desc;
    size_t size;
    int pmu, type, nevents, first_event, max_encoding, num_cntrs, num_fixed_cntrs;
    unsigned is_present : 1, : 31;
};

struct libpfm_event {
    const char *name;
    const char *desc;
    const char *equiv;
    size_t size;
    uint64_t code;
    int pmu, dtype, idx, nattrs, reserved;
    unsigned flags;
};

struct libpfm_attribute {
    const char *name;
    const char *desc;
    const char *equiv;
    size_t size;
    uint64_t code;
    int type, idx, ctrl;
    unsigned flags;
    uint64_t defaults;
};

struct libpfm_encoding {
    struct counter_request *attr;
    char **fstr;
    size_t size;
    int idx, cpu, flags, pad0;
};

/* All but strerror and get_event_next give 0 or a negative code. */
struct libpfm {
    int (*initialize)(void);
    const char *(*strerror)(int code);
    int (*get_pmu_info)(int pmu, struct libpfm_pmu *info);
    int (*get_event_next)(int index);
    int (*get_event_info)(int index, int os, struct libpfm_event *info);
    int (*get_event_attr_info)(int index, int attribute, int os, struct libpfm_attribute *info);
    int (*get_os_event_encoding)(const char *name, int default_levels, int os, struct libpfm_encoding *encoding);
};

/* Fills `calls`, unless an earlier call has. One thread at a time. */
struct outcome pmm_load_libpfm(struct libpfm *calls);

#endif
