/* Transposes of small matrices that lie in registers, a row to a register. Each undoes itself. */
#ifndef FANTOMAS_TRANSPOSE_H
#define FANTOMAS_TRANSPOSE_H

#include "primitives.h"

#define EACH_SWAP(pair) UNROLL(4) for (unsigned pair = 0; pair < rows / 2; pair++)

/* Between rows that are `apart` apart, swaps the second's bits in `mask` with the first's bits
 * `shift` places higher. The pairs go side by side, so that few instructions wait for a shift. */
ALWAYS_INLINE void swap_bits(uint32_t x[], unsigned rows, unsigned apart, unsigned shift,
                             uint32_t mask)
{
#define FIRST(pair) x[(pair) + ((pair) & -apart)]
#define SECOND(pair) x[(pair) + ((pair) & -apart) + apart]
    uint32_t change[4], shifted[4];
    EACH_SWAP(i)
        change[i] = FIRST(i) >> shift;
    EACH_SWAP(i)
        change[i] = (change[i] ^ SECOND(i)) & mask;
    if (rows == 8) { /* this order takes fewer registers; the other hides the shifts of two pairs */
        EACH_SWAP(i)
            SECOND(i) ^= change[i];
        EACH_SWAP(i)
            shifted[i] = change[i] << shift;
    } else {
        EACH_SWAP(i)
            shifted[i] = change[i] << shift;
        EACH_SWAP(i)
            SECOND(i) ^= change[i];
    }
    EACH_SWAP(i)
        FIRST(i) ^= shifted[i];
#undef FIRST
#undef SECOND
}

/* In every nibble, bit j of row i changes places with bit i of row j. */
ALWAYS_INLINE void transpose_in_nibbles(uint32_t x[4])
{
    swap_bits(x, 4, 1, 1, 0x55555555u);
    swap_bits(x, 4, 2, 2, 0x33333333u);
}

#ifdef FANTOMAS_ZBKB
#include "zbkb.h"

#define EACH_OF_EIGHT(i) UNROLL(8) for (unsigned i = 0; i < 8; i++)

/* As swap_bits, where row i has been rotated left by i & `rotations`, and so needs no shift. */
ALWAYS_INLINE void swap_in_place(uint32_t x[8], unsigned apart, unsigned rotations, uint32_t mask)
{
    EACH_OF_EIGHT(i)
    {
        const unsigned places = (i & rotations) + apart;
        if (i & apart)
            continue;
        const uint32_t change = (x[i] ^ x[i + apart]) & (mask << places | mask >> (32 - places));
        x[i] ^= change;
        x[i + apart] ^= change;
    }
}

/* The two transposes below. One rotation for each row would take three more masks in registers. */
ALWAYS_INLINE void transpose_in_bytes(uint32_t x[8])
{
    EACH_OF_EIGHT(i)
    x[i] = rotate(x[i], -(i & 4));
    swap_in_place(x, 4, 4, 0x0f0f0f0fu);
    EACH_OF_EIGHT(i)
    x[i] = rotate(x[i], -(i & 3));
    swap_in_place(x, 2, 7, 0x33333333u);
    swap_in_place(x, 1, 7, 0x55555555u);
    EACH_OF_EIGHT(i)
    x[i] = rotate(x[i], i);
}

ALWAYS_INLINE void transpose_bytes(uint32_t x[4])
{
    swap_bits(x, 4, 1, 8, 0x00ff00ffu);
    trade_halves(&x[0], &x[2]);
    trade_halves(&x[1], &x[3]);
}
#else
/* In every byte, bit j of row i changes places with bit i of row j. */
ALWAYS_INLINE void transpose_in_bytes(uint32_t x[8])
{
    swap_bits(x, 8, 1, 1, 0x55555555u);
    swap_bits(x, 8, 2, 2, 0x33333333u);
    swap_bits(x, 8, 4, 4, 0x0f0f0f0fu);
}

/* Byte j of row i changes places with byte i of row j. */
ALWAYS_INLINE void transpose_bytes(uint32_t x[4])
{
    swap_bits(x, 4, 1, 8, 0x00ff00ffu);
    swap_bits(x, 4, 2, 16, 0x0000ffffu);
}
#endif

#endif
