#include "utils/papi_mem_report/progress.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "recorder/analysis/growth.h"
#include "recorder/analysis/phrases.h"
#include "recorder/analysis/summary.h"
#include "utils/cli.h"

#define SECOND 1000000LL

/* As the VT100 has them. */
#define CURSOR_UP_BY "\033[%dA"
#define SAVE_CURSOR  "\0337"
#define ERASE_FRAME  "\0338\033[J"
#define NEXT_ROW     "\r\033[B\033[K"
#define WRAPPING_OFF "\033[?7l"
#define WRAPPING_ON  "\033[?7h"

enum {
    MOST_NODES = 5,
    MOST_PROCESSES = 8,
    MOST_ROWS = MOST_NODES + MOST_PROCESSES + 9,
    PROCESSES_IN_LINE = 3,
    NOTABLE_SILENCE = 10
};
/* A log gets a line when a size has changed by a fiftieth, and at least once a minute. */
enum { NOTABLE_DIVISOR = 50, LONGEST_GAP = 60 * SECOND };

/* The run as it is now. Of the nodes and of the live processes, it has the largest. */
struct moment {
    long long time;
    long long peak;
    long long least_headroom;
    struct ranking {
        const void *items[MOST_PROCESSES + 1];
        long long sizes[MOST_PROCESSES + 1];
        size_t count; /* of all that were offered */
    } nodes, processes;
};

static size_t at_most(size_t count, size_t most)
{
    return count < most ? count : most;
}

static void offer(struct ranking *ranking, const void *item, long long size)
{
    size_t place = at_most(ranking->count++, MOST_PROCESSES);

    for (; place > 0 && ranking->sizes[place - 1] < size; place--) {
        ranking->items[place] = ranking->items[place - 1];
        ranking->sizes[place] = ranking->sizes[place - 1];
    }
    ranking->items[place] = item;
    ranking->sizes[place] = size;
}

static struct point latest(const struct series *series, long long otherwise)
{
    return series->count > 0 ? series->points[series->count - 1] : (struct point){.value = otherwise};
}

static long long headroom_now(const struct node *node)
{
    return -latest(&node->shortage, -RECORD_NONE).value;
}

static struct moment moment_of(const struct run *run)
{
    struct moment moment = {.peak = RECORD_NONE, .least_headroom = RECORD_NONE};

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        moment.time = node->end > moment.time ? node->end : moment.time;
        moment.peak = node->peak.value > moment.peak ? node->peak.value : moment.peak;
        if (!node->ended && (unsigned long long)headroom_now(node) < (unsigned long long)moment.least_headroom)
            moment.least_headroom = headroom_now(node);
        offer(&moment.nodes, node, latest(&node->timeline, RECORD_NONE).value);
        for (size_t i = 0; i < node->process_count; i++) {
            if (node->processes[i]->end == RECORD_NONE)
                offer(&moment.processes, node->processes[i], node->processes[i]->resident);
        }
    }
    return moment;
}

static const struct name *phase_of(const struct node *node)
{
    return latest(&node->timeline, 0).region;
}

/* True if they are new. The more of the run has gone by, the less a trend can change in a given time. */
static bool renew_growth(struct progress *progress, const struct run *run, long long time)
{
    long long pause = progress->growth_time / 20 > 2 * SECOND ? progress->growth_time / 20 : 2 * SECOND;
    size_t size;

    if (progress->growth && time < progress->growth_time + (pause < LONGEST_GAP ? pause : LONGEST_GAP))
        return false;
    free(progress->growth);
    FILE *text = cli_allocated(open_memstream(&progress->growth, &size));
    struct growth growth = most_urgent_growth(run);

    print_growth(text, "", run, &growth);
    cli_allocated(fclose(text) == 0 ? progress->growth : NULL);
    progress->growth_time = time;
    return true;
}

static void print_nodes(FILE *stream, const struct moment *moment)
{
    fprintf(stream, "%-20s %11s %11s %11s  %s\n", "Node", "Now", "Peak", "Headroom", "Phase");
    for (size_t i = 0; i < at_most(moment->nodes.count, MOST_NODES); i++) {
        const struct node *node = moment->nodes.items[i];

        put_padded(stream, node->host, 20);
        fprintf(stream, " %11s %11s %11s  ", cli_size(moment->nodes.sizes[i]).text, cli_size(node->peak.value).text,
                cli_size(headroom_now(node)).text);
        cli_put_text(stream, phase_of(node) ? phase_of(node)->text : "-");
        putc('\n', stream);
    }
    if (moment->nodes.count > MOST_NODES)
        fprintf(stream, "%-20s %11s %11s %11s  (the worst of %zu)\n", "all nodes",
                cli_size(moment->nodes.sizes[0]).text, cli_size(moment->peak).text,
                cli_size(moment->least_headroom).text, moment->nodes.count);
}

