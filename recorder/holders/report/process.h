/* What one process held at its node's peak, from the picture that comes nearest. */
#ifndef RECORDER_HOLDERS_REPORT_PROCESS_H
#define RECORDER_HOLDERS_REPORT_PROCESS_H

#include "recorder/holders/report/pictures.h"

struct process_holding {
    size_t holder;
    struct held_bytes bytes;
    long long estimated;
};

struct process_holdings {
    struct process_holding *holdings; /* from malloc */
    size_t count;
};

struct pictured_at_peak {
    struct process_at_peak process;
    struct pictured_file *file;
    struct picture_history *history;
    struct held_bytes *scratch; /* zeros, for each holder of the file */
    size_t chosen;
};

/* Fills `pictured` with the processes that have a part in the peak and a picture, and gives their number. */
size_t choose_pictures(struct pictures *pictures, const struct node_at_peak *node, struct held_bytes *scratch,
                       struct pictured_at_peak *pictured);

/* The time of the latest pictures that show no more than nine tenths of the peak, if they show half of it. */
long long start_of_last_tenth(const struct pictured_at_peak *pictured, size_t count);

/* As in the latest picture up to `time`, and not after the chosen one. */
struct process_holdings holdings_at_time(const struct pictured_at_peak *pictured, long long time);

/* The chosen picture, fitted to what the process held. */
struct process_holdings holdings_at_peak(const struct pictured_at_peak *pictured, long long peak_time);

/* Sizes in a damaged recording can be so large that their sums would overflow. */
static inline long long add_bytes(long long sum, long long bytes)
{
    return lesser(sum + bytes, RECORD_NUMBER_LIMIT);
}

static inline long long scaled(long long bytes, long long part, long long whole)
{
    return part >= whole ? bytes : (long long)((double)bytes * (double)part / (double)whole);
}

#endif
