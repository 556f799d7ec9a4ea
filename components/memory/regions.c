#include "components/memory/regions.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "components/lock.h"
#include "components/memory/marks.h"
#include "papimem.h"
#include "substrate/substrate.h"

/* A program that gets here has forgotten an end inside a loop. */
enum { DEEPEST_NESTING = 65536, SPARE_ROOM = 32 };

struct region_stack {
    struct open_region *outermost;
    struct open_region *innermost; /* NULL if none is open */
    size_t depth;
    unsigned epoch; /* of the process whose marks have these regions */
    struct marking_thread thread;
};

static struct once key_made;
static pthread_key_t stack_key; /* only for its destructor */
static _Thread_local struct region_stack *own_stack;

static struct level level_for_marks(void)
{
    return pmm_marks_wanted() ? pmm_read_level() : (struct level){0};
}

/* A forked child is inside its parent's regions, but has marks of its own. */
static void mark_inherited(struct region_stack *stack, struct level level)
{
    struct open_region *region = stack->outermost;

    if (stack->epoch == pmm_substrate.process_epoch())
        return;
    stack->epoch = pmm_substrate.process_epoch();
    stack->thread = (struct marking_thread){0};
    for (size_t i = 0; i < stack->depth; i++, region = region->inner)
        region->mark = pmm_mark_begin(&stack->thread, region->name, level, true);
}

static void pop(struct region_stack *stack, struct level level)
{
    struct open_region *region = stack->innermost;

    mark_inherited(stack, level);
    stack->innermost = region->outer;
    stack->depth--;
    pmm_mark_end(&stack->thread, region->mark, region->outer ? region->outer->mark : NO_MARK, level);
}

/* What a cancelled thread left open must not claim what others allocate later. */
static void end_thread(void *ending)
{
    struct region_stack *stack = ending;

    for (struct level level = stack->innermost ? level_for_marks() : (struct level){0}; stack->innermost;)
        pop(stack, level);
    if (stack->epoch == pmm_substrate.process_epoch())
        pmm_mark_thread_end(&stack->thread);
    for (struct open_region *region = stack->outermost, *next; region; region = next) {
        next = region->inner;
        free(region);
    }
    free(stack);
    own_stack = NULL;
}

static int make_key(void)
{
    return pthread_key_create(&stack_key, end_thread) == 0 ? PAPI_OK : PAPI_ENOMEM;
}

/* A thread that ends after dlclose must not call into us. */
__attribute__((destructor)) static void delete_key(void)
{
    if (key_made.done)
        pthread_key_delete(stack_key);
}

static struct region_stack *make_stack(void)
{
    struct region_stack *stack = pmm_once(&key_made, make_key) == PAPI_OK ? calloc(1, sizeof *stack) : NULL;

    /* The key is gone while the program exits, when a thread may still begin its first region. */
    if (stack)
        pthread_setspecific(stack_key, stack);
    return own_stack = stack;
}

static struct open_region *make_room(struct region_stack *stack, size_t size)
{
    struct open_region **link = stack->innermost ? &stack->innermost->inner : &stack->outermost;
    struct open_region *further = *link ? (*link)->inner : NULL;

    if (*link && (*link)->capacity >= size)
        return *link;
    struct open_region *region = realloc(*link, sizeof *region + size + SPARE_ROOM);
    if (!region)
        return NULL;
    *region = (struct open_region){.inner = further, .capacity = size + SPARE_ROOM};
    return *link = region;
}

struct outcome pmm_check_region_name(const char *name)
{
    bool fits = name && strnlen(name, PAPI_HUGE_STR_LEN) < PAPI_HUGE_STR_LEN;

    return fits ? SUCCESS : outcome(PAPI_EINVAL, "a region needs a name of at most 1023 bytes");
}

struct outcome pmm_open_region(const char *name, size_t figure_count, struct level level, struct open_region **opened)
{
    struct region_stack *stack = own_stack ? own_stack : make_stack();
    size_t name_size = strlen(name) + 1;

    if (stack && stack->depth == DEEPEST_NESTING)
        return outcome(PAPI_ECOUNT, "65536 regions are open in this thread");
    struct open_region *region = stack ? make_room(stack, figure_count * sizeof(long long) + name_size) : NULL;
    if (!region)
        return outcome(PAPI_ENOMEM, NULL);
    mark_inherited(stack, level);
    region->outer = stack->innermost;
    region->name = memcpy(region->figures + figure_count, name, name_size);
    region->tally = NULL;
    region->mark = pmm_mark_begin(&stack->thread, name, level, false);
    stack->depth++;
    *opened = stack->innermost = region;
    return SUCCESS;
}

struct open_region *pmm_innermost_region(void)
{
    return own_stack ? own_stack->innermost : NULL;
}

struct outcome pmm_region_to_close(const char *name, struct open_region **region)
{
    *region = pmm_innermost_region();
    if (!*region)
        return outcome(PAPI_ENOTRUN, "no region is open in this thread");
    if (strcmp((*region)->name, name) != 0)
        return outcome(PAPI_EINVAL, "that is not the name of the thread's innermost region");
    return SUCCESS;
}

void pmm_close_region(struct level level)
{
    pop(own_stack, level);
}

struct outcome pmm_begin_unmeasured_region(const char *name)
{
    int saved_errno = errno;
    struct outcome result = pmm_check_region_name(name);
    struct open_region *region;

    if (result.code == PAPI_OK)
        result = pmm_open_region(name, 0, level_for_marks(), &region);
    errno = saved_errno;
    return result;
}

struct outcome pmm_end_unmeasured_region(const char *name)
{
    int saved_errno = errno;
    struct outcome result = pmm_check_region_name(name);
    struct open_region *region;

    if (result.code == PAPI_OK)
        result = pmm_region_to_close(name, &region);
    if (result.code == PAPI_OK)
        pmm_close_region(level_for_marks());
    errno = saved_errno;
    return result;
}

int papimem_region_begin(const char *name)
{
    return pmm_result_of(pmm_begin_unmeasured_region(name));
}

int papimem_region_end(const char *name)
{
    return pmm_result_of(pmm_end_unmeasured_region(name));
}
