/* Delays by a loop, as in Intel's HAL, which leaves the timer to the program. */
#include <unistd.h>

#include "priv/alt_busy_sleep.h"
#include "system.h"

/* An addition and a taken branch, from the instruction cache, on both CPUs. */
#define CYCLES_PER_PASS 3
#define CYCLES_PER_MICROSECOND (ALT_CPU_FREQ / 1000000)
#define SECOND 1000000

static void spin(unsigned microseconds)
{
    /* Rounded up, with no division at run time. */
    const unsigned passes_per_16 = 16 * CYCLES_PER_MICROSECOND / CYCLES_PER_PASS + 1;
    unsigned passes = microseconds * passes_per_16 / 16 + 1;
    do
        __asm__ volatile("" : "+r"(passes));
    while (--passes);
}

unsigned alt_busy_sleep(unsigned microseconds)
{
    for (; microseconds > SECOND; microseconds -= SECOND)
        spin(SECOND);
    spin(microseconds);
    return 0;
}

/* Weak, since a program may bring its own. */
__attribute__((weak)) int usleep(useconds_t microseconds)
{
    return (int)alt_busy_sleep(microseconds);
}

__attribute__((weak)) unsigned sleep(unsigned seconds)
{
    while (seconds--)
        spin(SECOND);
    return 0;
}
