/* The L-layer on one block in four registers.
 *
 * The block is packed: register p holds word 2p in its low nibbles and word 2p + 1 in its high
 * ones. Transposed, each byte holds one bit of all eight words, so that one pass through the
 * XOR network is the whole L-layer. */
#ifndef FANTOMAS_PACKED_BLOCK_H
#define FANTOMAS_PACKED_BLOCK_H

#include "fantomas/common/block_key.h"
#include "lbox_planes.h"
#include "transpose.h"

#define LOW_NIBBLES 0x0f0f0f0fu
#define IN_LOW_NIBBLES(word) (((word) & 0x0f0fu) | ((word) & 0xf0f0u) << 12)

/* Turns a block's words into the packed form, and back. */
ALWAYS_INLINE void swap_nibbles(uint32_t p[PAIRS])
{
    uint32_t change[PAIRS], shifted[PAIRS];
    EACH_PAIR(i)
        change[i] = p[i] >> 12;
    EACH_PAIR(i)
        change[i] = (change[i] ^ p[i]) & 0xf0f0u;
    EACH_PAIR(i)
        shifted[i] = change[i] << 12;
    EACH_PAIR(i)
        p[i] = p[i] ^ change[i] ^ shifted[i];
}

/* Which byte of the transposed state holds a column. */
#define COLUMN_PLACE(j) (((j) & 3) << 2 | ((j) & 4) >> 1 | (j) >> 3)
#define COLUMN_AT(place) (p[(place) / 4] >> (place) % 4 * 8)
#define READ_COLUMN(signal, n) const uint32_t signal = COLUMN_AT(COLUMN_PLACE(INPUT_PLANE(n)));
#define WRITE_COLUMN(n, signal) store_byte(columns, COLUMN_PLACE(OUTPUT_PLANE(n)), signal);

/* Byte stores pack the columns in half the time of the shifts and masks that GCC would prefer. */
ALWAYS_INLINE void store_byte(uint32_t *words, unsigned place, uint32_t value)
{
    uint8_t *byte = (uint8_t *)words + place;
    *byte = (uint8_t)value;
    __asm__("" : "+m"(*byte));
}

ALWAYS_INLINE void start_l_layer(uint32_t columns[PAIRS], uint32_t p[PAIRS], bool inverse)
{
    transpose_in_nibbles(p);
    LBOX_NETWORK(READ_COLUMN, XOR_PLANES, WRITE_COLUMN)
}

ALWAYS_INLINE void finish_l_layer(uint32_t p[PAIRS], const uint32_t columns[PAIRS])
{
    EACH_PAIR(i)
        p[i] = load_here(&columns[i]);
    transpose_in_nibbles(p);
}

/* What a round adds besides L. Loading it between L's stores and loads keeps those apart. */
ALWAYS_INLINE void load_round_key(uint32_t round_key[PAIRS], const uint32_t key[PAIRS])
{
    EACH_PAIR(i)
        round_key[i] = load_here(&key[i]);
}

#endif
