/* A job of the runner, for power traces of a cipher. Its mail is the key, and then the message; or
 * in CTR the counter, since that is what enters the cipher. */
#include "cipher_call.h"

#ifdef RNG
#define POWER_MASKS CIPHER_MASKS
#endif
#include "power.h"

NOINLINE static uint64_t one_call(cipher_call *work, mail box, const request *call)
{
    power_snapshot();
    box = take_mail(work->key, take_seed(box, call), KEY_BYTES);
#ifdef OPERATION_CTR
    take_mail(work->iv, box, BLOCK_BYTES);
#else
    take_mail(work->message, box, call->length);
#endif
    const uint64_t cycles = hal_count_cycles(cipher_run, work);
    power_call_ended();
    return cycles;
}

uint64_t job_answer(request *call)
{
    uint8_t *input = put_mail(open_mailbox(call), call->key, KEY_BYTES);
#ifdef OPERATION_CTR
    put_mail(input, call->iv, BLOCK_BYTES);
#else
    put_mail(input, call->message, call->length);
#endif
    const mail box = close_mailbox();
    cipher_call work = {
        .ctx = __builtin_alloca(CIPHER_SYMBOL(IMPL, context_bytes)),
        .message = call->message,
        .count = cipher_count(call->length),
    };
    __builtin_memcpy(work.tweak, call->tweak, sizeof work.tweak);
    cipher_seed(call);
    one_call(&work, box, call);
    for (size_t i = 0; i < call->length; i++)
        work.message[i] = 0; /* what CTR encrypts */
    return one_call(&work, box, call);
}
