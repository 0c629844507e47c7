/* The job that `bench` uses on an SoC: the count of one call, after its warm-up calls.
 * The size of this file's code decides where a kernel lies in the instruction cache. */
#include "measuring.h"
#include "workspace.h"

#define NOINLINE __attribute__((noinline))

static void do_nothing(void *argument)
{
    (void)argument;
}

/* The calibration and the function pass through the very same instructions. */
NOINLINE static uint64_t count_cycles(void (*work)(void *), bound_call *argument)
{
    __asm__("" : "+r"(work));
    return hal_count_cycles(work, argument);
}

#define FORGET_DATA_AND_BRANCHES() /* the predictor last, because the flushes' loops train it */ \
    (hal_flush_dcache(), hal_reset_branch_predictor())
#define COST_OF_COUNTING(work) (count_cycles(do_nothing, work), count_cycles(do_nothing, work))

#ifdef CALL_PINNED
/* Each pass works on the output of the one before, so that no warm-up shows the caches the timed
 * call's own look-ups. Each has an IV of its own; with the same, two passes of CTR would cancel. */
NOINLINE static uint64_t measure(const request *call)
{
    DECLARE_CALL();
    unsigned warm_ups = call->warm_ups;
    CALL_COPIES(TAKE_COPY)
    call_seed(call);
    stack_paint_and_flush_icache();
    FORGET_DATA_AND_BRANCHES();
    const uint64_t overhead = COST_OF_COUNTING(&work);

    const uint8_t first = work.CALL_WARM_UP_VARIES[0];
    uint64_t cycles;
    do {
        work.CALL_WARM_UP_VARIES[0] = (uint8_t)(first ^ warm_ups);
        cycles = count_cycles(call_run, &work);
    } while (warm_ups--);
    call_clean_up(&work);
    return cycles > overhead ? cycles - overhead : 0;
}
#else
static void copy_in_place(const bound_call *work, uint8_t *kept, bool restore)
{
    (void)work, (void)kept, (void)restore;
#define COPY(i)                                    \
    for (size_t at = 0; at < work->bytes[i]; at++) \
        restore ? (work->at[i][at] = *kept++) : (*kept++ = work->at[i][at]);
    CALL_IN_PLACE(COPY)
}

/* Every pass starts from the same inputs, so the in-place ones are kept behind the frame. */
NOINLINE static uint64_t measure(const request *call)
{
    BIND_CALL();
    call_seed(call);
    uint8_t *const kept = call->message + call->length;
    unsigned warm_ups = call->warm_ups;
    if (warm_ups) {
        copy_in_place(&work, kept, false);
        count_cycles(paint_stack, &work);
        hal_flush_icache();
        FORGET_DATA_AND_BRANCHES();
    }
    const uint64_t overhead = COST_OF_COUNTING(&work);
#ifdef SKIP_WARM_UPS
    warm_ups = 0;
#endif

    uint64_t cycles;
    for (;; copy_in_place(&work, kept, true)) {
        call_prepare(&work);
        cycles = count_cycles(call_run, &work);
        if (!warm_ups--)
            break;
    }
    stack_bytes_used();
    call_clean_up(&work);
    return cycles > overhead ? cycles - overhead : 0;
}
#endif

uint64_t job_answer(request *call)
{
    void *padding = __builtin_alloca(WORKSPACE_STACK_PADDING(__builtin_frame_address(0)));
    const uint64_t cycles = measure(call);
    __asm__ volatile("" : : "r"(padding));
    return cycles;
}
