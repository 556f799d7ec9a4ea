#include "components/perf_event/natives.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "components/lock.h"
#include "components/perf_event/libpfm.h"

/* libpfm4's ids have gaps and its highest one grows with each release; 4.13 has about 530. */
enum { PMU_IDS = 2048, NO_MASK = -1, BUCKETS = 1024 };

/* Where enumeration goes on from. */
struct native_place {
    int index; /* libpfm4's, of the event without masks or modifiers */
    int mask;  /* which of that event's attributes */
    bool enumerated;
};

struct native {
    char *name;
    int next; /* in its bucket */
    const char *description;
    struct native_place place;
};

static struct lock lock;
static struct libpfm pfm;
static struct native *natives;
static int native_count;
/* A link is an event's number plus 1, and 0 ends the chain. */
static int buckets[BUCKETS];

static bool exists(int event)
{
    return event >= 0 && event < native_count;
}

/* Doubles the table when it is full. It is copied and not reallocated, to stay valid for a forked child. */
static bool make_room(void)
{
    if (native_count & (native_count - 1))
        return true;
    struct native *old = natives;
    struct native *larger = native_count < EVENT_NUMBERS ? calloc((size_t)native_count * 2 + 1, sizeof *old) : NULL;
    if (!larger)
        return false;
    if (old)
        memcpy(larger, old, (size_t)native_count * sizeof *old);
    natives = larger;
    free(old);
    return true;
}

/* Letter case makes no difference. */
static int *bucket_of(const char *name)
{
    unsigned hash = 0;

    for (; *name; name++)
        hash = hash * 33 + ((unsigned char)*name | 0x20U);
    return &buckets[hash % BUCKETS];
}

/* -1 for a name that is new. */
static int known_number(const char *name)
{
    int link = *bucket_of(name);

    while (link && strcasecmp(natives[link - 1].name, name) != 0)
        link = natives[link - 1].next;
    return link - 1;
}

/* Asked by name, libpfm4 places an alias at the event that it stands for, so the place that enumeration gives wins. */
static int number_native(const char *name, const char *description, struct native_place place, int *event)
{
    int number = known_number(name);

    if (number < 0) {
        char *copy = make_room() ? strdup(name) : NULL;
        if (!copy)
            return PAPI_ENOMEM;
        int *bucket = bucket_of(name);
        number = native_count;
        natives[number] = (struct native){copy, *bucket, description, place};
        *bucket = ++native_count;
    }
    if (place.enumerated)
        natives[number].place = place;
    *event = number;
    return PAPI_OK;
}

static struct outcome encode(const char *name, int domain, struct event_terms *terms, int *index)
{
    struct counter_request *request = terms->requests;
    struct libpfm_encoding encoding = {.attr = request, .size = sizeof encoding, .cpu = -1};
    int levels = (domain & PAPI_DOM_USER ? LIBPFM_PLM3 : 0) | (domain & PAPI_DOM_KERNEL ? LIBPFM_PLM0 : 0) |
                 (domain & PAPI_DOM_SUPERVISOR ? LIBPFM_PLMH : 0);

    *request = (struct counter_request){.size = sizeof *request};
    int code = pfm.get_os_event_encoding(name, levels, LIBPFM_OS_PERF_EVENT_EXT, &encoding);
    *index = encoding.idx;
    terms->count = 1;
    terms->on_one_cpu = encoding.cpu >= 0;
    terms->cpu = encoding.cpu;
    /* These say when to take samples. Nobody would read them, and the kernel pauses a counter that takes too many. */
    request->sample_period = 0;
    request->freq = 0;
    request->precise_ip = 0;
    if (code == LIBPFM_ERR_NOMEM)
        return outcome(PAPI_ENOMEM, NULL);
    if (code == LIBPFM_ERR_NOTFOUND || code == LIBPFM_ERR_INVAL)
        return outcome(PAPI_ENOEVNT, NULL);
    return code == 0 ? SUCCESS : outcome(PAPI_EATTR, pfm.strerror(code));
}

static struct outcome find(const char *name, int *event)
{
    struct event_terms terms;
    struct libpfm_event info = {.size = sizeof info};
    int index;

    /* libpfm4 would take the first of a list and ignore the rest. */
    if (strchr(name, ','))
        return outcome(PAPI_ENOEVNT, "name one event at a time");
    int known = known_number(name);
    if (known >= 0) {
        *event = known;
        return SUCCESS;
    }
    struct outcome found = pmm_load_libpfm(&pfm);
    if (found.code == PAPI_OK)
        found = encode(name, PAPI_DOM_USER, &terms, &index);
    if (found.code != PAPI_OK)
        return found;
    if (pfm.get_event_info(index, LIBPFM_OS_PERF_EVENT_EXT, &info) != 0)
        return outcome(PAPI_ENOEVNT, NULL);
    return outcome(number_native(name, info.desc, (struct native_place){index, NO_MASK, false}, event), NULL);
}

