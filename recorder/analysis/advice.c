#include "recorder/analysis/advice.h"

#include "common/cli/messages.h"

#define MIB (1LL << 20)

/* Runs differ a little, and the batch script and the recorder count against the limit too. */
enum { MARGIN_PERCENT = 15, LEAST_MARGIN = 16 * MIB };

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

struct advice advise(const struct run *run, const struct node *node)
{
    struct advice advice = {RECORD_NONE, node->peak.value, FROM_PEAK, !node->complete};

    (void)run;
    if (advice.basis > 0)
        advice.request = round_up(advice.basis + margin_for(advice.basis));
    return advice;
}

void print_advice(FILE *stream, const char *prefix, const struct run *run)
{
    struct advice advice = advise(run, run->nodes);

    if (advice.request != RECORD_NONE)
        fprintf(stream, "%srequest %s%s\n", prefix, advice.is_lower_bound ? "≥ " : "", cli_size(advice.request).text);
}
