/* A job of the runner, for power traces of a function. The message is the call's frame. */
#include "function_call.h"

#if defined FUNCTION_MASKS
#define POWER_MASKS FUNCTION_MASKS
#elif defined RNG
#include "rng.h"
#if RNG != RNG_DRBG /* the function reads the SoC's random source by itself */
static cipher_rng random_source;
#define POWER_MASKS (&random_source)
#endif
#endif
#include "jobs/power.h"

/* Three settings have a bit for each argument: those of the key, those of the input, and others
 * that the call overwrites. The mail holds them in that order. */
#define EACH_MAILED(i, call)                                             \
    for (size_t group = OWN_SETTINGS; group < REQUEST_SETTINGS; group++) \
        for (size_t i = 0; i < FUNCTION_ARGUMENTS; i++)                  \
            if ((call)->settings[group] >> i & 1)

NOINLINE static uint64_t one_call(function_call *work, mail box, const request *call)
{
    power_snapshot();
    box = take_seed(box, call);
    EACH_MAILED(i, call)
        box = take_mail(work->at[i], box, work->bytes[i]);
    function_prepare(work);
    const uint64_t cycles = hal_count_cycles(function_run, work);
    power_call_ended();
    return cycles;
}

uint64_t job_answer(request *call)
{
    function_call work;
    function_bind(&work, call->message);
    uint8_t *next = open_mailbox(call);
    EACH_MAILED(i, call)
        next = put_mail(next, work.at[i], work.bytes[i]);
    const mail box = close_mailbox();
    function_seed(call);
    one_call(&work, box, call);
    return one_call(&work, box, call);
}
