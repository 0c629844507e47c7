/* Times one call on the host, once the processor is up to speed. */
#ifndef STOPWATCH_H
#define STOPWATCH_H

#include <string.h>

#include "request.h"
#include "workspace.h"

/* The process has just slept. Caches must fill again, and wide vector units take some tens of
 * microseconds to wake. */
#define WARM_UP_NANOSECONDS 100000
#define EMPTY_READINGS 8

static void do_nothing(void *argument)
{
    (void)argument;
}

__attribute__((noinline)) static uint64_t count(void (*work)(void *), void *argument)
{
    __asm__("" : "+r"(work));
    return hal_count_cycles(work, argument);
}

static uint64_t cost_of_counting(void)
{
    uint64_t least = UINT64_MAX;
    for (unsigned i = 0; i < EMPTY_READINGS; i++) {
        const uint64_t reading = count(do_nothing, NULL);
        least = reading < least ? reading : least;
    }
    return least;
}

static uint8_t stopwatch_original[WORKSPACE_MESSAGE_CAPACITY];

/* Puts back the message that the last stopwatch began with. */
static void stopwatch_restore(request *call)
{
    memcpy(call->message, stopwatch_original, call->length);
}

/* Every pass starts from the same message, so the reply is that of a single call. */
static uint64_t stopwatch(request *call, void (*work)(void *), void *argument)
{
    memcpy(stopwatch_original, call->message, call->length);

    const uint64_t warm_at = hal_nanoseconds() + WARM_UP_NANOSECONDS;
    uint64_t cycles;
    for (bool warm = false;; warm = hal_nanoseconds() >= warm_at) {
        stopwatch_restore(call);
        cycles = count(work, argument);
        if (warm)
            break;
    }
    const uint64_t overhead = cost_of_counting();
    return cycles > overhead ? cycles - overhead : 1; /* a coarse clock may miss a short call */
}

#endif
