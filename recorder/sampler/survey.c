#include "recorder/sampler/survey.h"

#include <stdlib.h>
#include <string.h>

#include "common/bounds.h"
#include "common/cli/arrays.h"
#include "recorder/sampler/sampler.h"

/* A survey of many processes is made in parts, so that ticks go on meanwhile. */
enum { LONGEST_PART = 10000, FEW_OBJECTS = 64, LEAST_OF_NOTE = 8 << 20, SECOND = 1000000 };

struct member_survey {
    struct sampler *sampler;
    struct job_process *member;
    struct object *object; /* that was sighted last */
};

static void set_bytes(struct sampler *sampler, struct object *object, long long bytes)
{
    struct job_process *writer = object->writer ? find_member(sampler, object->writer) : NULL;
    long long growth = positive(bytes - positive(object->bytes));

    if (writer && !writer->account.is_closed) {
        writer->account.file_growth += growth;
        writer->holdings.grew_at = growth > 0 ? sampler->now : writer->holdings.grew_at;
    } else if (object->writer) {
        sampler->accounts.unexplained_writes = positive(sampler->accounts.unexplained_writes - growth);
    }
    object->bytes = bytes;
    object->older_bytes = lesser(object->older_bytes, bytes);
}

static bool descends_from(const struct sampler *sampler, pid_t pid, pid_t ancestor)
{
    const struct job_process *member = find_member(sampler, pid);
    const struct job_process *other = ancestor ? find_member(sampler, ancestor) : NULL;

    for (const struct account *account = member && other ? &member->account : NULL; account;
         account = account->parent) {
        if (account == &other->account)
            return !account->has_ended;
    }
    return false;
}

struct object *take_sighting(struct sampler *sampler, const struct object_sighting *sighting, pid_t writer)
{
    struct object_table *table = &sampler->survey.objects;
    struct object *object = find_object(table, sighting->id);

    object = object ? object : add_object(table, sighting);
    if (sighting->path && (!object->path || strncmp(object->path, "/proc/", 6) == 0)) {
        free(object->path);
        object->path = cli_allocated(strdup(sighting->path));
    }
    if (writer && !object->writer && object->tie != TIE_WHOLE)
        object->bytes = object->tie == TIE_WRITTEN ? object->explained : 0;
    if (writer && !descends_from(sampler, writer, object->writer))
        object->writer = writer;
    if (sighting->bytes >= 0)
        set_bytes(sampler, object, sighting->bytes);
    return object;
}

static void add_part(struct member_survey *search, enum part_kind kind, uint64_t first_page, uint64_t count)
{
    struct holdings *holdings = &search->member->holdings;

    APPEND(holdings->parts, holdings->count, ((struct object_part){search->object, kind, first_page, count}));
    search->object->part_count++;
}

/* What was there before the job is charged to whoever wrote it. */
static void tie_object(const struct member_survey *search, const struct object_sighting *sighting)
{
    const struct account *account = &search->member->account;
    struct object *object = search->object;
    long long began = search->sampler->survey.began;
    bool is_old = sighting->born > 0 && sighting->born < began;

    if (object->tie == TIE_WHOLE ||
        (!sighting->is_writable && (is_old || sighting->bytes < 0 || sighting->changed < began)))
        return;
    long long own = object->explained + account->reading.sizes.mapped[sighting->type] +
                    search->sampler->accounts.unexplained_writes;
    object->older_bytes = is_old ? positive(sighting->bytes - own) : 0;
    object->own_less_writes = own - search->sampler->accounts.all_writes;
    object->unsettled_since = is_old && sighting->changed >= began ? search->sampler->now : 0;
    object->tie = TIE_WHOLE;
}

