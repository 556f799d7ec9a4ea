/* The resident bytes of many ranges of a process, in a time that does not grow with their size. */
#ifndef RECORDER_HOLDERS_PICTURES_WEIGH_H
#define RECORDER_HOLDERS_PICTURES_WEIGH_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct weighed_range {
    uint64_t start;
    uint64_t end;
    bool is_file;
    bool is_sparse;   /* so that it is quicker to count than to sample */
    double exclusive; /* resident or swapped */
    double shared;
    struct area *part_of; /* for the caller */
};

struct weighing {
    pid_t pid;
    struct weighed_range *ranges;
    size_t count;
    uint64_t spacing;
    uint64_t resident; /* about what the process holds */
    bool may_share;    /* anonymous pages, which takes twice as long to find out */
};

/* Looks at a few pages in each `spacing` bytes, chosen at random, or at all if that is as quick. False if the
 * process's pages cannot be read. */
bool weigh_ranges(const struct weighing *weighing);

#endif
