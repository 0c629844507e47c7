/* Where gadgets take their masks. A mask_supply is simply the generator, unless the file defines
 * DRAWS_MASKS_AHEAD and the generator is the DRBG. SHA-256 would push a masked round out of both
 * caches, whose misses may join shares. So a supply is then an array on the stack, which is filled
 * before the window's function is called.
 *
 *   MASK_SUPPLY(name, rng, words)   declares a pointer to a supply, for the rest of the block
 *   supplied_word(name)             takes one of its words
 *   ON_OWN_LINES(type, name)        declares a pointer to shares that a window works on
 *   PADDED(members)                 likewise in a context, whose `setup` must CLEAR_PADDING
 *
 * The last two pad only if masks are drawn ahead, or if the file defines CROWDS_THE_CACHE. */
#ifndef CRYPTO_MASK_SUPPLY_H
#define CRYPTO_MASK_SUPPLY_H

#include "primitives.h"
#include "rng.h"

#define SHARE_PAIRS (SHARES * (SHARES - 1) / 2)

/* More shares would take too much stack, and no miss holds them all. */
#if defined DRAWS_MASKS_AHEAD && defined RANDOM_SOURCE_0_BASE && RNG == RNG_DRBG && SHARES > 1 && \
    SHARES <= 4
#define MASKS_ARE_AHEAD
#endif

#if defined MASKS_ARE_AHEAD || defined CROWDS_THE_CACHE
#define LINE_PADDING 7
/* In a crowded data cache, a line that misses brings its unshared neighbours. */
#define PADDED(...) uint32_t before[LINE_PADDING]; __VA_ARGS__ uint32_t after[LINE_PADDING];
#define CLEAR_PADDING(padded)                        \
    for (int i = 0; i < LINE_PADDING; i++)           \
        (padded)->before[i] = (padded)->after[i] = 0
/* The hardener clears the frame, and so its padding. */
#define ON_OWN_LINES(type, name)                                       \
    struct { PADDED(type value;) } name##_padded;                      \
    __typeof__(name##_padded.value) *const name = &name##_padded.value
#else
#define PADDED(...) __VA_ARGS__
#define CLEAR_PADDING(padded) ((void)0)
#define ON_OWN_LINES(type, name) type name##_value, *const name = &name##_value
#endif

#ifdef MASKS_ARE_AHEAD
typedef struct {
    const uint32_t *next, *end;
} mask_supply;

NEVER_INLINE __attribute__((unused)) void draw_masks(uint32_t *at, size_t words, cipher_rng *rng)
{
    while (words--)
        *at++ = rng_word(rng);
}

/* A word from beyond the array was no mask. */
ALWAYS_INLINE void refuse_overdraft(mask_supply *const *supply)
{
    if ((*supply)->next > (*supply)->end)
        __builtin_trap();
}

#define MASK_SUPPLY(name, rng, count)                                                      \
    ON_OWN_LINES(struct { mask_supply left; uint32_t words[count]; }, name##_all);         \
    draw_masks(name##_all->words, count, rng);                                             \
    name##_all->left = (mask_supply){name##_all->words, name##_all->words + (count)};      \
    __attribute__((cleanup(refuse_overdraft))) mask_supply *const name = &name##_all->left
#define supplied_word(supply) (*(supply)->next++)

#else
typedef cipher_rng mask_supply;
#define MASK_SUPPLY(name, rng, words) mask_supply *const name = (rng)
#define supplied_word rng_word
#endif

#endif
