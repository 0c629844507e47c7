/* A job of the runner: times a batch of calls, each from a known starting state.
 *
 * The message holds the buffer that every call works in, and then the `trial`s, which are answered
 * in place. fantosoc/leakage/timing/trials.py mirrors this layout. */
#include "job.h"

#include "cipher_call.h"
#include "workspace.h"

#define NOINLINE __attribute__((noinline))

/* The request's settings. The buffer is whole lines, so that no trial shares a line with it. */
enum { TRIALS, BUFFER_BYTES };

/* Reached only past the cache: each lies elsewhere, and would leave a starting state of its own. */
typedef volatile struct {
    uint32_t cycles;
    uint32_t length;
    uint32_t offset; /* of the message in the buffer */
    uint32_t warm;
    uint32_t eviction_seed; /* 0 evicts nothing */
    uint8_t bytes[];        /* key, tweak, IV and message, padded to whole words */
} trial;

#define MESSAGE_START (KEY_BYTES + TWEAK_BYTES + BLOCK_BYTES)

const char job_result_start[] = "result " VARIANT_FIELDS;

NOINLINE static void copy(volatile uint8_t *to, const volatile uint8_t *from, size_t count)
{
    while (count--)
        *to++ = *from++;
}

NOINLINE static void fill(uint8_t *to, size_t count, uint8_t step)
{
    for (uint8_t value = step; count--; value += step)
        *to++ = value;
}

static void load_secrets(cipher_call *work, trial *next)
{
    copy(work->key, next->bytes, KEY_BYTES);
    copy(work->tweak, next->bytes + KEY_BYTES, TWEAK_BYTES);
    copy(work->message, next->bytes + MESSAGE_START, next->length);
}

/* Every warm-up has the same inputs, so what it leaves behind owes nothing to a secret. */
static void load_stand_ins(cipher_call *work, size_t length)
{
    fill(work->key, KEY_BYTES, 157);
    fill(work->tweak, TWEAK_BYTES, 59);
    fill(work->message, length, 101);
}

static void forget_history(void)
{
    hal_flush_icache();
    hal_flush_dcache();
    hal_reset_branch_predictor(); /* last, because the flushes' loops train it */
}

/* Takes about half of the data cache's lines, by reading the start-up code as data. */
static void evict(uint32_t random)
{
#if ALT_CPU_DCACHE_SIZE
    for (size_t at = 0; random && at < ALT_CPU_DCACHE_SIZE; at += ALT_CPU_DCACHE_LINE_SIZE) {
        random = random * 1664525 + 1013904223;
        if (random >> 31)
            (void)((const volatile uint8_t *)RAM_BASE)[at];
    }
#else
    (void)random;
#endif
}

NOINLINE static uint64_t count_cycles(cipher_call *work)
{
    return hal_count_cycles(cipher_run, work);
}

NOINLINE static void run_trial(cipher_call *work, trial *next)
{
    work->count = cipher_count(next->length);
    copy(work->iv, next->bytes + KEY_BYTES + TWEAK_BYTES, BLOCK_BYTES);
    if (next->warm) {
        load_stand_ins(work, next->length);
        forget_history();
        count_cycles(work);
        load_secrets(work, next);
        evict(next->eviction_seed);
    } else {
        load_secrets(work, next);
        forget_history();
    }
    next->cycles = (uint32_t)count_cycles(work);
    CIPHER_SYMBOL(IMPL, wipe)(work->ctx);
    copy(next->bytes + MESSAGE_START, work->message, next->length);
}

uint64_t job_answer(request *call)
{
    cipher_call work = {.ctx = __builtin_alloca(CIPHER_SYMBOL(IMPL, context_bytes))};
    uintptr_t at = (uintptr_t)hal_uncached(call->message + call->settings[BUFFER_BYTES]);
    uint64_t total = 0;
    for (uint32_t left = call->settings[TRIALS]; left; left--) {
        trial *next = (trial *)at;
        work.message = call->message + next->offset;
        cipher_seed(call); /* a generator that refills a buffer must start each trial alike */
        run_trial(&work, next);
        total += next->cycles;
        at += sizeof(trial) + ((MESSAGE_START + next->length + 3) & ~3u);
    }
    hal_flush_dcache(); /* the next batch may lay its trials where this one's buffer was */
    return total;
}
