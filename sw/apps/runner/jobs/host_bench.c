/* The job that `bench` uses on the host. */
#include "cipher_call.h"
#include "job.h"
#include "stack_use.h"
#include "stopwatch.h"

const char job_result_start[] = "result " VARIANT_FIELDS;

uint64_t job_answer(request *call)
{
    cipher_call work = {
        .ctx = __builtin_alloca(CIPHER_SYMBOL(IMPL, context_bytes)),
        .message = call->message,
        .count = cipher_count(call->length),
    };
    memcpy(work.iv, call->iv, sizeof work.iv);
    memcpy(work.key, call->key, sizeof work.key);
    memcpy(work.tweak, call->tweak, sizeof work.tweak);
    cipher_seed(call);
    const uint64_t cycles = stopwatch(call, cipher_run, &work);

    /* Once more for the stack, now that the dynamic linker has no work left to do on it. */
    stopwatch_restore(call);
    stack_begin_request(true);
    stack_paint();
    count(cipher_run, &work);
    stack_bytes_used();
    CIPHER_SYMBOL(IMPL, wipe)(work.ctx);
    return cycles;
}
