/* What the recorder asks of an operating system, beyond substrate.h. Only Linux answers, in substrate/linux/job/.
 * Calls return PAPI_OK or a PAPI_E* code with errno set; ESRCH means that the process is gone. Sizes are bytes. */
#ifndef SUBSTRATE_JOB_H
#define SUBSTRATE_JOB_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/types.h>
#include <sys/un.h>

#include "papimem.h"

/* Processes. */

/* The memory that is not a process's own, but belongs to an object that others can map too. */
enum object_class { OBJECT_SHARED, OBJECT_FILE, OBJECT_HUGETLB, OBJECT_CLASSES };

struct process_state {
    pid_t parent;
    uint64_t start_time; /* with the pid, it tells one process from another */
    uint64_t image;      /* changes with exec; 0 where that is hidden from us */
    bool is_forked;      /* and has not called exec since */
    bool is_stopped;
    bool is_doomed; /* SIGKILL is pending */
    bool is_zombie;
    int wait_status; /* once it is exiting; -1 where that is hidden */
    long long size;
    long long resident; /* roughly */
    long long faults;
    long long child_faults; /* of the descendants that it has waited for */
};

struct process_sizes {
    long long size;
    long long anonymous;
    long long swapped;
    long long mapped[OBJECT_CLASSES];
    long long page_tables;
    long long high_water_mark;
};

/* Both include the descendants that it has waited for. */
struct process_traffic {
    long long written; /* to anything but a disk: tmpfs, pipes, terminals */
    long long cached;  /* to and from disks */
};

/* Exact, from a walk over its page tables. Swapped pages are included. */
struct process_sharing {
    long long anonymous;
    long long proportional; /* with each page divided among the processes that share it */
    long long lazily_freed;
};

/* Descriptors that make reading a process cheaper, and tell at once of its end. Any may be -1. */
struct process_watch {
    pid_t pid;
    int state;
    int traffic;
    int ending; /* readable once it has ended */
};

/* With `keep` false, or too few descriptors to spare, it opens none. */
struct process_watch pmm_watch_process(pid_t pid, bool keep);
void pmm_end_watch(struct process_watch *watch);

/* Far cheaper than the rest, and never hidden. It fails for a thread's id. */
int pmm_read_cpu_time(pid_t pid, long long *nanoseconds);
int pmm_read_state(const struct process_watch *watch, struct process_state *state);
int pmm_read_sizes(pid_t pid, struct process_sizes *sizes);
int pmm_read_traffic(const struct process_watch *watch, struct process_traffic *traffic);
int pmm_read_thread_faults(pid_t pid, pid_t thread, long long *faults);
int pmm_read_sharing(pid_t pid, struct process_sharing *sharing);
/* How a process ended that its parent has waited for, where the kernel still tells. */
int pmm_read_ending(const struct process_watch *watch, int *wait_status);

/* 1 if the child runs in its parent's memory, as after vfork; 0 if not; a PAPI_E* code if that cannot be asked. */
int pmm_borrows_memory(pid_t child, pid_t parent);
bool pmm_is_own_user(pid_t pid);
/* Whether it has a descriptor of the file that ours leads to. True where that is hidden. */
bool pmm_holds_same_file(pid_t pid, int descriptor);

/* Terminated strings, one after the other. `text` is from malloc, or NULL. */
struct process_strings {
    char *text;
    size_t size;
};
struct process_strings pmm_read_arguments(pid_t pid);
struct process_strings pmm_read_environment(pid_t pid);
/* The first for NULL, and NULL after the last. */
const char *pmm_next_string(const struct process_strings *strings, const char *previous);
/* An environment_t for a struct process_strings. */
const char *pmm_variable_of(const char *name, const void *environment);

typedef void (*pid_visitor_t)(pid_t pid, void *context);
int pmm_list_processes(pid_visitor_t visit, void *context);
/* The id that the kernel gave out last, or 0. `descriptor` starts as -1, and is kept for the next call. */
pid_t pmm_newest_pid(int *descriptor);

/* Shared objects and mapped files. */

struct object_id {
    uint64_t device;
    uint64_t inode;
};

/* The file systems that keep their files in memory. */
struct memory_mounts {
    struct memory_mount {
        char *folder;
        uint64_t device;
        enum object_class type;
    } * mounts;
    size_t count;
    uint64_t nameless_device; /* of memfds, System V segments and shared anonymous memory */
};
int pmm_list_memory_mounts(struct memory_mounts *mounts);
void pmm_free_memory_mounts(struct memory_mounts *mounts);
/* OBJECT_CLASSES for a mapping of no object. */
enum object_class pmm_object_class(const struct memory_mounts *mounts, const papimem_mapping_t *mapping);

struct object_sighting {
    struct object_id id;
    enum object_class type;
    const char *name;
    const char *path; /* for pmm_measure_object; NULL if there is none */
    bool is_writable;
    long long bytes;     /* all that it holds, mapped or not; or PAPIMEM_UNKNOWN */
    long long changed;   /* when it was last written, in microseconds of the wall clock */
    long long born;      /* likewise; 0 where the kernel does not tell */
    pid_t maker;         /* of a System V segment */
    uint64_t first_page; /* the part that is mapped */
    uint64_t page_count;
};

struct object_visitor {
    void (*object)(const struct object_sighting *sighting, void *context);
    /* Pages that the process has in its page tables, of a mapped object whose `bytes` was unknown or that is only read.
     */
    void (*pages)(const struct object_sighting *sighting, uint64_t first_page, uint64_t count, void *context);
    void *context;
};

