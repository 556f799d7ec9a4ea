#include <string.h>

#include "recorder/holders/lines.h"

/* The summary shows a few holders, each of at least this part of the peak. */
enum { SUMMARY_ROWS = 8, SUMMARY_PART = 40, TABLE_ROWS = 20 };

static void put_spread(FILE *stream, const struct holder *holder)
{
    bool ranked = holder->most_rank != RECORD_NONE;

    fprintf(stream, "in %zu processes, ", holder->process_count);
    if (holder->most - holder->least <= holder->most / 20) {
        fprintf(stream, "%s each", cli_size(holder->most).text);
        return;
    }
    fprintf(stream, "%s to %s (%s %lld)", cli_size(holder->least).text, cli_size(holder->most).text,
            ranked ? "rank" : "pid", ranked ? holder->most_rank : holder->most_pid);
}

static void put_row(FILE *stream, const char *prefix, const struct holder *holder, long long peak)
{
    char size[sizeof(struct size_text) + 1];
    const char *separator = "   ";

    snprintf(size, sizeof size, "%s%s", holder->estimated > holder->bytes / 20 ? "~" : "",
             cli_size(holder->bytes).text);
    fprintf(stream, "%s%11s %3.0f%%  ", prefix, size, 100.0 * (double)holder->bytes / (double)peak);
    cli_put_text(stream, holder->name);
    if (holder->allocated > holder->bytes + holder->bytes / 4 && holder->allocated - holder->bytes > peak / 100) {
        fprintf(stream, "%s%s allocated", separator, cli_size(holder->allocated).text);
        separator = "; ";
    }
    if (holder->process_count > 1) {
        fputs(separator, stream);
        put_spread(stream, holder);
    }
    putc('\n', stream);
}

static void put_rows(FILE *stream, const char *prefix, const struct peak_holders *holders, size_t count)
{
    long long rest = holders->peak;

    for (size_t i = 0; i < count; i++) {
        put_row(stream, prefix, &holders->by_name[i], holders->peak);
        rest -= holders->by_name[i].bytes;
    }
    if (count + 1 == holders->name_count) {
        put_row(stream, prefix, &holders->by_name[count], holders->peak);
    } else if (count < holders->name_count) {
        char name[40];

        snprintf(name, sizeof name, "%zu smaller holders", holders->name_count - count);
        put_row(stream, prefix, &(struct holder){.name = name, .bytes = rest}, holders->peak);
    }
}

static void put_missing_stacks(FILE *stream, const char *prefix, const struct peak_holders *holders)
{
    if (holders->without_stacks == 0)
        return;
    fprintf(stream, "%sno call stacks", prefix);
    if (holders->with_stacks > 0)
        fprintf(stream, " for %zu of %zu processes", holders->without_stacks,
                holders->without_stacks + holders->with_stacks);
    fputs(": the sampler cannot be loaded into a program that is static, setuid or of another architecture\n", stream);
}

static void put_last_growth(FILE *stream, const char *prefix, const struct peak_holders *holders)
{
    const struct holder *grown = holders->by_name;

    for (size_t i = 1; i < holders->name_count; i++)
        grown = holders->by_name[i].grew_last > grown->grew_last ? &holders->by_name[i] : grown;
    if (grown->grew_last < holders->peak / SUMMARY_PART)
        return;
    fprintf(stream, "%sgrew last, by %s: ", prefix, cli_size(grown->grew_last).text);
    cli_put_text(stream, grown->name);
    putc('\n', stream);
}

static void put_hint(FILE *stream, const char *prefix, const struct peak_holders *holders)
{
    enum holder_kind kind = holders->by_name->kind;

    if (holders->with_stacks + holders->without_stacks == 0 && (kind == HOLDER_HEAP || kind == HOLDER_ANONYMOUS))
        fprintf(stream, "%spapi_mem_run --stacks names the lines that allocated it\n", prefix);
}

static bool has_answer(const struct peak_holders *holders)
{
    return holders->name_count > 1 || (holders->name_count == 1 && holders->by_name->kind != HOLDER_UNEXPLAINED);
}

