/* Unwinding takes microseconds, and a program allocates from the same few stacks again and again. So each stack is
 * remembered with the places of its return addresses: while those hold the same, it is the same stack. */
#include "recorder/stacks/stacks.h"

#include <unwind.h>

#include "recorder/stacks/objects.h"
#include "recorder/stacks/process.h"

enum { MOST_FRAMES = 128, TRACE_BITS = 8, TRACES = 1 << TRACE_BITS };

/* They are also the unwinder's buffers, which keeps those off the program's stacks. */
static struct trace {
    uintptr_t stack_pointer; /* of the call; 0 if the trace cannot be checked */
    uint32_t stack;
    uint32_t unloadings;
    uint32_t count;
    uintptr_t addresses[MOST_FRAMES];
    uint32_t places[MOST_FRAMES]; /* above stack_pointer */
} * traces;

static struct {
    _Alignas(64) atomic_bool value;
} taken[TRACES];

bool prepare_stacks(void)
{
    traces = reserve_memory(TRACES * sizeof *traces);
    return traces && prepare_frames();
}

void inherit_stacks(void)
{
    for (size_t i = 0; i < TRACES; i++) {
        if (taken[i].value) {
            traces[i].stack_pointer = 0;
            taken[i].value = false;
        }
    }
}

struct unwinding {
    struct call call;
    struct trace *trace;
    uintptr_t callee_stack_pointer;
    unsigned skipped;
};

/* Where compilers save the return address into a frame, or 0. It is checked before it is relied on. */
static uintptr_t place_of_return_address(uintptr_t stack_pointer, uintptr_t callee_stack_pointer)
{
    (void)stack_pointer, (void)callee_stack_pointer;
#if defined __x86_64__ || defined __i386__
    return stack_pointer - sizeof(uintptr_t);
#elif defined __aarch64__
    return callee_stack_pointer + sizeof(uintptr_t);
#elif defined __powerpc64__
    return stack_pointer + 2 * sizeof(uintptr_t);
#else
    return 0;
#endif
}

static _Unwind_Reason_Code take_frame(struct _Unwind_Context *context, void *argument)
{
    enum { MOST_FRAMES_OF_OURS = 16 };
    struct unwinding *unwinding = argument;
    struct trace *trace = unwinding->trace;
    int was_interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &was_interrupted);
    uintptr_t stack_pointer = _Unwind_GetCFA(context);
    uintptr_t place = place_of_return_address(stack_pointer, unwinding->callee_stack_pointer);

    if (!unwinding->callee_stack_pointer) {
        /* The low bit tells Thumb code. */
        if ((address | 1) == (unwinding->call.return_address | 1))
            unwinding->callee_stack_pointer = stack_pointer;
        return ++unwinding->skipped < MOST_FRAMES_OF_OURS ? _URC_NO_REASON : _URC_END_OF_STACK;
    }
    if (!address)
        return _URC_END_OF_STACK;
    if (was_interrupted || place < trace->stack_pointer || place - trace->stack_pointer > UINT32_MAX ||
        (trace->stack_pointer && *(const uintptr_t *)place != address))
        trace->stack_pointer = 0;
    unwinding->callee_stack_pointer = stack_pointer;
    trace->places[trace->count] = (uint32_t)(place - trace->stack_pointer);
    trace->addresses[trace->count++] = address + (was_interrupted != 0);
    return trace->count < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* In order, so that each frame that matches vouches for the place of the next. */
static bool is_current(const struct trace *trace, struct call call)
{
    if (trace->stack_pointer != call.stack_pointer || trace->addresses[0] != call.return_address ||
        trace->unloadings != unloadings_so_far())
        return false;
    for (uint32_t i = 1; i < trace->count; i++) {
        if (*(const uintptr_t *)(call.stack_pointer + trace->places[i]) != trace->addresses[i])
            return false;
    }
    return true;
}

static void unwind(struct trace *trace, struct call call)
{
    trace->stack_pointer = call.stack_pointer;
    trace->unloadings = unloadings_so_far();
    trace->addresses[0] = call.return_address;
    trace->count = 1;
    _Unwind_Backtrace(take_frame, &(struct unwinding){.call = call, .trace = trace});
    trace->stack = number_stack(trace->addresses, trace->count);
}

uint32_t stack_of(struct call call)
{
    /* Callers of one wrapper often look alike from here, so a call has a few traces, replaced in turn. */
    enum { WAYS = 4 };
    static _Thread_local __attribute__((tls_model("initial-exec"))) uint8_t turn;
    size_t first = (size_t)((call.return_address + call.stack_pointer * 0x10001ULL) * 0x9e3779b97f4a7c15 >> 40);

    for (size_t attempt = 0; attempt < WAYS + TRACES; attempt++) {
        size_t number = (first + (attempt <= WAYS ? (attempt + turn) % WAYS : attempt)) % TRACES;
        struct trace *trace = &traces[number];

        if (atomic_exchange_explicit(&taken[number].value, true, memory_order_acquire))
            continue;
        bool found = is_current(trace, call);
        if (!found && (attempt >= WAYS || trace->count == 0)) {
            unwind(trace, call);
            turn = (uint8_t)(turn + (attempt >= WAYS));
            found = true;
        }
        uint32_t stack = trace->stack;
        atomic_store_explicit(&taken[number].value, false, memory_order_release);
        if (found)
            return stack;
    }
    return number_stack(&call.return_address, 1);
}
