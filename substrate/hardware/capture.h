/* Writing captures and replaying them. doc/capture.md has the format. */
#ifndef SUBSTRATE_HARDWARE_CAPTURE_H
#define SUBSTRATE_HARDWARE_CAPTURE_H

#include "substrate/hardware/machine.h"

#define CAPTURE_FORMAT 1
#define MANIFEST_FILE  "papimem.txt"
#define CPUID_FILE     "cpuid.txt"
#define PRTCONF_FILE   "prtconf.txt"
#define UNFINISHED     "unfinished"

/* The manifest's names for the facts. */
extern const char pmm_fact_names[FACT_COUNT][24];

/* Files are gathered in a folder UNFINISHED and moved up at the end, so half a capture is never taken for one. */
struct capture {
    struct failure failure;
    const char *folder;
    bool made_folder;
    bool made_unfinished;
    long long facts[FACT_COUNT]; /* a substrate sets those that it knows */
};

/* Finish the capture whatever the result. */
int pmm_begin_capture(struct capture *capture, const char *folder);
/* Writes the manifest and gives failure.result. After a failure it removes all that was written. */
int pmm_finish_capture(struct capture *capture);

/* What a substrate's capture slot calls. Failures are kept in the record of failure. A second write appends. */
void pmm_capture_file(struct capture *capture, const char *path, const char *bytes, size_t size);
/* Writes cpuid.txt for the present CPU, if this is a build for x86. */
void pmm_capture_cpuid(struct capture *capture);
/* Copies all that discovery may read. The source's failure must be the capture's. */
void pmm_capture_source(struct capture *capture, struct source *source);

/* `real_path` has room for PATH_MAX bytes and must outlast the source. Close it with pmm_leave(&source->root). */
void pmm_open_capture(struct source *source, const char *folder, char *real_path, struct failure *failure);
void pmm_replay(const char *folder, struct machine *machine);

#endif
