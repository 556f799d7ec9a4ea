#include "components/memory/marks.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>

#include "common/clock.h"
#include "common/hash.h"
#include "common/text.h"
#include "components/lock.h"
#include "substrate/substrate.h"

enum { INDEX_SIZE = 2 * MARKED_REGIONS, SLIGHT_DIVISOR = 100, SLIGHT_BYTES = 1 << 20, SMALLEST_PAGE = 4096 };

struct mark_moment {
    long long time;
    struct level level;
};

static struct lock lock;
static atomic_uint marks_epoch;
static struct marks *marks;
static uint16_t by_name[INDEX_SIZE]; /* a region's number plus 1 */
static size_t open_regions;

/* The last rise of the high-water mark that was more than slight, and the faults of the thread that is credited. */
static struct credited_rise {
    long long time;
    long long from;
    long long to;
    long long faults;
} rise;

static void start_marks(void)
{
    void *memory = NULL;
    struct rusage children = {0};

    marks = NULL;
    if (!pmm_substrate.share_with_recorders || pmm_substrate.share_with_recorders(sizeof *marks, &memory) != PAPI_OK)
        return;
    memset(by_name, 0, sizeof by_name);
    open_regions = 0;
    rise = (struct credited_rise){0};
    getrusage(RUSAGE_CHILDREN, &children);
    marks = memory;
    marks->process = (struct marked_process){.rise_region = NO_MARK,
                                             .innermost = NO_MARK,
                                             .child_faults = children.ru_minflt + children.ru_majflt,
                                             .child_peak = children.ru_maxrss * 1024LL};
    marks->magic = MARKS_MAGIC;
}

bool pmm_marks_wanted(void)
{
    unsigned epoch = pmm_substrate.process_epoch();

    if (marks_epoch != epoch) {
        int saved_errno = errno;

        pmm_lock(&lock);
        if (marks_epoch != epoch)
            start_marks();
        marks_epoch = epoch;
        pmm_unlock(&lock);
        errno = saved_errno;
    }
    return marks;
}

static bool is_named(int32_t region, const char *name)
{
    return strncmp(marks->names + marks->slots[region].region.name, name, MARK_NAME_SIZE - 1) == 0;
}

static uint16_t *index_entry(const char *name)
{
    size_t at = (size_t)(pmm_hash_text(HASH_START, name, MARK_NAME_SIZE - 1) % INDEX_SIZE);

    while (by_name[at] && !is_named(by_name[at] - 1, name))
        at = (at + 1) % INDEX_SIZE;
    return &by_name[at];
}

static int32_t region_named(const char *name)
{
    uint16_t *entry = index_entry(name);
    unsigned count = marks->region_count;

    if (!*entry && (count >= MARKED_REGIONS - 1 || marks->names_used > MARK_NAMES_SIZE - 2 * MARK_NAME_SIZE)) {
        name = OTHER_REGIONS;
        entry = index_entry(name);
    }
    if (!*entry) {
        char *copy = marks->names + marks->names_used;

        pmm_copy_text(copy, MARK_NAME_SIZE, name);
        marks->slots[count].region = (struct marked_region){.name = marks->names_used, .peak = PAPIMEM_UNKNOWN};
        marks->names_used += (uint32_t)strlen(copy) + 1;
        *entry = (uint16_t)++marks->region_count;
    }
    return *entry - 1;
}

static void raise_to(int64_t *figure, int64_t value)
{
    if (value > *figure)
        *figure = value;
}

static void enter(int32_t number, const struct mark_moment *now, bool is_inherited)
{
    struct marked_slot *slot = &marks->slots[number];
    struct marked_region *region = &slot->region;

    slot->version++;
    region->calls++;
    region->is_inherited = is_inherited;
    raise_to(&region->peak, now->level.resident);
    if (region->depth++ == 0) {
        open_regions++;
        region->opened_at = now->time;
        region->resident_at_opening = now->level.resident;
        region->mark_at_opening = now->level.high_water_mark < 0 ? INT64_MAX : marks->process.high_water_mark;
    }
    slot->version++;
}

