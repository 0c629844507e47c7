/* The host's clocks. */
#ifndef HOST_CLOCK_H
#define HOST_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline uint64_t hal_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Ticks of the time-stamp counter; or nanoseconds, where a process has no such counter. */
static inline uint64_t hal_count_cycles(void (*work)(void *), void *argument)
{
#ifdef __x86_64__
    __builtin_ia32_lfence();
    const uint64_t start = __builtin_ia32_rdtsc();
    __builtin_ia32_lfence();
    work(argument);
    __builtin_ia32_lfence();
    return __builtin_ia32_rdtsc() - start;
#else
    const uint64_t start = hal_nanoseconds();
    work(argument);
    return hal_nanoseconds() - start;
#endif
}

#endif
