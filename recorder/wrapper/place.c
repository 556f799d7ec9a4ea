#include "recorder/wrapper/place.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/folder.h"
#include "common/hash.h"
#include "common/text.h"
#include "recorder/sampler/facts.h"
#include "substrate/job.h"

enum { MOST_WRAPPERS = 8, NAME_SIZE = 72 };

static bool mix(uint64_t *hash, const char *text)
{
    if (text)
        *hash = pmm_hash_text(pmm_hash_text(*hash, text, SIZE_MAX), "/", 1);
    return text;
}

/* MPICH puts no job id in the environment, but its proxy on every node is told the one port of mpirun. */
static bool mix_hydra_port(uint64_t *hash)
{
    struct process_state state = {.parent = getppid()};
    bool found = false;

    for (int depth = 0; !found && depth < MOST_WRAPPERS && state.parent > 1; depth++) {
        struct process_strings arguments = pmm_read_arguments(state.parent);
        struct process_watch watch = pmm_watch_process(state.parent, false);

        for (const char *word = NULL; !found && (word = pmm_next_string(&arguments, word));)
            found = strcmp(word, "--control-port") == 0 && mix(hash, pmm_next_string(&arguments, word));
        free(arguments.text);
        if (pmm_read_state(&watch, &state) != PAPI_OK)
            break;
    }
    return found;
}

/* Under any launcher but srun, the step is that of its daemons, which the ranks on its own node may lack.
 * Returns whether the step, if there is one, is all that tells this launch from others. */
static bool hash_launch(uint64_t *hash, long *step)
{
    static const char *const of_other_launchers[] = {"OMPI_MCA_ess_base_jobid",
                                                     "OMPI_COMM_WORLD_SIZE",
                                                     "I_MPI_HYDRA_UUID",
                                                     "PALS_APID",
                                                     "ALPS_APP_ID",
                                                     "FLUX_JOB_ID"};
    static const char *const of_any[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID",
                                         "LSB_JOBINDEX", "PMI_JOBID", "PMI_SIZE"};
    const char *namespace = getenv("PMIX_NAMESPACE");
    bool is_other = namespace && strncmp(namespace, "slurm.", 6) != 0 && mix(hash, namespace);

    for (size_t i = 0; i < sizeof of_other_launchers / sizeof *of_other_launchers; i++)
        is_other |= mix(hash, getenv(of_other_launchers[i]));
    for (size_t i = 0; i < sizeof of_any / sizeof *of_any; i++)
        mix(hash, getenv(of_any[i]));
    if (getenv("PMI_RANK"))
        is_other |= mix_hydra_port(hash) || getenv("MPI_LOCALNRANKS");
    *step = is_other ? -1 : *step;
    return *step >= 0;
}

/* "slurm-4711.0", "pbs-815.server-5f3a91c2", "job5f3a91c2", or else the date and time. */
static void name_launch(char name[NAME_SIZE], long rank, environment_t lookup, const void *environment)
{
    struct batch_job job = find_batch_job(lookup, environment);
    long step = job.scheduler ? pmm_slurm_step(lookup, environment) : -1;
    uint64_t hash = HASH_START;
    bool needs_hash = rank >= 0 && !hash_launch(&hash, &step);
    char of_step[24] = "";
    char of_launch[16] = "";
    struct tm date;

    if (step >= 0)
        snprintf(of_step, sizeof of_step, ".%ld", step);
    if (needs_hash)
        snprintf(of_launch, sizeof of_launch, "-%08x", (unsigned)(hash ^ (hash >> 32)));
    if (job.scheduler)
        snprintf(name, NAME_SIZE, "%.5s-%.24s%s%s", job.scheduler, job.id, of_step, of_launch);
    else if (needs_hash)
        snprintf(name, NAME_SIZE, "job%s", of_launch + 1);
    else
        strftime(name, NAME_SIZE, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &date));
    for (; *name; name++)
        *name = isalnum((unsigned char)*name) || *name == '.' || *name == '-' ? *name : (char)'_';
}

void path_of_rank(const struct recording_place *place, long rank, char path[RECORDING_PATH_SIZE])
{
    char of_rank[32] = "";

    if (rank >= 0)
        snprintf(of_rank, sizeof of_rank, ".rank%ld", rank);
    snprintf(path, RECORDING_PATH_SIZE, "%s/%s%s" RECORDING_SUFFIX, place->folder, place->run, of_rank);
}

/* A rank that finds its file taken belongs to a later launch, so every rank of that launch moves on alike. */
int create_recording(struct recording_place *place, const char *folder, long rank, environment_t lookup,
                     const void *environment)
{
    char name[NAME_SIZE];
    char path[RECORDING_PATH_SIZE];
    int descriptor = -1;

    name_launch(name, rank, lookup, environment);
    place->rank = rank;
    errno = EEXIST;
    for (int attempt = 1; descriptor < 0 && errno == EEXIST; attempt++) {
        char run[sizeof place->run];

        snprintf(run, sizeof run, "%s-%d", name, attempt);
        memcpy(place->run, run, sizeof run);
        if (!folder)
            snprintf(place->folder, sizeof place->folder, "papi_mem.%s", run);
        else if (!pmm_copy_text(place->folder, sizeof place->folder, folder))
            return errno = ENAMETOOLONG, -1;
        path_of_rank(place, rank, path);
        memcpy(place->path, path, sizeof path);
        place->folder_is_new = access(place->folder, F_OK) != 0;
        if (!pmm_make_folders(place->folder, S_IRWXU))
            return -1;
        descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
    }
    return descriptor;
}

void discard_recording(const struct recording_place *place)
{
    unlink(place->path);
    if (place->folder_is_new)
        rmdir(place->folder);
}
