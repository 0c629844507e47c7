/* The job that `bench` uses for a function on the host. */
#include "jobs/stopwatch.h"
#include "measuring.h"

static void prepare_and_run(void *argument)
{
    function_prepare(argument);
    function_run(argument);
}

uint64_t job_answer(request *call)
{
    function_call work;
    function_bind(&work, call->message);
    function_seed(call);
    const uint64_t cycles = stopwatch(call, prepare_and_run, &work);

    /* Once more for the stack, now that the dynamic linker has no work left to do on it. */
    stopwatch_restore(call);
    stack_begin_request(true);
    function_prepare(&work);
    count(paint_stack, &work);
    count(function_run, &work);
    stack_bytes_used();
    return cycles;
}
