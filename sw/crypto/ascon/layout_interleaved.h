/* A lane as its even and its odd bits, for a CPU that rotates a word in one instruction.
 * That halves the linear layer, and costs 30 instructions for each lane that goes in or out. */
#include "lane.h"

#define ROUNDS_UNROLLED 4 /* with more, the AEAD overflows the instruction cache */

/* Trades the first word's upper runs of `width` bits for the second word's lower runs. */
ALWAYS_INLINE lane trade_runs(lane x, unsigned width)
{
    const uint32_t lower_runs = UINT32_MAX / ((1u << width) + 1);
    const uint32_t change = (x.word[0] >> width ^ x.word[1]) & lower_runs;
    return (lane){{x.word[0] ^ change << width, x.word[1] ^ change}};
}

ALWAYS_INLINE lane lane_from_words(lane x)
{
    UNROLL(5)
    for (unsigned step = 0; step < 5; step++)
        x = trade_runs(x, 16u >> step);
    return x;
}

ALWAYS_INLINE lane lane_to_words(lane x)
{
    UNROLL(5)
    for (unsigned step = 0; step < 5; step++)
        x = trade_runs(x, 1u << step);
    return x;
}

#define CONSTANT(round) {{EVEN_BITS(ROUND_CONSTANT(round)), EVEN_BITS(ROUND_CONSTANT(round) >> 1)}}

ALWAYS_INLINE lane round_constant(unsigned round)
{
    static const lane constants[] = {EACH_ROUND(CONSTANT)};
    return constants[round];
}

/* One word of the lane rotated right. An odd count also swaps the even and the odd bits. */
ALWAYS_INLINE uint32_t rotated_word(lane x, unsigned count, unsigned half)
{
    const uint32_t word = x.word[(half + count) % 2];
    const unsigned bits = (half + count) / 2;
    return word >> bits | word << -bits % 32;
}

ALWAYS_INLINE lane diffuse(lane x, unsigned index, bool invert)
{
    const unsigned r = lane_rotations[index][0], s = lane_rotations[index][1];
    const lane first = {{rotated_word(x, r, 0), rotated_word(x, r, 1)}};
    const lane second = {{rotated_word(x, s, 0), rotated_word(x, s, 1)}};
    return lane_xor(lane_xor(invert ? lane_not(x) : x, first), second);
}
