#include "recorder/sampler/facts.h"

#include <stdio.h>
#include <stdlib.h>

#include "substrate/job.h"

#define NUMBER(...) pmm_first_number((const char *[]){__VA_ARGS__, NULL}, lookup, environment)

void read_command(pid_t pid, char *command, size_t size)
{
    struct process_strings arguments = pmm_read_arguments(pid);
    size_t length = arguments.size < size ? arguments.size : size - 1;

    while (length > 0 && !arguments.text[length - 1])
        length--;
    for (size_t i = 0; i < length; i++)
        command[i] = (char)(arguments.text[i] ? arguments.text[i] : ' ');
    command[length] = '\0';
    free(arguments.text);
}

/* A Flux instance may run inside another scheduler's job, and is then the nearer one. */
struct batch_job find_batch_job(environment_t lookup, const void *environment)
{
    static const struct batch_job variables[] = {{"flux", "FLUX_JOB_ID", "FLUX_JOB_NAME"},
                                                 {"slurm", "SLURM_JOB_ID", "SLURM_JOB_NAME"},
                                                 {"pbs", "PBS_JOBID", "PBS_JOBNAME"},
                                                 {"lsf", "LSB_JOBID", "LSB_JOBNAME"}};

    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *id = lookup(variables[i].id, environment);

        if (id && *id)
            return (struct batch_job){variables[i].scheduler, id, lookup(variables[i].name, environment)};
    }
    return (struct batch_job){0};
}

/* Slurm counts in MiB, and 0 asks for the whole node. */
long long requested_memory(environment_t lookup, const void *environment)
{
    long long per_node = NUMBER("SLURM_MEM_PER_NODE");
    long long per_cpu = NUMBER("SLURM_MEM_PER_CPU");
    long long cpus = NUMBER("SLURM_CPUS_ON_NODE");
    long long mebibytes = per_node > 0 ? per_node : per_cpu > 0 && cpus > 0 ? per_cpu * cpus : 0;

    return mebibytes > 0 && mebibytes < RECORD_NUMBER_LIMIT >> 20 ? mebibytes << 20 : RECORD_NONE;
}

void write_fact(enum recorded_fact fact, const char *text, record_writer_t write, void *context)
{
    char line[RECORD_TEXT_SIZE];

    if (text && snprintf(line, sizeof line, "%s=%s", pmm_recorded_facts[fact], text) > 0)
        write(&(struct record){RECORD_FACT, .text = line}, context);
}

void write_number_fact(enum recorded_fact fact, long long number, record_writer_t write, void *context)
{
    char text[24];

    snprintf(text, sizeof text, "%lld", number);
    write_fact(fact, number < 0 ? NULL : text, write, context);
}

void describe_job(environment_t lookup, const void *environment, bool with_ranks, record_writer_t write, void *context)
{
    struct batch_job job = find_batch_job(lookup, environment);
    long long requested = requested_memory(lookup, environment);
    bool is_task = with_ranks && pmm_launcher_rank(lookup, environment) >= 0;

    write_number_fact(FACT_RANKS, is_task ? pmm_launcher_size(lookup, environment) : -1, write, context);
    write_fact(FACT_SCHEDULER, job.scheduler, write, context);
    write_fact(FACT_JOB, job.id, write, context);
    write_fact(FACT_JOB_NAME, job.name, write, context);
    write_number_fact(FACT_STEP, pmm_slurm_step(lookup, environment), write, context);
    write_number_fact(FACT_CPUS, job.scheduler ? NUMBER("SLURM_CPUS_ON_NODE", "NCPUS") : -1, write, context);
    write_number_fact(FACT_REQUESTED, requested, write, context);
    write_fact(FACT_REQUESTED_PER,
               requested < 0                      ? NULL
               : NUMBER("SLURM_MEM_PER_NODE") > 0 ? "node"
                                                  : "cpu",
               write, context);
}
