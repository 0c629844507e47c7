/* The L-box as four matrices of 8 by 8 bits, for GFNI's affine instruction. */
#ifndef FANTOMAS_HOST_AFFINE_LBOX_H
#define FANTOMAS_HOST_AFFINE_LBOX_H

#include "fantomas/common/matrix.h"

/* What byte `from` of a word adds to byte `to`. The instruction wants the first row on top. */
ALWAYS_INLINE uint64_t byte_matrix(bool inverse, unsigned to, unsigned from)
{
    static const uint16_t rows[2][16] = {{EACH_BIT(ROW)}, {EACH_BIT(COLUMN)}};
    uint64_t matrix = 0;
    UNROLL(8)
    for (unsigned i = 0; i < 8; i++)
        matrix = matrix << 8 | (uint8_t)(rows[inverse][8 * to + i] >> 8 * from);
    return matrix;
}

#endif
