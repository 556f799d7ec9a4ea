/* papi_mem_report on large runs, against a program that only splits the same files into words.
 * With the arguments FOLDER RANKS SAMPLES, it just writes such a run. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "bench/bench.h"
#include "bench/recorder.h"

#define MIB (1LL << 20)
#define DAY 86400000000LL

enum {
    RANKS_PER_NODE = 32,
    SHORT_INTERVAL = 20000,
    STEPS = 10,
    PHASES = 3,
    SAMPLES_PER_LIMIT = 25,
    BYTES_PER_SAMPLE = 50
};

static const long long LIMIT = 26624 * MIB;
static const long long SHARED = 50 * MIB; /* of each rank, counted in others */

/* Each step has the three phases, and the mesh is finest around one rank. Every sample differs from the last. */
static long long resident_at(long rank, long ranks, long sample, long phase_length)
{
    static const long long heights[PHASES] = {120 * MIB, 260 * MIB, 60 * MIB};
    long phase = sample / phase_length;
    long distance = labs(rank - ranks * 7 / 10);
    long long height = heights[phase % PHASES] * (STEPS + phase / PHASES) / STEPS;

    height += height * 4 / (4 + distance);
    return 100 * MIB + height * (sample % phase_length + phase_length) / (2 * phase_length) + sample % 7 * 4096;
}

static long long headroom_at(long first_rank, long ranks, long sample, long phase_length)
{
    long long headroom = LIMIT;

    for (long rank = first_rank; rank < first_rank + RANKS_PER_NODE && rank < ranks; rank++)
        headroom -= resident_at(rank, ranks, sample, phase_length) - SHARED;
    return headroom;
}

static void write_rank(FILE *file, long rank, long ranks, long samples, long long interval)
{
    long phase_length = samples / (STEPS * PHASES) + 1;

    fprintf(file,
            "papimem-recording 1\nrun bench\nhost 1800000000000000 0 %lld node%03ld\nprocess 0 %ld 1 %ld ./solver\n",
            interval, rank / RANKS_PER_NODE, 1000 + rank, rank);
    fputs("name 0 0 assemble\nname 0 1 factor\nname 0 2 solve\n", file);
    for (long sample = 0; sample < samples; sample++) {
        long long resident = resident_at(rank, ranks, sample, phase_length);
        long long time = sample * interval;
        long phase = sample / phase_length;

        fprintf(file, "time %lld\nsample 0 %lld %lld %ld\n", time, resident, resident - SHARED, phase % PHASES);
        if (sample % SAMPLES_PER_LIMIT == 0 && rank % RANKS_PER_NODE == 0)
            fprintf(file, "limit %lld %lld -\n", LIMIT, headroom_at(rank, ranks, sample, phase_length));
        if ((sample + 1) % phase_length == 0) {
            fprintf(file, "span 0 %ld %lld %lld\nregion 0 %ld %ld %lld %lld 1 -\n", phase % PHASES,
                    interval * phase * phase_length, time, phase % PHASES, phase / PHASES + 1,
                    interval * (phase / PHASES + 1) * phase_length, resident);
        }
    }
    fprintf(file, "exit 0 %lld 0 - -\nend\n", samples * interval);
}

static void write_run(const char *folder, long ranks, long samples, long long interval)
{
    for (long rank = 0; rank < ranks; rank++) {
        char path[PATH_MAX + 32];

        snprintf(path, sizeof path, "%s/bench.rank%ld.rec", folder, rank);
        FILE *file = fopen(path, "w");
        require(file);
        write_rank(file, rank, ranks, samples, interval);
        require(fclose(file) == 0);
    }
}

static void time_report(long ranks, long samples, bool lasts_a_day)
{
    const char *folder = scratch_folder();
    double all_samples = (double)ranks * (double)samples;
    struct statvfs disk;
    char title[80];

    snprintf(title, sizeof title, "%s: %ld ranks of %ld samples",
             lasts_a_day ? "the same of a day" : "report, page and trace", ranks, samples);
    require(statvfs(folder, &disk) == 0);
    if ((double)disk.f_bavail * (double)disk.f_frsize < 2 * BYTES_PER_SAMPLE * all_samples) {
        printf("%s: left out, as TMPDIR has too little room\n", title);
        return;
    }
    write_run(folder, ranks, samples, lasts_a_day ? DAY / samples : SHORT_INTERVAL);
    double began = now();
    struct rusage usage = run_without(STDOUT_FILENO, (const char *[]){utility("papi_mem_report"), folder, "--html",
                                                                      "/dev/null", "--trace", "/dev/null", NULL});
    double reported = now();
    run_command((const char *[]){"sh", "-c", "LC_ALL=C wc -w \"$0\"/*", folder, NULL});
    print_row(title, reported - began, "wc -w", now() - reported);
    printf("    in %ld MiB, with %.0f ns of CPU for each sample\n", usage.ru_maxrss / 1024,
           cpu_seconds(usage) * 1e9 / all_samples);
    run_command((const char *[]){"find", folder, "-type", "f", "-delete", NULL});
}

int main(int argc, char **argv)
{
    if (argc == 4) {
        write_run(argv[1], strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10), SHORT_INTERVAL);
        return 0;
    }
    time_report(100, 10000, false);
    time_report(1000, 1000, false);
    time_report(1000, 10000, false);
    time_report(10000, 1000, false);
    time_report(1000, 100000, true);
    time_report(10000, 10000, true);
    return 0;
}
