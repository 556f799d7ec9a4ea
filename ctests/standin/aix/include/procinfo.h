/* Stands in for AIX's procinfo.h. The fields have their real names and types; the rest is padding, to about the
 * real size. No offset is claimed. */
#ifndef STANDIN_PROCINFO_H
#define STANDIN_PROCINFO_H

#include <sys/types.h>

#define SZOMB 5

struct procentry64 {
    pid_t pi_pid;
    unsigned pi_state;
    long long pi_majflt;
    long long pi_minflt;
    long long pi_size;
    struct {
        long long ru_maxrss;
    } pi_ru;
    unsigned long long pi_drss;
    unsigned long long pi_trss;
    unsigned long long pi_dvm;
    unsigned long long pi_tsize;
    char others[4944];
};

int getargs(void *entry, int entry_size, char *arguments, int size);
int getprocs64(void *entries, int entry_size, void *files, int files_size, pid_t *cursor, int count);

#endif
