/* What holds one process's memory at one moment. */
#ifndef RECORDER_HOLDERS_PICTURES_PICTURE_H
#define RECORDER_HOLDERS_PICTURES_PICTURE_H

#include "recorder/holders/lines.h"
#include "recorder/holders/pictures/names.h"
#include "recorder/stacks/table.h"
#include "substrate/job.h"

struct holding {
    long long holder;
    long long resident;
    long long allocated; /* or RECORD_NONE */
    long long shared;    /* the part of a file's that other processes map too */
    long long unseen;    /* in PICTURE_AT_END, the part of a stack's blocks that the process had not looked at */
};

/* A holder may be in it several times, until it is written. */
struct picture {
    struct holding *holdings;
    size_t count;
};

struct subject {
    struct pictured_process process; /* its number is RECORD_NONE until it is told */
    struct picture written;          /* by holder */
    bool is_pictured;
    bool lacks_sampler;

    const struct stack_table *table; /* or NULL */
    size_t table_size;
    uint32_t written_peak;
    /* The recording's numbers for the table's frames and modules, plus 1; 0 until they are needed. */
    struct renumbering {
        long long *numbers;
        size_t count;
    } frames, modules;
};

/* Rows below this are left out, or joined. */
static inline long long smallest_holding(long long total)
{
    return greater(total / 2048, 32 * 1024);
}

void add_holding(struct picture *picture, struct holding holding);
/* Writes how it differs from the last, and takes it over. */
void write_picture(struct holder_names *names, struct subject *subject, struct picture *picture, enum picture_type type,
                   long long time);

/* Reads the live process. `job_bytes` is the anonymous memory of all. False if it cannot be read. */
bool measure_picture(struct holder_names *names, const struct memory_mounts *mounts, struct subject *subject,
                     long long job_bytes, struct picture *picture, enum picture_type *type);

/* From the sampler's table. */

/* A copy of the head whose counts are in bounds; zeros if there is no table. */
struct table_head head_of_table(const struct subject *subject);
/* Adds bytes[n] for each stack n of the table, and joins the small ones. */
void add_stack_holdings(struct holder_names *names, struct subject *subject, const struct stack_bytes *bytes,
                        size_t count, struct picture *picture);
/* The last picture with the stacks of PICTURE_OF_OWN_PEAK or PICTURE_AT_END. False if it would tell nothing new. */
bool derive_picture(struct holder_names *names, struct subject *subject, enum picture_type type,
                    struct picture *picture);
void release_table(struct subject *subject);

#endif
