/* The walk and the look-up, against mappings that the test makes. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "ctests/maps/support.h"
#include "substrate/maps/walk.h"

static char path[PATH_MAX];

static void assert_finds_file(pid_t pid, const char *at, const struct stat *file)
{
    papimem_mapping_t mapping;
    char name[PATH_MAX];

    assert_int_equal(papimem_find_mapping(pid, (uintptr_t)at + 5, &mapping, name, sizeof name), PAPI_OK);
    assert_int_equal(mapping.start, (uintptr_t)at);
    assert_int_equal(mapping.end - mapping.start, 2 * page_size());
    assert_int_equal(mapping.offset, 3 * page_size());
    assert_int_equal(mapping.flags, PAPIMEM_READ | PAPIMEM_WRITE | PAPIMEM_SHARED);
    assert_int_equal(mapping.inode, file->st_ino);
    assert_true(makedev(mapping.device_major, mapping.device_minor) != 0);
    assert_string_equal(mapping.name, path);

    assert_int_equal(papimem_find_mapping(pid, (uintptr_t)at, &mapping, name, 3), PAPI_OK);
    assert_true(strlen(name) == 2 && (mapping.flags & PAPIMEM_NAME_CUT));
    assert_int_equal(papimem_find_mapping(pid, mapping.end, &mapping, NULL, 0), PAPI_ENOEVNT);
}

CHILD_TEST(finds_a_mapped_file_here_and_in_a_twin, pages_are_emulated() ? "the emulator copies the file" : NULL)
{
    int file = open(path, O_RDWR | O_CREAT, 0600);
    char *at = reserve_pages(3);
    struct stat status;

    assert_int_equal(fstat(file, &status), 0);
    assert_ptr_equal(
        mmap(at, 2 * page_size(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 3 * (off_t)page_size()), at);
    munmap(at + 2 * page_size(), page_size());
    assert_finds_file(0, at, &status);
    if (!under_emulator()) {
        pid_t twin = start_idle_child(NULL);
        assert_finds_file(twin, at, &status);
        stop_child(twin);
    }
}

struct tally {
    uint64_t low;
    uint64_t high;
    uint64_t previous_end;
    size_t readable_pages; /* between low and high */
    size_t visits;
    size_t stop_after;
};

static int add_up(const papimem_mapping_t *mapping, void *context)
{
    struct tally *tally = context;

    assert_true(mapping->start >= tally->previous_end && mapping->end > mapping->start);
    tally->previous_end = mapping->end;
    if (mapping->start >= tally->low && mapping->end <= tally->high && mapping->flags == PAPIMEM_READ)
        tally->readable_pages += (mapping->end - mapping->start) / page_size();
    return ++tally->visits == tally->stop_after;
}

static size_t count_readable(const char *pages, size_t count)
{
    struct tally tally = {.low = (uintptr_t)pages, .high = (uintptr_t)pages + count * page_size()};

    assert_int_equal(papimem_walk_mappings(0, 0, add_up, &tally), PAPI_OK);
    return tally.readable_pages;
}

CHILD_TEST(has_no_limit_on_their_number, ALWAYS)
{
    size_t count = under_emulator() ? 3001 : 30001;
    assert_int_equal(count_readable(map_separate_pages(count), count), count / 2);
}

TEST(stops_when_told)
{
    struct tally tally = {.stop_after = 2};

    assert_int_equal(papimem_walk_mappings(0, 0, add_up, &tally), PAPI_OK);
    assert_int_equal(tally.visits, 2);
}

enum { CHURNED_PAGES = 1201 };
static atomic_bool done;

/* Of each six pages, the second stays readable between two that stay closed, and the rest split and merge. */
static void *churn(void *pages)
{
    uint64_t seed = 3;

    while (!done) {
        char *at =
            (char *)pages + (6 * random_below(&seed, CHURNED_PAGES / 6) + 3 + random_below(&seed, 3)) * page_size();
        int protection = random_below(&seed, 2) ? PROT_NONE : PROT_READ | PROT_WRITE;
        assert_ptr_equal(mmap(at, page_size(), protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0), at);
    }
    return NULL;
}

CHILD_TEST(stays_sorted_and_misses_nothing_steady, unless_emulated("the emulator's maps is not made for it"))
{
    char *pages = reserve_pages(CHURNED_PAGES);
    pthread_t thread;

    for (size_t i = 1; i < CHURNED_PAGES; i += 6)
        mprotect(pages + i * page_size(), page_size(), PROT_READ);
    assert_int_equal(pthread_create(&thread, NULL, churn, pages), 0);
    for (int round = 0; round < 200; round++)
        assert_int_equal(count_readable(pages, CHURNED_PAGES), CHURNED_PAGES / 6);
    done = true;
    pthread_join(thread, NULL);
}

