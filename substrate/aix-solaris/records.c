#include "substrate/aix-solaris/records.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/procfs.h>
#include <unistd.h>

#include "common/error.h"
#include "common/lines.h"
#include "papimem.h"

/* Holds the map of over a thousand mappings. Only the pages that are used become resident. */
static _Alignas(16) char usual_room[256 * 1024];
static atomic_flag usual_room_taken = ATOMIC_FLAG_INIT;

int pmm_take_room(struct room *room, size_t capacity)
{
    *room = (struct room){.bytes = usual_room, .capacity = sizeof usual_room};
    if (capacity <= sizeof usual_room && !atomic_flag_test_and_set(&usual_room_taken))
        return PAPI_OK;

    room->mapped = true;
    if (capacity > room->capacity)
        room->capacity = capacity;
    room->bytes = mmap(NULL, room->capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    return room->bytes == MAP_FAILED ? pmm_errno_result() : PAPI_OK;
}

void pmm_release_room(struct room *room)
{
    int saved_errno = errno;

    if (room->mapped)
        munmap(room->bytes, room->capacity);
    else
        atomic_flag_clear(&usual_room_taken);
    errno = saved_errno;
}

struct proc_path pmm_procfs_path(pid_t pid, const char *name)
{
    return pmm_proc_path(pid ? pid : getpid(), name);
}

static int read_once(pid_t pid, const char *name, void *bytes, size_t capacity, size_t *size)
{
    int descriptor = pmm_open(pmm_procfs_path(pid, name).text, 0);
    ssize_t count = -1;

    if (descriptor >= 0) {
        do
            count = read(descriptor, bytes, capacity);
        while (count < 0 && errno == EINTR);
        pmm_close(descriptor);
    }
    *size = count < 0 ? 0 : (size_t)count;
    return count < 0 ? pmm_system_failure(errno == ENOENT && pid ? ESRCH : errno) : PAPI_OK;
}

int pmm_read_record(pid_t pid, const char *name, void *record, size_t size)
{
    size_t got;
    int result = read_once(pid, name, record, size, &got);

    return result == PAPI_OK && got < size ? pmm_system_failure(EBADMSG) : result;
}

int pmm_read_whole(pid_t pid, const char *name, struct room *room)
{
    for (size_t capacity = 0;; capacity = 4 * room->capacity) {
        int result = pmm_take_room(room, capacity);
        if (result != PAPI_OK)
            return result;
        result = read_once(pid, name, room->bytes, room->capacity, &room->size);
        if (result == PAPI_OK && room->size < room->capacity)
            return PAPI_OK;
        pmm_release_room(room);
        if (result != PAPI_OK)
            return result;
    }
}

int pmm_read_extents(pid_t pid, struct extents *extents)
{
    pstatus_t status;
    int result = pmm_read_record(pid, "status", &status, offsetof(pstatus_t, pr_stksize) + sizeof status.pr_stksize);

    if (result == PAPI_OK)
        *extents = (struct extents){(uintptr_t)status.pr_brkbase, status.pr_brksize, (uintptr_t)status.pr_stkbase,
                                    status.pr_stksize};
    return result;
}

uint32_t pmm_mapping_flags(unsigned system_flags)
{
    return (system_flags & MA_READ ? PAPIMEM_READ : 0) | (system_flags & MA_WRITE ? PAPIMEM_WRITE : 0) |
           (system_flags & MA_EXEC ? PAPIMEM_EXECUTE : 0) | (system_flags & MA_SHARED ? PAPIMEM_SHARED : 0);
}
