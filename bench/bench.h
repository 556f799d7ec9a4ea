/* Timing against a peer in the same run. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <stdbool.h>
#include <stddef.h>

/* Does the work once. Returns the seconds that count, or WHOLE_CALL to be timed from outside. */
typedef double (*work_t)(void);
#define WHOLE_CALL (-1.0)

double now(void);

/* Times the two in turns, so that both meet the same noise, and prints a row with the medians. */
void compare(const char *work, work_t ours, const char *peer_name, work_t peer);
void print_row(const char *work, double our_seconds, const char *peer_name, double peer_seconds);

/* A function of the machine's stock PAPI, loaded so that it never calls ours. */
void *stock_symbol(const char *name);
#define STOCK(function) ((__typeof__(&(function)))stock_symbol(#function))
void init_stock(void);

/* Runs a command to its end with stdout discarded. A first word that begins with "./" is below the build folder. */
double run_command(const char *const *words);
/* The same for a command that prints the seconds that count. */
double run_timing_command(const char *const *words);

const char *own_pid(void);

/* Adds that many mappings of `size` bytes each, with no gap between them. */
char *add_mappings(size_t count, size_t size);

/* Ends the benchmark, as the time of work that failed means nothing. */
#define require(condition) ((condition) ? (void)0 : fail_at(#condition, __FILE__, __LINE__))
_Noreturn void fail_at(const char *condition, const char *file, int line);

#endif
