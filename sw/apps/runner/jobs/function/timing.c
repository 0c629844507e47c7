/* The trials of `leak timing` on a function. */
#include "function_call.h"

typedef function_call timed_call;

static void begin(timed_call *work, uint8_t *frame, const request *call)
{
    function_bind(work, frame);
    function_seed(call);
    function_prepare(work);
}

static void run(void *work)
{
    function_run(work);
}

static void end(timed_call *work)
{
    (void)work;
}

#include "../trials.h"

uint64_t job_answer(request *call)
{
    timed_call work;
    return run_trials(&work, call);
}
