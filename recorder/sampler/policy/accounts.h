/* What the readings of a job add up to. Everything in this folder is a pure function of its state and its arguments:
 * it reads no file and no clock. Sizes are bytes, and times microseconds.
 *
 * Cheap readings give a range. Its lower end is what they prove, and it is what the job is said to hold. Where the
 * range is wide and might hold a new peak, wishes.h asks for the costly readings that narrow it. */
#ifndef RECORDER_SAMPLER_POLICY_ACCOUNTS_H
#define RECORDER_SAMPLER_POLICY_ACCOUNTS_H

#include "recorder/format/figures.h"
#include "substrate/job.h"

struct process_reading {
    struct process_sizes sizes;
    long long faults;
    long long child_faults;
    struct process_traffic traffic;
};

/* One process. It starts zeroed. */
struct account {
    /* The caller sets these. */
    struct process_reading reading;
    struct account *parent; /* or NULL */
    long long file_growth;  /* of its files in tmpfs; the update takes off what was written */
    long long exit_peak;    /* from the kernel's exit accounting, which covers the children that it waited for */
    long long surveyed[OBJECT_CLASSES]; /* what it had mapped when its objects were last looked at */
    long long aliased[OBJECT_CLASSES];  /* what it maps more than once, which its sizes count each time */
    struct process_sharing sharing;     /* for take_sharing */
    unsigned surveys_in_vain;           /* that found it writing, but to no file in tmpfs */
    bool is_forked;                     /* it was found before any exec */
    bool has_new_image;                 /* it has called exec since the last update */
    bool has_ended;
    bool is_freed;         /* and the kernel is done with its memory */
    bool writes_to_memory; /* it has had a file in tmpfs open for writing */
    bool leaves_files;     /* in tmpfs, that it has filled through a mapping */
    bool owns_exit_peak;   /* that was its own, since the last tick; the update may find so too */
    bool is_survey_refused;
    bool maps_unsurveyed; /* its address space has changed since the last survey */
    bool is_sharing_refused;

    /* What each tick gives. */
    long long share;
    long long anonymous_share;

    /* The rest is the policy's. */
    struct process_reading counted;
    long long discount;   /* of its private memory, what other processes are credited with */
    long long shareable;  /* the most that it may still share since a fork */
    long long unshared;   /* what a look has just taken off that */
    long long lent;       /* the most that it is credited with and that others would keep */
    long long newly_lent; /* to children found in this update, which may be of its new image */
    long long copies;     /* the most that it may have copied since */
    long long drift;      /* by how much the kernel's counters may be off */
    long long lazy;       /* freed with MADV_FREE */
    long long spare_faults;
    long long known_child_faults; /* of children that were counted themselves, and that it may yet wait for */
    struct process_traffic known_child_traffic;
    long long unexplained_writes; /* its part of the job's */
    long long dismissed_writes;   /* the last that were taken to have gone to a pipe */
    unsigned quiet_ticks;
    bool is_open;
    bool is_closed;
    bool had_unseen_fork; /* since the last update */
    bool is_reading;      /* its last faults mostly mapped files */
    bool drops_pages;     /* of shared memory that it still maps */

    /* Since the last tick. */
    bool has_risen;   /* its high-water mark, to above its present size */
    bool has_written; /* much */
    long long low_credit;
    long long high_discount;
    long long share_before;
    long long shared_before;
    long long highest;
    long long highest_before;
    long long risen_file_bytes; /* what of its rise was mapped files */
};

/* Counters that cover the job and perhaps more: its cgroup's, or the node's. Any may be PAPIMEM_UNKNOWN. */
struct wider_reading {
    struct node_counters node;
    struct cgroup_counters counters; /* the node's, if there is no cgroup */
    unsigned epoch;                  /* changes with the cgroup, and when others in it have been at work */
    bool is_own;                     /* since the epoch began, only the job has moved them */
    bool knows_others;
    long long most_of_others; /* anonymous memory, when the epoch began */
};

/* The objects of one class that are tied to the job. */
struct object_reading {
    long long measured; /* in objects whose size the kernel tells */
    long long seen;     /* of the others, the pages that were seen mapped */
    long long extent;   /* and how much of those is mapped at all */
    long long untied;   /* in objects that may be the job's */
    long long written;  /* the part of that which it does not hold, but may have written */
};

/* What the job holds in one class. */
struct class_account {
    long long held;
    long long at_most;
    long long measured;
    long long extent;
    long long unmapped; /* since its survey, by processes that had it mapped then */
    long long hidden;   /* the most that may have been touched and unmapped unseen */
    long long dropped;  /* from mappings that remain; it may have been freed too */
    long long inferred;
};

/* The whole job on one node. It starts zeroed but for the rules. */
struct accounts {
    struct memory_rules rules;
    struct account **accounts; /* the caller's; parents come before their children */
    size_t count;
    struct wider_reading wider;
    struct object_reading objects[OBJECT_CLASSES];
    bool has_hidden_processes;
    bool has_just_looked; /* at the sharing, since the last update */
    bool others_share;    /* shared memory has moved that was not the job's */

