/* The job that `bench` and `verify` use for a function. The message is the call's frame. */
#include "measuring.h"
#include "workspace.h"

#define NOINLINE __attribute__((noinline))

static void do_nothing(void *argument)
{
    (void)argument;
}

/* The calibration and the function pass through the very same instructions. */
NOINLINE static uint64_t count_cycles(void (*work)(void *), function_call *argument)
{
    __asm__("" : "+r"(work));
    return hal_count_cycles(work, argument);
}

/* Keeps the in-place arguments behind the frame, so that every pass starts from the same. */
static void copy_in_place(const function_call *work, uint8_t *kept, bool restore)
{
    (void)work, (void)kept, (void)restore;
#define COPY(i)                                       \
    for (size_t at = 0; at < ARGUMENT_BYTES(i); at++) \
        restore ? (ARGUMENT(i)[at] = *kept++) : (*kept++ = ARGUMENT(i)[at]);
    FUNCTION_IN_PLACE(COPY)
}

NOINLINE static uint64_t measure(const request *call)
{
    function_call work;
    function_bind(&work, call->message);
    function_seed(call);
    uint8_t *const kept = call->message + call->length;
    unsigned warm_ups = call->warm_ups;
    if (warm_ups) {
        copy_in_place(&work, kept, false);
        count_cycles(paint_stack, &work);
        hal_flush_icache();
        hal_flush_dcache();
        hal_reset_branch_predictor(); /* last, because the flushes' loops train it */
    }
    count_cycles(do_nothing, &work);
    const uint64_t overhead = count_cycles(do_nothing, &work);

    uint64_t cycles;
    for (;; copy_in_place(&work, kept, true)) {
        function_prepare(&work);
        cycles = count_cycles(function_run, &work);
        if (!warm_ups--)
            break;
    }
    stack_bytes_used();
    return cycles > overhead ? cycles - overhead : 0;
}

uint64_t job_answer(request *call)
{
    void *padding = __builtin_alloca(WORKSPACE_STACK_PADDING(__builtin_frame_address(0)));
    const uint64_t cycles = measure(call);
    __asm__ volatile("" : : "r"(padding));
    return cycles;
}
