#include "recorder/holders/pictures/picture.h"

#include <stdlib.h>

void add_holding(struct picture *picture, struct holding holding)
{
    APPEND(picture->holdings, picture->count, holding);
}

static int compare_holdings(const void *left, const void *right)
{
    return COMPARE(((const struct holding *)left)->holder, ((const struct holding *)right)->holder);
}

static void join_holdings(struct picture *picture)
{
    size_t count = 0;

    if (picture->count > 0)
        qsort(picture->holdings, picture->count, sizeof *picture->holdings, compare_holdings);
    for (size_t i = 0; i < picture->count; i++) {
        struct holding *next = &picture->holdings[i];

        if (count == 0 || picture->holdings[count - 1].holder != next->holder) {
            picture->holdings[count++] = *next;
            continue;
        }
        struct holding *joined = &picture->holdings[count - 1];
        joined->resident += next->resident;
        joined->shared += next->shared;
        joined->unseen += next->unseen;
        joined->allocated = joined->allocated < 0 ? RECORD_NONE : joined->allocated + next->allocated;
    }
    picture->count = count;
}

static bool is_near(long long one, long long other)
{
    return llabs(one - other) <= one / 512 + 8192;
}

static void write_holding(struct holder_names *names, const struct subject *subject, struct holding holding)
{
    names->write(&(struct record){.kind = RECORD_HELD,
                                  .process = subject->process.number,
                                  .holder = holding.holder,
                                  .resident = holding.resident,
                                  .allocated = holding.allocated,
                                  .shared = holding.shared,
                                  .unseen = holding.unseen},
                 names->context);
}

void write_picture(struct holder_names *names, struct subject *subject, struct picture *picture, enum picture_type type,
                   long long time)
{
    const struct holding *old = subject->written.holdings;
    size_t passed = 0;

    join_holdings(picture);
    for (size_t i = 0; i <= picture->count; i++) {
        struct holding *new = i < picture->count ? &picture->holdings[i] : NULL;

        for (; passed < subject->written.count && (!new || old[passed].holder < new->holder); passed++)
            write_holding(names, subject, (struct holding){.holder = old[passed].holder});
        if (!new)
            break;
        const struct holding *same =
            passed < subject->written.count && old[passed].holder == new->holder ? &old[passed++] : NULL;
        if (same && is_near(same->resident, new->resident) && is_near(same->allocated, new->allocated) &&
            is_near(same->shared, new->shared) && is_near(same->unseen, new->unseen))
            *new = *same;
        else
            write_holding(names, subject, *new);
    }
    names->write(
        &(struct record){.kind = RECORD_PICTURE, .process = subject->process.number, .time = time, .type = type},
        names->context);
    free(subject->written.holdings);
    subject->written = *picture;
    subject->is_pictured = true;
    *picture = (struct picture){0};
}
