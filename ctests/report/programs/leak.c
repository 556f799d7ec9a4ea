/* Keeps 20 MiB more for each of three seconds, in a region that no sample is likely to meet. The pace is the clock's,
 * so a busy machine changes only the size of the steps. If it stalls, the growth is not steady, and this exits with 75.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "papimem.h"

enum { RATE = 20 << 20, SECONDS = 3, SCRATCH = 8 << 20, LONGEST_STEP_MS = 200, STALLED = 75 };

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static char *mapped(size_t size)
{
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        exit(EXIT_FAILURE);
    return memory;
}

int main(void)
{
    char *kept = mapped((size_t)RATE * SECONDS);
    double began = now();
    size_t size = 0;

    for (double age; (age = now() - began) < SECONDS;) {
        papimem_region_begin("step");
        papimem_region_begin("keep");
        for (; (double)size < age * RATE; size += 1024)
            kept[size] = 1;
        papimem_region_end("keep");

        papimem_region_begin("scratch");
        char *scratch = memset(mapped(SCRATCH), 1, SCRATCH);
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
        munmap(scratch, SCRATCH);
        papimem_region_end("scratch");
        papimem_region_end("step");
        if ((now() - began - age) * 1000 > LONGEST_STEP_MS)
            return STALLED;
    }
    return 0;
}