static void note_held_object(const struct object_sighting *sighting, void *context)
{
    struct member_survey *search = context;
    bool is_written = sighting->is_writable && sighting->page_count == 0;

    search->object = pmm_is_inbox_object(sighting)
                         ? NULL
                         : take_sighting(search->sampler, sighting, is_written ? search->member->watch.pid : 0);
    if (!search->object)
        return;
    add_part(search, sighting->page_count > 0 ? PART_MAPPED : PART_OPEN, sighting->first_page, sighting->page_count);
    if (sighting->type == OBJECT_FILE)
        return;
    tie_object(search, sighting);
    search->member->account.writes_to_memory |= is_written;
    if (sighting->is_writable && sighting->path && strncmp(sighting->path, "/proc/", 6) != 0)
        note_written_folder(&search->sampler->survey, sighting->path);
    search->member->holdings.has_nameless |= !sighting->path;
}

static void note_pages(const struct object_sighting *sighting, uint64_t first_page, uint64_t count, void *context)
{
    struct member_survey *search = context;

    (void)sighting;
    if (search->object)
        add_part(search, PART_PRESENT, first_page, count);
}

/* Without `with_files`, what was known of files stays. */
static void drop_parts(struct holdings *holdings, bool with_files)
{
    size_t kept = 0;

    for (size_t i = 0; i < holdings->count; i++) {
        if (!with_files && holdings->parts[i].object->type == OBJECT_FILE)
            holdings->parts[kept++] = holdings->parts[i];
        else
            holdings->parts[i].object->part_count--;
    }
    holdings->count = kept;
    holdings->has_nameless = false;
}

void forget_holdings(struct sampler *sampler, struct job_process *member)
{
    sampler->survey.has_lost_objects |= member->holdings.has_nameless;
    remember_parts(member->holdings.parts, member->holdings.count);
    drop_parts(&member->holdings, true);
    free(member->holdings.parts);
    member->holdings = (struct holdings){0};
}

/* The kernel's count will do for the libraries of a lone process. */
static bool has_files_to_survey(const struct sampler *sampler, const struct process_sizes *sizes)
{
    return sampler->accounts.count > 1 || sizes->mapped[OBJECT_FILE] > LEAST_OF_NOTE;
}

/* A named object that it fills through a mapping, or NULL. */
static const struct object *file_being_filled(const struct holdings *holdings)
{
    for (const struct object_part *part = holdings->parts; part < holdings->parts + holdings->count; part++) {
        if (part->object->tie == TIE_WHOLE && part->object->path && strncmp(part->object->path, "/proc/", 6) != 0 &&
            part->kind == PART_MAPPED)
            return part->object;
    }
    return NULL;
}

static void survey_member(struct sampler *sampler, struct job_process *member)
{
    struct account *account = &member->account;
    const struct process_sizes *sizes = &account->reading.sizes;
    struct holdings *holdings = &member->holdings;

    bool with_files =
        has_files_to_survey(sampler, sizes) && (sizes->mapped[OBJECT_FILE] != account->surveyed[OBJECT_FILE] ||
                                                sizes->size != holdings->size || holdings->has_fewer_files);
    struct object_visitor visitor = {note_held_object, note_pages,
                                     &(struct member_survey){.sampler = sampler, .member = member}};

    const struct object *filled = file_being_filled(holdings);
    drop_parts(holdings, with_files);
    holdings->size = sizes->size;
    holdings->cpu_time = member->cpu_time;
    holdings->has_fewer_files &= !with_files;
    account->is_survey_refused =
        pmm_visit_objects_of(member->watch.pid, &sampler->survey.mounts, sizes, with_files, &visitor) != PAPI_OK;

    if (account->is_survey_refused)
        return;
    for (int type = 0; type < OBJECT_CLASSES; type++)
        account->surveyed[type] = type != OBJECT_FILE || with_files ? sizes->mapped[type] : account->surveyed[type];
    account->maps_unsurveyed = !with_files && sizes->mapped[OBJECT_FILE] > account->surveyed[OBJECT_FILE];
    account->leaves_files |= filled && filled->part_count == 0 && file_being_filled(holdings);
    find_aliases(holdings->parts, holdings->count, sampler->accounts.rules.page_size, account->aliased);
    account->surveys_in_vain += account->has_written && !account->writes_to_memory;
}

