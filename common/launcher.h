/* What MPI launchers and batch systems tell a process through its environment. */
#ifndef COMMON_LAUNCHER_H
#define COMMON_LAUNCHER_H

#include <stdbool.h>

/* A variable's value, or NULL. */
typedef const char *(*environment_t)(const char *name, const void *context);
const char *pmm_own_environment(const char *name, const void *context);

/* These give -1 where nothing tells. The last is the first of a list of variables that holds a number. */
long pmm_launcher_rank(environment_t lookup, const void *context);
long pmm_launcher_size(environment_t lookup, const void *context);
long pmm_first_number(const char *const *names, environment_t lookup, const void *context);

/* The number of the Slurm step that started the process. A batch script and salloc's shell are in none: -1. */
long pmm_slurm_step(environment_t lookup, const void *context);

/* Whether a command line is that of mpirun, srun, one of their daemons, or the like. */
bool pmm_is_launcher(const char *command);

#endif
