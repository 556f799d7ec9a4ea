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
