/* One of Ascon's five 64-bit lanes, as two words. Each layout_*.h says which bits lie in which
 * word, and supplies:
 *
 *   lane lane_from_words(lane), lane_to_words(lane)   from and to the low and high word
 *   lane round_constant(unsigned round)               for rounds 0 to 11
 *   lane diffuse(lane, LANE, INVERT)                  the linear layer; both are constants
 *   ROUNDS_UNROLLED                                   in the loop over whole blocks: 2, 4 or 12
 */
#ifndef ASCON_LANE_H
#define ASCON_LANE_H

#include "primitives.h"

#define LANE_BYTES 8
#define ROUND_CONSTANT(round) (0xf0u - 0x0fu * (round))

typedef struct {
    uint32_t word[2];
} lane;

static const uint8_t lane_rotations[5][2] = {{19, 28}, {61, 39}, {1, 6}, {10, 17}, {7, 41}};

ALWAYS_INLINE lane lane_xor(lane x, lane y)
{
    return (lane){{x.word[0] ^ y.word[0], x.word[1] ^ y.word[1]}};
}

ALWAYS_INLINE lane lane_not(lane x)
{
    return (lane){{~x.word[0], ~x.word[1]}};
}

#endif
