/* The trials of `leak timing` on a block cipher: set-up and the operation are timed, and secrets
 * are also followed through the seeding of masks and through `wipe`. */
#include "cipher_call.h"

/* The words that start a frame: offsets, and then the message's length. */
enum { KEY, TWEAK, IV, IN, OUT, LENGTH };

typedef struct {
    cipher_ctx *ctx;
    const uint8_t *key, *tweak, *iv, *in;
    uint8_t *out;
    size_t count; /* see cipher_count */
} timed_call;

static void begin(timed_call *work, uint8_t *frame, const request *call)
{
    typedef uint32_t __attribute__((may_alias)) word;
    const word *table = (const word *)frame;
    work->key = frame + table[KEY];
    work->tweak = frame + table[TWEAK];
    work->iv = frame + table[IV];
    work->in = frame + table[IN];
    work->out = frame + table[OUT];
    work->count = cipher_count(table[LENGTH]);
    (void)call;
    cipher_seed(call);
}

static void run(void *argument)
{
    const timed_call *work = argument;
    cipher_set_up(work->ctx, work->key, work->tweak);
#if defined OPERATION_ECB
    CIPHER_SYMBOL(IMPL, OPERATION_ECB)(work->ctx, work->out, work->in, work->count);
#elif defined OPERATION_CBC
    CIPHER_SYMBOL(IMPL, OPERATION_CBC)(work->ctx, work->out, work->in, work->count, work->iv);
#else
    CIPHER_SYMBOL(IMPL, ctr)(work->ctx, work->out, work->in, work->count, work->iv);
#endif
}

static void end(timed_call *work)
{
    CIPHER_SYMBOL(IMPL, wipe)(work->ctx);
}

#include "trials.h"

uint64_t job_answer(request *call)
{
    timed_call work = {.ctx = __builtin_alloca(CIPHER_SYMBOL(IMPL, context_bytes))};
    return run_trials(&work, call);
}
