/* Complaints, and figures and text as people read them. For programs alone: the libraries never print or exit. */
#ifndef COMMON_CLI_MESSAGES_H
#define COMMON_CLI_MESSAGES_H

#include <stdio.h>

/* Each utility defines it. */
extern const char cli_program[];

/* One line on stderr, after the program's name, with control characters escaped. */
void cli_complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void cli_die(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Passes on the result of an allocation, or exits with a complaint if that is NULL. */
void *cli_allocated(void *memory) __attribute__((returns_nonnull));

/* Writes outside text so that a terminal shows it and does not act on it. */
void cli_put_text(FILE *stream, const char *text);

/* "48 KiB", "1.25 MiB", or "unknown" for a negative size. Returned by value, for use in a printf call. */
struct size_text {
    char text[24];
};
struct size_text cli_size(long long bytes);

#endif
