/* From the lines of pictures to the holders of a peak. */
#include <stdlib.h>
#include <string.h>

#include "ctests/support/test.h"
#include "recorder/holders/peak_holders.h"

const char cli_program[] = "reader_test";

/* Holder 0 is `new` in a vector in build < main < libc, 1 is in solve < main, 2 is the heap and 3 a file. */
#define NAMES                                                                                                   \
    "text 0 /work/app\ntext 1 /lib/libc.so.6\ntext 2 main\ntext 3 build\ntext 4 solve\ntext 5 /work/mesh.cpp\n" \
    "text 6 std::vector::resize\ntext 7 /usr/include/c++/12/vector\n"                                           \
    "code 0 1 16\ncode 1 0 32\ncode 2 0 48\ncode 3 0 64\n"                                                      \
    "source 1 0 2 5 30\nsource 2 0 3 - -\nsource 2 0 6 7 100\nsource 2 1 3 5 18\nsource 3 0 4 5 25\n"           \
    "frame 0 - 0\nframe 1 0 1\nframe 2 1 2\nframe 3 1 3\nframe 4 2 0\n"                                         \
    "holder 0 1 - 4\nholder 1 1 - 3\nholder 2 3 - -\nholder 3 7 1 -\n"

static const char *read_lines(struct pictures **pictures, size_t file, const char *text)
{
    char *copy = strdup(text), *rest;
    const char *fault = NULL;

    for (char *line = strtok_r(copy, "\n", &rest); line && !fault; line = strtok_r(NULL, "\n", &rest)) {
        struct record record;

        assert_null(pmm_parse_record(line, &record));
        assert_true(is_holder_record(&record));
        fault = read_holder_record(pictures, file, 0, &record);
    }
    free(copy);
    return fault;
}

static struct peak_holders of_one_process(const char *lines, long long peak, long long time)
{
    struct process_at_peak process = {0, 0, 100, RECORD_NONE, time == RECORD_NONE ? RECORD_NONE : peak};
    struct pictures *pictures = NULL;

    assert_null(read_lines(&pictures, 0, NAMES));
    assert_null(read_lines(&pictures, 0, lines));
    return find_peak_holders(pictures, &(struct node_at_peak){peak, time, process.anonymous, 0, NULL, 0, &process, 1});
}

static void assert_holder(const struct holder *holder, const char *name, long long bytes, long long estimated)
{
    assert_string_equal(holder->name, name);
    assert_int_equal(holder->bytes, bytes);
    assert_int_equal(holder->estimated, estimated);
}

TEST(a_stack_runs_from_the_users_code_to_main)
{
    struct peak_holders found = of_one_process("held 0 0 1000 4000 0\npicture 0 10 2\n", 1000, 10);

    assert_int_equal(found.count, 1);
    assert_holder(found.holders, "build (mesh.cpp:18) < main", 1000, 0);
    assert_int_equal(found.holders->allocated, 4000);
    assert_int_equal(found.holders->depth, 2);
    assert_string_equal(found.holders->stack[1].file, "/work/mesh.cpp");
    assert_int_equal(found.holders->stack[1].line, 30);
    free_peak_holders(&found);
}

TEST(the_picture_that_the_process_kept_shows_a_peak_between_samples)
{
    const char *lines = "held 0 0 300 300 0\npicture 0 10 2\nheld 0 1 700 700 0\npicture 0 15 3\n"
                        "held 0 1 0 0 0\npicture 0 20 2\n";

    for (long long time = RECORD_NONE; time <= 20; time += 21) {
        struct peak_holders found = of_one_process(lines, 1000, time);

        assert_holder(&found.holders[0], "solve (mesh.cpp:25) < main", 700, 0);
        assert_holder(&found.holders[1], "build (mesh.cpp:18) < main", 300, 0);
        free_peak_holders(&found);
    }
}

TEST(what_came_after_the_last_picture_is_in_the_new_block_and_marked)
{
    struct peak_holders found =
        of_one_process("held 0 0 600 9000 0\npicture 0 10 2\nheld 0 1 0 500 0 500\npicture 0 20 4\n", 1000, 20);

    assert_holder(&found.holders[0], "build (mesh.cpp:18) < main", 600, 0);
    assert_holder(&found.holders[1], "solve (mesh.cpp:25) < main", 400, 400);
    assert_int_equal(found.holders[0].grew_last, 0);
    assert_int_equal(found.holders[1].grew_last, 400);
    free_peak_holders(&found);
}

TEST(a_block_that_was_resized_just_before_the_kill_gets_the_rest)
{
    struct peak_holders found = of_one_process("held 0 0 600 600 0\nheld 0 1 50 50 0\npicture 0 10 2\n"
                                               "held 0 1 0 400 0 400\npicture 0 20 4\n",
                                               1000, 20);

    assert_holder(&found.holders[1], "solve (mesh.cpp:25) < main", 400, 400);
    free_peak_holders(&found);
}

TEST(a_block_that_is_freed_but_still_mapped_keeps_its_name)
{
    struct peak_holders found = of_one_process("holder 4 4 - -\nheld 0 0 950 950 0\nheld 0 1 40 40 0\npicture 0 10 3\n"
                                               "held 0 1 0 0 0\nheld 0 4 50 - 0\npicture 0 20 2\n",
                                               1000, 20);

    assert_holder(&found.holders[1], "solve (mesh.cpp:25) < main", 40, 0);
    free_peak_holders(&found);
}