static bool needs_survey(const struct sampler *sampler, const struct job_process *member)
{
    const struct account *account = &member->account;
    bool has_unknown_files = has_files_to_survey(sampler, &account->reading.sizes) && !account->is_survey_refused &&
                             account->reading.sizes.mapped[OBJECT_FILE] > account->surveyed[OBJECT_FILE];

    return !account->has_ended &&
           (member->cpu_time != member->holdings.cpu_time || has_unknown_files || member->holdings.must_repeat);
}

/* The largest first, and then round from where the last part stopped. True if none was left. */
static bool survey_members(struct sampler *sampler)
{
    struct survey_state *survey = &sampler->survey;
    long long deadline = monotonic_time() + LONGEST_PART;
    size_t count = sampler->accounts.count;

    for (size_t step = 0; count > 0 && step < 2 * count; step++) {
        size_t index = step < count ? step : survey->next_member++ % count;
        struct job_process *member = member_at(sampler, index);
        const struct process_sizes *sizes = &member->account.reading.sizes;
        bool is_large = resident_size(sizes) + sizes->mapped[OBJECT_HUGETLB] > tolerance(&sampler->accounts) * 4;
        bool comes_first = member->holdings.must_repeat || member->account.has_written || is_large;

        if (!needs_survey(sampler, member) || (step < count && !comes_first))
            continue;
        if (monotonic_time() > deadline && !member->holdings.must_repeat) {
            if (step >= count)
                return false;
            continue;
        }
        member->holdings.must_repeat = false;
        survey_member(sampler, member);
    }
    return true;
}

/* A segment is the job's if it maps or made it. One whose maker came and went unseen is, if faults bear that out. */
static void note_segment(const struct object_sighting *sighting, void *context)
{
    struct member_survey *search = context;
    struct sampler *sampler = search->sampler;
    struct object *object = find_object(&sampler->survey.objects, sighting->id);
    bool is_new = sighting->changed + SECOND >= sampler->survey.began;
    long long cpu_time;

    bool is_tied = (object && (object->part_count > 0 || object->tie == TIE_WHOLE)) ||
                   (is_new && sighting->maker > 0 && is_or_was_member(sampler, sighting->maker));
    if (!is_tied && !(is_new && pmm_read_cpu_time(sighting->maker, &cpu_time) != PAPI_OK && sighting->bytes > 0 &&
                      sighting->bytes <= sampler->accounts.classes[OBJECT_SHARED].hidden))
        return;
    object = take_sighting(sampler, sighting, 0);
    free(object->name);
    object->name = cli_allocated(strdup(sighting->name));
    object->is_segment = true;
    object->tie = TIE_WHOLE;
}

static void list_segments(struct sampler *sampler)
{
    struct object_table *table = &sampler->survey.objects;

    for (size_t i = 0; i < table->count; i++)
        table->objects[i]->bytes = table->objects[i]->is_segment ? PAPIMEM_UNKNOWN : table->objects[i]->bytes;
    pmm_visit_segments(&(struct object_visitor){note_segment, NULL, &(struct member_survey){.sampler = sampler}});
}

static void unite_holdings(struct sampler *sampler)
{
    struct object_part *parts = NULL;
    size_t count = 0;

    for (size_t i = 0; i < sampler->accounts.count; i++) {
        const struct job_process *member = member_at(sampler, i);

        for (size_t j = 0; j < member->holdings.count && !member->account.has_ended; j++)
            APPEND(parts, count, member->holdings.parts[j]);
    }
    unite_parts(&sampler->survey.objects, &parts, count, sampler->accounts.rules.page_size);
    free(parts);
}

static void give_object_readings(struct sampler *sampler)
{
    struct accounts *job = &sampler->accounts;

    add_up_objects(&sampler->survey.objects, sampler->survey.forgotten_writes + job->unexplained_writes, job->objects);
}

void survey_objects(struct sampler *sampler)
{
    struct survey_state *survey = &sampler->survey;
    struct accounts *job = &sampler->accounts;

    if (!survey->has_mounts)
        pmm_list_memory_mounts(&survey->mounts);
    survey->has_mounts = true;
    bool is_whole = survey_members(sampler);
    list_segments(sampler);
    find_written_files(sampler);
    unite_holdings(sampler);
    survey->has_lost_objects = survey->has_lost_names = false;
    sampler->pace.is_active = !is_whole;
    give_object_readings(sampler);
    end_survey(job, is_whole);
}

