/* A software twin of the `round` unit. */
#ifndef ROUND_TWIN_H
#define ROUND_TWIN_H

#include <stdint.h>

#include "fantomas/common/matrix.h"

static inline void twin_five_bit_box(uint32_t x[8])
{
    x[2] ^= x[0] & x[1];
    x[1] ^= x[2];
    x[3] ^= x[0] & x[4];
    x[2] ^= x[3];
    x[0] ^= x[1] & x[3];
    x[4] ^= x[1];
    x[1] ^= (x[2] & x[4]) ^ x[0];
}

static inline void twin_five_bit_box_inverse(uint32_t x[8])
{
    x[1] ^= (x[2] & x[4]) ^ x[0];
    x[4] ^= x[1];
    x[0] ^= x[1] & x[3];
    x[2] ^= x[3];
    x[3] ^= x[0] & x[4];
    x[1] ^= x[2];
    x[2] ^= x[0] & x[1];
}

static inline void twin_s_boxes(uint32_t x[8], unsigned inverse)
{
    const unsigned first = inverse ? 5 : 0, second = 5 - first;
    (inverse ? twin_five_bit_box_inverse : twin_five_bit_box)(x);
    for (unsigned i = 0; i < 3; i++)
        x[first + i] ^= x[second + i];
    const uint32_t a = x[5], b = x[6], c = x[7];
    x[3] = ~x[3];
    x[4] = ~x[4];
    x[5] ^= ~b & c;
    x[6] ^= ~c & a;
    x[7] ^= ~a & b;
    for (unsigned i = 0; i < 3; i++)
        x[second + i] ^= x[first + i];
    (inverse ? twin_five_bit_box_inverse : twin_five_bit_box)(x);
}

static inline uint32_t round_twin(unsigned n, uint32_t dataa, uint32_t datab)
{
    static const uint8_t transposed[8] = {0, 4, 2, 6, 1, 5, 3, 7};
    static const uint8_t words[8] = {0, 2, 1, 3, 4, 6, 5, 7};
    static const uint32_t columns[2][16] = {{EACH_BIT(COLUMN)}, {EACH_BIT(ROW)}};
    const unsigned operation = n >> 2, inverse = n >> 1 & 1;
    uint32_t in[8], out[8], x[8], result = 0;
    for (unsigned i = 0; i < 8; i++)
        x[words[i]] = in[i] = (i < 4 ? dataa : datab) >> 8 * (i % 4) & 0xff;
    if (operation == 1)
        twin_s_boxes(x, inverse);
    for (unsigned i = 0; i < 8; i++) {
        out[i] = operation == 0 ? in[transposed[i]] : operation == 1 ? x[words[i]] : 0;
        for (unsigned bit = 0; operation == 2 && bit < 16; bit++)
            if (in[i % 4 + bit / 8 * 4] >> bit % 8 & 1)
                out[i] ^= columns[inverse][bit] >> i / 4 * 8;
    }
    for (unsigned i = 0; i < 4; i++)
        result |= (out[i + 4 * (n & 1)] & 0xff) << 8 * i;
    return result;
}

#endif
