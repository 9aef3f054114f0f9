/* SIGNAL-SAFE */
#include "collector/recorder/crash/clock.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    MS_PER_SECOND = 1000,
    NANOSECONDS_PER_MS = 1000000,
};

static long read_ms(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return time.tv_sec * MS_PER_SECOND + time.tv_nsec / NANOSECONDS_PER_MS;
}

long monotonic_ms(void)
{
    return read_ms(CLOCK_MONOTONIC);
}

long processor_ms_of(pid_t process)
{
    clockid_t clock;
    return clock_getcpuclockid(process, &clock) == 0 ? read_ms(clock) : 0;
}

/* nanosleep() itself would be a point at which the thread can be cancelled. */
void sleep_briefly(void)
{
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NANOSECONDS_PER_MS}, NULL);
}
