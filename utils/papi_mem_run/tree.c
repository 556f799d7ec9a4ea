#include "utils/papi_mem_run/tree.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/array.h"
#include "common/clock.h"
#include "common/lines.h"
#include "utils/papi_mem_run/budget.h"

/* Containers may fake /proc/loadavg. */
enum { LONGEST_WITHOUT_SCAN = 1000000 };
/* Where processes come and go all the time, scans slow down once this is spent. */
enum { SCAN_CREDIT = 5000 };

struct entry {
    pid_t pid;
    ino_t inode; /* differs when a pid is used again */
    enum kinship { UNDECIDED, BORROWER, STRANGER, DESCENDANT } kinship;
};

struct census {
    struct entry *entries; /* by pid, as /proc lists them */
    size_t count;
};

static struct budget budget = {.divisor = 800};
static struct census census;
static int load_average = -1;
static long newest_pid;
static long long scanned_at;
static bool must_scan;

static int by_pid(const void *left, const void *right)
{
    return ((const struct entry *)left)->pid - ((const struct entry *)right)->pid;
}

static const struct entry *look_up(pid_t pid)
{
    const struct entry key = {.pid = pid};
    return census.count > 0 ? bsearch(&key, census.entries, census.count, sizeof key, by_pid) : NULL;
}

static void take_census(enum kinship newcomers)
{
    DIR *proc = opendir("/proc");
    struct census next = {0};

    if (!proc)
        return;
    for (struct dirent *listed; (listed = readdir(proc));) {
        pid_t pid = (pid_t)strtol(listed->d_name, NULL, 10);
        struct entry *entry = pid > 0 ? pmm_extend(&next.entries, next.count, sizeof *entry) : NULL;

        if (!entry)
            continue;
        const struct entry *known = look_up(pid);
        *entry = known && known->inode == listed->d_ino ? *known : (struct entry){pid, listed->d_ino, newcomers};
        next.count++;
    }
    closedir(proc);
    free(census.entries);
    census = next;
}

void note_strangers(void)
{
    load_average = pmm_open("/proc/loadavg", 0);
    take_census(STRANGER);
}

/* The last field of loadavg is the newest pid. */
static bool has_newcomers(void)
{
    char text[128];
    ssize_t size = pread(load_average, text, sizeof text - 1, 0);
    long before = newest_pid;

    text[size > 0 ? size : 0] = '\0';
    const char *field = strrchr(text, ' ');
    newest_pid = field ? strtol(field, NULL, 10) : 0;
    return newest_pid != before || newest_pid == 0;
}

static enum kinship classify(const struct entry *entry, struct identity *identity)
{
    if (!read_identity(entry->pid, identity) || identity->parent == 0)
        return STRANGER;
    if (identity->parent != getpid()) {
        /* A parent that is missing has just ended, or is new and has a higher pid: the next scan will tell. */
        const struct entry *parent = look_up(identity->parent);

        if (!parent || parent->kinship != DESCENDANT)
            return parent && parent->kinship == STRANGER ? STRANGER : UNDECIDED;
    }
    /* A child of vfork shows all of its parent's memory as its own. Where that cannot be asked, waiting for one
     * scan lets nearly all of them pass. */
    int borrows = identity->forked ? borrows_memory(entry->pid, identity->parent) : 0;
    return borrows > 0 || (borrows < 0 && entry->kinship != BORROWER) ? BORROWER : DESCENDANT;
}

void find_descendants(found_t found)
{
    take_census(UNDECIDED);
    for (struct entry *entry = census.entries; entry < census.entries + census.count; entry++) {
        struct identity identity;

        if (entry->kinship == STRANGER || entry->kinship == DESCENDANT)
            continue;
        entry->kinship = classify(entry, &identity);
        must_scan |= entry->kinship == BORROWER;
        if (entry->kinship == DESCENDANT)
            found(entry->pid, &identity);
    }
}

void watch_for_descendants(long long now, found_t found)
{
    if (debt_of(&budget, now) > SCAN_CREDIT)
        return;
    bool newcomers = has_newcomers();
    if (!newcomers && !must_scan && now - scanned_at < LONGEST_WITHOUT_SCAN)
        return;
    long long began = pmm_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    scanned_at = now;
    /* A pid is given out a little before its process can be seen. */
    must_scan = newcomers;
    find_descendants(found);
    spend(&budget, now, (pmm_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - began) / 1000);
}
