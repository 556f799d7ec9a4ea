#include "recorder/wrapper/descriptors.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "substrate/job.h"

void fill_closed_streams(void)
{
    int descriptor;

    while ((descriptor = open("/dev/null", O_RDWR | O_CLOEXEC)) >= 0 && descriptor <= STDERR_FILENO)
        continue;
    if (descriptor >= 0)
        close(descriptor);
}

static void silence(int first, int end)
{
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);

    for (int stream = first; stream < end && null >= 0; stream++)
        dup2(null, stream);
    if (null >= 0)
        close(null);
}

void close_all_but(const int *kept, size_t count, int first_stream_kept)
{
    DIR *folder = opendir("/proc/self/fd");

    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        bool is_kept = descriptor <= STDERR_FILENO || descriptor == dirfd(folder);

        for (size_t i = 0; i < count; i++)
            is_kept |= descriptor == kept[i];
        if (!is_kept)
            close(descriptor);
    }
    if (folder)
        closedir(folder);
    silence(STDIN_FILENO, first_stream_kept);
}

struct error_stream watch_error_stream(void)
{
    struct stat status;

    return (struct error_stream){
        fstat(STDERR_FILENO, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)), -1};
}

/* A process that is ending has closed everything, and its summary is about to be written. */
void check_error_stream(struct error_stream *stream, pid_t command)
{
    struct process_sizes sizes;

    if (!stream->is_watched || pmm_holds_same_file(command, STDERR_FILENO) ||
        pmm_read_sizes(command, &sizes) != PAPI_OK)
        return;
    *stream = (struct error_stream){false, open("/proc/self/fd/2", O_PATH | O_CLOEXEC)};
    silence(STDERR_FILENO, STDERR_FILENO + 1);
}

/* That fails, as it should, if the pipe has no reader left. */
void restore_error_stream(struct error_stream *stream)
{
    char path[32];

    if (stream->path < 0)
        return;
    snprintf(path, sizeof path, "/proc/self/fd/%d", stream->path);
    int descriptor = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor >= 0) {
        dup2(descriptor, STDERR_FILENO);
        close(descriptor);
    }
}
