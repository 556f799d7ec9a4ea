#include "recorder/format/figures.h"

const char *const pmm_series_names[SERIES_NAMES] = {
    [KIND_ANONYMOUS] = "anonymous",
    [KIND_SHARED] = "shared",
    [KIND_FILES] = "files",
    [KIND_HUGETLB] = "hugetlb",
    [KIND_PAGE_TABLES] = "page_tables",
    [KIND_SWAPPED] = "swapped",
    [KIND_KERNEL] = "kernel",
    [SERIES_AT_MOST] = "at_most",
    [SERIES_NEEDED] = "needed",
    [SERIES_BRIEF] = "brief",
    [SERIES_NOT_ANONYMOUS] = "not_anonymous",
    [SERIES_ON_NUMA_NODES] = "on_numa_nodes",
    [SERIES_ON_REMOTE_NODES] = "on_remote_nodes",
};

const char *const pmm_recorded_facts[RECORDED_FACTS] = {
    [FACT_COMMAND] = "command",
    [FACT_RANK] = "rank",
    [FACT_RANKS] = "ranks",
    [FACT_SCHEDULER] = "scheduler",
    [FACT_JOB] = "job",
    [FACT_JOB_NAME] = "job_name",
    [FACT_STEP] = "step",
    [FACT_CPUS] = "cpus",
    [FACT_REQUESTED] = "requested",
    [FACT_REQUESTED_PER] = "requested_per",
    [FACT_OWN_CGROUP] = "own_cgroup",
};
