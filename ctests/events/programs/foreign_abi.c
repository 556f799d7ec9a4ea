/* Compiles, and exits with 0, if our copies of the kernel's and libpfm4's definitions are right. */
#include <linux/perf_event.h>
#include <string.h>

/* Keeps out libpfm4's own copy of the kernel's header. */
#define __PERFMON_PERF_EVENT_H__
#include <perfmon/pfmlib_perf_event.h>

#include "components/perf_event/libpfm.h"

#define SAME(ours, theirs)              _Static_assert((long)(ours) == (long)(theirs), #ours)
#define SAME_PLACE(ours, theirs, field) SAME(offsetof(struct ours, field), offsetof(theirs, field))

SAME_PLACE(counter_request, struct perf_event_attr, type);
SAME_PLACE(counter_request, struct perf_event_attr, size);
SAME_PLACE(counter_request, struct perf_event_attr, config);
SAME_PLACE(counter_request, struct perf_event_attr, read_format);
SAME_PLACE(counter_request, struct perf_event_attr, sample_period);
SAME_PLACE(counter_request, struct perf_event_attr, config1);
SAME_PLACE(counter_request, struct perf_event_attr, config2);

SAME(sizeof(struct libpfm_pmu), sizeof(pfm_pmu_info_t));
SAME_PLACE(libpfm_pmu, pfm_pmu_info_t, name);
SAME_PLACE(libpfm_pmu, pfm_pmu_info_t, size);
SAME_PLACE(libpfm_pmu, pfm_pmu_info_t, pmu);
SAME_PLACE(libpfm_pmu, pfm_pmu_info_t, type);
SAME_PLACE(libpfm_pmu, pfm_pmu_info_t, nevents);
SAME_PLACE(libpfm_pmu, pfm_pmu_info_t, first_event);

SAME(sizeof(struct libpfm_event), sizeof(pfm_event_info_t));
SAME_PLACE(libpfm_event, pfm_event_info_t, name);
SAME_PLACE(libpfm_event, pfm_event_info_t, desc);
SAME_PLACE(libpfm_event, pfm_event_info_t, size);
SAME_PLACE(libpfm_event, pfm_event_info_t, pmu);
SAME_PLACE(libpfm_event, pfm_event_info_t, nattrs);

SAME(sizeof(struct libpfm_attribute), sizeof(pfm_event_attr_info_t));
SAME_PLACE(libpfm_attribute, pfm_event_attr_info_t, name);
SAME_PLACE(libpfm_attribute, pfm_event_attr_info_t, desc);
SAME_PLACE(libpfm_attribute, pfm_event_attr_info_t, size);
SAME_PLACE(libpfm_attribute, pfm_event_attr_info_t, type);

SAME(sizeof(struct libpfm_encoding), sizeof(pfm_perf_encode_arg_t));
SAME_PLACE(libpfm_encoding, pfm_perf_encode_arg_t, attr);
SAME_PLACE(libpfm_encoding, pfm_perf_encode_arg_t, size);
SAME_PLACE(libpfm_encoding, pfm_perf_encode_arg_t, idx);
SAME_PLACE(libpfm_encoding, pfm_perf_encode_arg_t, cpu);

SAME(sizeof(struct counter_request), PERF_ATTR_SIZE_VER1);
SAME(TYPE_HARDWARE, PERF_TYPE_HARDWARE);
SAME(TYPE_SOFTWARE, PERF_TYPE_SOFTWARE);
SAME(TYPE_TRACEPOINT, PERF_TYPE_TRACEPOINT);
SAME(TYPE_HW_CACHE, PERF_TYPE_HW_CACHE);
SAME(FORMAT_TOTAL_TIME_ENABLED, PERF_FORMAT_TOTAL_TIME_ENABLED);
SAME(FORMAT_TOTAL_TIME_RUNNING, PERF_FORMAT_TOTAL_TIME_RUNNING);
SAME(FORMAT_ID, PERF_FORMAT_ID);
SAME(FORMAT_GROUP, PERF_FORMAT_GROUP);
SAME(FLAG_FD_CLOEXEC, PERF_FLAG_FD_CLOEXEC);
SAME(EVENT_IOC_ENABLE, PERF_EVENT_IOC_ENABLE);
SAME(EVENT_IOC_DISABLE, PERF_EVENT_IOC_DISABLE);
SAME(EVENT_IOC_ID, PERF_EVENT_IOC_ID);
SAME(HW_CPU_CYCLES, PERF_COUNT_HW_CPU_CYCLES);
SAME(HW_BRANCH_INSTRUCTIONS, PERF_COUNT_HW_BRANCH_INSTRUCTIONS);
SAME(HW_INSTRUCTIONS, PERF_COUNT_HW_INSTRUCTIONS);
SAME(HW_REF_CPU_CYCLES, PERF_COUNT_HW_REF_CPU_CYCLES);
SAME(SW_TASK_CLOCK, PERF_COUNT_SW_TASK_CLOCK);
SAME(SW_CONTEXT_SWITCHES, PERF_COUNT_SW_CONTEXT_SWITCHES);
SAME(SW_CPU_MIGRATIONS, PERF_COUNT_SW_CPU_MIGRATIONS);
SAME(SW_CGROUP_SWITCHES, PERF_COUNT_SW_CGROUP_SWITCHES);
SAME(HW_CACHE_L1D, PERF_COUNT_HW_CACHE_L1D);
SAME(HW_CACHE_L1I, PERF_COUNT_HW_CACHE_L1I);
SAME(HW_CACHE_DTLB, PERF_COUNT_HW_CACHE_DTLB);
SAME(HW_CACHE_ITLB, PERF_COUNT_HW_CACHE_ITLB);
SAME(CACHE_READ, PERF_COUNT_HW_CACHE_OP_READ << 8);
SAME(CACHE_WRITE, PERF_COUNT_HW_CACHE_OP_WRITE << 8);
SAME(CACHE_MISS, PERF_COUNT_HW_CACHE_RESULT_MISS << 16);
SAME(LIBPFM_OS_PERF_EVENT_EXT, PFM_OS_PERF_EVENT_EXT);
SAME(LIBPFM_PMU_TYPE_UNCORE, PFM_PMU_TYPE_UNCORE);
SAME(LIBPFM_ATTR_UMASK, PFM_ATTR_UMASK);
SAME(LIBPFM_ERR_INVAL, PFM_ERR_INVAL);
SAME(LIBPFM_ERR_NOTFOUND, PFM_ERR_NOTFOUND);
SAME(LIBPFM_ERR_NOMEM, PFM_ERR_NOMEM);
SAME(LIBPFM_PLM0, PFM_PLM0);
SAME(LIBPFM_PLM3, PFM_PLM3);
SAME(LIBPFM_PLMH, PFM_PLMH);

/* Bit-fields have no offset to compare. */
#define SAME_BIT(bit) \
    (memcmp(&(struct counter_request){.bit = 1}, &(struct perf_event_attr){.bit = 1}, PERF_ATTR_SIZE_VER1) == 0)

int main(void)
{
    static const pfm_pmu_info_t present = {.is_present = 1};
    struct libpfm_pmu pmu;

    memcpy(&pmu, &present, sizeof pmu);
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c) */
    return !(SAME_BIT(disabled) && SAME_BIT(pinned) && SAME_BIT(exclude_user) && SAME_BIT(exclude_kernel) &&
             SAME_BIT(exclude_hv) && SAME_BIT(inherit) && SAME_BIT(exclusive) && SAME_BIT(freq) &&
             SAME_BIT(precise_ip) && SAME_BIT(exclude_guest) && pmu.is_present);
}
