/* The figures of one thread's regions, in bounded memory. */
#ifndef FRAMEWORK_HIGH_LEVEL_LEDGER_H
#define FRAMEWORK_HIGH_LEVEL_LEDGER_H

#include "framework/high_level/choice.h"

/* The first calls get a tally each. Later ones share one for each name, and then one for all further names. The
 * threads of a process also have an allowance together, or many of them would swell the job that they measure. */
enum { SINGLE_TALLIES = 4096, SUMMED_TALLIES = 4096, MOST_READS = 4096, SINGLE_ENTRIES_IN_ALL = 16384 };

struct tally {
    const char *name;
    long long number;
    long long parent; /* -1 at the top */
    bool is_summed;
    long long calls;  /* that have ended */
    long long *reads; /* a row for each */
    size_t read_count;
    long long row[];
};

/* Starts zeroed. */
struct ledger {
    struct tally **tallies;
    size_t count;
    size_t summed_count;
    size_t read_count;
    void *summed_by_name;
};

/* The tally for a call that begins. `parent` may be NULL. NULL if memory is short. */
struct tally *pmm_tally_for(struct ledger *ledger, const struct choice *choice, const char *name,
                            const struct tally *parent);

/* Counts add up; of levels, the highest is kept. */
void pmm_enter_call(struct tally *tally, const struct choice *choice, const long long *row);
/* False if memory is short. */
bool pmm_enter_read(struct ledger *ledger, struct tally *tally, const struct choice *choice, const long long *row);

#endif
