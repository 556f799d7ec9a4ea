/* cmocka, and what tests in every area share. */
#ifndef CTESTS_SUPPORT_TEST_H
#define CTESTS_SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define KIB 1024LL
#define MIB (1024 * KIB)

/* Defines a cmocka case. */
#define TEST(name) static void name(__attribute__((unused)) void **state)

/* Leaves a case out by name, with the reason. */
#define skip_if(condition, reason)                             \
    do {                                                       \
        if (condition) {                                       \
            print_message("skip: %s: %s\n", __func__, reason); \
            skip();                                            \
        }                                                      \
    } while (0)

bool under_emulator(void);
bool under_sanitizer(void);
/* In a virtual machine that exists for the tests alone. */
bool in_guest(void);
/* While every system call newer than Linux 3.10 is refused. */
bool on_old_kernel(void);
/* The emulated CPU's pages are not the kernel's, so statm counts in the wrong unit and files are copied, not mapped. */
bool pages_are_emulated(void);

/* By how many bytes the kernel's own count of resident pages may be off. */
long long resident_lag(void);

/* A path below the build folder. It lasts until the next call. */
const char *built(const char *path);

/* A new empty folder, removed when the test program ends. */
const char *scratch_folder(void);
void remove_tree(const char *folder);

/* Creates folder/path, and any folders on the way, with the given text. */
void write_file(const char *folder, const char *path, const char *text);

/* A descriptor of a nameless file that holds the text. */
int open_text(const char *text);

/* The next number below `bound` of a seeded sequence that is the same on every machine. */
uint64_t random_below(uint64_t *seed, uint64_t bound);

#endif
