/* What differs between two runs. */
#ifndef RECORDER_ANALYSIS_CHANGES_H
#define RECORDER_ANALYSIS_CHANGES_H

#include "recorder/analysis/run.h"

struct compared_size {
    long long bytes; /* RECORD_NONE if it is unknown */
    bool is_bound;
    bool is_absent; /* the run has no such region or holder; bytes is then 0 */
};

struct change {
    const char *name; /* belongs to one of the runs */
    struct compared_size before;
    struct compared_size after;
};

struct changes {
    struct change *items; /* largest change first */
    size_t count;
};

struct comparison {
    struct change peak; /* each run's highest over its nodes */
    struct change need;
    struct changes regions; /* their peaks in the process that was largest there */
    struct changes holders; /* of the highest node's peak; none unless both runs know theirs */
};

struct comparison compare_runs(const struct run *before, const struct run *after);
void free_comparison(struct comparison *comparison);

/* Whether both sides are known, and then their difference. */
bool is_known(const struct change *change);
long long bytes_gained(const struct change *change);

#endif
