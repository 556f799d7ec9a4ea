#include "framework/set_options.h"

#include "framework/members.h"

/* NULL for an option that is not a set's. */
static const int *handle_in(const PAPI_option_t *value, int option)
{
    switch (option) {
    case PAPI_ATTACH:
    case PAPI_DETACH:
        return &value->attach.eventset;
    case PAPI_CPU_ATTACH:
        return &value->cpu.eventset;
    case PAPI_DOMAIN:
        return &value->domain.eventset;
    case PAPI_GRANUL:
        return &value->granularity.eventset;
    case PAPI_INHERIT:
        return &value->inherit.eventset;
    default:
        return NULL;
    }
}

int pmm_get_set_option(int option, PAPI_option_t *answer)
{
    const int *handle = answer ? handle_in(answer, option) : NULL;
    const struct event_set *set = handle ? pmm_set(*handle) : NULL;

    if (!set)
        return handle ? PAPI_ENOEVST : PAPI_ENOIMPL;
    switch (option) {
    case PAPI_ATTACH:
    case PAPI_DETACH:
        answer->attach.tid = (unsigned long)set->target.thread;
        return (set->target.thread != 0) == (option == PAPI_ATTACH);
    case PAPI_CPU_ATTACH:
        answer->cpu.cpu_num = (unsigned)set->target.cpu;
        return set->target.whole_cpu;
    case PAPI_DOMAIN:
        answer->domain.domain = set->component < 0 ? 0 : pmm_domain_of(set, set->component);
        return PAPI_OK;
    case PAPI_GRANUL:
        answer->granularity.granularity = set->component < 0 ? 0 : pmm_components[set->component]->granularity;
        return PAPI_OK;
    default:
        answer->inherit.inherit = set->target.with_children;
        return PAPI_OK;
    }
}

static struct outcome change_target(struct target *target, int option, const PAPI_option_t *value)
{
    switch (option) {
    case PAPI_ATTACH:
        if (target->thread)
            return outcome(PAPI_EINVAL, "the set is attached already");
        if (value->attach.tid == 0 || value->attach.tid > INT_MAX)
            return outcome(PAPI_EINVAL, "no thread can have that id");
        target->thread = (pid_t)value->attach.tid;
        break;
    case PAPI_DETACH:
        if (!target->thread)
            return outcome(PAPI_EINVAL, "the set is not attached");
        target->thread = 0;
        break;
    case PAPI_CPU_ATTACH:
        if (value->cpu.cpu_num > INT_MAX)
            return outcome(PAPI_EINVAL, "no CPU can have that number");
        target->whole_cpu = true;
        target->cpu = (int)value->cpu.cpu_num;
        break;
    default:
        target->with_children = value->inherit.inherit != PAPI_INHERIT_NONE;
    }
    if (target->whole_cpu && (target->thread || target->with_children))
        return outcome(option == PAPI_CPU_ATTACH ? PAPI_EINVAL : PAPI_ECMP, "a set counts a CPU or threads, not both");
    return SUCCESS;
}

struct outcome pmm_change_set_option(int option, const PAPI_option_t *value)
{
    const int *handle = handle_in(value, option);
    struct event_set *set = handle ? pmm_set(*handle) : NULL;

    if (!set)
        return outcome(handle ? PAPI_ENOEVST : PAPI_ENOIMPL, NULL);
    if (set->component < 0)
        return outcome(PAPI_ENOCMP, "add an event first, or call PAPI_assign_eventset_component");
    if (option == PAPI_GRANUL)
        return pmm_check_granularity(value->granularity.granularity, set->component);
    if (set->running)
        return outcome(PAPI_EISRUN, NULL);
    if (option == PAPI_DOMAIN) {
        int domain = value->domain.domain;
        bool counts_something = domain >= PAPI_DOM_MIN && domain <= PAPI_DOM_MAX && domain != PAPI_DOM_OTHER;
        return counts_something ? pmm_reopen_set(set, domain, set->target) : outcome(PAPI_EINVAL_DOM, NULL);
    }

    struct target target = set->target;
    struct outcome changed = change_target(&target, option, value);
    return changed.code == PAPI_OK ? pmm_reopen_set(set, set->domain, target) : changed;
}