static void print_processes(FILE *stream, const struct moment *moment)
{
    fprintf(stream, "%-20s %11s %11s  %s\n", "Process", "Resident", "Own peak", "Region and command");
    for (size_t i = 0; i < at_most(moment->processes.count, MOST_PROCESSES); i++) {
        const struct process *process = moment->processes.items[i];

        fprintf(stream, "%-20s %11s %11s ", process_label(process).text, cli_size(process->resident).text,
                cli_size(process->peak.value).text);
        put_quoted_region(stream, " ", process->innermost);
        putc(' ', stream);
        cli_put_text(stream, process->command);
        putc('\n', stream);
    }
    if (moment->processes.count > MOST_PROCESSES)
        fprintf(stream, "... and %zu smaller processes\n", moment->processes.count - MOST_PROCESSES);
}

/* Room is made once, and then nothing scrolls or wraps, so the frame stays in place in a window of any size.
 * Each frame leaves the terminal as it found it, and Ctrl-C has nothing to undo. */
static void draw(struct progress *progress, const char *frame)
{
    FILE *stream = progress->stream;

    if (!progress->has_drawn) {
        for (int i = 0; i < MOST_ROWS; i++)
            putc('\n', stream);
        fprintf(stream, CURSOR_UP_BY SAVE_CURSOR, MOST_ROWS);
    }
    progress->has_drawn = true;
    fputs(ERASE_FRAME WRAPPING_OFF, stream);
    for (; *frame; frame++) {
        if (*frame == '\n')
            fputs(NEXT_ROW, stream);
        else
            putc(*frame, stream);
    }
    fputs(WRAPPING_ON, stream);
}

static void show_frame(struct progress *progress, const struct run *run, const struct moment *moment, double silence)
{
    char *frame;
    size_t size;
    FILE *text = cli_allocated(open_memstream(&frame, &size));

    renew_growth(progress, run, moment->time);
    fprintf(text, "at %s", time_text(moment->time).text);
    if (silence > NOTABLE_SILENCE)
        fprintf(text, ", and nothing new for %.0f s", silence);
    fputs(": ", text);
    cli_put_text(text, command_of(run) ? command_of(run) : run->id);
    fprintf(text, "\n%s\n", progress->growth);
    print_nodes(text, moment);
    putc('\n', text);
    print_processes(text, moment);
    draw(progress, cli_allocated(fclose(text) == 0 ? frame : NULL));
    free(frame);
}

static bool is_notable(long long before, long long now)
{
    return llabs(now - before) > before / NOTABLE_DIVISOR;
}

static void show_line(struct progress *progress, const struct run *run, const struct moment *moment)
{
    FILE *stream = progress->stream;
    const struct node *node = moment->nodes.items[0];
    const char *phase = phase_of(node) ? phase_of(node)->text : "";
    long long held = moment->nodes.sizes[0];
    bool is_due = moment->time >= progress->time + LONGEST_GAP;

    if (progress->phase && !is_due && !is_notable(progress->held, held) && !is_notable(progress->peak, moment->peak) &&
        strcmp(phase, progress->phase) == 0)
        return;
    fprintf(stream, "%s: now %s", time_text(moment->time).text, cli_size(held).text);
    put_quoted_region(stream, " in ", phase_of(node));
    if (run->node_count > 1) {
        fputs(" on ", stream);
        cli_put_text(stream, node->host);
    }
    fprintf(stream, ", peak %s, headroom %s", cli_size(moment->peak).text, cli_size(moment->least_headroom).text);
    for (size_t i = 0; i < at_most(moment->processes.count, PROCESSES_IN_LINE); i++) {
        fputs(i == 0 ? "; largest: " : ", ", stream);
        put_label_and_command(stream, moment->processes.items[i]);
        fprintf(stream, " %s", cli_size(moment->processes.sizes[i]).text);
    }
    putc('\n', stream);
    if (moment->time >= progress->growth_time + LONGEST_GAP && renew_growth(progress, run, moment->time))
        fputs(progress->growth, stream);

    free(progress->phase);
    progress->phase = cli_allocated(strdup(phase));
    progress->time = moment->time;
    progress->held = held;
    progress->peak = moment->peak;
}

struct progress begin_progress(FILE *stream)
{
    const char *terminal = getenv("TERM");
    bool redraws = isatty(fileno(stream)) && terminal && *terminal && strcmp(terminal, "dumb") != 0;

    /* A frame then goes out in one piece. */
    if (redraws && stream == stdout)
        setvbuf(stream, NULL, _IOFBF, BUFSIZ);
    return (struct progress){.stream = stream, .redraws = redraws};
}

void show_progress(struct progress *progress, const struct run *run, double silence)
{
    struct moment moment = moment_of(run);

    if (progress->redraws)
        show_frame(progress, run, &moment, silence);
    else if (moment.nodes.sizes[0] > 0)
        show_line(progress, run, &moment);
    fflush(progress->stream);
}

void end_progress(struct progress *progress, bool makes_room)
{
    if (makes_room && progress->phase)
        putc('\n', progress->stream);
    if (makes_room && progress->has_drawn)
        fputs(ERASE_FRAME, progress->stream);
    fflush(progress->stream);
    free(progress->phase);
    free(progress->growth);
}
