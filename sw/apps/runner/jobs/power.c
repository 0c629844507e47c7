/* A job of the runner, for power traces. After a warm-up call the simulator takes a snapshot; for
 * each trace it goes back there, writes a seed and an input into the mailbox, and runs on. */
#include "job.h"

#include "cipher_call.h"
#include "workspace.h"

#define NOINLINE __attribute__((noinline))
#define WORDS(bytes) (((bytes) + 3) / 4)
#define LINE_BYTES ALT_CPU_ICACHE_LINE_SIZE

enum { MASKS_OFF }; /* the request's settings */

/* It follows the message, on a line of its own, and is reached only past the cache. */
typedef volatile struct {
    uint32_t seed[WORDS(REQUEST_SEED_BYTES)];
    uint32_t input[]; /* the message; in CTR the counter, since that is what enters the cipher */
} mailbox;

typedef uint32_t __attribute__((may_alias)) any_word;

const char job_result_start[] = "result " VARIANT_FIELDS;

/* The host finds these three by their names. */
volatile uint32_t power_mailbox;

__attribute__((noinline, used)) void power_snapshot(void)
{
    __asm__ volatile("nop; nop; nop; nop" : : : "memory"); /* so no load is under way */
}

__attribute__((noinline, used)) void power_call_ended(void)
{
    __asm__ volatile("" : : : "memory");
}

NOINLINE static void copy_words(void *to, const volatile uint32_t *from, size_t bytes)
{
    for (any_word *next = to, *end = next + WORDS(bytes); next != end;)
        *next++ = *from++;
}

NOINLINE static uint64_t one_call(cipher_call *work, mailbox *box, const request *call)
{
    power_snapshot();
#if defined RANDOM_SOURCE_SEED
    /* Random words need no mixing, which would take a third of a trace's time. */
    for (size_t i = 0; i < RNG_STATE_WORDS; i++)
        IOWR(RANDOM_SOURCE_0_BASE, RANDOM_SOURCE_SEED + i, box->seed[i]);
#elif defined RNG
    _Alignas(4) uint8_t seed[RNG_SEED_BYTES];
    copy_words(seed, box->seed, sizeof seed);
    rng_seed(CIPHER_MASKS, seed);
#endif
#ifdef RNG
    if (call->settings[MASKS_OFF])
        rng_give_zeros(CIPHER_MASKS);
#endif
#ifdef OPERATION_CTR
    (void)call;
    copy_words(work->iv, box->input, BLOCK_BYTES);
#else
    copy_words(work->message, box->input, call->length);
#endif
    const uint64_t cycles = hal_count_cycles(cipher_run, work);
    power_call_ended();
    return cycles;
}

uint64_t job_answer(request *call)
{
    uint8_t *place = call->message + (call->length + LINE_BYTES - 1) / LINE_BYTES * LINE_BYTES;
    __builtin_memcpy(place, call->seed, sizeof call->seed);
#ifdef OPERATION_CTR
    __builtin_memcpy(place + sizeof call->seed, call->iv, BLOCK_BYTES);
#else
    __builtin_memcpy(place + sizeof call->seed, call->message, call->length);
#endif
    power_mailbox = (uintptr_t)place;
    hal_flush_dcache();
    mailbox *box = (mailbox *)hal_uncached(place);
    cipher_call work = {
        .ctx = __builtin_alloca(CIPHER_SYMBOL(IMPL, context_bytes)),
        .message = call->message,
        .count = cipher_count(call->length),
    };
    __builtin_memcpy(work.key, call->key, sizeof work.key);
    __builtin_memcpy(work.tweak, call->tweak, sizeof work.tweak);
    cipher_seed(call);
    one_call(&work, box, call);
    for (size_t i = 0; i < call->length; i++)
        work.message[i] = 0; /* what CTR encrypts */
    return one_call(&work, box, call);
}
