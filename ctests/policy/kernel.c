#include "ctests/policy/kernel.h"

#include <string.h>

#include "common/bounds.h"

static long long mapped_of_window(const struct simulated_process *process)
{
    long long bytes = 0;

    for (int i = 0; i < WINDOW_BLOCKS; i++)
        bytes += process->in_window[i] ? BLOCK : 0;
    return bytes;
}

static void raise_marks(struct simulated_kernel *kernel, struct simulated_process *process)
{
    process->high_water_mark =
        greater(process->high_water_mark, (long long)process->block_count * BLOCK + mapped_of_window(process));
    kernel->peak = greater(kernel->peak, kernel->anonymous + kernel->shared);
}

static int fault_in_block(struct simulated_kernel *kernel, struct simulated_process *process)
{
    int block = 0;

    while (kernel->references[block] > 0)
        block++;
    kernel->references[block] = 1;
    kernel->anonymous += BLOCK;
    process->faults += BLOCK / PAGE;
    return block;
}

void boot(struct simulated_kernel *kernel)
{
    memset(kernel, 0, sizeof *kernel);
    kernel->processes[0] = (struct simulated_process){ALIVE, -1, .maps_window = true};
    kernel->process_count = 1;
}

void grow(struct simulated_kernel *kernel, int pid, int blocks)
{
    struct simulated_process *process = &kernel->processes[pid];

    for (; blocks > 0 && process->block_count < MOST_BLOCKS; blocks--)
        process->blocks[process->block_count++] = fault_in_block(kernel, process);
    raise_marks(kernel, process);
}

void shrink(struct simulated_kernel *kernel, int pid, int blocks)
{
    struct simulated_process *process = &kernel->processes[pid];

    for (; blocks > 0 && process->block_count > 0; blocks--)
        kernel->anonymous -= --kernel->references[process->blocks[--process->block_count]] == 0 ? BLOCK : 0;
}

void rewrite(struct simulated_kernel *kernel, int pid, int first, int blocks)
{
    struct simulated_process *process = &kernel->processes[pid];

    for (int i = first; i < first + blocks && i < process->block_count; i++) {
        if (kernel->references[process->blocks[i]] == 1)
            continue;
        kernel->references[process->blocks[i]]--;
        process->blocks[i] = fault_in_block(kernel, process);
    }
    raise_marks(kernel, process);
}

void touch_window(struct simulated_kernel *kernel, int pid, int first, int blocks)
{
    struct simulated_process *process = &kernel->processes[pid];

    for (int i = first; i < first + blocks && i < WINDOW_BLOCKS && process->maps_window; i++) {
        process->faults += process->in_window[i] ? 0 : BLOCK / PAGE;
        kernel->shared += kernel->window[i] ? 0 : BLOCK;
        process->in_window[i] = kernel->window[i] = true;
    }
    raise_marks(kernel, process);
}

int fork_process(struct simulated_kernel *kernel, int pid)
{
    const struct simulated_process *parent = &kernel->processes[pid];
    struct simulated_process *child = &kernel->processes[kernel->process_count];

    if (kernel->process_count == MOST_PROCESSES)
        return -1;
    *child = (struct simulated_process){ALIVE, pid, true, .block_count = parent->block_count,
                                        .maps_window = parent->maps_window};
    /* No child gets by without writing to its stack. */
    child->faults = 1;
    for (int i = 0; i < parent->block_count; i++)
        kernel->references[child->blocks[i] = parent->blocks[i]]++;
    raise_marks(kernel, child);
    return kernel->process_count++;
}

void exec_process(struct simulated_kernel *kernel, int pid)
{
    struct simulated_process *process = &kernel->processes[pid];

    shrink(kernel, pid, MOST_BLOCKS);
    memset(process->in_window, 0, sizeof process->in_window);
    process->maps_window = process->is_forked = false;
    process->high_water_mark = 0;
    process->image++;
}

void end_process(struct simulated_kernel *kernel, int pid)
{
    struct simulated_process *process = &kernel->processes[pid];

    for (int i = 0; i < kernel->process_count; i++) {
        if (kernel->processes[i].state == ALIVE && kernel->processes[i].parent == pid)
            return;
    }
    exec_process(kernel, pid);
    process->state = REAPED;
    kernel->processes[process->parent].child_faults += process->faults + process->child_faults;
}

struct process_reading read_process(const struct simulated_kernel *kernel, int pid)
{
    const struct simulated_process *process = &kernel->processes[pid];
    struct process_sizes sizes = {1, (long long)process->block_count * BLOCK,
                                  .high_water_mark = process->high_water_mark};

    sizes.mapped[OBJECT_SHARED] = mapped_of_window(process);
    return (struct process_reading){sizes, process->faults, process->child_faults};
}

struct process_sharing read_exactly(const struct simulated_kernel *kernel, int pid)
{
    const struct simulated_process *process = &kernel->processes[pid];
    struct process_sharing sharing = {(long long)process->block_count * BLOCK};

    for (int i = 0; i < process->block_count; i++)
        sharing.proportional += BLOCK / kernel->references[process->blocks[i]];
    return sharing;
}