/* Steps `pmu` to the first PMU after it that is present and counts for a thread. Begin with an id of 0. */
static bool next_pmu(struct libpfm_pmu *pmu)
{
    for (int id = pmu->pmu + 1; id < PMU_IDS; id++) {
        *pmu = (struct libpfm_pmu){.size = sizeof *pmu};
        if (pfm.get_pmu_info(id, pmu) == 0 && pmu->is_present && pmu->type != LIBPFM_PMU_TYPE_UNCORE &&
            pmu->first_event >= 0)
            return true;
    }
    return false;
}

static bool look_up(int index, struct libpfm_event *info, struct libpfm_pmu *pmu)
{
    *info = (struct libpfm_event){.size = sizeof *info};
    *pmu = (struct libpfm_pmu){.size = sizeof *pmu};
    return pfm.get_event_info(index, LIBPFM_OS_PERF_EVENT_EXT, info) == 0 && pfm.get_pmu_info(info->pmu, pmu) == 0;
}

static int step_to_mask(int index, int mask, int *event)
{
    struct libpfm_event info;
    struct libpfm_pmu pmu;
    char name[PAPI_HUGE_STR_LEN];

    if (!look_up(index, &info, &pmu))
        return PAPI_ENOEVNT;
    while (++mask < info.nattrs) {
        struct libpfm_attribute attribute = {.size = sizeof attribute};
        if (pfm.get_event_attr_info(index, mask, LIBPFM_OS_PERF_EVENT_EXT, &attribute) == 0 &&
            attribute.type == LIBPFM_ATTR_UMASK) {
            snprintf(name, sizeof name, "%s::%s:%s", pmu.name, info.name, attribute.name);
            return number_native(name, attribute.desc, (struct native_place){index, mask, true}, event);
        }
    }
    return PAPI_ENOEVNT;
}

static int step_to_event(int index, int *event)
{
    struct libpfm_event info;
    struct libpfm_pmu pmu = {0};
    char name[PAPI_HUGE_STR_LEN];

    if (index >= 0 && look_up(index, &info, &pmu))
        index = pfm.get_event_next(index);
    if (index < 0 && next_pmu(&pmu))
        index = pmu.first_event;
    if (index < 0 || !look_up(index, &info, &pmu))
        return PAPI_ENOEVNT;
    snprintf(name, sizeof name, "%s::%s", pmu.name, info.name);
    return number_native(name, info.desc, (struct native_place){index, NO_MASK, true}, event);
}

static int step_from(int *event, enum event_step step)
{
    if (step == FIRST_EVENT)
        return pmm_load_libpfm(&pfm).code == PAPI_OK ? step_to_event(-1, event) : PAPI_ENOEVNT;
    if (!exists(*event))
        return PAPI_ENOEVNT;
    const struct native_place *from = &natives[*event].place;
    return step == NEXT_EVENT ? step_to_event(from->index, event) : step_to_mask(from->index, from->mask, event);
}

struct outcome pmm_find_native(const char *name, int *event)
{
    pmm_lock(&lock);
    struct outcome found = find(name, event);
    pmm_unlock(&lock);
    return found;
}

int pmm_step_native(int *event, enum event_step step)
{
    pmm_lock(&lock);
    int result = step_from(event, step);
    pmm_unlock(&lock);
    return result;
}

int pmm_describe_native(int event, struct event_facts *facts)
{
    pmm_lock(&lock);
    bool known = exists(event);
    if (known)
        *facts = (struct event_facts){natives[event].name, natives[event].description, "", false};
    pmm_unlock(&lock);
    return known ? PAPI_OK : PAPI_ENOEVNT;
}

struct outcome pmm_encode_native(int event, int domain, struct event_terms *terms)
{
    int index;

    pmm_lock(&lock);
    struct outcome encoded =
        exists(event) ? encode(natives[event].name, domain, terms, &index) : outcome(PAPI_ENOEVNT, NULL);
    pmm_unlock(&lock);
    return encoded;
}

struct outcome pmm_count_natives(PAPI_component_info_t *info)
{
    struct libpfm_pmu pmu = {0};

    pmm_lock(&lock);
    struct outcome loaded = pmm_load_libpfm(&pfm);
    for (int i = 0; loaded.code == PAPI_OK && i < PAPI_PMU_MAX - 1 && next_pmu(&pmu); i++) {
        info->pmu_names[i] = (char *)pmu.name;
        info->num_native_events += pmu.nevents;
    }
    pmm_unlock(&lock);
    return loaded;
}

void pmm_forget_natives(void)
{
    pmm_lock(&lock);
    if (native_count > 0)
        memset(buckets, 0, sizeof buckets);
    while (native_count > 0)
        free(natives[--native_count].name);
    struct native *old = natives;
    natives = NULL;
    free(old);
    pmm_unlock(&lock);
}
