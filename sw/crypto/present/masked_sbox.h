/* The circuits of rows.h on shared rows: four ISW multiplications each. They are arranged to keep
 * at most five rows alive, and to make each OR an AND with complemented operands. */
#ifndef PRESENT_MASKED_SBOX_H
#define PRESENT_MASKED_SBOX_H

#include "masked_multiply.h"
#include "rows.h"

typedef uint32_t shared_row[SHARES];

#define S_BOX_MASKS (4 * SHARE_PAIRS)
#define EACH_ROW(row) UNROLL(ROWS) for (unsigned row = 0; row < ROWS; row++)

/* With this many, three rows fit the registers, and four multiplications the instruction cache.
 * The waits for the slow generator would overflow it, and VexRiscv's misses may join shares. */
#if RNG == RNG_SLOW && defined __riscv
#define MOST_INLINED_SHARES 3
#else
#define MOST_INLINED_SHARES 6
#endif

#if SHARES <= MOST_INLINED_SHARES
#define add_product(sum, a, b, masks) multiply_in_registers(sum, a, b, false, masks)
#else
#define SHARES_IN_TILE 4

NEVER_INLINE void add_product(shared_row sum, const shared_row a, const shared_row b,
                              mask_source masks)
{
    multiply_in_memory(sum, a, b, 0, 1, SHARES_IN_TILE, masks);
}
#endif

ALWAYS_INLINE void add_rows(shared_row sum, const shared_row left, const shared_row right)
{
    add_shares(sum, left, right, 1);
}

ALWAYS_INLINE void copy_row(shared_row to, const shared_row from)
{
    FOR_SHARES_UNROLLED(s, 0)
        to[s] = from[s];
}

ALWAYS_INLINE void flip_row(shared_row row)
{
    row[0] = ~row[0];
}

ALWAYS_INLINE void masked_substitute(shared_row x[ROWS], mask_source masks)
{
    shared_row e;
    add_rows(x[1], x[1], x[2]);           /* a */
    add_product(x[3], x[2], x[1], masks); /* b */
    add_product(x[2], x[1], x[3], masks); /* d */
    flip_row(x[0]);
    add_rows(e, x[2], x[0]);
    add_rows(x[1], x[1], x[0]);
    add_rows(x[1], x[1], x[3]); /* ~c */
    copy_row(x[2], x[3]);
    flip_row(x[2]);
    flip_row(e);
    add_product(x[2], x[1], e, masks); /* y2 */
    flip_row(e);
    add_product(x[1], x[0], e, masks); /* y1, since x0 | d is x0 | ~e */
    add_rows(x[0], x[0], x[3]);
    flip_row(x[0]);
    add_rows(x[3], x[1], e);
}

ALWAYS_INLINE void masked_substitute_inverse(shared_row x[ROWS], mask_source masks)
{
    shared_row c;
    add_product(x[2], x[1], x[3], masks); /* b */
    add_rows(x[3], x[3], x[1]);           /* a */
    add_rows(c, x[0], x[3]);
    add_rows(x[0], x[0], x[2]);
    flip_row(x[0]);                       /* y0 */
    add_product(x[1], x[3], x[0], masks); /* d */
    copy_row(x[3], x[2]);
    flip_row(x[3]);
    flip_row(c);
    flip_row(x[1]);
    add_product(x[3], c, x[1], masks); /* y3 */
    add_rows(x[1], x[1], c);           /* c ^ d */
    flip_row(c);
    add_product(c, x[2], x[1], masks); /* y1 */
    add_rows(x[2], c, x[1]);
    flip_row(x[2]);
    copy_row(x[1], c);
}

#endif
