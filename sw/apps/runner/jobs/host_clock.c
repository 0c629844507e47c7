/* A job that calibrates the host's clock: it times as many additions as its setting says, each
 * waiting for the one before, which take the core one cycle each. */
#include "job.h"
#include "stopwatch.h"

const char job_result_start[] = "result";

static void add(void *argument)
{
    size_t additions = *(const uint32_t *)argument, sum = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < additions; i++) {
        sum += additions; /* not a constant, which some cores add in no time */
        __asm__ volatile("" : "+r"(sum));
    }
}

uint64_t job_answer(request *call)
{
    return stopwatch(call, add, call->settings);
}
