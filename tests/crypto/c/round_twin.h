/* A software twin of the `round` unit. Its S-boxes come from the shared list of steps. */
#ifndef ROUND_TWIN_H
#define ROUND_TWIN_H

#include <stdint.h>

#include "fantomas/common/matrix.h"
#include "fantomas/common/s_layer.h"

static inline uint32_t round_twin(unsigned n, uint32_t dataa, uint32_t datab)
{
    static const uint8_t transposed[8] = {0, 4, 2, 6, 1, 5, 3, 7}, words[8] = {0, 2, 1, 3, 4, 6, 5, 7};
    static const uint32_t columns[2][16] = {{EACH_BIT(COLUMN)}, {EACH_BIT(ROW)}};
    const unsigned operation = n >> 2, inverse = n >> 1 & 1;
    uint32_t in[8], out[8] = {0}, x[8], result = 0;
    for (unsigned i = 0; i < 8; i++)
        x[words[i]] = in[i] = (i < 4 ? dataa : datab) >> 8 * (i % 4) & 0xff;
    if (operation == 1) {
        complement(x, inverse ? S_OUTPUT_COMPLEMENTS : S_INPUT_COMPLEMENTS);
        (inverse ? s_backward(x, S_STEPS) : s_forward(x, S_STEPS));
        complement(x, inverse ? S_INPUT_COMPLEMENTS : S_OUTPUT_COMPLEMENTS);
    }
    for (unsigned i = 0; i < 8; i++) {
        if (operation < 2)
            out[i] = operation ? x[words[i]] : in[transposed[i]];
        for (unsigned bit = 0; operation == 2 && bit < 16; bit++)
            if (in[i % 4 + bit / 8 * 4] >> bit % 8 & 1)
                out[i] ^= columns[inverse][bit] >> i / 4 * 8;
    }
    for (unsigned i = 0; i < 4; i++)
        result |= (out[i + 4 * (n & 1)] & 0xff) << 8 * i;
    return result;
}

#endif
