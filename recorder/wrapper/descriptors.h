/* The recorder must not keep open what the job has closed: a reader would wait for ever, and a lock would stay held. */
#ifndef RECORDER_WRAPPER_DESCRIPTORS_H
#define RECORDER_WRAPPER_DESCRIPTORS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Comes first. It fills closed streams, so that none of our files lands on them; exec closes them again. */
void fill_closed_streams(void);

/* Closes all descriptors but those listed, and leads the standard streams below `first_stream_kept` to /dev/null. */
void close_all_but(const int *kept, size_t count, int first_stream_kept);

/* stderr is needed for the summary. If it is a pipe or a socket, it is given up when the command gives it up. */
struct error_stream {
    bool is_watched;
    int path; /* by which to open it again, or -1 */
};
struct error_stream watch_error_stream(void);
void check_error_stream(struct error_stream *stream, pid_t command);
void restore_error_stream(struct error_stream *stream);

#endif
