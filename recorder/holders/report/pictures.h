/* The pictures in a node's recordings, as they were read. */
#ifndef RECORDER_HOLDERS_REPORT_PICTURES_H
#define RECORDER_HOLDERS_REPORT_PICTURES_H

#include "recorder/holders/lines.h"
#include "recorder/holders/numbering.h"

struct recorded_code {
    const char *module; /* or NULL */
    long long offset;
    struct source_frame *sources; /* innermost first */
    size_t count;
};

struct recorded_frame {
    long long caller;
    size_t code;
};

struct held_bytes {
    long long resident;
    long long allocated;
    long long shared;
    long long unseen;
};

struct recorded_holder {
    enum holder_kind kind;
    const char *name;
    long long frame;
    size_t merged; /* its place among the node's holders, plus 1; 0 until it has one */
};

struct recorded_picture {
    long long time;
    enum picture_type type;
    size_t change_count; /* of its process, up to here */
    struct picture_totals {
        long long anonymous;
        long long allocator; /* the part of that which malloc kept */
        long long other;     /* and the part that is of no known kind */
        long long unseen;
        long long files;
    } totals;
};

struct picture_history {
    struct held_change {
        size_t holder;
        struct held_bytes bytes;
    } * changes;
    size_t change_count;
    struct recorded_picture *pictures;
    size_t count;
};

struct pictured_file {
    const char **texts;
    size_t text_count;
    struct recorded_code *codes;
    size_t code_count;
    struct recorded_frame *frames;
    size_t frame_count;
    struct recorded_holder *holders;
    size_t holder_count;
    struct numbering processes;
    struct picture_history *histories; /* as `processes` numbers them */
};

struct pictures {
    struct numbering texts; /* so that equal texts have equal addresses */
    struct pictured_file *files;
    size_t file_count;
};

struct picture_history *history_of(struct pictured_file *file, long long process);

/* Sets the name and the stack of a zeroed holder. */
void describe_holder(struct pictures *pictures, const struct pictured_file *file,
                     const struct recorded_holder *recorded, struct holder *holder);
/* What a holder is called that has no name of its own. */
const char *name_of_kind(enum holder_kind kind);

#endif
