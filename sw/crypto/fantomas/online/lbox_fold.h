/* The L-box by parities, folded with shifts and XORs. */
#ifndef FANTOMAS_LBOX_FOLD_H
#define FANTOMAS_LBOX_FOLD_H

#include "fantomas/common/lanes.h"

#define ROWS_UNROLLED 3
#ifdef __nios2__ /* it has fewer free registers */
#define WORDS_AT_ONCE 4
#endif

/* Words are folded side by side, so that nothing waits for the result of a shift. */
#define FOLDED_TOGETHER 4
#define EACH_FOLDED(i) UNROLL(FOLDED_TOGETHER) for (unsigned i = 0; i < FOLDED_TOGETHER; i++)

ALWAYS_INLINE void append_folded(uint32_t product[], const uint32_t words[], uint32_t row)
{
    uint32_t bits[FOLDED_TOGETHER], shifted[FOLDED_TOGETHER];
    EACH_FOLDED(i)
        bits[i] = words[i] & row;
    /* Bits spill from the high half into the low one, but never as far as its lowest bit. */
    UNROLL(4)
    for (unsigned fold = 0; fold < 4; fold++) {
        EACH_FOLDED(i)
            shifted[i] = bits[i] >> (8 >> fold);
        EACH_FOLDED(i)
            bits[i] ^= shifted[i];
    }
    EACH_FOLDED(i)
        product[i] <<= 1;
    EACH_FOLDED(i)
        product[i] |= bits[i] & 0x00010001u;
}

ALWAYS_INLINE void append_bit(uint32_t product[], const uint32_t words[], unsigned count,
                              uint32_t row)
{
    UNROLL(2)
    for (unsigned first = 0; first < count; first += FOLDED_TOGETHER)
        append_folded(product + first, words + first, row);
}

#include "fantomas/common/round_by_row_template.h"

#endif
