/* The job that `bench` and `verify` use. The build defines VARIANT_FIELDS. */
#include "job.h"

#include "cipher_call.h"
#include "stack_use.h"
#include "workspace.h"

#define NOINLINE __attribute__((noinline))

const char job_result_start[] = "result " VARIANT_FIELDS;

static void do_nothing(void *argument)
{
    (void)argument;
}

/* The calibration and the cipher pass through the very same instructions. */
NOINLINE static uint64_t count_cycles(void (*work)(void *), cipher_call *argument)
{
    __asm__("" : "+r"(work));
    return hal_count_cycles(work, argument);
}

static void copy(uint8_t *to, const uint8_t *from, size_t count)
{
    while (count--)
        *to++ = *from++;
}

NOINLINE static uint64_t measure(const request *call)
{
    cipher_call work = {
        .ctx = __builtin_alloca(CIPHER_SYMBOL(IMPL, context_bytes)),
        .message = call->message,
        .count = cipher_count(call->length),
    };
    unsigned warm_ups = call->warm_ups;
    copy(work.iv, call->iv, sizeof work.iv);
    copy(work.key, call->key, sizeof work.key);
    copy(work.tweak, call->tweak, sizeof work.tweak);
    cipher_seed(call);

    stack_paint_and_flush_icache();
    hal_flush_dcache();
    hal_reset_branch_predictor(); /* last, because the flushes' loops train it */
    count_cycles(do_nothing, &work);
    const uint64_t overhead = count_cycles(do_nothing, &work);

    /* Each warm-up gets an IV of its own; with the same one, two passes of CTR would cancel. */
    const uint8_t iv_start = work.iv[0];
    uint64_t cycles;
    do {
        work.iv[0] = (uint8_t)(iv_start ^ warm_ups);
        cycles = count_cycles(cipher_run, &work);
    } while (warm_ups--);

    CIPHER_SYMBOL(IMPL, wipe)(work.ctx);
    return cycles > overhead ? cycles - overhead : 0;
}

uint64_t job_answer(request *call)
{
    void *padding = __builtin_alloca(WORKSPACE_STACK_PADDING(__builtin_frame_address(0)));
    const uint64_t cycles = measure(call);
    __asm__ volatile("" : : "r"(padding));
    return cycles;
}
