/* How every job of the runner calls a [[function]], whatever its kind.
 *
 * The arguments lie in one frame, which starts with an offset and a size for each; see
 * fantosoc/catalog/frame.py. The build defines the FUNCTION_ macros, in c_function.py there. */
#ifndef FUNCTION_CALL_H
#define FUNCTION_CALL_H

#include <stdbool.h>

#include "request.h"

/* Under a name of ours, so that it clashes with no declaration of the C library. */
FUNCTION_RETURNS function_under_test(FUNCTION_PARAMETERS) __asm__(FUNCTION_SYMBOL);

/* Lives on the stack, so that it has a fixed place in the cache. */
typedef struct {
    uint8_t *at[FUNCTION_ARGUMENTS];
    size_t bytes[FUNCTION_ARGUMENTS];
} function_call;

typedef uint32_t __attribute__((may_alias)) frame_word;

/* Points `work` at the arguments in `frame`, which is aligned to 8 bytes. */
static inline void function_bind(function_call *work, uint8_t *frame)
{
    const frame_word *table = (const frame_word *)frame;
    for (size_t i = 0; i < FUNCTION_ARGUMENTS; i++) {
        work->at[i] = frame + table[2 * i];
        work->bytes[i] = table[2 * i + 1];
    }
}

#define ARGUMENT(i) (work->at[i])
#define ARGUMENT_BYTES(i) (work->bytes[i])
#define ARGUMENT_VALUE(i, type) (*(type *)work->at[i])

#ifdef FUNCTION_CALLS_RANDOMBYTES
#include "function_random.h"
#else
#define function_seed(call) ((void)(call))
#define function_rewind_coins(work) ((void)0)
#endif

#ifdef FUNCTION_RETURN
#define FUNCTION_INVOKE(callee) \
    (ARGUMENT_VALUE(FUNCTION_RETURN, FUNCTION_RETURNS) = callee(FUNCTION_PASSES))
#else
#define FUNCTION_INVOKE(callee) callee(FUNCTION_PASSES)
#endif

/* Call it untimed, before each function_run. */
static inline void function_prepare(const function_call *work)
{
    (void)work;
#ifdef FUNCTION_DRAWS
    for (size_t i = 0; i <= 2 * FUNCTION_DRAWS_NOTED; i++)
        ((frame_word *)ARGUMENT(FUNCTION_DRAWS))[i] = 0;
#endif
    function_rewind_coins(work);
}

/* The call. Takes a function_call, in the form hal_count_cycles asks. */
static inline void function_run(void *argument)
{
    const function_call *work = argument;
    FUNCTION_INVOKE(function_under_test);
}

#endif
