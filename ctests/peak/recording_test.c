/* The lines of a recording. */
#include <string.h>

#include "ctests/support/test.h"
#include "recorder/format/recording.h"

static void format_line(const struct record *record, char line[RECORD_LINE_SIZE])
{
    size_t length = pmm_format_record(record, line);

    assert_in_range(length, 4, RECORD_LINE_SIZE);
    assert_int_equal(line[length - 1], '\n');
    line[length - 1] = '\0';
}

TEST(any_text_and_number_come_back_from_a_line_of_ascii)
{
    uint64_t seed = 1;

    for (int round = 0; round < 500; round++) {
        char text[RECORD_TEXT_SIZE] = "";
        char line[RECORD_LINE_SIZE];
        size_t length = round == 0 ? sizeof text - 1 : (size_t)random_below(&seed, 12);
        struct record read = {0};

        for (size_t i = 0; i < length; i++)
            text[i] = (char)(random_below(&seed, 4) ? 1 + random_below(&seed, 255) : ' ');
        struct record written = {RECORD_PROCESS, .pid = (long long)random_below(&seed, RECORD_NUMBER_LIMIT),
                                 .rank = (long long)random_below(&seed, 3) - 1, .text = text};
        format_line(&written, line);
        for (const char *character = line; *character; character++)
            assert_in_range(*character, ' ', '~');
        assert_null(pmm_parse_record(line, &read));
        assert_true(read.kind == RECORD_PROCESS && read.pid == written.pid && read.rank == written.rank);
        assert_string_equal(read.text, text);
    }
}

TEST(whatever_is_written_can_be_read)
{
    char text[2 * RECORD_TEXT_SIZE] = "";
    char line[RECORD_LINE_SIZE];
    struct record record;

    memset(text, '%', sizeof text - 1);
    for (int kind = 0; kind < 2 * RECORD_KINDS; kind++) {
        memset(&record, kind % 2 ? 0x7f : 0x80, sizeof record);
        record.kind = (enum record_kind)(kind / 2);
        record.text = text;
        format_line(&record, line);
        assert_null(pmm_parse_record(line, &record));
        assert_int_equal(record.kind, kind / 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_text_and_number_come_back_from_a_line_of_ascii),
        cmocka_unit_test(whatever_is_written_can_be_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