/* Another process may hold it still, or it may have another name. A survey will tell. */
static void lose_path(struct sampler *sampler, struct object *object)
{
    sampler->survey.has_lost_names |= strncmp(object->path, "/proc/", 6) != 0 && object->tie != TIE_NONE;
    sampler->survey.has_lost_objects |= object->tie != TIE_NONE;
    free(object->path);
    object->path = NULL;
    object->bytes = PAPIMEM_UNKNOWN;
    for (size_t i = 0; i < sampler->accounts.count && object->part_count > 0; i++) {
        struct holdings *holdings = &member_at(sampler, i)->holdings;

        for (size_t j = 0; j < holdings->count && !holdings->must_repeat; j++)
            holdings->must_repeat = holdings->parts[j].object == object;
    }
}

/* Its sizes prove nothing until it is known not to map the same pages twice. */
static bool has_grown_unsurveyed(const struct sampler *sampler, const struct job_process *member)
{
    const struct account *account = &member->account;

    for (int type = 0; type < OBJECT_CLASSES && account->maps_unsurveyed && !account->is_survey_refused; type++) {
        if (account->reading.sizes.mapped[type] >
            2 * account->surveyed[type] + greater(LEAST_OF_NOTE, tolerance(&sampler->accounts)))
            return true;
    }
    return false;
}

/* An object without a name ends with its last mapping. Then its pages leave a process, or the wider counter. */
static void check_mappings(struct sampler *sampler, bool wider_has_fallen)
{
    for (size_t i = 0; i < sampler->accounts.count; i++) {
        struct job_process *member = member_at(sampler, i);
        const struct process_sizes *now = &member->account.reading.sizes;
        const struct process_sizes *before = &member->account.counted.sizes;
        bool has_fallen = now->mapped[OBJECT_SHARED] < before->mapped[OBJECT_SHARED] ||
                          now->mapped[OBJECT_HUGETLB] < before->mapped[OBJECT_HUGETLB];

        if (member->account.has_ended || member->account.has_new_image) {
            forget_holdings(sampler, member);
            member->account.maps_unsurveyed = true;
            continue;
        }
        member->holdings.has_fewer_files |= now->mapped[OBJECT_FILE] < before->mapped[OBJECT_FILE];
        member->account.maps_unsurveyed |= now->size != member->holdings.size;
        if (has_grown_unsurveyed(sampler, member) ||
            (member->holdings.has_nameless && (has_fallen || (wider_has_fallen && member->account.maps_unsurveyed))))
            sampler->survey.has_lost_objects = member->holdings.must_repeat = true;
    }
}

void refresh_objects(struct sampler *sampler)
{
    struct survey_state *survey = &sampler->survey;
    struct accounts *job = &sampler->accounts;
    long long moved = job->wider.counters.shared - survey->wider_at_refresh;
    bool has_segments = false;
    size_t measurable = 0;

    check_mappings(sampler, moved < -tolerance(job) / 2);
    for (size_t i = 0; i < survey->objects.count; i++) {
        struct object *object = survey->objects.objects[i];
        long long bytes;

        has_segments |= object->is_segment && object->bytes >= 0;
        if (!object->path || (++measurable > FEW_OBJECTS && llabs(moved) <= tolerance(job) / 2))
            continue;
        if (pmm_measure_object(object->path, object->id, &bytes) == PAPI_OK)
            set_bytes(sampler, object, bytes);
        else
            lose_path(sampler, object);
    }
    if (llabs(moved) > tolerance(job) / 2)
        survey->wider_at_refresh = job->wider.counters.shared;
    if (has_segments)
        list_segments(sampler);
    forget_old_writes(sampler);
    give_object_readings(sampler);
}

void begin_survey_state(struct survey_state *survey, bool was_running)
{
    survey->writes_began = survey->last_write = file_time();
    survey->began = was_running ? 0 : survey->writes_began;
}

void end_survey_state(struct survey_state *survey)
{
    free_objects(&survey->objects);
    pmm_free_memory_mounts(&survey->mounts);
}
