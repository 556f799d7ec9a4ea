/* Adding, removing and listing the events of a set. A failure leaves the set as it was. */
#include "framework/members.h"

#include <string.h>

#include "framework/errors.h"
#include "papimem.h"

enum { NOT_A_MEMBER = -1 };

static int position_of(const struct event_set *set, int code)
{
    for (int i = 0; i < set->count; i++) {
        if (set->members[i].code == code)
            return i;
    }
    return NOT_A_MEMBER;
}

int pmm_domain_of(const struct event_set *set, int component)
{
    if (set->domain)
        return set->domain;
    return set->parts[component].counters ? set->parts[component].domain : pmm_default_domain(component);
}

static struct outcome aim(const struct component *component, void *counters, struct target target)
{
    if (!target.thread && !target.whole_cpu && !target.with_children)
        return SUCCESS;
    return component->aim ? component->aim(counters, target)
                          : outcome(PAPI_ECMP, "the component counts only for the caller");
}

static void close_part(int component, struct part part)
{
    if (part.counters)
        pmm_components[component]->close(part.counters);
}

/* Makes new counters for a component's events among the first `count` members, but for the one at `left_out`. */
static struct outcome open_part(const struct event_set *set, int component, int count, int left_out, struct part *part)
{
    int numbers[MOST_EVENTS];
    int chosen = 0;

    for (int i = 0; i < count; i++) {
        if (i != left_out && set->members[i].event.component == component)
            numbers[chosen++] = set->members[i].event.number;
    }
    *part = (struct part){.domain = pmm_domain_of(set, component)};
    if (chosen == 0)
        return SUCCESS;
    void *counters;
    struct outcome opened = pmm_components[component]->open(numbers, chosen, part->domain, &counters);
    if (opened.code != PAPI_OK)
        return opened;
    opened = aim(pmm_components[component], counters, set->target);
    if (opened.code == PAPI_OK)
        part->counters = counters;
    else
        pmm_components[component]->close(counters);
    return opened;
}

static void replace_part(struct event_set *set, int component, struct part part)
{
    struct part old = set->parts[component];

    set->parts[component] = part;
    close_part(component, old);
}

static struct outcome reopen_part(struct event_set *set, int component, int count, int left_out)
{
    struct part part;
    struct outcome opened = open_part(set, component, count, left_out, &part);

    if (opened.code == PAPI_OK)
        replace_part(set, component, part);
    return opened;
}

struct outcome pmm_reopen_set(struct event_set *set, int domain, struct target target)
{
    struct event_set changed = *set;
    struct part parts[MOST_COMPONENTS] = {{0}};
    struct outcome opened = SUCCESS;

    changed.domain = domain;
    changed.target = target;
    for (int i = 0; i < pmm_component_count && opened.code == PAPI_OK; i++)
        opened = open_part(&changed, i, set->count, NOT_A_MEMBER, &parts[i]);
    for (int i = 0; i < pmm_component_count; i++) {
        if (opened.code == PAPI_OK)
            replace_part(set, i, parts[i]);
        else
            close_part(i, parts[i]);
    }
    if (opened.code == PAPI_OK) {
        set->domain = domain;
        set->target = target;
    }
    return opened;
}

static int admit_change(const struct event_set *set, int code)
{
    if (!set)
        return PAPI_ENOEVST;
    if (!(code & PAPI_UE_MASK))
        return PAPI_EINVAL;
    return set->running ? PAPI_EISRUN : PAPI_OK;
}

static struct outcome add_member(struct event_set *set, int code)
{
    struct event event;
    struct outcome added = outcome(admit_change(set, code), NULL);

    if (added.code == PAPI_OK)
        added = pmm_decode_event(code, &event);
    if (added.code != PAPI_OK)
        return added;
    if (position_of(set, code) != NOT_A_MEMBER)
        return outcome(PAPI_ECNFLCT, "it is in the set already");
    if (set->count == MOST_EVENTS)
        return outcome(PAPI_ECNFLCT, "a set holds 64 events");

    bool is_level = pmm_is_level(code);
    set->members[set->count] =
        (struct member){.code = code, .event = event, .is_level = is_level, .at_stop = is_level ? PAPIMEM_UNKNOWN : 0};
    added = reopen_part(set, event.component, set->count + 1, NOT_A_MEMBER);
    if (added.code != PAPI_OK)
        return added;
    set->count++;
    if (set->component < 0)
        set->component = event.component;
    return SUCCESS;
}

static struct outcome remove_member(struct event_set *set, int code)
{
    struct outcome removed = outcome(admit_change(set, code), NULL);

    if (removed.code != PAPI_OK)
        return removed;
    int position = position_of(set, code);
    if (position == NOT_A_MEMBER)
        return outcome(PAPI_EINVAL, "the event is not in the set");
    struct member *member = &set->members[position];
    removed = reopen_part(set, member->event.component, set->count, position);
    if (removed.code == PAPI_OK)
        memmove(member, member + 1, (size_t)(--set->count - position) * sizeof *member);
    return removed;
}

typedef struct outcome (*change_t)(struct event_set *set, int code);

static int change_by_name(change_t change, int set, const char *name)
{
    int code;
    struct outcome found = pmm_find_event(name, &code);

    return pmm_report(found.code == PAPI_OK ? change(pmm_set(set), code) : found);
}

static int change_each(change_t change, int set, const int *codes, int count)
{
    if (!codes || count <= 0)
        return pmm_report_code(PAPI_EINVAL);
    for (int done = 0; done < count; done++) {
        int result = pmm_report(change(pmm_set(set), codes[done]));
        if (result != PAPI_OK)
            return done > 0 ? done : result;
    }
    return PAPI_OK;
}

int PAPI_add_event(int set, int code)
{
    return change_each(add_member, set, &code, 1);
}

int PAPI_add_events(int set, int *codes, int count)
{
    return change_each(add_member, set, codes, count);
}

int PAPI_add_named_event(int set, const char *name)
{
    return change_by_name(add_member, set, name);
}

int PAPI_remove_event(int set, int code)
{
    return change_each(remove_member, set, &code, 1);
}

int PAPI_remove_events(int set, int *codes, int count)
{
    return change_each(remove_member, set, codes, count);
}

int PAPI_remove_named_event(int set, const char *name)
{
    return change_by_name(remove_member, set, name);
}

int PAPI_num_events(int set)
{
    const struct event_set *self = pmm_set(set);
    return self ? self->count : pmm_report_code(PAPI_ENOEVST);
}

int PAPI_list_events(int set, int *codes, int *count)
{
    const struct event_set *self = pmm_set(set);

    if (!count || *count < 0 || (*count > 0 && !codes))
        return pmm_report_code(PAPI_EINVAL);
    if (!self)
        return pmm_report_code(PAPI_ENOEVST);
    int room = *count;
    if (room == 0 || room > self->count)
        *count = self->count;
    for (int i = 0; room > 0 && i < *count; i++)
        codes[i] = self->members[i].code;
    return PAPI_OK;
}
