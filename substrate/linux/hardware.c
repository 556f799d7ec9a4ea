/* This machine as a source, and the two slots that use it. */
#include "substrate/linux/hardware.h"

#include <errno.h>
#include <sched.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "substrate/cpu/x86.h"
#include "substrate/hardware/capture.h"
#include "substrate/hardware/discovery.h"
#include "substrate/linux/slots.h"

/* AT_L1I_CACHESIZE, which older headers lack. The other seven follow it. */
enum { FIRST_CACHE_TAG = 40 };

struct affinity {
    cpu_set_t sets[MAX_CPUS / CPU_SETSIZE];
};

/* The first CPU from `cpu` on, or PAPIMEM_UNKNOWN. */
static int next_allowed(const struct affinity *affinity, int cpu)
{
    for (; cpu < MAX_CPUS; cpu++)
        if (CPU_ISSET_S((size_t)cpu, sizeof *affinity, affinity->sets))
            return cpu;
    return PAPIMEM_UNKNOWN;
}

static int get_affinity(struct affinity *affinity)
{
    return sched_getaffinity(0, sizeof *affinity, affinity->sets) == 0 ? next_allowed(affinity, 0) : PAPIMEM_UNKNOWN;
}

static bool set_affinity(const struct affinity *affinity)
{
    return sched_setaffinity(0, sizeof *affinity, affinity->sets) == 0;
}

void pmm_visit_pinned(enum scope scope, const struct cpuid *cpuid, cpuid_visitor_t visit, void *context,
                      struct failure *failure)
{
    struct affinity allowed;
    bool moved = false;

    for (int cpu = get_affinity(&allowed); cpu >= 0; cpu = next_allowed(&allowed, cpu + 1)) {
        struct affinity one = {0};
        CPU_SET_S((size_t)cpu, sizeof one, one.sets);
        if (set_affinity(&one)) {
            moved = true;
            visit(cpu, cpuid, context);
        }
        if (scope == REFERENCE_CPU)
            break;
    }
    if (!moved) {
        visit(sched_getcpu() > 0 ? sched_getcpu() : 0, cpuid, context);
        return;
    }
    /* The kernel allocates a mask for the call, so it can fail for a moment. */
    for (int tries = 0; tries < 100; tries++)
        if (set_affinity(&allowed))
            return;
    pmm_fail_with_errno(failure, "sched_setaffinity");
}

/* Leaves 0 and 7 are wanted twice, and each CPUID takes microseconds in a guest. */
struct recalling_cpuid {
    struct cpuid cpuid;
    struct recalled {
        bool known;
        struct registers answer;
    } * leaves; /* those two */
};

static struct registers ask_or_recall(const struct cpuid *cpuid, uint32_t leaf, uint32_t subleaf)
{
    const struct cpuid *native = pmm_native_cpuid();

    if ((leaf != 0 && leaf != 7) || subleaf != 0)
        return native->ask(native, leaf, subleaf);

    struct recalled *recalled = &((const struct recalling_cpuid *)cpuid)->leaves[leaf == 7];
    if (!recalled->known)
        *recalled = (struct recalled){true, native->ask(native, leaf, 0)};
    return recalled->answer;
}

/* Moving to a busy CPU can cost a time slice, so only a hybrid chip is asked anywhere but here. */
static void visit_cpuid(struct source *source, enum scope scope, cpuid_visitor_t visit, void *context)
{
    const struct cpuid *native = pmm_native_cpuid();
    if (!native)
        return;

    struct recalling_cpuid here = {{ask_or_recall}, (struct recalled[2]){{0}}};
    if (pmm_x86_is_hybrid(&here.cpuid))
        pmm_visit_pinned(scope, native, visit, context, source->failure);
    else
        visit(source->reference_cpu > 0 ? source->reference_cpu : 0, &here.cpuid, context);
}

static long long cache_type_register(void)
{
    long long value = 0;

#ifdef __aarch64__
    __asm__ volatile("mrs %0, ctr_el0" : "=r"(value));
#endif
    return value;
}

static void open_this_machine(struct source *source, struct failure *failure)
{
    struct affinity allowed;

    *source = (struct source){.reference_cpu = get_affinity(&allowed), .visit_cpuid = visit_cpuid};
    source->facts[FACT_PAGE_SIZE] = (long long)getauxval(AT_PAGESZ);
    source->facts[FACT_CTR_EL0] = cache_type_register();
    for (int fact = FACT_FIRST_CACHE; fact < FACT_COUNT; fact++)
        source->facts[fact] = (long long)getauxval((unsigned long)(FIRST_CACHE_TAG + fact - FACT_FIRST_CACHE));
    pmm_open_source(source, NULL, failure);
}

int pmm_linux_hardware(struct machine *machine)
{
    struct source source;

    open_this_machine(&source, &machine->failure);
    pmm_discover(&source, machine);
    /* With neither /sys nor /proc, the C library still has the affinity to go by. */
    if (machine->summary.totalcpus == 0) {
        long count = sysconf(_SC_NPROCESSORS_ONLN);
        machine->summary.totalcpus = count > 0 ? (int)count : 0;
    }
    return pmm_failure_result(&machine->failure);
}

int pmm_linux_capture(struct capture *capture)
{
    struct source source;

    open_this_machine(&source, &capture->failure);
    pmm_capture_source(capture, &source);
    return pmm_failure_result(&capture->failure);
}
