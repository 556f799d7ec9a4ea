#include "utils/papi_mem_run/regions.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "common/array.h"
#include "utils/papi_mem_run/log.h"

/* A region in a hot loop changes at every tick. After its first spans, what is not news waits its turn. */
enum { EAGER_SPANS = 16, LEAST_WAIT = 1000000, WAIT_PER_REGION = 100000, NEWS_DIVISOR = 64, READ_ATTEMPTS = 100 };

struct logged_region {
    struct record record;
    long long time;
    long long closings;
    long long spans;
    long long sampled_peak;
};

static long long higher(long long a, long long b)
{
    return a > b ? a : b;
}

/* False if the writer was at work throughout; it may have been stopped there, or killed. */
static bool copy_settled(void *copy, const void *original, size_t size, const atomic_uint *version)
{
    for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
        unsigned before = atomic_load(version);

        memcpy(copy, original, size);
        atomic_thread_fence(memory_order_acquire);
        if (before % 2 == 0 && before == atomic_load(version))
            return true;
    }
    return false;
}

/* The board is in reach of a program's stray pointers, so nothing on it is trusted. */
static void log_new_names(struct regions *regions)
{
    const struct marks *board = regions->board;
    size_t count = board->magic == MARKS_MAGIC ? atomic_load(&board->region_count) : 0;

    while (regions->count < count && regions->count < MARKED_REGIONS) {
        struct logged_region *logged = pmm_extend(&regions->logged, regions->count, sizeof *logged);
        size_t offset = board->slots[regions->count].region.name;
        char name[MARK_NAME_SIZE] = "";

        if (!logged)
            return;
        if (offset <= MARK_NAMES_SIZE - MARK_NAME_SIZE)
            memccpy(name, board->names + offset, '\0', sizeof name - 1);
        long long number = regions->first + (long long)regions->count++;
        log_record(&(struct record){RECORD_NAME, .process = regions->process, .region = number, .text = name});
        logged->record.begin = logged->sampled_peak = RECORD_NONE;
    }
}

static long long number_of(const struct regions *regions, int32_t region)
{
    return region >= 0 && (size_t)region < regions->count ? regions->first + region : RECORD_NONE;
}

struct board_view view_board(struct regions *regions)
{
    struct marked_process process;

    if (!regions->board)
        return (struct board_view){RECORD_NONE, RECORD_NONE, RECORD_NONE};
    copy_settled(&process, &regions->board->process, sizeof process, &regions->board->version);
    log_new_names(regions);
    return (struct board_view){number_of(regions, process.innermost), process.high_water_mark,
                               number_of(regions, process.rise_region)};
}

/* `marked` is the highest high-water mark that the process's own marks have read. */
static struct record describe(const struct marked_region *region, struct logged_region *logged,
                              const struct sighting *sighting, long long marked)
{
    bool open = region->depth > 0;
    bool exact = !open && region->risen_to > 0;
    long long ceiling = region->ceiling;

    if (open && region->opened_at <= sighting->began) {
        ceiling = higher(sighting->high_water_mark, marked);
        bool rose = ceiling > region->mark_at_opening;

        logged->sampled_peak = higher(logged->sampled_peak, rose ? ceiling : sighting->resident);
        exact = rose && sighting->last && sighting->high_water_mark != RECORD_NONE;
    }
    long long peak = higher(logged->sampled_peak, region->risen_to > 0 ? region->risen_to : RECORD_NONE);
    peak = higher(peak, region->peak);
    return (struct record){RECORD_REGION,
                           .calls = region->calls,
                           .duration = region->time_open / 1000,
                           .resident = peak,
                           .exact = exact && peak >= ceiling,
                           .begin = open ? log_time(region->opened_at) : RECORD_NONE};
}

static void log_region(const struct regions *regions, size_t index, const struct sighting *sighting, long long marked)
{
    const struct marked_slot *slot = &regions->board->slots[index];
    struct logged_region *logged = &regions->logged[index];
    const struct record *old = &logged->record;
    struct marked_region region;

    if ((!copy_settled(&region, &slot->region, sizeof region, &slot->version) && !sighting->last) || region.calls <= 0)
        return;
    struct record new = describe(&region, logged, sighting, marked);
    new.process = regions->process;
    new.region = regions->first + (long long)index;

    long long now = log_time(sighting->began);
    bool closed = region.closings != logged->closings;
    bool changed = closed || new.calls != old->calls || new.resident != old->resident || new.exact != old->exact;
    bool is_news = new.begin != old->begin || (closed && logged->spans < EAGER_SPANS) ||
                   new.resident - new.resident / NEWS_DIVISOR > old->resident;
    bool is_due = sighting->last || now - logged->time > LEAST_WAIT + WAIT_PER_REGION * (long long)regions->count;
    if (!is_news && !(changed && is_due))
        return;

    if (closed) {
        long long begin = old->begin != RECORD_NONE ? old->begin : log_time(region.last_begin);

        log_record(&(struct record){RECORD_SPAN, .process = new.process, .region = new.region, .begin = begin,
                                    .time = log_time(region.last_end)});
        logged->spans++;
    }
    log_record(&new);
    logged->record = new;
    logged->time = now;
    logged->closings = region.closings;
}

void log_regions(struct regions *regions, const struct sighting *sighting)
{
    long long marked = view_board(regions).high_water_mark;

    for (size_t i = 0; i < regions->count; i++)
        log_region(regions, i, sighting, marked);
}

void replace_board(struct regions *regions, const struct marks *next)
{
    if (regions->board) {
        log_regions(regions, &(struct sighting){INT64_MAX, RECORD_NONE, RECORD_NONE, .last = true});
        munmap((void *)regions->board, sizeof *regions->board);
    }
    free(regions->logged);
    *regions = (struct regions){regions->process, next, .first = regions->first + (long long)regions->count};
}
