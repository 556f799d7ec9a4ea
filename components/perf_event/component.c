/* The perf_event component's entry in the table: events into kernel requests, and what this machine offers. */
#include "components/component.h"

#include <stdlib.h>

#include "common/text.h"
#include "components/perf_event/natives.h"
#include "components/perf_event/presets.h"

/* These happen in the kernel alone, so in the user's domain they would always read 0. */
static bool happens_in_kernel(const struct counter_request *request)
{
    return request->type == TYPE_TRACEPOINT ||
           (request->type == TYPE_SOFTWARE &&
            (request->config == SW_CONTEXT_SWITCHES || request->config == SW_CPU_MIGRATIONS ||
             request->config == SW_CGROUP_SWITCHES));
}

static struct outcome encode(int event, int domain, struct event_terms *terms)
{
    if (event < 0)
        return pmm_encode_preset(event, domain, terms);
    struct outcome encoded = pmm_encode_native(event, domain, terms);
    if (encoded.code == PAPI_OK && happens_in_kernel(terms->requests))
        terms->requests->exclude_kernel = 0;
    return encoded;
}

static struct outcome check_event(int event, int domain)
{
    struct event_terms terms = {0};
    struct outcome encoded = encode(event, domain, &terms);

    return encoded.code == PAPI_OK ? pmm_try_event(&terms) : encoded;
}

static struct outcome open_events(const int *events, int count, int domain, void **counters)
{
    struct event_terms *terms = calloc((size_t)count, sizeof *terms);
    struct outcome opened = terms ? SUCCESS : outcome(PAPI_ENOMEM, NULL);

    for (int i = 0; i < count && opened.code == PAPI_OK; i++)
        opened = encode(events[i], domain, &terms[i]);
    if (opened.code == PAPI_OK)
        opened = pmm_open_group(terms, count, counters);
    free(terms);
    return opened;
}

/* Found by trial, since a hypervisor or the watchdog may keep some of what the CPU has. */
static int count_hardware_counters(void)
{
    int events[MOST_EVENTS];
    int count = 0;

    for (void *counters; count < MOST_EVENTS; count++) {
        events[count] = PAPI_TOT_CYC;
        if (open_events(events, count + 1, PAPI_DOM_USER, &counters).code != PAPI_OK)
            break;
        pmm_close_group(counters);
    }
    return count;
}

static void describe(PAPI_component_info_t *info)
{
    static const struct counter_request simplest = {
        .type = TYPE_SOFTWARE, .config = SW_TASK_CLOCK, .exclude_kernel = 1, .exclude_hv = 1};
    struct outcome access = pmm_try_counter(&simplest);

    if (access.code != PAPI_OK) {
        info->disabled = access.code;
        pmm_copy_text(info->disabled_reason, sizeof info->disabled_reason, access.reason ? access.reason : "");
        return;
    }
    info->cntr_umasks = info->attach = info->cpu = info->inherit = 1;
    info->num_cntrs = count_hardware_counters();
    for (int index = 0; index < PAPI_END_idx; index++)
        info->num_preset_events += check_event(PAPI_PRESET_MASK | index, PAPI_DOM_USER).code == PAPI_OK;

    const char *lack = pmm_count_natives(info).reason;
    if (!lack && info->num_cntrs == 0)
        lack = "this machine has no hardware counters, so only the kernel's software events count";
    info->partially_disabled = lack != NULL;
    pmm_copy_text(info->partially_disabled_reason, sizeof info->partially_disabled_reason, lack ? lack : "");
}

const struct component pmm_perf_event_component = {
    .name = "perf_event",
    .description = "The kernel's CPU and software counters",
    .granularity = PAPI_GRN_THR,
    .shutdown = pmm_forget_natives,
    .describe = describe,
    .find_event = pmm_find_native,
    .step_event = pmm_step_native,
    .describe_event = pmm_describe_native,
    .check_event = check_event,
    .open = open_events,
    .aim = pmm_aim_group,
    .close = pmm_close_group,
    .start = pmm_start_group,
    .read = pmm_read_group,
};
