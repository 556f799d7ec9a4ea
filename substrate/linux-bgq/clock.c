/* The clocks, from the time base, which counts the core's cycles. prelude.h gives this function a name of our own. */
#include <errno.h>
#include <hwi/include/bqc/A2_inlines.h>
#include <spi/include/kernel/process.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <time.h>

/* 0 if the personality cannot be read. */
static uint64_t cycles_per_second(void)
{
    static atomic_uint mhz;
    Personality_t personality;

    if (mhz == 0 && Kernel_GetPersonality(&personality, sizeof personality) == 0)
        mhz = personality.Kernel_Config.FreqMHz;
    return mhz * UINT64_C(1000000);
}

static int time_of_day(struct timespec *time)
{
    struct timeval day;

    if (gettimeofday(&day, NULL) != 0)
        return -1;
    *time = (struct timespec){day.tv_sec, day.tv_usec * 1000};
    return 0;
}

/* The kernel counts all of a job's time as spent on the CPU, so the CPU clocks run with the monotonic one. */
int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    if (clock_id == CLOCK_REALTIME)
        return time_of_day(tp);

    uint64_t rate = cycles_per_second();
    uint64_t cycles = GetTimeBase();
    if (rate == 0) {
        errno = EINVAL;
        return -1;
    }
    *tp = (struct timespec){(time_t)(cycles / rate), (long)(cycles % rate * 1000000000 / rate)};
    return 0;
}
