/* One picture of a live process, while it is taken. */
#ifndef RECORDER_HOLDERS_PICTURES_MEASUREMENT_H
#define RECORDER_HOLDERS_PICTURES_MEASUREMENT_H

#include "recorder/holders/pictures/areas.h"
#include "recorder/holders/pictures/picture.h"
#include "recorder/holders/pictures/weigh.h"

struct placed_block {
    struct table_block block;
    struct area *area;
    size_t range; /* 0 if it is not weighed itself */
};

struct measurement {
    struct holder_names *names;
    struct subject *subject;
    struct table_head head;
    struct areas areas;
    struct weighed_range *ranges; /* those of the areas come first */
    size_t range_count;
    struct placed_block *blocks;
    size_t block_count;
    uint64_t spacing;
    long long anonymous; /* all that the process had, just before it was weighed */

    double shared_part;  /* what falls to this process of a page that it shares */
    double written_part; /* of the pages in private mappings of files, which have thus become anonymous */
    double kind_bytes[HOLDER_KINDS];
};

/* Of a stack's blocks that are smaller than the spacing, only some are weighed, and they speak for the others. */
struct stack_tally {
    double due;
    double weighed;
    double resident;
};

/* Sets the ranges and blocks. `tallies` has zeros for each stack. False if the process cannot be read. */
bool weigh_areas_and_blocks(struct measurement *measurement, struct stack_tally *tallies);

#endif
