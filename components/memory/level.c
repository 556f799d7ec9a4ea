#include "components/memory/level.h"

#include "components/lock.h"
#include "substrate/substrate.h"

static struct lock lock;
static unsigned epoch; /* of the process that `highest` belongs to */
static long long highest;

static long long raise_highest(long long figure)
{
    unsigned own_epoch = pmm_substrate.process_epoch();

    pmm_lock(&lock);
    if (epoch != own_epoch || figure > highest)
        highest = figure;
    epoch = own_epoch;
    figure = highest;
    pmm_unlock(&lock);
    return figure;
}

struct level pmm_read_level(void)
{
    long long faults = 0;
    long long bound = pmm_substrate.past_peak_bound ? pmm_substrate.past_peak_bound(&faults) : PAPIMEM_UNKNOWN;
    bool past_is_known = bound >= 0 && bound <= raise_highest(PAPIMEM_UNKNOWN);
    papimem_process_t process;

    papimem_get_process(0, past_is_known ? PAPIMEM_RESIDENT : PAPIMEM_SIZES, &process);
    long long mark = past_is_known ? process.resident : process.high_water_mark;
    return (struct level){process.resident, mark < 0 ? PAPIMEM_UNKNOWN : raise_highest(mark), faults};
}
