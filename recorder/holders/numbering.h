/* Gives each distinct string of bytes a number, from 0 in order of arrival. */
#ifndef RECORDER_HOLDERS_NUMBERING_H
#define RECORDER_HOLDERS_NUMBERING_H

#include <stdbool.h>
#include <stddef.h>

/* Start zeroed. */
struct numbering {
    void *tree;
    struct numbered **entries;
    size_t count;
};

/* Sets *is_new, unless that is NULL. */
size_t number_of(struct numbering *numbering, const void *key, size_t size, bool *is_new);
/* The copy of a key, which lasts as long as the numbering. */
const void *key_of(const struct numbering *numbering, size_t number);
/* The one copy of a text. */
const char *kept_text(struct numbering *numbering, const char *text);

void free_numbering(struct numbering *numbering);

#endif
