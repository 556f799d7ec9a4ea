/* A process's figures and its limit. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "bench/bench.h"
#include "papimem.h"

enum { THREADS = 64, CALLS_PER_THREAD = 100 };

typedef int (*dmem_t)(PAPI_dmem_info_t *);
static dmem_t stock_dmem;
static int status_file;

static double call(dmem_t dmem)
{
    PAPI_dmem_info_t figures;

    require(dmem(&figures) == PAPI_OK);
    return WHOLE_CALL;
}

static double ours(void)
{
    return call(PAPI_get_dmem_info);
}

static double stock(void)
{
    return call(stock_dmem);
}

static double bare_pread(void)
{
    char text[4096];

    require(pread(status_file, text, sizeof text, 0) > 0);
    return WHOLE_CALL;
}

static void *call_often(void *work)
{
    for (int i = 0; i < CALLS_PER_THREAD; i++)
        (*(work_t *)work)();
    return NULL;
}

static double in_threads(work_t work)
{
    pthread_t threads[THREADS];
    double began = now();

    for (int i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, call_often, &work) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return (now() - began) / (THREADS * CALLS_PER_THREAD);
}

static double ours_in_threads(void)
{
    return in_threads(ours);
}

static double stock_in_threads(void)
{
    return in_threads(stock);
}

static double bare_pread_of_own_file(void)
{
    static _Thread_local int file;
    static _Thread_local int calls;
    char text[4096];

    if (calls++ == 0)
        file = open("/proc/self/status", O_RDONLY);
    require(pread(file, text, sizeof text, 0) > 0);
    require(calls < CALLS_PER_THREAD || close(file) == 0);
    return WHOLE_CALL;
}

static double bare_preads_in_threads(void)
{
    return in_threads(bare_pread_of_own_file);
}

/* The least that any reader who keeps nothing must read, before the first file of a cgroup. */
static double open_and_read_limit_files(void)
{
    static const char *const paths[] = {"/proc/thread-self/cgroup", "/proc/thread-self/mountinfo", "/proc/meminfo"};
    char text[8192];

    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        int file = open(paths[i], O_RDONLY);
        require(read(file, text, sizeof text) > 0 && close(file) == 0);
    }
    return WHOLE_CALL;
}

static double limit(void)
{
    papimem_limit_t figures;

    require(papimem_get_limit(0, &figures) == PAPI_OK);
    return WHOLE_CALL;
}

int main(void)
{
    init_stock();
    stock_dmem = STOCK(PAPI_get_dmem_info);
    status_file = open("/proc/self/status", O_RDONLY);
    require(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);

    compare("PAPI_get_dmem_info", ours, "PAPI", stock);
    compare("PAPI_get_dmem_info", ours, "bare pread of status", bare_pread);
    compare("PAPI_get_dmem_info, 64 threads at once", ours_in_threads, "PAPI", stock_in_threads);
    compare("PAPI_get_dmem_info, 64 threads at once", ours_in_threads, "bare pread, a file each",
            bare_preads_in_threads);
    compare("papimem_get_limit", limit, "PAPI_get_dmem_info of PAPI", stock);
    compare("papimem_get_limit", limit, "cgroup, mountinfo, meminfo", open_and_read_limit_files);
    return 0;
}
