/* A lane as its low and high word. */
#include "lane.h"

ALWAYS_INLINE lane lane_from_words(lane x)
{
    return x;
}

ALWAYS_INLINE lane lane_to_words(lane x)
{
    return x;
}

ALWAYS_INLINE lane round_constant(unsigned round)
{
    return (lane){{ROUND_CONSTANT(round), 0}};
}

#ifdef ASCON_SIGMA
#include "hal.h"

#define ROUNDS_UNROLLED 12

#define SIGMA_INVERTS 8
#define diffuse(x, index, invert)                                                  \
    ((lane){{ALT_CI_SIGMA_0((index) + SIGMA_INVERTS * (invert), x.word[0], x.word[1]), \
             ALT_CI_SIGMA_0((index) + SIGMA_INVERTS * (invert), x.word[1], x.word[0])}})
#else
/* Four would save 0.1%, for 1,400 bytes of code. */
#define ROUNDS_UNROLLED 2

/* The shifts come first, because their results are late. */
ALWAYS_INLINE uint32_t diffuse_word(lane x, unsigned index, unsigned half)
{
    const unsigned r = lane_rotations[index][0], s = lane_rotations[index][1];
    const unsigned r_low = (half + r / 32) % 2, s_low = (half + s / 32) % 2;
    const uint32_t a = x.word[r_low] >> r % 32, b = x.word[!r_low] << -r % 32;
    const uint32_t c = x.word[s_low] >> s % 32, d = x.word[!s_low] << -s % 32;
    return x.word[half] ^ a ^ b ^ c ^ d;
}

ALWAYS_INLINE lane diffuse(lane x, unsigned index, bool invert)
{
    const lane y = {{diffuse_word(x, index, 0), diffuse_word(x, index, 1)}};
    return invert ? lane_not(y) : y;
}
#endif
