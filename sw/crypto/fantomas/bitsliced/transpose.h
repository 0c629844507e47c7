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