static int print_mapping(const papimem_mapping_t *mapping, void *stream)
{
    if (strcmp(mapping->name, "[vsyscall]") != 0)
        fprintf(stream, "%llx %llx %llx %llu %u %u %x %s\n", (unsigned long long)mapping->start,
                (unsigned long long)mapping->end, (unsigned long long)mapping->offset,
                (unsigned long long)mapping->inode, mapping->device_major, mapping->device_minor, mapping->flags,
                mapping->name);
    return 0;
}

CHILD_TEST(query_and_text_agree, ALWAYS)
{
    static char listings[2][64 * KIB];
    pid_t twin = start_idle_child(NULL);

    for (int way = 0; way < 2; way++) {
        FILE *stream = fmemopen(listings[way], sizeof *listings, "w");
        text_only = way;
        assert_int_equal(papimem_walk_mappings(twin, PAPIMEM_WITH_NAMES, print_mapping, stream), PAPI_OK);
        fclose(stream);
    }
    assert_non_null(strstr(listings[0], " [stack]\n"));
    assert_string_equal(listings[0], listings[1]);
    stop_child(twin);
}

static int kill_owner(const papimem_mapping_t *mapping, void *owner)
{
    (void)mapping;
    if (*(pid_t *)owner)
        stop_child(*(pid_t *)owner);
    *(pid_t *)owner = 0;
    return 0;
}

CHILD_TEST(a_process_that_ends_in_mid_walk_is_an_error, ALWAYS)
{
    map_separate_pages(1000);
    pid_t twin = start_idle_child(NULL);
    assert_true(papimem_walk_mappings(twin, 0, kill_owner, &twin) == PAPI_ESYS && errno == ESRCH);
}

static int walk_text(const char *text, char *listing, size_t size)
{
    char buffer[64];
    struct lines lines = LINES_IN(buffer);
    struct map_walk walk = {.with_names = true, .visit = print_mapping, .context = fmemopen(listing, size, "w")};
    bool finished;

    pmm_lines_begin(&lines, open_text(text));
    int result = pmm_walk_maps_text(&lines, &walk, &finished);
    assert_true(result == PAPI_OK || errno == EBADMSG);
    fclose(walk.context);
    close(lines.descriptor);
    return result;
}

TEST(text_that_repeats_itself_is_clipped_and_nonsense_refused)
{
    char listing[256];

    assert_int_equal(walk_text("10-30 r-xp 0 fe:01 9   /a\\012b\n10-30 r-xp 0 fe:01 9 /a\n20-50 rw-s 10 fe:01 9 /a\n",
                               listing, sizeof listing),
                     PAPI_OK);
    assert_string_equal(listing, "10 30 0 9 254 1 5 /a\nb\n30 50 20 9 254 1 b /a\n");
    assert_true(walk_text("30-10 r-xp 0 0:0 0\n", listing, sizeof listing) == PAPI_ESYS);
    assert_true(walk_text("10-30 r-", listing, sizeof listing) == PAPI_ESYS);
}

TEST(refuses_bad_arguments)
{
    papimem_mapping_t mapping;

    assert_int_equal(papimem_walk_mappings(0, 0, NULL, NULL), PAPI_EINVAL);
    assert_int_equal(papimem_walk_mappings(0, 2, add_up, NULL), PAPI_EINVAL);
    assert_int_equal(papimem_find_mapping(0, 1, NULL, NULL, 0), PAPI_EINVAL);
    assert_int_equal(papimem_find_mapping(0, 1, &mapping, path, 0), PAPI_EINVAL);
    assert_int_equal(papimem_find_mapping(0, UINT64_MAX, &mapping, NULL, 0), PAPI_ENOEVNT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_a_mapped_file_here_and_in_a_twin),
        cmocka_unit_test(has_no_limit_on_their_number),
        cmocka_unit_test(stops_when_told),
        cmocka_unit_test(stays_sorted_and_misses_nothing_steady),
        cmocka_unit_test(query_and_text_agree),
        cmocka_unit_test(a_process_that_ends_in_mid_walk_is_an_error),
        cmocka_unit_test(text_that_repeats_itself_is_clipped_and_nonsense_refused),
        cmocka_unit_test(refuses_bad_arguments),
    };

    snprintf(path, sizeof path, "%s/a file", scratch_folder());
    return run_both_ways(tests);
}