void print_holders_summary(FILE *stream, const char *prefix, const struct peak_holders *holders, bool killed)
{
    /* Below this, all of it is the program's start. */
    enum { WORTH_TELLING = 16 << 20 };
    size_t count = 0;

    if (has_answer(holders) && holders->peak >= WORTH_TELLING) {
        while (count < holders->name_count && count < SUMMARY_ROWS &&
               (count == 0 || holders->by_name[count].bytes >= holders->peak / SUMMARY_PART))
            count++;
        fprintf(stream, "%sheld by\n", prefix);
        put_rows(stream, prefix, holders, count);
        if (killed) {
            put_last_growth(stream, prefix, holders);
            put_hint(stream, prefix, holders);
        }
    }
    put_missing_stacks(stream, prefix, holders);
}

void print_holders_table(FILE *stream, const struct peak_holders *holders, bool all)
{
    if (!has_answer(holders))
        return;
    fprintf(stream, "%11s %4s  %s\n", "At peak", "", "Held by");
    put_rows(stream, "", holders, all || holders->name_count < TABLE_ROWS ? holders->name_count : TABLE_ROWS);
}

void put_holder_json(struct json *json, const struct holder *holder)
{
    pmm_json_begin_object(json, NULL);
    pmm_json_string(json, "name", holder->name);
    pmm_json_string(json, "kind", holder_kind_word(holder->kind));
    pmm_json_figure(json, "bytes", holder->bytes);
    pmm_json_figure(json, "estimated_bytes", holder->estimated);
    pmm_json_figure(json, "allocated_bytes", holder->allocated);
    pmm_json_figure(json, "grew_last_bytes", holder->grew_last);
    if (holder->process_count > 0) {
        pmm_json_begin_object(json, "spread");
        pmm_json_integer(json, "processes", (long long)holder->process_count);
        pmm_json_figure(json, "least_bytes", holder->least);
        pmm_json_figure(json, "most_bytes", holder->most);
        pmm_json_figure(json, "most_pid", holder->most_pid);
        pmm_json_figure(json, "most_rank", holder->most_rank);
        pmm_json_end_object(json);
    } else {
        pmm_json_null(json, "spread");
    }
    pmm_json_begin_array(json, "stack");
    for (size_t i = 0; i < holder->depth; i++) {
        pmm_json_begin_object(json, NULL);
        pmm_json_string(json, "function", holder->stack[i].function);
        pmm_json_string(json, "file", holder->stack[i].file);
        pmm_json_figure(json, "line", holder->stack[i].line);
        pmm_json_end_object(json);
    }
    pmm_json_end_array(json);
    pmm_json_end_object(json);
}

void put_holders_json(struct json *json, const struct peak_holders *holders)
{
    pmm_json_begin_array(json, "peak_holders");
    for (size_t i = 0; i < holders->count; i++)
        put_holder_json(json, &holders->holders[i]);
    pmm_json_end_array(json);
}

/* The format has no escapes. */
static void put_folded_text(FILE *stream, const char *text)
{
    for (; *text; text++)
        putc(*text == ';' || (unsigned char)*text < ' ' || *text == '\177' ? '_' : *text, stream);
}

void write_folded_holders(FILE *stream, const char *root, const struct peak_holders *holders)
{
    for (size_t i = 0; i < holders->count; i++) {
        const struct holder *holder = &holders->holders[i];

        if (root) {
            put_folded_text(stream, root);
            putc(';', stream);
        }
        for (size_t depth = holder->depth; depth-- > 1;) {
            put_folded_text(stream, holder->stack[depth].function);
            putc(';', stream);
        }
        put_folded_text(stream, holder->depth > 0 ? holder->stack->function : holder->name);
        if (holder->depth > 0 && holder->stack->file && holder->stack->line > 0) {
            fputs(" (", stream);
            put_folded_text(stream, base_name(holder->stack->file));
            fprintf(stream, ":%lld)", holder->stack->line);
        }
        fprintf(stream, " %lld\n", holder->bytes);
    }
}
