/* transpose_in_halves(x): in either half of sixteen rows, bit j of row i changes places with bit i
 * of row j. */
#ifndef FANTOMAS_TRANSPOSE_HALVES_H
#define FANTOMAS_TRANSPOSE_HALVES_H

#include "transpose.h"

#define EACH_COLUMN(i, count) UNROLL(16) for (unsigned i = 0; i < (count); i++)

#if (defined __nios2__ && defined __OPTIMIZE__) || defined FANTOMAS_ZBKB
/* GCC would turn a long rotation into one to the right, which takes a register on Nios II. */
ALWAYS_INLINE uint32_t rotated_left(uint32_t x, unsigned places)
{
#ifdef FANTOMAS_ZBKB
    return rotate(x, -places);
#else
    if (places % 32)
        __asm__("roli %0, %1, %2" : "=r"(x) : "r"(x), "n"(places % 32));
    return x;
#endif
}

/* GCC would make each mask before the loop, and then spill it. Both its halves are alike. */
ALWAYS_INLINE uint32_t made_here(uint32_t mask)
{
#ifdef __nios2__
    __asm__ volatile("movhi %0, %1\nori %0, %0, %1" : "=r"(mask) : "n"(mask & 0xffff));
#endif
    return mask;
}

/* From a rotation of row i by i & `before` to one by i & `after`. */
ALWAYS_INLINE void rotate_rows(uint32_t x[16], unsigned before, unsigned after)
{
    EACH_COLUMN(i, 16)
        x[i] = rotated_left(x[i], (i & after) - (i & before));
}

/* As swap_bits, where row i has been rotated left by i & (3 * step), and so needs no shift. */
ALWAYS_INLINE void swap_rotated(uint32_t x[16], unsigned apart, unsigned step, uint32_t mask)
{
    EACH_COLUMN(turn, apart / step) {
        const unsigned places = turn * step + apart;
        const uint32_t moved = made_here(mask << places | mask >> (32 - places));
        EACH_COLUMN(i, 16) {
            if ((i & apart) || (i & step) != turn * step)
                continue;
            const uint32_t change = (x[i] ^ x[i + apart]) & moved;
            x[i] ^= change;
            x[i + apart] ^= change;
        }
    }
}

/* A rotation serves two stages. For all four it would save nine, but take nine more masks. */
ALWAYS_INLINE void transpose_in_halves(uint32_t x[16])
{
    rotate_rows(x, 0, 3);
    swap_rotated(x, 1, 1, 0x55555555u);
    swap_rotated(x, 2, 1, 0x33333333u);
    rotate_rows(x, 3, 12);
    swap_rotated(x, 4, 4, 0x0f0f0f0fu);
    swap_rotated(x, 8, 4, 0x00ff00ffu);
    rotate_rows(x, 12, 0);
}
#else
ALWAYS_INLINE void transpose_in_halves(uint32_t x[16])
{
    transpose_in_bytes(x);
    transpose_in_bytes(x + 8);
    EACH_COLUMN(part, 4) {
        uint32_t four[4];
        EACH_COLUMN(i, 4)
            four[i] = x[2 * part + i % 2 + i / 2 * 8];
        swap_bits(four, 4, 2, 8, 0x00ff00ffu);
        EACH_COLUMN(i, 4)
            x[2 * part + i % 2 + i / 2 * 8] = four[i];
    }
}
#endif

#endif
