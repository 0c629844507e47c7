/* One of Ascon's five 64-bit lanes, as two words. Each layout_*.h says which bits lie in which
 * word, and supplies:
 *
 *   lane lane_from_words(lane), lane_to_words(lane)   from and to the low and high word
 *   lane round_constant(unsigned round)               for rounds 0 to 11
 *   lane diffuse(lane, LANE, INVERT)                  the linear layer; both are constants
 *   ROUNDS_UNROLLED                                   in the loop over whole blocks: 2, 4, 8 or 12
 */
#ifndef ASCON_LANE_H
#define ASCON_LANE_H

#include "primitives.h"

#define LANE_BYTES 8
#define ROUND_CONSTANT(round) (0xf0u - 0x0fu * (round))
#define EACH_ROUND(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11)
#define EVEN_BITS(c) (((c) & 1) | ((c) >> 1 & 2) | ((c) >> 2 & 4) | ((c) >> 3 & 8))
#define LAST_BIT (1u << 31) /* in the second word, unless the layout moves it */

static const uint8_t lane_rotations[5][2] = {{19, 28}, {61, 39}, {1, 6}, {10, 17}, {7, 41}};

/* A part is as much of a lane as a register holds. */
#if UINTPTR_MAX > UINT32_MAX && !defined ASCON_SIGMA && !defined ASCON_ZBKB
#define WHOLE_LANES
#define PART(x, index) ((void)(index), &(x))->whole

typedef uint64_t lane_part;
typedef union {
    uint32_t word[2];
    uint64_t whole;
} lane;

ALWAYS_INLINE lane lane_xor(lane x, lane y)
{
    return (lane){.whole = x.whole ^ y.whole};
}

ALWAYS_INLINE lane lane_not(lane x)
{
    return (lane){.whole = ~x.whole};
}
#else
#define PART(x, index) (x).word[index]

typedef uint32_t lane_part;
typedef struct {
    uint32_t word[2];
} lane;

ALWAYS_INLINE lane lane_xor(lane x, lane y)
{
    return (lane){{x.word[0] ^ y.word[0], x.word[1] ^ y.word[1]}};
}

ALWAYS_INLINE lane lane_not(lane x)
{
    return (lane){{~x.word[0], ~x.word[1]}};
}
#endif

#endif
