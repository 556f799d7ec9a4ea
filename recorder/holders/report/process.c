#include "recorder/holders/report/process.h"

#include <stdlib.h>

/* The time of a peak between two samples is that of the second, so a few pictures to each side may show it. */
enum { PICTURES_BEFORE = 4, PICTURES_AFTER = 3 };

static enum holder_kind kind_of(const struct pictured_at_peak *pictured, size_t holder)
{
    return pictured->file->holders[holder].kind;
}

static void clear_scratch(const struct pictured_at_peak *pictured)
{
    for (size_t i = 0; i < pictured->history->change_count; i++)
        pictured->scratch[pictured->history->changes[i].holder] = (struct held_bytes){0};
}

static void add_growth(long long *total, long long growth)
{
    *total = positive(add_bytes(*total, growth));
}

static void total_pictures(const struct pictured_at_peak *pictured)
{
    const struct picture_history *history = pictured->history;
    struct picture_totals totals = {0};

    for (size_t number = 0, next = 0; number < history->count; number++) {
        for (; next < history->pictures[number].change_count; next++) {
            const struct held_change *change = &history->changes[next];
            struct held_bytes *before = &pictured->scratch[change->holder];
            enum holder_kind kind = kind_of(pictured, change->holder);
            long long growth = change->bytes.resident - before->resident;

            add_growth(kind == HOLDER_FILE ? &totals.files : &totals.anonymous, growth);
            add_growth(&totals.allocator, kind == HOLDER_ALLOCATOR ? growth : 0);
            add_growth(&totals.other, kind == HOLDER_ANONYMOUS ? growth : 0);
            add_growth(&totals.unseen, change->bytes.unseen - before->unseen);
            *before = change->bytes;
        }
        history->pictures[number].totals = totals;
    }
    clear_scratch(pictured);
}

/* How badly a picture fits. One that was not measured is second choice, and may have used what malloc had kept, or show
 * more than the last sample did. A peak lasts after free if malloc keeps the memory or has yet to unmap it, but the
 * picture from before that tells more. What a killed process was filling counts, but is only an estimate. */
static long long misfit(const struct recorded_picture *picture, long long anonymous)
{
    const struct picture_totals *totals = &picture->totals;
    long long outside_blocks = anonymous - (totals->anonymous - totals->allocator);
    long long nameless = lesser(positive(outside_blocks), totals->allocator) + totals->other;

    /* A forked worker has no stacks for a moment. */
    if (picture->type < PICTURE_WITH_STACKS)
        nameless = anonymous;
    /* The first of it outweighs the error of a picture's total. */
    long long vagueness = lesser(nameless / 2, nameless / 8 + anonymous / 64);
    long long shortfall = positive(anonymous - totals->anonymous);
    long long estimated = picture->type == PICTURE_AT_END ? lesser(shortfall, totals->unseen) : 0;

    if (picture->type < PICTURE_OF_OWN_PEAK)
        return vagueness + llabs(totals->anonymous - anonymous);
    return vagueness + anonymous / 512 + greater(shortfall - estimated + estimated / 8, -outside_blocks / 4);
}

static void choose_picture(struct pictured_at_peak *pictured, long long peak_time)
{
    const struct picture_history *history = pictured->history;
    long long anonymous = pictured->process.anonymous;
    size_t first = 0, end = history->count;

    if (peak_time != RECORD_NONE) {
        size_t after = 0;

        while (after < history->count && history->pictures[after].time <= peak_time)
            after++;
        first = after > PICTURES_BEFORE ? after - PICTURES_BEFORE : 0;
        end = after + PICTURES_AFTER < end ? after + PICTURES_AFTER : end;
    }
    pictured->chosen = first;
    for (size_t i = first + 1; i < end; i++) {
        const struct recorded_picture *best = &history->pictures[pictured->chosen], *next = &history->pictures[i];
        /* Of two that fall short alike, the one from the end knows of more blocks. */
        long long allowance =
            next->type == PICTURE_AT_END && anonymous - best->totals.anonymous > anonymous / 512 ? anonymous / 128 : 0;

        if (misfit(next, anonymous) <= misfit(best, anonymous) + allowance)
            pictured->chosen = i;
    }
}

/* A peak that only the kernel's exit accounting saw is one process's. A picture that shows most of it tells whose. */
static size_t find_owner(struct pictured_at_peak *pictured, size_t count, long long peak)
{
    long long largest = peak / 2;
    size_t found = 0;

    for (size_t i = 0; i < count; i++) {
        struct pictured_at_peak next = pictured[i];

        next.process.anonymous = peak;
        choose_picture(&next, RECORD_NONE);
        if (next.history->pictures[next.chosen].totals.anonymous > largest) {
            largest = next.history->pictures[next.chosen].totals.anonymous;
            next.process.anonymous = peak - lesser(next.history->pictures[next.chosen].totals.files, peak / 2);
            pictured[0] = next;
            found = 1;
        }
    }
    return found;
}