/* What a process maps or holds open. Mapped files are visited only if `with_files`. */
int pmm_visit_objects_of(pid_t pid, const struct memory_mounts *mounts, const struct process_sizes *sizes,
                         bool with_files, const struct object_visitor *visitor);
/* The user's own System V segments, and own files in memory that have changed since that time. */
int pmm_visit_segments(const struct object_visitor *visitor);
int pmm_visit_memory_files(const struct memory_mounts *mounts, long long since, const struct object_visitor *visitor);
/* The process's working folder with a final slash, if that is in memory and not a whole file system. */
bool pmm_read_memory_folder(pid_t pid, const struct memory_mounts *mounts, char *folder, size_t size);
/* Fails with ENOENT once the path leads to another object. */
int pmm_measure_object(const char *path, struct object_id id, long long *bytes);

/* Counters of the node and of cgroups. */

struct memory_rules {
    long long page_size;
    long long huge_page_size;
    long long copy_size;        /* the most that one write to a page shared since a fork can copy */
    long long counter_error;    /* by how much a process's resident size may be off */
    bool holds_back_huge_frees; /* each CPU keeps back a part of that count, so it bounds nothing */
};
struct memory_rules pmm_memory_rules(void);

/* A figure that the kernel lacks is PAPIMEM_UNKNOWN. Those from `swapped_out_ever` to `oom_kills` count up from boot.
 */
struct node_counters {
    long long anonymous; /* resident */
    long long shared;    /* resident */
    long long mapped;    /* pages of files and of shared memory in some page table */
    long long swapped_out_ever;
    long long lazily_freed;
    long long huge_faults; /* of anonymous memory */
    long long huge_frees;  /* such pages that were freed or split */
    long long oom_kills;
    long long used_hugetlb; /* left unknown; see pmm_read_used_hugetlb */
};
/* `descriptor` starts as -1, and is kept for the next call. */
int pmm_read_node_counters(int *descriptor, struct node_counters *counters);
/* The bytes that are in use in the node's hugetlb pools; or PAPIMEM_UNKNOWN. */
long long pmm_read_used_hugetlb(void);

struct cgroup_counters {
    long long anonymous; /* resident or swapped */
    long long shared;
    long long kernel;    /* what it cannot drop, but for page tables */
    long long droppable; /* page cache, reclaimable slab */
    long long usage;
    long long peak;    /* of usage; or PAPIMEM_UNKNOWN */
    long long swapped; /* shared memory too, though all of it is counted in `anonymous` */
};

struct cgroup_watch;

/* The path of a process's memory cgroup within its hierarchy, from malloc; NULL if it has none or is gone. */
char *pmm_read_cgroup_path(pid_t pid);
/* `path` is that of the process's cgroup or of an ancestor. NULL for the root, and where no mount shows it. */
struct cgroup_watch *pmm_watch_cgroup_of(pid_t pid, const char *path);
struct cgroup_watch *pmm_watch_cgroup_folder(const char *folder);
void pmm_end_cgroup_watch(struct cgroup_watch *watch);

/* Each covers the cgroups below too. The usage, the peak and what is droppable are read only `with_usage`. */
int pmm_read_cgroup_counters(const struct cgroup_watch *watch, bool with_usage, struct cgroup_counters *counters);
int pmm_list_cgroup(const struct cgroup_watch *watch, pid_visitor_t visit, void *context);
long long pmm_count_oom_kills(const struct cgroup_watch *watch);

/* Memory that processes share with their recorder, such as their marks. */

struct shared_memory {
    pid_t pid;
    bool is_for_us; /* false if it comes from inside or outside another recorder */
    const void *memory;
    size_t size;
    long long offset; /* in the pool, or -1 */
};

struct memory_inbox;

/* NULL if memory is short. `environment` gets the NAME=VALUE strings that lead a process here, and then "". */
struct memory_inbox *pmm_open_inbox(char *environment, size_t size);
/* Readable when something has come by socket; -1 if there is none. The pool is silent. */
int pmm_inbox_descriptor(const struct memory_inbox *inbox);
/* Whether a process's environment leads here. */
bool pmm_leads_to_inbox(const struct memory_inbox *inbox, const struct process_strings *environment);
bool pmm_is_inbox_object(const struct object_sighting *sighting);
/* False if nothing more has come. The memory is mapped read-only, until munmap. */
bool pmm_next_shared_memory(struct memory_inbox *inbox, struct shared_memory *shared);
/* Gives its pages back, unless its process lives. */
void pmm_discard_shared_memory(struct memory_inbox *inbox, const struct shared_memory *shared);
void pmm_close_inbox(struct memory_inbox *inbox);

/* The address of an abstract socket, and its size. A name that is too long is cut. */
socklen_t pmm_recorder_address(const char *name, size_t length, struct sockaddr_un *address);
/* One message, with a descriptor unless that is -1. `address` is NULL on a connected socket. It does not wait. */
int pmm_send_message(int socket, const struct sockaddr_un *address, socklen_t address_size, const void *text,
                     size_t size, int descriptor);
/* One message and the descriptor that came with it, or -1. `sender` may be NULL. It does not wait. */
ssize_t pmm_receive_message(int socket, void *text, size_t size, int *descriptor, pid_t *sender);

#endif
