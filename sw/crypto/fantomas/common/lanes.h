/* How blocks lie in registers.
 *
 * A state is eight registers, one for each 16-bit word of a block. With two lanes, the low halves
 * hold one block and the high halves another. With one lane, the high halves hold rubbish.
 * `lanes` and `lane` are always compile-time constants. */
#ifndef FANTOMAS_LANES_H
#define FANTOMAS_LANES_H

#include "primitives.h"

#define STATE_WORDS 8

ALWAYS_INLINE uint32_t low_halves(uint32_t first, uint32_t second)
{
    return (first & 0xffffu) | second << 16;
}

ALWAYS_INLINE uint32_t high_halves(uint32_t first, uint32_t second)
{
    return first >> 16 | (second & 0xffff0000u);
}

/* Sets a pair of state words from 32 bits of each block. One lane ignores `second`. */
ALWAYS_INLINE void set_pair(uint32_t x[STATE_WORDS], unsigned pair, uint32_t first, uint32_t second,
                            unsigned lanes)
{
    x[2 * pair] = lanes == 2 ? low_halves(first, second) : first;
    x[2 * pair + 1] = lanes == 2 ? high_halves(first, second) : first >> 16;
}

ALWAYS_INLINE uint32_t get_pair(const uint32_t x[STATE_WORDS], unsigned pair, unsigned lane)
{
    return lane == 0 ? low_halves(x[2 * pair], x[2 * pair + 1])
                     : high_halves(x[2 * pair], x[2 * pair + 1]);
}

ALWAYS_INLINE void load_state(uint32_t x[STATE_WORDS], const uint8_t *first, const uint8_t *second,
                              unsigned lanes)
{
    UNROLL(4)
    for (unsigned pair = 0; pair < STATE_WORDS / 2; pair++)
        set_pair(x, pair, load_word(first, pair), load_word(second, pair), lanes);
}

ALWAYS_INLINE void copy_state(uint32_t to[STATE_WORDS], const uint32_t from[STATE_WORDS])
{
    UNROLL(8)
    for (unsigned i = 0; i < STATE_WORDS; i++)
        to[i] = from[i];
}

ALWAYS_INLINE void xor_state(uint32_t x[STATE_WORDS], const uint32_t other[STATE_WORDS])
{
    UNROLL(8)
    for (unsigned i = 0; i < STATE_WORDS; i++)
        x[i] ^= other[i];
}

#endif
