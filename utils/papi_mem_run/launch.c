#include "utils/papi_mem_run/launch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/hash.h"
#include "common/launcher.h"
#include "utils/papi_mem_run/procfs.h"

enum { MOST_WRAPPERS = 8 };

static bool mix(uint64_t *hash, const char *text)
{
    if (text)
        *hash = pmm_hash_text(pmm_hash_text(*hash, text, SIZE_MAX), "/", 1);
    return text;
}

/* MPICH puts no job id in the environment, but its proxy on every node is told the one port of mpirun. */
static void mix_hydra_port(uint64_t *hash)
{
    struct identity identity = {.parent = getppid()};
    bool found = false;

    for (int depth = 0; !found && depth < MOST_WRAPPERS && identity.parent > 1; depth++) {
        struct strings arguments = read_strings(identity.parent, "cmdline");

        for (const char *word = NULL; !found && (word = next_string(&arguments, word));)
            found = strcmp(word, "--control-port") == 0 && mix(hash, next_string(&arguments, word));
        free(arguments.text);
        if (!read_identity(identity.parent, &identity))
            return;
    }
}

static uint64_t hash_launch(long size)
{
    uint64_t hash = HASH_START + (uint64_t)size;

    mix(&hash, getenv("SLURM_JOB_ID"));
    if (mix(&hash, getenv("PMIX_NAMESPACE")) || mix(&hash, getenv("OMPI_MCA_ess_base_jobid")) ||
        mix(&hash, getenv("PMI_JOBID")))
        return hash;
    /* Under mpirun the step is that of its daemons, which the ranks on its own node may lack. */
    if (getenv("PMI_RANK"))
        mix_hydra_port(&hash);
    else if (!getenv("OMPI_COMM_WORLD_RANK"))
        mix(&hash, getenv("SLURM_STEP_ID"));
    return hash;
}

struct launch identify_launch(void)
{
    struct launch launch = {.rank = pmm_launcher_rank(pmm_own_environment, NULL),
                            .size = pmm_launcher_size(pmm_own_environment, NULL)};

    if (launch.rank >= 0) {
        uint64_t hash = hash_launch(launch.size);
        snprintf(launch.name, sizeof launch.name, "job%08x", (unsigned)(hash ^ (hash >> 32)));
    } else {
        struct tm date;
        strftime(launch.name, sizeof launch.name, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &date));
    }
    return launch;
}
