#include "recorder/holders/numbering.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "recorder/holders/lines.h"

struct numbered {
    const void *key;
    size_t size;
    size_t number;
    long long copy[];
};

static int compare_keys(const void *left, const void *right)
{
    const struct numbered *one = left, *other = right;

    return one->size != other->size ? COMPARE(one->size, other->size) : memcmp(one->key, other->key, one->size);
}

size_t number_of(struct numbering *numbering, const void *key, size_t size, bool *is_new)
{
    struct numbered **found = tfind(&(struct numbered){.key = key, .size = size}, &numbering->tree, compare_keys);

    if (is_new)
        *is_new = !found;
    if (found)
        return (*found)->number;
    struct numbered *entry = cli_allocated(malloc(sizeof *entry + size));
    entry->key = memcpy(entry->copy, key, size);
    entry->size = size;
    entry->number = numbering->count;
    APPEND(numbering->entries, numbering->count, entry);
    cli_allocated(tsearch(entry, &numbering->tree, compare_keys));
    return entry->number;
}

const void *key_of(const struct numbering *numbering, size_t number)
{
    return numbering->entries[number]->key;
}

const char *kept_text(struct numbering *numbering, const char *text)
{
    return key_of(numbering, number_of(numbering, text, strlen(text) + 1, NULL));
}

void free_numbering(struct numbering *numbering)
{
    for (size_t i = 0; i < numbering->count; i++) {
        tdelete(numbering->entries[i], &numbering->tree, compare_keys);
        free(numbering->entries[i]);
    }
    free(numbering->entries);
    *numbering = (struct numbering){0};
}
