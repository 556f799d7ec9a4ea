/* Numbers the holders, frames and texts of a recording, and writes the line of each when it is first used. */
#ifndef RECORDER_HOLDERS_PICTURES_NAMES_H
#define RECORDER_HOLDERS_PICTURES_NAMES_H

#include "recorder/holders/holders.h"
#include "recorder/holders/numbering.h"
#include "recorder/holders/pictures/code_file.h"

/* Start zeroed, but for the writer. */
struct holder_names {
    record_writer_t write;
    void *context;
    struct numbering texts, modules, codes, frames, holders;
    struct code_file **files; /* of the modules; NULL where one cannot be read */
};

/* A file as a process has loaded it. What is 0 is not compared with the file that is there now. */
struct module_identity {
    uint64_t inode;
    int64_t size;
    int64_t modified;
    const char *path;
};

/* Opens the file, so that it may be rebuilt afterwards. */
long long module_number(struct holder_names *names, pid_t pid, const struct module_identity *identity);

/* Each of `caller`, `module` and `frame` may be RECORD_NONE, and `name` NULL. */
long long frame_number(struct holder_names *names, long long caller, long long module, long long offset);
long long holder_number(struct holder_names *names, enum holder_kind kind, const char *name, long long frame);
enum holder_kind kind_of_holder(const struct holder_names *names, long long holder);

/* Until this, a frame has only its function. */
void write_sources(struct holder_names *names);
void free_holder_names(struct holder_names *names);

#endif
