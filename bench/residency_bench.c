/* Where the pages are, in a process of 4 GiB: one array of 64 MiB, and the whole. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "bench/bench.h"
#include "papimem.h"

enum { ARRAYS = 64, ARRAY_SIZE = 64 << 20 };

static uint64_t array;
static unsigned options;

static char *add_array(void)
{
    char *memory = mmap(NULL, ARRAY_SIZE + 65536, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    require(memory != MAP_FAILED && mprotect(memory, ARRAY_SIZE, PROT_READ | PROT_WRITE) == 0);
    madvise(memory, ARRAY_SIZE, MADV_NOHUGEPAGE);
    return memset(memory, 1, ARRAY_SIZE);
}

static double of_array(void)
{
    papimem_residency_t residency;

    require(papimem_get_residency(0, array, array + ARRAY_SIZE, options, &residency) == PAPI_OK);
    require(residency.resident == ARRAY_SIZE);
    return WHOLE_CALL;
}

/* It stops at the array, which lies in the middle. */
static void read_until_array(const char *path, int lines_after)
{
    FILE *file = fopen(path, "r");
    char start[32];
    char line[4096];

    require(file);
    size_t length = (size_t)snprintf(start, sizeof start, "%" PRIx64, array);
    while (fgets(line, sizeof line, file) && strncmp(line, start, length) != 0)
        continue;
    for (int i = 0; i < lines_after; i++)
        require(fgets(line, sizeof line, file));
    fclose(file);
}

static double parse_files(void)
{
    read_until_array("/proc/self/smaps", 20);
    read_until_array("/proc/self/numa_maps", 0);
    return WHOLE_CALL;
}

static double of_process(void)
{
    papimem_residency_t residency;

    require(papimem_get_residency(0, 0, UINT64_MAX, options, &residency) == PAPI_OK && residency.node_count > 0);
    return WHOLE_CALL;
}

static double our_table(void)
{
    return run_command((const char *[]){"./bin/papi_mem_info", "--maps", "--residency", "--pid", own_pid(), NULL});
}

static double pmap(void)
{
    return run_command((const char *[]){"pmap", "-X", own_pid(), NULL});
}

static double numastat(void)
{
    return run_command((const char *[]){"numastat", "-p", own_pid(), NULL});
}

static void compare_whole(const char *figures, const char *nodes, const char *table)
{
    options = PAPIMEM_WITH_ALL;
    compare(figures, of_process, "pmap -X", pmap);
    options = PAPIMEM_WITH_NODES;
    compare(nodes, of_process, "numastat -p", numastat);
    compare(table, our_table, "pmap -X", pmap);
}

int main(void)
{
    for (int i = 0; i < ARRAYS; i++) {
        char *added = add_array();
        array = i == ARRAYS / 2 ? (uintptr_t)added : array;
    }
    options = PAPIMEM_WITH_ALL;
    compare("residency of 64 MiB in 4 GiB, all figures", of_array, "smaps and numa_maps", parse_files);
    options = PAPIMEM_WITH_HUGE | PAPIMEM_WITH_NODES;
    compare("residency of 64 MiB in 4 GiB, huge pages and nodes", of_array, "smaps and numa_maps", parse_files);
    compare_whole("residency of 4 GiB, all figures", "residency of 4 GiB, nodes", "--maps --residency, 4 GiB");
    add_mappings(10000, 65536);
    compare_whole("residency of 4 GiB and 10,000 mappings, all figures",
                  "residency of 4 GiB and 10,000 mappings, nodes", "--maps --residency, 4 GiB and 10,000 mappings");
    return 0;
}