static void leave(int32_t number, const struct mark_moment *now)
{
    struct marked_slot *slot = &marks->slots[number];
    struct marked_region *region = &slot->region;
    int64_t high_water_mark = marks->process.high_water_mark;

    slot->version++;
    raise_to(&region->peak, now->level.resident);
    if (high_water_mark > region->mark_at_opening)
        region->risen_to = high_water_mark;
    if (--region->depth == 0) {
        open_regions--;
        if (region->closings++ > 0 && region->resident_at_opening >= 0 && now->level.resident >= 0)
            region->gained += now->level.resident - region->resident_at_opening;
        region->time_open += now->time - region->opened_at;
        region->last_begin = region->opened_at;
        region->last_end = now->time;
        region->ceiling = now->level.high_water_mark < 0 ? INT64_MAX : high_water_mark;
    }
    slot->version++;
}

static int32_t latest_open_region(void)
{
    int32_t latest = NO_MARK;

    for (size_t number = 0, found = 0; found < open_regions && number < MARKED_REGIONS; number++) {
        const struct marked_region *region = &marks->slots[number].region;

        if (region->depth > 0 && (found++ == 0 || region->opened_at >= marks->slots[latest].region.opened_at))
            latest = (int32_t)number;
    }
    return latest;
}

static void show_thread(struct marking_thread *thread)
{
    unsigned place = 0;

    while (place < marks->thread_count && marks->threads[place].id != 0)
        place++;
    *thread = (struct marking_thread){
        .has_marked = true, .shown = place < MARKED_THREADS ? &marks->threads[place] : NULL, .innermost = NO_MARK};
    if (!thread->shown)
        return;
    thread->shown->innermost = NO_MARK;
    thread->shown->id = pmm_substrate.thread_id();
    marks->thread_count += place == marks->thread_count;
}

/* The first thread to see a rise may have been idle. If its page faults do not explain the rise, a thread that was in
 * a region meanwhile and has more of them takes it over. */
static void credit_rise(struct marking_thread *thread, const struct mark_moment *now)
{
    struct marked_process *process = &marks->process;
    long long mark = now->level.high_water_mark;
    long long faults = now->level.thread_faults - thread->last_faults;

    if (mark - rise.to > SLIGHT_BYTES && mark - rise.to > rise.to / SLIGHT_DIVISOR) {
        rise = (struct credited_rise){now->time, process->high_water_mark, mark, faults};
        process->rise_region = thread->innermost == NO_MARK ? process->innermost : thread->innermost;
    } else if (thread->innermost != NO_MARK && thread->last_time < rise.time && faults > rise.faults &&
               !process->rise_is_sure) {
        rise.faults = faults;
        process->rise_region = thread->innermost;
    } else if (mark > process->high_water_mark && process->rise_region == NO_MARK) {
        process->rise_region = thread->innermost;
    }
    process->rise_is_sure = rise.faults * SMALLEST_PAGE >= (rise.to - rise.from) / 2;
    raise_to(&process->high_water_mark, mark);
    thread->last_time = now->time;
    thread->last_faults = now->level.thread_faults;
}

static struct mark_moment begin_writing(struct marking_thread *thread, struct level level)
{
    pmm_lock(&lock);
    struct mark_moment now = {pmm_nanoseconds(CLOCK_MONOTONIC), level};
    marks->version++;
    if (!thread->has_marked)
        show_thread(thread);
    credit_rise(thread, &now);
    return now;
}

static void end_writing(struct marking_thread *thread, int32_t innermost)
{
    thread->innermost = innermost;
    if (thread->shown)
        thread->shown->innermost = innermost;
    marks->process.innermost = innermost == NO_MARK ? latest_open_region() : innermost;
    marks->version++;
    pmm_unlock(&lock);
}

int32_t pmm_mark_begin(struct marking_thread *thread, const char *name, struct level level, bool is_inherited)
{
    if (!pmm_marks_wanted())
        return NO_MARK;
    struct mark_moment now = begin_writing(thread, level);
    int32_t region = region_named(name);
    enter(region, &now, is_inherited);
    end_writing(thread, region);
    return region;
}

void pmm_mark_end(struct marking_thread *thread, int32_t region, int32_t outer, struct level level)
{
    if (region == NO_MARK || !pmm_marks_wanted())
        return;
    struct mark_moment now = begin_writing(thread, level);
    leave(region, &now);
    end_writing(thread, outer);
}

void pmm_mark_thread_end(struct marking_thread *thread)
{
    if (thread->shown)
        thread->shown->id = 0;
}

void pmm_mark_command_peak(long long peak)
{
    if (pmm_marks_wanted())
        marks->process.command_peak = peak;
}
