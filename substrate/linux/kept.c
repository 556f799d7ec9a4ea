/* The program may close our descriptor and reuse its number, even for the same file. So we open with a signature:
 * flags that mean nothing for reading and that no program would ask for. One fcntl then tells whether a number is
 * still ours, without reading or moving what may be someone else's file. */
#include "substrate/linux/kept.h"

#include <errno.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "common/error.h"
#include "papi.h"
#include "substrate/linux/epoch.h"

#define SIGNATURE_MASK (O_ACCMODE | O_APPEND | O_SYNC | O_NONBLOCK | O_NOFOLLOW | O_ASYNC)

/* The low half of `traffic` counts the borrowers at work, the high half those that are done. */
enum { BORROWER_DONE = 1 << 16 };

/* How long a reader that can open nothing waits for its turn: a second. */
enum { MOST_NAPS = 10000, NAP_NANOSECONDS = 100000 };

/* Threads that find status taken keep further descriptors of it. Each has a signature of its own, so that none takes
 * another's for its own after the program has closed them all. O_SYNC includes O_DSYNC. */
#define SPARE(flags)                    \
    {                                   \
        .signature = O_APPEND | (flags) \
    }
#define SPARES(flags) \
    SPARE(flags), SPARE((flags) | O_NONBLOCK), SPARE((flags) | O_NOFOLLOW), SPARE((flags) | O_NONBLOCK | O_NOFOLLOW)

static struct kept {
    const char *name;
    int signature;
    atomic_int descriptor;    /* 0 for none, as we never sit on 0 to 2 */
    atomic_uint epoch;        /* of the process that the descriptor describes */
    atomic_uint holder_epoch; /* only the holder replaces the descriptor; nobody waits for it while open works */
    atomic_uint traffic;
} files[] = {
    [KEPT_STATUS] = {.name = "status", .signature = O_APPEND | O_DSYNC | O_NONBLOCK},
    [KEPT_STATM] = {.name = "statm", .signature = O_APPEND | O_DSYNC | O_NOFOLLOW},
    [KEPT_MAPS] = {.name = "maps", .signature = O_APPEND | O_DSYNC | O_NONBLOCK | O_NOFOLLOW},
    SPARES(O_SYNC),
    SPARES(O_SYNC | O_ASYNC),
    SPARES(O_DSYNC | O_ASYNC),
};
#define END_OF_FILES (files + sizeof files / sizeof *files)

static atomic_bool detached;

static bool try_hold(struct kept *kept, unsigned epoch)
{
    return atomic_load(&kept->holder_epoch) != epoch && atomic_exchange(&kept->holder_epoch, epoch) != epoch;
}

static void let_go(struct kept *kept)
{
    atomic_store_explicit(&kept->holder_epoch, 0, memory_order_release);
}

bool pmm_has_signature(int descriptor, int signature)
{
    return descriptor > 0 && (fcntl(descriptor, F_GETFL) & SIGNATURE_MASK) == signature;
}

static bool is_ours(const struct kept *kept, int descriptor)
{
    return pmm_has_signature(descriptor, kept->signature);
}

static bool out_of_descriptors(int result)
{
    return result == PAPI_ESYS && (errno == EMFILE || errno == ENFILE);
}

static void drop(struct kept *kept)
{
    int descriptor = atomic_exchange(&kept->descriptor, 0);

    if (is_ours(kept, descriptor))
        close(descriptor);
}

/* Fails with ESRCH if there is no descriptor fit to read. */
static int read_shared(struct kept *kept, unsigned epoch, struct proc_reader *reader)
{
    bool current = atomic_load(&kept->epoch) == epoch;
    int descriptor = atomic_load(&kept->descriptor);

    if (!current || !is_ours(kept, descriptor))
        return pmm_system_failure(ESRCH);
    pmm_lines_begin(&reader->lines, descriptor);
    reader->lines.traffic = &kept->traffic;
    reader->lines.quiet_traffic = atomic_load(&kept->traffic) / BORROWER_DONE * BORROWER_DONE;
    return reader->parse(&reader->lines, reader->context);
}

int pmm_open_above_stdio(const char *path, int signature)
{
    int descriptor = pmm_open(path, signature);

    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    int higher = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (higher < 0)
        return descriptor;
    close(descriptor);
    return higher;
}

