#include "common/launcher.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

const char *pmm_own_environment(const char *name, const void *context)
{
    (void)context;
    return getenv(name);
}

long pmm_first_number(const char *const *names, environment_t lookup, const void *context)
{
    for (; *names; names++) {
        const char *text = lookup(*names, context);
        char *end;

        if (!text)
            continue;
        long number = strtol(text, &end, 10);
        if (end > text && !*end && number >= 0 && number < INT_MAX)
            return number;
    }
    return -1;
}

/* Slurm numbers its special steps from 2^32 downwards. */
long pmm_slurm_step(environment_t lookup, const void *context)
{
    return pmm_first_number((const char *[]){"SLURM_STEP_ID", "SLURM_STEPID", NULL}, lookup, context);
}

/* Slurm's comes last: under mpirun in a batch job, it is that of the script or of the launcher's daemon. */
long pmm_launcher_rank(environment_t lookup, const void *context)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK",    "PMIX_RANK", "PALS_RANKID",
                                        "FLUX_TASK_RANK",       "ALPS_APP_PE", NULL};
    long rank = pmm_first_number(names, lookup, context);

    if (rank >= 0)
        return rank;
    rank = pmm_first_number((const char *[]){"SLURM_PROCID", NULL}, lookup, context);
    bool is_script = rank == 0 && lookup("SLURM_JOB_ID", context) && pmm_slurm_step(lookup, context) < 0;
    return is_script ? -1 : rank;
}

/* Slurm's counts are those of the allocation, which another launcher need not fill. */
long pmm_launcher_size(environment_t lookup, const void *context)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "FLUX_JOB_SIZE", NULL};
    static const char *const slurm[] = {"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS", NULL};
    long size = pmm_first_number(names, lookup, context);
    long task = pmm_first_number((const char *[]){"SLURM_PROCID", NULL}, lookup, context);
    bool is_slurms = task >= 0 && task == pmm_launcher_rank(lookup, context) && !lookup("PALS_RANKID", context) &&
                     !lookup("FLUX_TASK_RANK", context);

    return size < 0 && is_slurms ? pmm_first_number(slurm, lookup, context) : size;
}

bool pmm_is_launcher(const char *command)
{
    static const char *const names[] = {
        "mpirun",    "mpiexec",         "srun",       "salloc",  "aprun",   "jsrun",    "lrun",
        "ibrun",     "orted",           "orterun",    "prted",   "prterun", "oshrun",   "palsd",
        "pmi_proxy", "hydra_pmi_proxy", "mpirun_rsh", "blaunch", "pbsdsh",  "mpispawn", "hydra_bstrap_proxy"};
    const char *name = command + strcspn(command, " ");

    while (name > command && name[-1] != '/')
        name--;
    /* Distributions add endings, as in mpirun.mpich and mpiexec.hydra. */
    size_t length = strcspn(name, ". ");
    bool is_script = strncmp(name + length, ".sh", 3) == 0 || strncmp(name + length, ".py", 3) == 0;
    for (size_t i = 0; i < sizeof names / sizeof *names && !is_script; i++) {
        if (strlen(names[i]) == length && strncmp(name, names[i], length) == 0)
            return true;
    }
    return false;
}
