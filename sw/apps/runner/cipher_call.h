/* How every job of the runner sets up and calls the cipher.
 * The build defines IMPL, the cipher's sizes, and one of the OPERATION macros; and RNG, if the
 * implementation needs random numbers. */
#ifndef CIPHER_CALL_H
#define CIPHER_CALL_H

#include "cipher.h"
#include "request.h"

CIPHER_DECLARE(IMPL);

#ifdef RNG
#include "rng.h"

_Static_assert(REQUEST_SEED_BYTES == RNG_SEED_BYTES, "a request carries one seed");

/* The linker script puts this section beside the kernel's tables, at a fixed place in the cache. */
static cipher_rng cipher_masks __attribute__((section(".masks")));
#define CIPHER_MASKS (&cipher_masks)
#define cipher_seed(call) rng_seed(CIPHER_MASKS, (call)->seed)
#else
#define CIPHER_MASKS NULL
#define cipher_seed(call) ((void)0)
#endif

/* Lives on the stack, so that it has a fixed place in the cache. */
typedef struct {
    cipher_ctx *ctx;
    uint8_t *message;
    size_t count; /* see cipher_count */
    _Alignas(4) uint8_t iv[BLOCK_BYTES];
    _Alignas(4) uint8_t key[KEY_BYTES ? KEY_BYTES : 1];
    _Alignas(4) uint8_t tweak[TWEAK_BYTES ? TWEAK_BYTES : 1];
} cipher_call;

/* CTR counts bytes, and the other modes blocks. */
static inline size_t cipher_count(size_t bytes)
{
#ifdef OPERATION_CTR
    return bytes;
#else
    return bytes / BLOCK_BYTES;
#endif
}

static inline void cipher_set_up(cipher_ctx *ctx, const uint8_t *key, const uint8_t *tweak)
{
    CIPHER_SYMBOL(IMPL, setup)(ctx, key, TWEAK_BYTES ? tweak : NULL, CIPHER_MASKS);
}

/* Set-up and the operation, in place. Takes a cipher_call, in the form hal_count_cycles asks. */
static inline void cipher_run(void *argument)
{
    const cipher_call *work = argument;
    cipher_set_up(work->ctx, work->key, work->tweak);
#if defined OPERATION_ECB
    CIPHER_SYMBOL(IMPL, OPERATION_ECB)(work->ctx, work->message, work->message, work->count);
#elif defined OPERATION_CBC
    CIPHER_SYMBOL(IMPL, OPERATION_CBC)(work->ctx, work->message, work->message, work->count,
                                       work->iv);
#else
    CIPHER_SYMBOL(IMPL, ctr)(work->ctx, work->message, work->message, work->count, work->iv);
#endif
}

#endif
