/* The names under which a recording keeps its series and its facts. A reader skips those that it does not know. */
#ifndef RECORDER_FORMAT_FIGURES_H
#define RECORDER_FORMAT_FIGURES_H

/* The kinds of memory add up to what the job holds. */
enum memory_kind {
    KIND_ANONYMOUS,
    KIND_SHARED, /* tmpfs, memfd and System V memory, mapped or not */
    KIND_FILES,
    KIND_HUGETLB,
    KIND_PAGE_TABLES,
    KIND_SWAPPED,
    KIND_KERNEL, /* what else a cgroup of the job's own is charged and cannot drop */
    MEMORY_KINDS
};

/* Series of a node, which begin with the kinds. Those that follow cover the whole time since the tick before. */
enum series_name {
    SERIES_AT_MOST = MEMORY_KINDS,
    SERIES_NEEDED,
    SERIES_BRIEF, /* held at some moment, by whom is unknown */

    /* Series of a process. */
    SERIES_NOT_ANONYMOUS, /* of its share */
    SERIES_ON_NUMA_NODES,
    SERIES_ON_REMOTE_NODES,
    SERIES_NAMES
};
extern const char *const pmm_series_names[SERIES_NAMES];

/* A series whose name begins so is one shared object, such as a file in /dev/shm. */
#define SHARED_OBJECT_SERIES "shared:"

enum recorded_fact {
    FACT_COMMAND,
    FACT_RANK,
    FACT_RANKS,
    FACT_SCHEDULER,
    FACT_JOB,
    FACT_JOB_NAME,
    FACT_STEP,
    FACT_CPUS,          /* that the scheduler gave the job on this node */
    FACT_REQUESTED,     /* bytes, likewise */
    FACT_REQUESTED_PER, /* "node" or "cpu": how the job asked */
    FACT_OWN_CGROUP,    /* 1 once the figures come from a cgroup that the job has to itself */
    RECORDED_FACTS
};
extern const char *const pmm_recorded_facts[RECORDED_FACTS];

#endif