size_t choose_pictures(struct pictures *pictures, const struct node_at_peak *node, struct held_bytes *scratch,
                       struct pictured_at_peak *pictured)
{
    bool has_owners = false;
    size_t count = 0;

    for (size_t i = 0; i < node->process_count; i++)
        has_owners |= node->processes[i].anonymous != RECORD_NONE;
    /* A file's histories move as it gains one, so the first pass only makes them. */
    for (size_t i = 0; i < 2 * node->process_count; i++) {
        struct process_at_peak process = node->processes[i % node->process_count];

        if (process.file >= pictures->file_count || (has_owners && process.anonymous <= 0))
            continue;
        struct picture_history *history = history_of(&pictures->files[process.file], process.number);
        if (i < node->process_count || history->count == 0)
            continue;
        pictured[count] = (struct pictured_at_peak){process, &pictures->files[process.file], history, scratch, 0};
        total_pictures(&pictured[count]);
        choose_picture(&pictured[count++], node->time);
    }
    return has_owners ? count : find_owner(pictured, count, node->peak);
}

struct rise {
    long long time;
    long long bytes;
};

static int compare_rises(const void *left, const void *right)
{
    return COMPARE(((const struct rise *)right)->time, ((const struct rise *)left)->time);
}

long long start_of_last_tenth(const struct pictured_at_peak *pictured, size_t count)
{
    struct rise *rises = NULL;
    size_t rise_count = 0, next = 0;
    long long peak = 0, level = 0;

    for (; count-- > 0; pictured++) {
        const struct recorded_picture *pictures = pictured->history->pictures;

        peak = add_bytes(peak, positive(pictured->process.anonymous));
        level = add_bytes(level, pictures[pictured->chosen].totals.anonymous);
        for (size_t i = 0; i <= pictured->chosen; i++)
            APPEND(rises, rise_count,
                   ((struct rise){pictures[i].time,
                                  pictures[i].totals.anonymous - (i ? pictures[i - 1].totals.anonymous : 0)}));
    }
    if (rise_count > 0)
        qsort(rises, rise_count, sizeof *rises, compare_rises);
    for (; next < rise_count && level > peak - peak / 10; next++)
        level = add_bytes(level, -rises[next].bytes);
    long long time = next < rise_count && level >= peak / 2 ? rises[next].time : RECORD_NONE;
    free(rises);
    return time;
}

/* Of the first `count` pictures. */
static void fill_scratch(const struct pictured_at_peak *pictured, size_t count)
{
    const struct picture_history *history = pictured->history;

    for (size_t i = 0; count > 0 && i < history->pictures[count - 1].change_count; i++)
        pictured->scratch[history->changes[i].holder] = history->changes[i].bytes;
}

static struct process_holdings holdings_after(const struct pictured_at_peak *pictured, size_t count)
{
    struct process_holdings held = {0};

    fill_scratch(pictured, count);
    for (size_t i = 0; i < pictured->history->change_count; i++) {
        size_t holder = pictured->history->changes[i].holder;
        struct held_bytes *bytes = &pictured->scratch[holder];

        if (bytes->resident > 0 || bytes->allocated > 0)
            APPEND(held.holdings, held.count, ((struct process_holding){holder, *bytes, 0}));
        *bytes = (struct held_bytes){0};
    }
    return held;
}

struct process_holdings holdings_at_time(const struct pictured_at_peak *pictured, long long time)
{
    size_t count = 0;

    while (count <= pictured->chosen && pictured->history->pictures[count].time <= time)
        count++;
    return holdings_after(pictured, count);
}

static void take_off_excess(const struct pictured_at_peak *pictured, struct process_holdings *held, long long total)
{
    long long excess = total - pictured->process.anonymous;

    for (size_t i = 0; i < held->count; i++) {
        if (kind_of(pictured, held->holdings[i].holder) == HOLDER_ALLOCATOR) {
            long long used = lesser(excess, held->holdings[i].bytes.resident);

            held->holdings[i].bytes.resident -= used;
            total -= used;
            excess -= used;
        }
    }
    /* The shares of processes that have pages in common are not that exact. The node's total is, and comes later. */
    for (size_t i = 0; i < held->count && excess > total / 5; i++) {
        struct held_bytes *bytes = &held->holdings[i].bytes;

        if (kind_of(pictured, held->holdings[i].holder) != HOLDER_FILE)
            bytes->resident = scaled(bytes->resident, pictured->process.anonymous, total);
    }
}

