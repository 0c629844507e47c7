/* The L-box by byte shuffles: a table of 16 bytes for each nibble of a word and each byte of the
 * result. The tables lie in registers, so no address is secret. Include a vector layer first. */
#ifndef FANTOMAS_HOST_SHUFFLE_LBOX_H
#define FANTOMAS_HOST_SHUFFLE_LBOX_H

#include "fantomas/common/matrix.h"

#define NIBBLE_TABLES(f)                                                                \
    {{SPAN4(f, 0, 3, 2, 1, 0)}, {SPAN4(f, 0, 7, 6, 5, 4)}, {SPAN4(f, 0, 11, 10, 9, 8)}, \
     {SPAN4(f, 0, 15, 14, 13, 12)}}
#define COLUMN_LOW(j) (COLUMN(j) & 0xff)
#define COLUMN_HIGH(j) (COLUMN(j) >> 8)
#define ROW_LOW(i) (ROW(i) & 0xff)
#define ROW_HIGH(i) (ROW(i) >> 8)

/* By direction, byte of the result and nibble of the operand. */
static const _Alignas(64) uint8_t nibble_tables[2][2][4][LANE_BYTES] = {
    {NIBBLE_TABLES(COLUMN_LOW), NIBBLE_TABLES(COLUMN_HIGH)},
    {NIBBLE_TABLES(ROW_LOW), NIBBLE_TABLES(ROW_HIGH)},
};

ALWAYS_INLINE vector nibble_table(bool inverse, unsigned byte, unsigned nibble)
{
    return load_lane(nibble_tables[inverse][byte][nibble]);
}

ALWAYS_INLINE vector lbox_byte(const vector nibbles[4], unsigned byte, bool inverse)
{
    vector parts[4];
    UNROLL(4)
    for (unsigned n = 0; n < 4; n++)
        parts[n] = shuffle(nibble_table(inverse, byte, n), nibbles[n]);
    return (parts[0] ^ parts[1]) ^ (parts[2] ^ parts[3]);
}

/* L on every 16-bit word. The odd bytes look up entry 0, which is 0. */
ALWAYS_INLINE vector lbox_words(vector x, bool inverse)
{
    const vector16 words = (vector16)x;
    const vector nibbles[4] = {(vector)(words & 15), (vector)(words >> 4 & 15),
                               (vector)(words >> 8 & 15), (vector)(words >> 12)};
    return (vector)((vector16)lbox_byte(nibbles, 1, inverse) << 8) ^ lbox_byte(nibbles, 0, inverse);
}

#endif
