/* A lane in one register of a 64-bit CPU. */
#include "lane.h"

#define ROUNDS_UNROLLED 12

#define lane_from_words(...) (__VA_ARGS__)
#define lane_to_words lane_from_words

ALWAYS_INLINE lane round_constant(unsigned round)
{
    return (lane){.whole = ROUND_CONSTANT(round)};
}

ALWAYS_INLINE uint64_t rotated(uint64_t x, unsigned count)
{
    return x >> count | x << (64 - count);
}

/* As x ^ ((x ^ (x >>> s - r)) >>> r), which spares x86 a copy. */
ALWAYS_INLINE lane diffuse(lane x, unsigned index, bool invert)
{
    const unsigned r = lane_rotations[index][0], apart = (lane_rotations[index][1] - r) & 63;
    const uint64_t outer = rotated(x.whole ^ rotated(x.whole, apart), r);
    return (lane){.whole = (invert ? ~x.whole : x.whole) ^ outer};
}
