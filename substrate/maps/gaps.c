#include "substrate/maps/gaps.h"

#include <errno.h>
#include <sys/mman.h>

#include "common/error.h"

/* A gap that looks free this often, and is refused each time, is one that the system keeps for itself. */
enum { LOOKS_AT_ONE_GAP = 3 };

enum { MOST_PROBES = 4096 };

/* When this many gaps are refused outright, the cause is not the address: a policy, or a limit that is reached. */
enum { MOST_REFUSALS = 64 };

/* After this many mappings with no gap between them, more of the same is likely. */
enum { DENSE_RUN = 32 };

struct range {
    uint64_t start;
    uint64_t end;
};

struct gap_search {
    const struct placement *placement;
    struct map_walk walk;
    struct range gap;
    uint64_t beyond_gap; /* the end of the mapping above it */
    uint64_t run_start;  /* of the mappings just below the gap that touch one another */
    unsigned run_length;
    unsigned refusals;
    struct range contested; /* the last gap that was taken when we came to map it */
    unsigned looks;
    int denial; /* errno of a refusal that was not for want of room */
    void *block;
};

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t greatest(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static void *map_near(const struct placement *placement, void *wanted)
{
    int protection = (placement->permissions & PAPIMEM_READ ? PROT_READ : 0) |
                     (placement->permissions & PAPIMEM_WRITE ? PROT_WRITE : 0) |
                     (placement->permissions & PAPIMEM_EXECUTE ? PROT_EXEC : 0);

    return mmap(wanted, placement->size, protection, placement->mmap_flags, -1, 0);
}

int pmm_place_by_chance(const struct placement *placement, void **block)
{
    void *got = map_near(placement, NULL);

    if (got == MAP_FAILED)
        return pmm_errno_result();
    if ((uintptr_t)got < placement->low || (uintptr_t)got + placement->size > placement->high) {
        munmap(got, placement->size);
        return pmm_system_failure(ENOMEM);
    }
    *block = got;
    return PAPI_OK;
}

/* 0, EEXIST if the place is taken, or mmap's errno. */
static int map_at(const struct placement *placement, uint64_t address, void **block)
{
    void *wanted = (void *)(uintptr_t)address;
    void *got = map_near(placement, wanted);

    if (got == MAP_FAILED)
        return errno;
    if (got != wanted) {
        munmap(got, placement->size);
        return EEXIST;
    }
    *block = got;
    return 0;
}

static bool fits(const struct placement *placement, struct range range)
{
    return range.end > range.start && range.end - range.start >= placement->size;
}

static uint64_t round_down(const struct placement *placement, uint64_t address)
{
    return placement->probe_unit ? address - address % placement->probe_unit : address;
}

static uint64_t round_up(const struct placement *placement, uint64_t address)
{
    return placement->probe_unit ? round_down(placement, address + placement->probe_unit - 1) : address;
}

static int probe(const struct placement *placement, struct range gap, void **block)
{
    uint64_t slack = gap.end - gap.start - placement->size;
    uint64_t step = round_up(placement, slack / MOST_PROBES + 1);

    for (uint64_t offset = 0; offset < slack; offset += step) {
        if (map_at(placement, gap.start + offset, block) == 0)
            return 0;
    }
    return ENOMEM;
}

/* True if the gap was taken since the map was read, and is worth another look. */
static bool try_gap(struct gap_search *search)
{
    const struct placement *placement = search->placement;
    struct range gap = search->gap;
    int error =
        placement->probe_unit ? probe(placement, gap, &search->block) : map_at(placement, gap.start, &search->block);

    if (error == EEXIST) {
        bool same = gap.start == search->contested.start && gap.end == search->contested.end;
        search->contested = gap;
        search->looks = same ? search->looks + 1 : 1;
        if (search->looks < LOOKS_AT_ONE_GAP)
            return true;
    }
    /* A system may forbid the bottom of a gap, as security modules do with low addresses, and allow its top. */
    if (error)
        error = map_at(placement, gap.end - placement->size, &search->block);
    if (error && error != EEXIST && error != ENOMEM)
        search->denial = error;
    search->refusals += error && error != EEXIST && !placement->probe_unit;
    return false;
}

/* Strides that double, until one meets a gap. */
static void leap_over_dense_run(struct gap_search *search)
{
    uint64_t stride = search->gap.start - search->run_start;

    for (; search->gap.start < search->gap.end; stride *= 2) {
        stride = least(stride, search->gap.end - search->gap.start);
        if (!search->placement->is_all_mapped((uintptr_t)search->gap.start, (size_t)stride))
            break;
        search->gap.start += stride;
    }
    search->walk.from = search->gap.start;
}

/* The block is mapped once the walk is over: the reader of a large map may itself lie in the gap. */
static int find_gap(const papimem_mapping_t *mapping, void *context)
{
    struct gap_search *search = context;
    struct range gap = {search->gap.start, least(round_down(search->placement, mapping->start), search->gap.end)};
    uint64_t beyond = round_up(search->placement, mapping->end);

    if (fits(search->placement, gap)) {
        search->gap = gap;
        search->beyond_gap = beyond;
        return 1;
    }
    if (mapping->start > search->gap.start || search->run_length % DENSE_RUN == 0) {
        search->run_start = mapping->start;
        search->run_length = 0;
    }
    search->gap.start = beyond;
    if (++search->run_length == DENSE_RUN && search->placement->is_all_mapped)
        leap_over_dense_run(search);
    return search->gap.start >= search->gap.end;
}

static int search_range(const struct placement *placement, struct range range, void **block)
{
    struct gap_search search = {.placement = placement};

    if (!fits(placement, range))
        return PAPI_ENOMEM;
    /* Most ranges begin with free space, and then the map need not be read. */
    if (map_at(placement, range.start, block) == 0)
        return PAPI_OK;
    while (!search.block && fits(placement, range) && search.refusals < MOST_REFUSALS) {
        search.walk = (struct map_walk){.from = range.start, .visit = find_gap, .context = &search};
        search.gap = range;
        search.beyond_gap = range.end;
        search.run_length = 0;
        int result = placement->mappings(0, &search.walk);
        if (result != PAPI_OK)
            return result;
        range.start = fits(placement, search.gap) && try_gap(&search) ? search.gap.start : search.beyond_gap;
    }
    *block = search.block;
    return search.block ? PAPI_OK : pmm_system_failure(search.denial ? search.denial : ENOMEM);
}

struct stack_room {
    struct range room;
    uint64_t previous_end;
};

/* The room is the last gap below the stack, which itself may be several mappings. */
static int follow_stack_room(const papimem_mapping_t *mapping, void *context)
{
    struct stack_room *stack = context;

    if (mapping->start >= stack->room.end)
        return 1;
    if (mapping->start > stack->previous_end)
        stack->room.start = stack->previous_end;
    stack->previous_end = mapping->end;
    return mapping->end >= stack->room.end;
}

int pmm_place_in_gap(const struct placement *placement, void **block)
{
    struct range range = {placement->low, placement->high};
    struct stack_room stack = {{placement->stack_floor, placement->stack_address}, placement->stack_floor};

    int result = search_range(placement, (struct range){range.start, least(range.end, stack.room.start)}, block);
    if (result != PAPI_ENOMEM || range.end <= stack.room.start)
        return result;

    struct map_walk walk = {.from = stack.room.start, .visit = follow_stack_room, .context = &stack};
    result = placement->mappings(0, &walk);
    if (result != PAPI_OK)
        return result;
    stack.room.start = round_down(placement, stack.room.start);
    if (stack.room.start > placement->stack_floor) {
        result = search_range(placement, (struct range){range.start, least(range.end, stack.room.start)}, block);
        if (result != PAPI_ENOMEM)
            return result;
    }
    return search_range(placement, (struct range){greatest(range.start, stack.room.end), range.end}, block);
}
