/* A job for the host: how many basic blocks one call runs, in code that was compiled with
 * -fsanitize-coverage=trace-pc. */
#include "call.h"

static uint64_t blocks;

void __sanitizer_cov_trace_pc(void)
{
    blocks++;
}

uint64_t job_answer(request *call)
{
    BIND_CALL();
    call_seed(call);
    call_prepare(&work);
    blocks = 0;
    call_run(&work);
    return blocks;
}
