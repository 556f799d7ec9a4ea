/* Running papi_mem_run and papi_mem_report from a benchmark. */
#ifndef BENCH_RECORDER_H
#define BENCH_RECORDER_H

#include <sys/resource.h>

/* The same new folder on every call; it is removed at exit. */
const char *scratch_folder(void);

/* The path of a utility. It lasts until the next call. */
const char *utility(const char *name);

#define RECORDED(...) ((const char *[]){utility("papi_mem_run"), "-o", scratch_folder(), "--", __VA_ARGS__, NULL})

/* Runs a command to its end with one of its streams discarded. */
struct rusage run_without(int stream, const char *const *words);

double cpu_seconds(struct rusage usage);

#endif
