#include "components/memory/measure/kernels.h"

#include <stdint.h>

#include "substrate/cpu/cpuid.h"

/* Not zeros: some cores drop stores of zeros over zeros. */
#define FILLING 0x5a5a5a5aU

#define EIGHT_TIMES(ACCESS) \
    ACCESS(0);              \
    ACCESS(1);              \
    ACCESS(2);              \
    ACCESS(3);              \
    ACCESS(4);              \
    ACCESS(5);              \
    ACCESS(6);              \
    ACCESS(7)

#define LOAD(index)  (void)words[index]
#define STORE(index) words[index] = filling

/* Volatile, so that each access is one instruction that the compiler can neither drop nor merge. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and attributes. */
#define KERNEL(name, word_t, attributes, ACCESS)                                                      \
    attributes __attribute__((aligned(64))) static void name(char *start, size_t size, size_t passes) \
    {                                                                                                 \
        const word_t filling = (word_t){0} + FILLING;                                                 \
        const volatile word_t *end = (void *)(start + size);                                          \
        (void)filling;                                                                                \
        for (; passes > 0; passes--) {                                                                \
            for (volatile word_t *words = (void *)start; words < end; words += 8) {                   \
                EIGHT_TIMES(ACCESS);                                                                  \
            }                                                                                         \
        }                                                                                             \
    }

#define KERNELS(suffix, word_t, attributes)         \
    KERNEL(load_##suffix, word_t, attributes, LOAD) \
    KERNEL(store_##suffix, word_t, attributes, STORE)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef unsigned long __attribute__((may_alias)) plain_word_t;
KERNELS(plain, plain_word_t, )

#if defined(__x86_64__) || defined(__i386__)

typedef long long __attribute__((vector_size(16), may_alias)) sse2_word_t;
typedef long long __attribute__((vector_size(32), may_alias)) avx2_word_t;
typedef long long __attribute__((vector_size(64), may_alias)) avx512_word_t;

#define SSE2   __attribute__((target("sse2")))
#define AVX2   __attribute__((target("avx2")))
#define AVX512 __attribute__((target("avx512f")))

/* No fence follows: nothing reads what they store, and one for each slice would cost 4%. */
#define SSE2_BYPASS(index) __asm__ volatile("movntdq %1, %0" : "=m"(words[index]) : "x"(filling))
#define AVX_BYPASS(index)  __asm__ volatile("vmovntdq %1, %0" : "=m"(words[index]) : "x"(filling))

KERNELS(sse2, sse2_word_t, SSE2)
KERNELS(avx2, avx2_word_t, AVX2)
KERNELS(avx512, avx512_word_t, AVX512)
KERNEL(bypass_sse2, sse2_word_t, SSE2, SSE2_BYPASS)
KERNEL(bypass_avx2, avx2_word_t, AVX2, AVX_BYPASS)
KERNEL(bypass_avx512, avx512_word_t, AVX512, AVX_BYPASS)

/* Bits of CPUID leaves 1 and 7, and the registers that XCR0 says the system saves (Intel SDM, volume 1, 14.3, 15.2). */
enum { EDX_SSE2 = 1 << 26, ECX_OSXSAVE = 1 << 27, EBX_AVX2 = 1 << 5, EBX_AVX512F = 1 << 16 };
enum { SAVES_YMM = 0x6, SAVES_ZMM = 0xe6 };

/* Not __builtin_cpu_supports: its constructor would run CPUID, which is slow in a guest, at every program's start. */
const struct kernels *pmm_usable_kernels(void)
{
    static const struct kernels kernels[] = {
        {"AVX-512", {load_avx512, store_avx512, bypass_avx512}},
        {"AVX2", {load_avx2, store_avx2, bypass_avx2}},
        {"SSE2", {load_sse2, store_sse2, bypass_sse2}},
        {"C", {load_plain, store_plain}},
        {0},
    };
    const struct cpuid *cpu = pmm_native_cpuid();
    struct registers basic = cpu->ask(cpu, 1, 0);
    uint32_t extended = cpu->ask(cpu, 0, 0).eax >= 7 ? cpu->ask(cpu, 7, 0).ebx : 0;
    uint32_t saved = 0;

    if (basic.ecx & ECX_OSXSAVE)
        __asm__ volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");
    if (!(extended & EBX_AVX2) || (saved & SAVES_YMM) != SAVES_YMM)
        return &kernels[basic.edx & EDX_SSE2 ? 2 : 3];
    return &kernels[(extended & EBX_AVX512F) && (saved & SAVES_ZMM) == SAVES_ZMM ? 0 : 1];
}

#else

#ifdef __ARM_NEON
typedef uint32_t __attribute__((vector_size(16), may_alias)) neon_word_t;
KERNELS(neon, neon_word_t, )
#endif

const struct kernels *pmm_usable_kernels(void)
{
    static const struct kernels kernels[] = {
#ifdef __ARM_NEON
        {"NEON", {load_neon, store_neon}},
#endif
        {"C", {load_plain, store_plain}},
        {0},
    };
    return kernels;
}

#endif

/* A large buffer goes by slices, so that a sample of it stays short. */
enum { SLICE = 1 << 20 };

size_t pmm_stream_unit(const struct stream *stream)
{
    return stream->size < 4 * SLICE ? stream->size : SLICE;
}

void pmm_advance_stream(void *state, size_t units)
{
    struct stream *stream = state;

    if (pmm_stream_unit(stream) == stream->size) {
        stream->kernel(stream->start, stream->size, units);
        return;
    }
    for (; units > 0; units--, stream->offset += SLICE) {
        if (stream->size - stream->offset < SLICE)
            stream->offset = 0;
        stream->kernel(stream->start + stream->offset, SLICE, 1);
    }
}