    /* As of the last update. */
    long long kinds[MEMORY_KINDS];
    long long held;
    long long needed;
    long long credited; /* the private memory of all processes, as far as it is proven */
    long long summed_anonymous;
    long long unproven;    /* what more they may hold: copies, and pages that others have left to them */
    long long unaccounted; /* what more a cgroup of the job's own shows */
    long long lazy;
    struct class_account classes[OBJECT_CLASSES];

    /* The highest so far. */
    long long peak;
    long long peak_needed;
    long long at_most;

    /* For wishes.c. */
    bool is_moving;               /* some process has faulted since the last tick */
    long long turnover;           /* between the last two ticks: what may have come and gone unseen, or was unmapped */
    long long wider_movement;     /* of anonymous memory, that the processes do not explain */
    long long shared_movement;    /* likewise of shared memory, since the last survey */
    long long lazy_movement;      /* on the node, since the last reading of sharing */
    long long unexplained_writes; /* that may have gone to files in tmpfs; the caller takes off what it finds */
    long long all_writes;         /* explained or not */
    bool has_new_writes;          /* since the caller cleared it */
    bool others_move;             /* a look has shown that the wider counter's movement was not the job's */
    bool frees_lazily;
    bool sharing_is_hidden; /* the last reading of it was refused for some */

    /* The rest is the policy's. */
    bool has_begun;
    bool has_dying_processes; /* whose memory the kernel is still freeing */
    struct wider_reading wider_before;
    long long bequeathed; /* shared pages that ended or shrunken processes may have left to others */
    long long others_anonymous, others_shared, others_kernel, others_usage, unproven_at_epoch, shared_at_survey;
    long long highest_of_ended; /* the most that an ended process or image can have held */
    long long largest_files;
    long long highest_with_aliases; /* the most that the kernel may have accounted for a process that has them */
    long long highest_unseen;       /* and what children that were never sampled can have faulted */
    struct interval {
        /* At the last tick. */
        long long bound_before, shared_before, unproven_before, told_before, lazy_before, peak_before, droppable_before;
        long long in_objects[OBJECT_CLASSES];
        /* Since then: what was seen to come and to go, what may have come and gone unseen, and traffic with disks. */
        long long rise, found, fall, retired, hidden, copied, cached;
        long long handed_on; /* of what was retired, what others may still hold */
        long long lost_discounts;
        long long lost_files;
        long long dropped; /* of shared memory, by processes that live on */
    } interval;
    /* Copies and files' pages stay until they are seen to go, so a look can show that there never were as many as the
     * range allowed. Until then, the bound for that time is left open. */
    struct open_bound {
        long long highest;
        long long without_doubt; /* the highest without files and unproven pages */
        long long found, lost;   /* unproven pages that looks have found, and that have gone unproven */
        long long lost_files;
        bool was_looked_at;
    } open;
    long long copyable;       /* unproven, as the processes alone tell it */
    long long lost_discounts; /* in this update; unproven pages may have gone with them */
    /* Of the node's since the last update, those that no image which has gone is supposed to have taken. */
    long long spare_huge_faults, spare_huge_frees;
};

/* What a tick gives, beside each account's share. */
struct tick_figures {
    long long needed;  /* the highest since the last tick */
    long long at_most; /* for the whole run so far */
    /* What the job is proven to have held between the ticks, if that is more than at either; else 0. */
    long long brief;
    struct account *riser; /* who raised it so, or NULL if only the cgroup knows */
    long long riser_share;
};

/* Takes in the present readings, of the accounts and of the job. It may be called several times in a tick. */
void update_accounts(struct accounts *job);

/* Set the sharing of every account that needs it, then take it in, read all anew and update. */
bool needs_sharing(const struct accounts *job, const struct account *account);
void take_sharing(struct accounts *job);

/* The objects have been looked at, and `surveyed` set. If that covered every process, `is_whole`. */
void end_survey(struct accounts *job, bool is_whole);

/* Ends the tick. Accounts that have ended are then to be removed. `is_last` settles the bound for good. */
struct tick_figures conclude_tick(struct accounts *job, bool is_last);

/* Differences below it do not matter. */
long long tolerance(const struct accounts *job);
/* The most that the job holds now. */
long long present_bound(const struct accounts *job);

static inline long long aliased_size(const struct account *account)
{
    return account->aliased[OBJECT_SHARED] + account->aliased[OBJECT_FILE];
}

/* Its high-water mark then proves nothing of the node. Libraries overlap themselves by a few pages. */
static inline bool has_aliases(const struct account *account)
{
    return aliased_size(account) > account->highest / 20 + (1 << 20);
}

static inline long long resident_size(const struct process_sizes *sizes)
{
    return sizes->anonymous + sizes->mapped[OBJECT_SHARED] + sizes->mapped[OBJECT_FILE];
}

#endif