TEST(a_spike_that_no_picture_shows_is_unexplained)
{
    struct peak_holders found = of_one_process("held 0 2 300 - 0\npicture 0 10 0\npicture 0 20 0\n", 1000, 30);

    assert_holder(&found.holders[0], "unexplained anonymous memory", 700, 0);
    assert_holder(&found.holders[1], "heap", 300, 0);
    free_peak_holders(&found);
}

TEST(ranks_merge_by_stack_and_a_shared_file_counts_once)
{
    struct process_at_peak ranks[] = {{0, 0, 100, 0, 300}, {1, 0, 101, 1, 500}};
    struct pictures *pictures = NULL;

    assert_null(read_lines(&pictures, 0, NAMES "held 0 0 300 300 0\nheld 0 3 110 - 100\npicture 0 10 2\n"));
    assert_null(read_lines(&pictures, 1, NAMES "held 0 0 500 500 0\nheld 0 3 100 - 100\npicture 0 10 2\n"));
    struct peak_holders found =
        find_peak_holders(pictures, &(struct node_at_peak){920, 10, 800, 120, NULL, 0, ranks, 2});
    assert_holder(&found.holders[0], "build (mesh.cpp:18) < main", 800, 0);
    assert_int_equal(found.holders->process_count, 2);
    assert_int_equal(found.holders->least, 300);
    assert_int_equal(found.holders->most, 500);
    assert_int_equal(found.holders->most_rank, 1);
    assert_holder(&found.holders[1], "/lib/libc.so.6", 110, 0);
    assert_holder(&found.holders[2], "other mapped files", 10, 0);
    free_peak_holders(&found);
}

TEST(a_line_that_refers_to_nothing_is_refused)
{
    static const char *const lines[] = {"text 9 x",         "code 4 8 0",       "frame 5 5 0",     "frame 5 - 4",
                                        "holder 4 1 - 5",   "holder 4 1 8 -",   "held 0 4 1 1 0",  "source 4 0 - - -",
                                        "source 0 1 - - -", "source 0 0 8 - -", "source 0 0 - 8 -"};

    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        struct pictures *pictures = NULL;

        assert_null(read_lines(&pictures, 0, NAMES));
        assert_non_null(read_lines(&pictures, 0, lines[i]));
        free_pictures(pictures);
    }
}

static long long any_size(uint64_t *seed)
{
    return (long long)random_below(seed, 1ULL << random_below(seed, 53));
}

static long long sum_of(const struct holder *holders, size_t count)
{
    long long sum = 0;

    for (size_t i = 0; i < count; i++) {
        assert_in_range(holders[i].bytes, 1, i > 0 ? holders[i - 1].bytes : RECORD_NUMBER_LIMIT);
        assert_in_range(holders[i].estimated, 0, holders[i].bytes);
        sum += holders[i].bytes;
    }
    return sum;
}

TEST(holders_add_up_to_the_peak_whatever_the_pictures_say)
{
    for (uint64_t round = 1, seed = 1; round <= 500; round++) {
        struct process_at_peak processes[3];
        struct measured_holder segment = {HOLDER_SHARED, "/dev/shm/x", any_size(&seed)};
        struct node_at_peak node = {1 + any_size(&seed),
                                    (long long)random_below(&seed, 40) - 1,
                                    any_size(&seed) - 1,
                                    any_size(&seed) - 1,
                                    &segment,
                                    1,
                                    processes,
                                    3};
        struct pictures *pictures = NULL;

        for (int i = 0; i < 3; i++)
            processes[i] = (struct process_at_peak){0, i, 100 + i, i, round % 5 ? any_size(&seed) : RECORD_NONE};
        assert_null(read_lines(&pictures, 0, NAMES));
        for (long long time = 0; time < 40; time++) {
            struct record record = {.kind = random_below(&seed, 3) ? RECORD_HELD : RECORD_PICTURE, .time = time};

            record.process = (long long)random_below(&seed, 4);
            record.holder = (long long)random_below(&seed, 4);
            record.type = (long long)random_below(&seed, 6);
            record.resident = any_size(&seed);
            record.allocated = any_size(&seed) - 1;
            record.shared = any_size(&seed);
            record.unseen = any_size(&seed) - 1;
            assert_null(read_holder_record(&pictures, 0, 0, &record));
        }
        struct peak_holders found = find_peak_holders(pictures, &node);
        assert_int_equal(sum_of(found.holders, found.count), node.peak);
        assert_int_equal(sum_of(found.by_name, found.name_count), node.peak);
        free_peak_holders(&found);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stack_runs_from_the_users_code_to_main),
        cmocka_unit_test(the_picture_that_the_process_kept_shows_a_peak_between_samples),
        cmocka_unit_test(what_came_after_the_last_picture_is_in_the_new_block_and_marked),
        cmocka_unit_test(a_block_that_was_resized_just_before_the_kill_gets_the_rest),
        cmocka_unit_test(a_block_that_is_freed_but_still_mapped_keeps_its_name),
        cmocka_unit_test(a_spike_that_no_picture_shows_is_unexplained),
        cmocka_unit_test(ranks_merge_by_stack_and_a_shared_file_counts_once),
        cmocka_unit_test(a_line_that_refers_to_nothing_is_refused),
        cmocka_unit_test(holders_add_up_to_the_peak_whatever_the_pictures_say),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
