/* The hierarchy and its capture: from the firmware's tree on SPARC, and from CPUID on x86. */
#include <errno.h>
#include <fnmatch.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/processor.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "common/error.h"
#include "common/text.h"
#include "substrate/aix-solaris/slots.h"
#include "substrate/hardware/capture.h"
#include "substrate/solaris/prtconf.h"
#include "substrate/solaris/slots.h"

/* sys/mman.h renames it, but does not declare it under _XOPEN_SOURCE. */
int getpagesizes(size_t sizes[], int count);

static bool is_sparc(void)
{
    struct utsname system;
    return uname(&system) >= 0 && strncmp(system.machine, "sun4", 4) == 0;
}

/* The summary is asked for until it is had, by the cycle timers too, which must not each start a process. So a
 * failure stands, unless it was for want of memory, processes or descriptors. */
static int describe_sparc(struct machine *machine)
{
    static atomic_int lasting_error;
    struct failure *failure = &machine->failure;

    if (machine->scope == REFERENCE_CPU && lasting_error)
        return pmm_system_failure(lasting_error);

    char *text = pmm_run_prtconf(failure);
    if (text) {
        errno = EBADMSG;
        pmm_describe_by_prtconf(machine, text);
    }
    free(text);
    /* The caller's arguments were sound. */
    if (failure->result == PAPI_EINVAL)
        failure->result = PAPI_ESYS;

    int error = failure->error_number;
    lasting_error = error == ENOMEM || error == EAGAIN || error == EMFILE || error == ENFILE ? 0 : error;
    return failure->result;
}

static int describe_x86(struct machine *machine)
{
    processor_info_t processor;

    if (!pmm_describe_by_cpuid(machine, (int)sysconf(_SC_NPROCESSORS_ONLN)))
        return PAPI_ENOSUPP;
    if (!machine->summary.cpu_max_mhz && processor_info(getcpuid(), &processor) == 0)
        machine->summary.cpu_max_mhz = processor.pi_clock;
    machine->hierarchy.memory_size = pmm_bytes_of_pages(_SC_PHYS_PAGES);
    return pmm_failure_result(&machine->failure);
}

static void add_pages(struct machine *machine)
{
    size_t sizes[16];
    int count = getpagesizes(sizes, ROWS(sizes));

    machine->hierarchy.page_size = sysconf(_SC_PAGESIZE);
    for (int i = 0; i < count; i++)
        if ((long long)sizes[i] > machine->hierarchy.page_size)
            pmm_add_huge_page(machine, (long long)sizes[i], PAPIMEM_UNKNOWN);
}

int pmm_solaris_hardware(struct machine *machine)
{
    int result = is_sparc() ? describe_sparc(machine) : describe_x86(machine);

    if (result != PAPI_OK)
        return result;
    add_pages(machine);
    return pmm_failure_result(&machine->failure);
}

/* The tree also holds the host id, network addresses, serial numbers and boot settings. */
static bool is_about_cpus(const struct field *field)
{
    static const char patterns[][24] = {
        "System Configuration",
        "Memory size",
        "Node 0x*",
        "name",
        "device_type",
        "compatible",
        "reg",
        "clock-frequency",
        "implementation#",
        "cpuid",
        "*portid",
        "*cache-size",
        "*cache-line-size",
        "*cache-associativity",
        "*cache-nlines",
        "#*tlb-entries",
    };
    char key[32];

    pmm_copy_text(key, field->key_length < sizeof key ? field->key_length + 1 : sizeof key, field->key);
    for (size_t i = 0; i < ROWS(patterns); i++)
        if (fnmatch(patterns[i], key, 0) == 0)
            return true;
    return false;
}

static void capture_tree(struct capture *capture)
{
    char *text = pmm_run_prtconf(&capture->failure);
    size_t kept = 0;
    struct field field;

    if (!text)
        return;
    for (const char *line = text, *next = text; pmm_next_field(&next, &field); line = next) {
        if (is_about_cpus(&field)) {
            memmove(text + kept, line, (size_t)(next - line));
            kept += (size_t)(next - line);
        }
    }
    pmm_capture_file(capture, PRTCONF_FILE, text, kept);
    free(text);
}

int pmm_solaris_capture(struct capture *capture)
{
    capture->facts[FACT_PAGE_SIZE] = sysconf(_SC_PAGESIZE);
    if (is_sparc())
        capture_tree(capture);
    else if (pmm_native_cpuid())
        pmm_capture_cpuid(capture);
    else
        return PAPI_ENOSUPP;
    return pmm_failure_result(&capture->failure);
}
