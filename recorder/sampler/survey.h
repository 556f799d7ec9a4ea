/* Finds the objects that are tied to the job, and which of their pages it has: those that it maps, holds open, has made
 * as System V segments, or has written to tmpfs. */
#ifndef RECORDER_SAMPLER_SURVEY_H
#define RECORDER_SAMPLER_SURVEY_H

#include "recorder/sampler/objects.h"

struct sampler;
struct job_process;

/* What the last survey found of one process. */
struct holdings {
    struct object_part *parts;
    size_t count;
    long long size; /* of its address space then */
    long long cpu_time;
    long long grew_at; /* when its files in tmpfs last did */
    bool must_repeat;  /* some of it may be gone */

    bool has_fewer_files;
    bool has_nameless; /* it maps objects that only a survey can tell of */
};

enum { FOLDERS_KEPT = 16 };

/* It starts zeroed. */
struct survey_state {
    struct memory_mounts mounts;
    bool has_mounts;
    struct object_table objects;
    long long began;        /* on the wall clock: what is older than the job is not its doing */
    long long writes_began; /* likewise, for the writes that are not yet explained */
    long long last_write;
    long long forgotten_writes; /* that files may have explained, but were never proven to */
    long long wider_at_refresh;
    bool has_lost_objects;
    bool has_lost_names;
    uint64_t written_folders[FOLDERS_KEPT]; /* a ring of those in which a process has had a file open for writing */
    size_t written_folder_count;
    size_t next_member;
};

/* All that a job which `was_running` holds is taken to be its doing. */
void begin_survey_state(struct survey_state *survey, bool was_running);
/* At every tick: brings the sizes of the known objects up to date, and sets the policy's readings of them. */
void refresh_objects(struct sampler *sampler);
void survey_objects(struct sampler *sampler);
void forget_holdings(struct sampler *sampler, struct job_process *member);
void end_survey_state(struct survey_state *survey);

/* For written_files.c. `writer` is a process that has it open for writing, or 0. */
struct object *take_sighting(struct sampler *sampler, const struct object_sighting *sighting, pid_t writer);

/* written_files.c */
void note_written_folder(struct survey_state *survey, const char *path);
void find_written_files(struct sampler *sampler);

/* old_writes.c */
/* A child's writes show only once its parent has waited for it. */
enum { WRITES_LAG = 200000 };
/* The wall clock as files have it. */
long long file_time(void);
void forget_old_writes(struct sampler *sampler);

#endif
