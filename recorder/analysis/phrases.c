#include "recorder/analysis/phrases.h"

#include "common/cli/messages.h"
#include "common/text.h"
#include "recorder/analysis/summary.h"

enum { COMMAND_SHOWN = 48 };

void put_quoted_region(FILE *stream, const char *before, const struct name *region)
{
    if (!region)
        return;
    fprintf(stream, "%s\"", before);
    cli_put_text(stream, region->text);
    putc('"', stream);
}

void put_label_and_command(FILE *stream, const struct process *process)
{
    char command[COMMAND_SHOWN];
    bool whole = pmm_copy_text(command, sizeof command, process->command);

    fprintf(stream, "%s (", process_label(process).text);
    cli_put_text(stream, command);
    fputs(whole ? ")" : "...)", stream);
}

const char *command_of(const struct run *run)
{
    for (size_t i = 0; !run->command && i < run->nodes->process_count; i++) {
        if (run->nodes->processes[i]->is_command && *run->nodes->processes[i]->command)
            return run->nodes->processes[i]->command;
    }
    return run->command;
}

struct size_column size_column(long long bytes, bool is_bound)
{
    struct size_column column;

    /* printf pads by bytes, and ≥ has three. */
    snprintf(column.text, sizeof column.text, "%*s", is_bound && bytes != RECORD_NONE ? 13 : 11,
             size_or_bound(bytes, is_bound).text);
    return column;
}

void put_padded(FILE *stream, const char *text, int width)
{
    cli_put_text(stream, text);
    for (; *text && width > 0; width--)
        pmm_next_code_point(&text);
    fprintf(stream, "%*s", width, "");
}

bool need_is_lower_bound(const struct run *run, const struct node *node)
{
    return is_lower_bound(node) || run->verdict.cause == CAUSE_OUT_OF_MEMORY;
}

const struct node *neediest_node(const struct run *run)
{
    const struct node *neediest = run->nodes;

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++)
        neediest = node->needed > neediest->needed ? node : neediest;
    return neediest;
}