static long long room_in(const struct held_bytes *bytes)
{
    return bytes->allocated < 0 ? RECORD_NUMBER_LIMIT : positive(bytes->allocated - bytes->resident);
}

/* What may have been filled unseen, unless it has lain idle since the picture in the scratch. */
static long long new_room(const struct pictured_at_peak *pictured, const struct process_holding *holding)
{
    const struct held_bytes *now = &holding->bytes, *earlier = &pictured->scratch[holding->holder];
    bool is_idle = now->allocated <= earlier->allocated && now->resident <= earlier->resident + earlier->resident / 16;

    return is_idle ? 0 : lesser(room_in(now), now->unseen);
}

/* How much a holder that can grow further has grown since the picture in the scratch. */
static long long open_growth(const struct pictured_at_peak *pictured, const struct process_holding *holding)
{
    if (kind_of(pictured, holding->holder) == HOLDER_FILE || kind_of(pictured, holding->holder) == HOLDER_ALLOCATOR ||
        room_in(&holding->bytes) <= holding->bytes.resident / 128)
        return 0;
    if (kind_of(pictured, holding->holder) == HOLDER_ALLOCATION &&
        pictured->history->pictures[pictured->chosen].type == PICTURE_OF_OWN_PEAK)
        return 0;
    return positive(holding->bytes.resident - pictured->scratch[holding->holder].resident);
}

typedef long long (*claim_t)(const struct pictured_at_peak *, const struct process_holding *);

/* Divides the gap by the holders' claims since an earlier picture, each of which is good for `reach` times itself. */
static long long share_out(const struct pictured_at_peak *pictured, struct process_holdings *held, long long gap,
                           size_t earlier_count, claim_t claim, long long reach)
{
    long long claims = 0, given = 0;

    fill_scratch(pictured, earlier_count);
    for (size_t i = 0; i < held->count; i++)
        claims = add_bytes(claims, lesser(claim(pictured, &held->holdings[i]), gap));
    for (size_t i = 0; i < held->count && claims > 0; i++) {
        struct process_holding *holding = &held->holdings[i];
        long long own = lesser(claim(pictured, holding), gap);
        long long part = lesser(lesser(scaled(gap, own, claims), reach * own), room_in(&holding->bytes));

        holding->bytes.resident += part;
        holding->estimated += part;
        given += part;
    }
    clear_scratch(pictured);
    return given;
}

/* The number of pictures up to the last measured one before `number`. */
static size_t measured_before(const struct picture_history *history, size_t number)
{
    while (number > 0 && history->pictures[number - 1].type >= PICTURE_OF_OWN_PEAK)
        number--;
    return number;
}

/* A job that is killed as it grows has no picture of its last moment. What came since then is in blocks that were
 * new, or else where memory was still growing, as far as that growth bears out. */
static void fill_gap(const struct pictured_at_peak *pictured, struct process_holdings *held, long long gap)
{
    enum { GROWTH_REACH = 3, RECENT_PICTURES = 3 };
    const struct picture_history *history = pictured->history;
    size_t measured = measured_before(history, pictured->chosen + 1);

    if (history->pictures[pictured->chosen].type == PICTURE_AT_END)
        gap -= share_out(pictured, held, gap, measured > RECENT_PICTURES ? measured - RECENT_PICTURES : 0, new_room, 1);
    if (measured > 0 && gap > history->pictures[pictured->chosen].totals.anonymous / 128)
        share_out(pictured, held, gap, measured_before(history, measured - 1), open_growth, GROWTH_REACH);
}

struct process_holdings holdings_at_peak(const struct pictured_at_peak *pictured, long long peak_time)
{
    const struct recorded_picture *picture = &pictured->history->pictures[pictured->chosen];
    struct process_holdings held = holdings_after(pictured, pictured->chosen + 1);
    long long gap = pictured->process.anonymous - picture->totals.anonymous;
    bool is_last_sight =
        pictured->chosen + 1 == pictured->history->count && (peak_time == RECORD_NONE || picture->time <= peak_time);

    if (gap < 0)
        take_off_excess(pictured, &held, picture->totals.anonymous);
    else if (picture->type == PICTURE_AT_END ||
             (gap > picture->totals.anonymous / 128 && (picture->type == PICTURE_OF_OWN_PEAK || is_last_sight)))
        fill_gap(pictured, &held, gap);
    return held;
}
