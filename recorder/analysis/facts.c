#include "recorder/analysis/facts.h"

#include <stdlib.h>
#include <string.h>

#include "common/cli/messages.h"

static const char *const schedulers[] = {
    [SCHEDULER_SLURM] = "slurm", [SCHEDULER_PBS] = "pbs", [SCHEDULER_LSF] = "lsf", [SCHEDULER_FLUX] = "flux"};

const char *scheduler_word(enum scheduler scheduler)
{
    return schedulers[scheduler];
}

enum recorded_fact parse_fact(const char *text, const char **value)
{
    size_t length = strcspn(text, "=");
    int name = 0;

    while (name < RECORDED_FACTS &&
           (strncmp(text, pmm_recorded_facts[name], length) != 0 || pmm_recorded_facts[name][length]))
        name++;
    *value = text + length + (text[length] == '=');
    return (enum recorded_fact)name;
}

long long fact_number(const char *value)
{
    char *end;
    long long number = strtoll(value, &end, 10);

    return end > value && !*end && number >= 0 && number < RECORD_NUMBER_LIMIT ? number : RECORD_NONE;
}

static void keep_first(char **text, const char *value)
{
    if (!*text)
        *text = cli_allocated(strdup(value));
}

void apply_fact(struct run *run, struct node *node, const char *text)
{
    const char *value;

    switch (parse_fact(text, &value)) {
    case FACT_COMMAND:
        keep_first(&run->command, value);
        break;
    case FACT_RANKS:
        run->rank_count = fact_number(value) > run->rank_count ? fact_number(value) : run->rank_count;
        break;
    case FACT_SCHEDULER:
        for (int i = SCHEDULER_SLURM; i <= SCHEDULER_FLUX; i++)
            run->scheduler = strcmp(value, schedulers[i]) == 0 ? (enum scheduler)i : run->scheduler;
        break;
    case FACT_JOB:
        keep_first(&run->job_id, value);
        break;
    case FACT_JOB_NAME:
        keep_first(&run->job_name, value);
        break;
    case FACT_STEP:
        keep_first(&run->step_id, value);
        break;
    case FACT_CPUS:
        node->cpus = fact_number(value);
        break;
    case FACT_REQUESTED:
        node->requested = fact_number(value);
        break;
    case FACT_REQUESTED_PER:
        node->requested_per_cpu = strcmp(value, "cpu") == 0;
        break;
    case FACT_OWN_CGROUP:
        node->has_own_cgroup = fact_number(value) == 1;
        break;
    default:
        break;
    }
}
