/* The memory component behind PAPI's own table of component slots. */
#include <string.h>

/* PAPI's own headers, in the order that they need. */
#include "papi.h"
#include "papi_internal.h"
#include "papi_vector.h"

#include "common/text.h"
#include "components/memory/events.h"
#include "papimem.h"
#include "plugin/built_in/records.h"

static const struct component *const memory = &pmm_memory_component;

/* PAPI gives each event set one, zeroed. */
struct set_state {
    void *counters; /* NULL while the set is empty */
    int count;
    int events[MOST_EVENTS];
    long long values[MOST_EVENTS]; /* by the event's number */
};

extern papi_vector_t _memory_vector;

static int init_component(int index)
{
    PAPI_component_info_t *info = &_memory_vector.cmp_info;
    struct event_facts facts;
    int events = 0;

    info->CmpIdx = index;
    info->disabled = memory->init();
    if (info->disabled != PAPI_OK)
        return info->disabled;
    pmm_take_over_records();
    /* Not through the slot `describe`: this record's layout is not the same in every PAPI 7. */
    while (events < MOST_EVENTS && memory->describe_event(events, &facts) == PAPI_OK)
        events++;
    info->num_cntrs = info->num_native_events = events;
    pmm_copy_text(info->description, sizeof info->description, memory->description);
    info->initialized = 1;
    return PAPI_OK;
}

static int shut_down_component(void)
{
    pmm_give_back_records();
    memory->shutdown();
    _memory_vector.cmp_info.initialized = 0;
    return PAPI_OK;
}

static int nothing_to_do(void *context_or_state)
{
    (void)context_or_state;
    return PAPI_OK;
}

/* A size is the same at every privilege level, so any domain will do. */
static int set_domain(void *state, int domain)
{
    (void)state, (void)domain;
    return PAPI_OK;
}

static int set_option(void *context, int option, _papi_int_option_t *value)
{
    (void)context, (void)value;
    return option == PAPI_DOMAIN || option == PAPI_GRANUL ? PAPI_OK : PAPI_ENOSUPP;
}

/* PAPI also empties a set this way before it frees it. After a removal it reorders `members`, but goes on using their
 * old positions. So an event's position is its number, which never changes. */
static int choose_events(void *state, NativeInfo_t *members, int count, void *context)
{
    struct set_state *set = state;
    int events[MOST_EVENTS];
    void *counters = NULL;

    (void)context;
    for (int i = 0; i < count; i++)
        events[i] = members[i].ni_position = members[i].ni_event;
    int result = count > 0 ? memory->open(events, count, PAPI_DOM_USER, &counters).code : PAPI_OK;
    if (result != PAPI_OK)
        return result;
    if (set->counters)
        memory->close(set->counters);
    set->counters = counters;
    set->count = count;
    memcpy(set->events, events, (size_t)count * sizeof *events);
    return PAPI_OK;
}

static int start(void *context, void *state)
{
    (void)context;
    return memory->start(((struct set_state *)state)->counters).code;
}

/* PAPI has just read the set, and nothing runs that could be stopped. */
static int stop(void *context, void *state)
{
    (void)context, (void)state;
    return PAPI_OK;
}

static int read_values(void *context, void *state, long long **values, int set_flags)
{
    struct set_state *set = state;
    long long in_order[MOST_EVENTS];
    int result = memory->read(set->counters, in_order, GO_ON).code;

    (void)context, (void)set_flags;
    for (int i = 0; result == PAPI_OK && i < set->count; i++)
        set->values[set->events[i]] = in_order[i];
    *values = set->values;
    return result;
}

static int step_event(unsigned *code, int step)
{
    int event = (int)*code;

    if (step != PAPI_ENUM_FIRST && step != PAPI_ENUM_EVENTS)
        return PAPI_ENOEVNT;
    int result = memory->step_event(&event, step == PAPI_ENUM_FIRST ? FIRST_EVENT : NEXT_EVENT);
    *code = (unsigned)event;
    return result;
}

static int find_event(const char *name, unsigned *code)
{
    int event;
    int result = memory->find_event(name, &event).code;

    if (result == PAPI_OK)
        *code = (unsigned)event;
    return result;
}

/* PAPI puts "memory:::" in front itself. */
static int describe(unsigned code, struct event_facts *facts)
{
    int result = memory->describe_event((int)code, facts);

    if (result == PAPI_OK)
        facts->name += sizeof MEMORY_EVENT_PREFIX - 1;
    return result;
}

static int name_event(unsigned code, char *name, int size)
{
    struct event_facts facts;
    int result = describe(code, &facts);

    return result == PAPI_OK && !pmm_copy_text(name, (size_t)size, facts.name) ? PAPI_EBUF : result;
}

static int describe_event(unsigned code, PAPI_event_info_t *info)
{
    struct event_facts facts;
    int result = describe(code, &facts);

    if (result != PAPI_OK)
        return result;
    pmm_copy_text(info->symbol, sizeof info->symbol, facts.name);
    pmm_copy_text(info->short_descr, sizeof info->short_descr, facts.description);
    pmm_copy_text(info->long_descr, sizeof info->long_descr, facts.description);
    pmm_copy_text(info->units, sizeof info->units, facts.units);
    info->value_type = facts.is_level ? PAPI_VALUETYPE_ABSOLUTE : PAPI_VALUETYPE_RUNNING_SUM;
    info->timescope = facts.is_level ? PAPI_TIMESCOPE_POINT : PAPI_TIMESCOPE_SINCE_START;
    return PAPI_OK;
}

papi_vector_t _memory_vector = {
    .cmp_info =
        {
            .name = "memory",
            .short_name = "memory",
            .version = PAPIMEM_VERSION,
            .num_mpx_cntrs = MOST_EVENTS,
            .default_domain = PAPI_DOM_USER,
            .available_domains = PAPI_DOM_ALL,
            .default_granularity = PAPI_GRN_PROC,
            .available_granularities = PAPI_GRN_PROC,
            .hardware_intr_sig = PAPI_INT_SIGNAL,
        },
    /* PAPI allocates all four, and takes an empty one for a failure. */
    .size = {.context = 1, .control_state = sizeof(struct set_state), .reg_value = 1, .reg_alloc = 1},
    .init_component = init_component,
    .shutdown_component = shut_down_component,
    .init_thread = nothing_to_do,
    .shutdown_thread = nothing_to_do,
    .init_control_state = nothing_to_do,
    .update_control_state = choose_events,
    .set_domain = set_domain,
    .ctl = set_option,
    .start = start,
    .reset = start,
    .read = read_values,
    .stop = stop,
    .ntv_enum_events = step_event,
    .ntv_name_to_code = find_event,
    .ntv_code_to_name = name_event,
    .ntv_code_to_info = describe_event,
};