/* The new one is opened before the old one is closed, so that their numbers differ: a parent that shares our
 * descriptor table must not take the new one for its own. */
static int read_and_keep(const char *path, struct proc_reader *reader, void *context)
{
    struct kept *kept = context;
    int descriptor = pmm_open_above_stdio(path, kept->signature);

    if (descriptor < 0 && out_of_descriptors(pmm_errno_result())) {
        drop(kept);
        descriptor = pmm_open_above_stdio(path, kept->signature);
    }
    if (descriptor < 0)
        return pmm_errno_result();
    if (descriptor != atomic_load(&kept->descriptor))
        drop(kept);
    atomic_store(&kept->descriptor, 0);

    unsigned epoch = pmm_linux_epoch();
    int result = pmm_parse_proc(descriptor, reader);
    /* An emulator hands out a copy of the file, which would go stale; it lacks the signature. */
    if (result != PAPI_OK || descriptor <= STDERR_FILENO || !is_ours(kept, descriptor)) {
        pmm_close(descriptor);
        return result;
    }
    if (atomic_load(&kept->epoch) != epoch)
        atomic_store(&kept->traffic, 0);
    atomic_store(&kept->descriptor, descriptor);
    atomic_store(&kept->epoch, epoch);
    return PAPI_OK;
}

static int read_as_holder(struct kept *kept, unsigned epoch, struct proc_reader *reader)
{
    int result = read_shared(kept, epoch, reader);

    if (result != PAPI_ESYS || errno != ESRCH)
        return result;
    if (atomic_load(&detached) || pmm_in_borrowed_memory())
        return pmm_read_proc(0, reader);
    return pmm_with_live_path(0, reader, read_and_keep, kept);
}

/* The file's own slot, a spare one, or NULL. */
static struct kept *hold_any(struct kept *kept, unsigned epoch)
{
    if (try_hold(kept, epoch))
        return kept;
    for (struct kept *spare = files + KEPT_FILES; kept == &files[KEPT_STATUS] && spare < END_OF_FILES; spare++) {
        if (try_hold(spare, epoch))
            return spare;
    }
    return NULL;
}

/* The kernel serialises the readers of one descriptor, so a contender opens its own while it can. */
static int read_as_contender(struct kept *kept, unsigned epoch, struct proc_reader *reader, bool may_borrow)
{
    int result = pmm_read_proc(0, reader);

    if (!out_of_descriptors(result))
        return result;
    if (may_borrow) {
        atomic_fetch_add(&kept->traffic, 1);
        result = read_shared(kept, epoch, reader);
        atomic_fetch_add(&kept->traffic, BORROWER_DONE - 1);
    }
    return result == PAPI_ESYS ? pmm_system_failure(EAGAIN) : result;
}

int pmm_read_kept(pid_t pid, enum kept_file file, struct proc_reader *reader)
{
    struct kept *kept = &files[file];

    reader->name = kept->name;
    if (pid != 0)
        return pmm_read_proc(pid, reader);

    unsigned epoch = pmm_linux_epoch();
    for (int naps = 0; naps < MOST_NAPS; naps++) {
        struct kept *held = hold_any(kept, epoch);
        int result = PAPI_OK;
        if (held) {
            result = read_as_holder(held, epoch, reader);
            let_go(held);
        }
        if (!held || (held != kept && out_of_descriptors(result)))
            result = read_as_contender(kept, epoch, reader, naps == 0);
        if (result != PAPI_ESYS || errno != EAGAIN)
            return result;
        nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    }
    return pmm_system_failure(EMFILE);
}

static int read_nothing(struct lines *lines, void *context)
{
    (void)lines, (void)context;
    return PAPI_OK;
}

void pmm_keep_files(void)
{
    atomic_store(&detached, false);
    pmm_read_kept(0, KEPT_STATUS, &(struct proc_reader){.parse = read_nothing});
    pmm_read_kept(0, KEPT_MAPS, &(struct proc_reader){.parse = read_nothing});
}

/* Also when the library is unloaded. */
__attribute__((destructor)) void pmm_close_kept_files(void)
{
    unsigned epoch = pmm_linux_epoch();

    atomic_store(&detached, true);
    for (struct kept *kept = files; kept < END_OF_FILES; kept++) {
        if (try_hold(kept, epoch)) {
            drop(kept);
            let_go(kept);
        }
    }
}
