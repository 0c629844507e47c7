/* A lane as its even and its odd bits, which Zbkb separates in seven instructions.
 *
 * The odd bits are held four places to the left. Two of the linear layer's twenty rotations are
 * then by zero, and a round constant still fits an immediate. */
#include "lane.h"
#include "zbkb.h"

#ifndef ROUNDS_UNROLLED
#define ROUNDS_UNROLLED 8
#endif

#define ODD_OFFSET 4
#undef LAST_BIT
#define LAST_BIT (1u << (ODD_OFFSET - 1))

ALWAYS_INLINE lane lane_from_words(lane x)
{
    uint32_t even = unzip(x.word[0]), odd = unzip(x.word[1]);
    trade_halves(&even, &odd);
    return (lane){{even, rotate(odd, -ODD_OFFSET)}};
}

ALWAYS_INLINE lane lane_to_words(lane x)
{
    const uint32_t low = pack(x.word[0], rotate(x.word[1], ODD_OFFSET));
    const uint32_t high = pack(rotate(x.word[0], 16), rotate(x.word[1], 16 + ODD_OFFSET));
    return (lane){{zip(low), zip(high)}};
}

#define CONSTANT(round) \
    {{EVEN_BITS(ROUND_CONSTANT(round)), EVEN_BITS(ROUND_CONSTANT(round) >> 1) << ODD_OFFSET}}

ALWAYS_INLINE lane round_constant(unsigned round)
{
    static const lane constants[] = {EACH_ROUND(CONSTANT)};
    return constants[round];
}

/* One word of the lane rotated right. An odd count also swaps the even and the odd bits. */
ALWAYS_INLINE uint32_t rotated_word(lane x, unsigned count, unsigned half)
{
    const unsigned source = (half + count) % 2;
    return rotate(x.word[source], (half + count) / 2 + (source - half) * ODD_OFFSET);
}

/* As x ^ ((x ^ (x >>> s - r)) >>> r). */
ALWAYS_INLINE lane diffuse(lane x, unsigned index, bool invert)
{
    const unsigned r = lane_rotations[index][0], apart = (lane_rotations[index][1] - r) % 64;
    const lane inner = lane_xor(x, (lane){{rotated_word(x, apart, 0), rotated_word(x, apart, 1)}});
    const lane outer = {{rotated_word(inner, r, 0), rotated_word(inner, r, 1)}};
    if (invert)
        return (lane){{xnor(x.word[0], outer.word[0]), xnor(x.word[1], outer.word[1])}};
    return lane_xor(x, outer);
}
