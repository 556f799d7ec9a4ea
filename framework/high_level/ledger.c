#include "framework/high_level/ledger.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "components/memory/marks.h"

static atomic_uint single_entries;

static bool take_single_entry(void)
{
    return single_entries < SINGLE_ENTRIES_IN_ALL && ++single_entries <= SINGLE_ENTRIES_IN_ALL;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct tally *)left)->name, ((const struct tally *)right)->name);
}

static struct tally *add_tally(struct ledger *ledger, const struct choice *choice, const char *name,
                               const struct tally *parent)
{
    size_t columns = pmm_columns(choice);
    size_t name_size = strlen(name) + 1;

    if (!pmm_extend(&ledger->tallies, ledger->count, sizeof(struct tally *)))
        return NULL;
    struct tally *tally = calloc(1, sizeof *tally + columns * sizeof *tally->row + name_size);
    if (!tally)
        return NULL;
    tally->name = memcpy(tally->row + columns, name, name_size);
    tally->number = (long long)ledger->count;
    tally->parent = parent ? parent->number : -1;
    tally->is_summed = ledger->count >= SINGLE_TALLIES || !take_single_entry();
    if (tally->is_summed && !tsearch(tally, &ledger->summed_by_name, by_name)) {
        free(tally);
        return NULL;
    }
    ledger->summed_count += tally->is_summed;
    return ledger->tallies[ledger->count++] = tally;
}

static struct tally *find_summed(const struct ledger *ledger, const char *name)
{
    struct tally **found = tfind(&(struct tally){.name = name}, &ledger->summed_by_name, by_name);
    return found ? *found : NULL;
}

struct tally *pmm_tally_for(struct ledger *ledger, const struct choice *choice, const char *name,
                            const struct tally *parent)
{
    struct tally *tally = find_summed(ledger, name);

    if (!tally && ledger->summed_count >= SUMMED_TALLIES) {
        name = OTHER_REGIONS;
        tally = find_summed(ledger, name);
    }
    return tally ? tally : add_tally(ledger, choice, name, parent);
}

void pmm_enter_call(struct tally *tally, const struct choice *choice, const long long *row)
{
    for (size_t column = 0; column < pmm_columns(choice); column++) {
        long long *total = &tally->row[column];

        if (!pmm_is_instant(choice, column))
            *total = (long long)((unsigned long long)*total + (unsigned long long)row[column]);
        else if (tally->calls == 0 || row[column] > *total)
            *total = row[column];
    }
    tally->calls++;
}

bool pmm_enter_read(struct ledger *ledger, struct tally *tally, const struct choice *choice, const long long *row)
{
    size_t size = pmm_columns(choice) * sizeof *row;

    if (tally->is_summed || ledger->read_count == MOST_READS || !take_single_entry())
        return true;
    void *copy = pmm_extend(&tally->reads, tally->read_count, size);
    if (!copy)
        return false;
    memcpy(copy, row, size);
    tally->read_count++;
    ledger->read_count++;
    return true;
}
