/* seeded SEED ENDING [SCALE]: holds memory in many ways, in a random order and of random sizes, and prints what each
 * function holds. Then it ends at once: by `exit`, `kill` or `free`, or after a `pause`. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HOLDER static __attribute__((noinline)) size_t
#define MIB    ((size_t)1 << 20)

char lookup_table[64 * MIB];

/* Blocks from malloc are linked through their first bytes. */
static void *blocks;

static void keep(void *block, size_t touched)
{
    if (!block)
        abort();
    memset(block, 1, touched);
    *(void *volatile *)block = blocks;
    blocks = block;
}

HOLDER by_malloc(size_t size)
{
    keep(malloc(size), size);
    return size;
}

HOLDER by_calloc(size_t size)
{
    keep(calloc(size / 8, 8), size);
    return size;
}

HOLDER by_realloc(size_t size)
{
    char *block = NULL;

    for (size_t part = 4096; part < 2 * size; part *= 2) {
        char *grown = realloc(block, part < size ? part : size);
        if (!grown)
            abort();
        block = grown;
    }
    keep(block, size);
    return size;
}

HOLDER by_posix_memalign(size_t size)
{
    void *block;

    keep(posix_memalign(&block, 4096, size) == 0 ? block : NULL, size);
    return size;
}

HOLDER by_reservation(size_t size)
{
    keep(malloc(sizeof size * 125 * MIB), size);
    return size;
}

/* Among many that are short-lived. */
HOLDER by_small_blocks(size_t size)
{
    enum { BLOCK = 1016 };

    for (size_t held = 0; held < size; held += BLOCK) {
        for (int i = 0; i < 8; i++) {
            void *volatile passing = malloc(16 + (size_t)random() % 2000);
            free(passing);
        }
        keep(malloc(BLOCK), BLOCK);
    }
    return size;
}

HOLDER by_mmap(size_t size)
{
    char *start = mmap(NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (munmap(start + size / 2, size) != 0)
        abort();
    memset(start, 1, size / 2);
    memset(start + size / 2 * 3, 1, size / 2);
    return size;
}

HOLDER by_mremap(size_t size)
{
    char *start = mmap(NULL, MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    memset(start, 1, MIB);
    memset(mremap(start, MIB, size, MREMAP_MAYMOVE), 1, size);
    return size;
}

static void *by_thread(void *size)
{
    keep(malloc(*(size_t *)size), *(size_t *)size);
    return NULL;
}

static size_t start_thread(size_t size)
{
    pthread_t thread;

    if (pthread_create(&thread, NULL, by_thread, &size) != 0 || pthread_join(thread, NULL) != 0)
        abort();
    return size;
}

static size_t fill_table(size_t size)
{
    size = size < sizeof lookup_table ? size : sizeof lookup_table;
    memset(lookup_table, 1, size);
    return size;
}

int main(int argc, char **argv)
{
    static struct way {
        const char *name;
        size_t (*hold)(size_t);
    } ways[] = {{"lookup_table", fill_table},
                {"by_malloc", by_malloc},
                {"by_calloc", by_calloc},
                {"by_realloc", by_realloc},
                {"by_posix_memalign", by_posix_memalign},
                {"by_reservation", by_reservation},
                {"by_small_blocks", by_small_blocks},
                {"by_mmap", by_mmap},
                {"by_mremap", by_mremap},
                {"by_thread", start_thread}};
    const size_t count = sizeof ways / sizeof *ways;

    if (argc < 3)
        return 2;
    size_t scale = argc > 3 ? strtoul(argv[3], NULL, 10) : 1;
    srandom((unsigned)strtoul(argv[1], NULL, 10));
    /* Only the recorder can see a static object fill, so that has time. */
    for (size_t i = count - 1; i > 1; i--) {
        struct way *other = &ways[1 + (size_t)random() % i], way = ways[i];
        ways[i] = *other;
        *other = way;
    }
    for (size_t i = 0; i < count; i++) {
        printf("%s %zu\n", ways[i].name, ways[i].hold((8 + (size_t)random() % 17) * scale * MIB));
        if (i == 0)
            usleep(50000);
    }
    fflush(stdout);
    if (strcmp(argv[2], "kill") == 0)
        raise(SIGKILL);
    if (strcmp(argv[2], "pause") == 0)
        usleep(300000);
    for (void *next; strcmp(argv[2], "free") == 0 && blocks; blocks = next) {
        next = *(void **)blocks;
        free(blocks);
    }
    return 0;
}
