/* The timelines as one long table, in the CSV of RFC 4180. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/text.h"
#include "recorder/analysis/summary.h"
#include "utils/cli.h"
#include "utils/papi_mem_report/views.h"

#define DIGITS_AND_MARKS "0123456789 ,./:-"

static bool is_one_of(const char *text, size_t length, const char *const *words)
{
    for (; *words; words++) {
        if (strlen(*words) == length && strncasecmp(text, *words, length) == 0)
            return true;
    }
    return false;
}

/* "NaN", "true" or "Mar 1". */
static bool is_word_for_a_value(const char *text)
{
    static const char *const values[] = {"na", "n/a", "nan", "null", "none", "true", "false", "inf", "infinity", NULL};
    static const char *const months[] = {"jan",      "january", "feb",      "february",  "mar", "march",   "apr",
                                         "april",    "may",     "jun",      "june",      "jul", "july",    "aug",
                                         "august",   "sep",     "sept",     "september", "oct", "october", "nov",
                                         "november", "dec",     "december", NULL};
    size_t word = strcspn(text, DIGITS_AND_MARKS);
    size_t length = strlen(text);

    while (length > 0 && text[length - 1] == ' ')
        length--;
    return is_one_of(text, length, values) ||
           (word < length && word + strspn(text + word, DIGITS_AND_MARKS) >= length && is_one_of(text, word, months));
}

/* Quotes do not keep a spreadsheet or pandas from reading a field as a formula, a number, a date or a gap. */
static bool could_be_misread(const char *text)
{
    const char *rest = text;
    long first = pmm_next_code_point(&rest);

    if (first >= 0x80) /* Signs, blanks and their wide forms, as opposed to letters. */
        return first < 0xc0 || (first >= 0x2000 && first <= 0x3000) || (first >= 0xfe00 && first <= 0xffff);
    if (first == '.')
        return *rest != '/' && *rest != '.';
    return first != NOT_UTF8 && first != '/' && first != '_' && (!isalpha((int)first) || is_word_for_a_value(text));
}

/* The text as a field, from malloc. Tabs and line breaks stay; what is not UTF-8 or not printable becomes \xNN. */
static char *field_of(const char *text)
{
    char *copy = cli_allocated(strdup(text));
    char *field;
    size_t size;
    FILE *stream = cli_allocated(open_memstream(&field, &size));

    fputs(*text && could_be_misread(text) ? "\"'" : "\"", stream);
    for (char *piece = copy, *end;; piece = end + 1) {
        end = piece + strcspn(piece, "\"\t\r\n");
        char special = *end;

        *end = '\0';
        cli_put_text(stream, piece);
        if (special == '"' || !special)
            putc('"', stream);
        if (!special)
            break;
        putc(special, stream);
    }
    free(copy);
    return cli_allocated(fclose(stream) == 0 ? field : NULL);
}

struct table {
    FILE *stream;
    char **regions; /* as fields, by their names' numbers */
    char *host;
};

/* `middle` is the columns from series to rank. */
static void put_rows(const struct table *table, const struct series *series, int sign, const char *middle,
                     const char *command)
{
    for (size_t i = 0; i < series->count; i++) {
        const struct point *point = &series->points[i];

        fprintf(table->stream, "%lld.%06lld,%s,%s,%lld,%s,%s\r\n", point->time / 1000000, point->time % 1000000,
                table->host, middle, sign * point->value, point->region ? table->regions[point->region->number] : "",
                command);
    }
}

static struct short_text number_field(long long number)
{
    struct short_text field = {""};

    if (number != RECORD_NONE)
        snprintf(field.text, sizeof field.text, "%lld", number);
    return field;
}

static void put_process_rows(const struct table *table, const struct process *process)
{
    char *command = field_of(process->command);
    char middle[80];

    snprintf(middle, sizeof middle, "process,%s,%s", number_field(process->pid).text, number_field(process->rank).text);
    put_rows(table, &process->timeline, 1, middle, command);
    free(command);
}

void write_csv(FILE *stream, struct report *report)
{
    const struct run *run = &report->run;
    struct table table = {stream, cli_allocated(calloc(run->name_count + 1, sizeof(char *))), NULL};

    for (size_t i = 0; i < run->name_count; i++)
        table.regions[i] = field_of(run->names[i]->text);
    fputs("time_s,host,series,pid,rank,bytes,region,command\r\n", stream);
    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        table.host = field_of(node->host);
        put_rows(&table, &node->timeline, 1, "node,,", "");
        put_rows(&table, &node->shortage, -1, "headroom,,", "");
        for (size_t i = 0; i < node->process_count; i++)
            put_process_rows(&table, node->processes[i]);
        free(table.host);
    }
    for (size_t i = 0; i < run->name_count; i++)
        free(table.regions[i]);
    free(table.regions);
}
