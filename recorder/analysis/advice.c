#include "recorder/analysis/advice.h"

#include "common/cli/messages.h"
#include "recorder/analysis/summary.h"

#define MIB (1LL << 20)

/* Runs differ a little, and the batch script and the recorder count against the limit too. */
enum { MARGIN_PERCENT = 15, LEAST_MARGIN = 16 * MIB, LEAST_EXCESS = 256 * MIB };

static long long margin_for(long long basis)
{
    long long margin = basis * MARGIN_PERCENT / 100;
    return margin > LEAST_MARGIN ? margin : LEAST_MARGIN;
}

static long long divide_up(long long dividend, long long divisor)
{
    return (dividend + divisor - 1) / divisor;
}

/* To a figure that people would type: two digits of MiB, and whole GiB from 10 on. */
static long long round_up(long long bytes)
{
    long long step = bytes > 9900 * MIB   ? 1024 * MIB
                     : bytes > 1000 * MIB ? 100 * MIB
                     : bytes > 100 * MIB  ? 10 * MIB
                                          : MIB;
    return divide_up(bytes, step) * step;
}

/* Where each rank has a recorder, a node's summary is made from its own files alone. */
static bool lacks_ranks(const struct run *run)
{
    long long commands = 0;

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        for (size_t i = 0; i < node->process_count; i++)
            commands += node->processes[i]->is_command;
    }
    return run->missing_count > 0 || (run->has_rank_files && commands < run->rank_count);
}

struct advice advise(const struct run *run, const struct node *node)
{
    struct advice advice = {RECORD_NONE, node->needed, FROM_NEED, false};

    if (node->needed == RECORD_NONE)
        advice = (struct advice){RECORD_NONE, node->peak.value, FROM_PEAK, false};
    /* Outside an allocation, srun does not tell its tasks the limit that it may poll for. */
    bool is_unlimited = node->limit == RECORD_NONE && node->total != RECORD_NONE;
    bool may_be_polled = node->limit_is_polled || (run->scheduler == SCHEDULER_SLURM && is_unlimited);
    if (may_be_polled && node->summed_resident > advice.basis)
        advice = (struct advice){RECORD_NONE, node->summed_resident, FROM_SUMMED_RESIDENT, false};
    /* A job that was killed far below its limit met another one, such as the end of the node's memory. */
    if (node->oom_time != RECORD_NONE && node->limit > advice.basis && node->limit / 2 <= advice.basis)
        advice = (struct advice){RECORD_NONE, node->limit, FROM_LIMIT, false};
    if (advice.basis <= 0)
        return advice;
    advice.request = round_up(advice.basis + margin_for(advice.basis));
    advice.is_lower_bound = run->verdict.cause != CAUSE_COMPLETED || node->peak_at_most == RECORD_NONE ||
                            node->peak_at_most - node->peak.value > advice.request - advice.basis;
    return advice;
}

/* For all three schedulers, M and G are powers of two. */
static struct short_text amount(long long bytes, const char *mebibytes, const char *gibibytes)
{
    bool is_whole = bytes % (1024 * MIB) == 0;
    struct short_text text;

    snprintf(text.text, sizeof text.text, "%lld%s", bytes / (is_whole ? 1024 * MIB : MIB),
             is_whole ? gibibytes : mebibytes);
    return text;
}

static void put_slurm_options(FILE *stream, const struct run *run, long long request)
{
    long long per_cpu = 0;
    bool asks_per_cpu = false;
    bool has_several_cpus = false;

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        long long share = node->cpus > 0 ? divide_up(advise(run, node).request / MIB, node->cpus) * MIB : 0;

        per_cpu = share > per_cpu ? share : per_cpu;
        asks_per_cpu |= node->requested_per_cpu;
        has_several_cpus |= node->cpus > 1;
    }
    if (per_cpu > 0 && asks_per_cpu)
        fprintf(stream, ": --mem-per-cpu=%s or --mem=%s", amount(per_cpu, "M", "G").text,
                amount(request, "M", "G").text);
    else if (per_cpu > 0 && has_several_cpus)
        fprintf(stream, ": --mem=%s or --mem-per-cpu=%s", amount(request, "M", "G").text,
                amount(per_cpu, "M", "G").text);
    else
        fprintf(stream, ": --mem=%s", amount(request, "M", "G").text);
}

/* Flux has no option for memory. LSF's default unit and way of reserving differ by site, so both are spelled out. */
static void put_options(FILE *stream, const struct run *run, long long request)
{
    struct short_text for_lsf = amount(request, "MB", "GB");

    if (run->scheduler == SCHEDULER_SLURM)
        put_slurm_options(stream, run, request);
    else if (run->scheduler == SCHEDULER_PBS)
        fprintf(stream, ": mem=%s in each node's chunk of -l select", amount(request, "mb", "gb").text);
    else if (run->scheduler == SCHEDULER_LSF)
        fprintf(stream, ": -M %s -R \"rusage[mem=%s/host]\"", for_lsf.text, for_lsf.text);
}

static void put_basis(FILE *stream, struct advice advice)
{
    static const char *const sources[] = {
        [FROM_NEED] = "the need",
        [FROM_PEAK] = "the peak",
        [FROM_SUMMED_RESIDENT] = "the summed resident size, which Slurm polls,",
        [FROM_LIMIT] = "the limit",
    };

    if (margin_for(advice.basis) > LEAST_MARGIN)
        fprintf(stream, "%s plus %d%%", sources[advice.source], MARGIN_PERCENT);
    else
        fprintf(stream, "%s plus %s", sources[advice.source], cli_size(LEAST_MARGIN).text);
}

/* Without a scheduler, a limit is seldom the user's choice. */
static void print_excess(FILE *stream, const char *prefix, const struct run *run, const struct node *node,
                         struct advice advice)
{
    long long asked = node->requested > 0 || run->scheduler == SCHEDULER_NONE ? node->requested : node->limit;

    if (asked >= 2 * advice.request && asked - advice.request >= LEAST_EXCESS)
        fprintf(stream, "%sthe job asked for %s, far more than it needs: it used %.2g%% of that\n", prefix,
                cli_size(asked).text, 100 * (double)advice.basis / (double)asked);
}

void print_advice(FILE *stream, const char *prefix, const struct run *run)
{
    const struct node *neediest = run->nodes;
    struct advice advice = advise(run, neediest);
    bool is_bound = lacks_ranks(run);

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        struct advice other = advise(run, node);

        if (other.request > advice.request) {
            advice = other;
            neediest = node;
        }
    }
    if (advice.request == RECORD_NONE)
        return;
    is_bound |= advice.is_lower_bound || !run->complete;
    if (!is_bound)
        print_excess(stream, prefix, run, neediest, advice);
    fprintf(stream, "%srequest %s%s%s (", prefix, is_bound ? "≥ " : "", amount(advice.request, " MiB", " GiB").text,
            run->scheduler != SCHEDULER_NONE || run->node_count > 1 ? " per node" : "");
    put_basis(stream, advice);
    if (run->verdict.cause == CAUSE_OUT_OF_MEMORY)
        fputs("; a lower bound, since the job was killed before it had all it needs", stream);
    else if (run->verdict.cause == CAUSE_COMPLETED && lacks_ranks(run))
        fputs("; the other nodes may need more", stream);
    else if (is_bound)
        fputs("; a lower bound", stream);
    putc(')', stream);
    put_options(stream, run, advice.request);
    putc('\n', stream);
}
