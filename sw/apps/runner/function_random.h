/* `randombytes`, for a function that calls it. It hands out the argument `coins`, if there is one,
 * so that the result can be compared with a reference; and after that, masks from rng.h. */
#ifndef FUNCTION_RANDOM_H
#define FUNCTION_RANDOM_H

#include "rng.h"

_Static_assert(REQUEST_SEED_BYTES == RNG_SEED_BYTES, "a request carries one seed");

static cipher_rng function_masks __attribute__((section(".masks")));
#define FUNCTION_MASKS (&function_masks)
#define function_seed(call) rng_seed(FUNCTION_MASKS, (call)->seed)

static struct {
    const uint8_t *next, *end;
    frame_word *draws; /* the total, then a size and a count for each run of equal requests */
    size_t runs;
} function_coins;

static inline void function_rewind_coins(const function_call *work)
{
    (void)work;
#ifdef FUNCTION_COINS
    function_coins.next = ARGUMENT(FUNCTION_COINS);
    function_coins.end = function_coins.next + ARGUMENT_BYTES(FUNCTION_COINS);
    function_coins.draws = (frame_word *)ARGUMENT(FUNCTION_DRAWS);
    function_coins.runs = 0;
#endif
}

/* Some callers declare `count` as 64 bits wide. Every ABI here passes its low word alike. */
int randombytes(uint8_t *to, size_t count)
{
#ifdef FUNCTION_COINS
    frame_word *const draws = function_coins.draws;
    size_t runs = function_coins.runs;
    draws[0] += (uint32_t)count;
    if (runs == 0 || (runs <= FUNCTION_DRAWS_NOTED && draws[2 * runs - 1] != count))
        function_coins.runs = ++runs;
    if (runs <= FUNCTION_DRAWS_NOTED) {
        draws[2 * runs - 1] = (uint32_t)count;
        draws[2 * runs]++;
    }
#endif
    const uint8_t *next = function_coins.next, *const end = function_coins.end;
    for (; count && next != end; count--)
        *to++ = *next++;
    function_coins.next = next;
    while (count) {
        uint32_t word = rng_word(FUNCTION_MASKS);
        for (size_t i = 0; i < sizeof word && count; i++, count--, word >>= 8)
            *to++ = (uint8_t)word;
    }
    return 0;
}

int PQCLEAN_randombytes(uint8_t *to, size_t count) __attribute__((alias("randombytes")));

#endif
