/* The L-box by parities, from the parity instruction. */
#ifndef FANTOMAS_LBOX_PARITY_H
#define FANTOMAS_LBOX_PARITY_H

#include "hal.h"
#include "fantomas/common/lanes.h"

#define ROWS_UNROLLED 15

/* The three steps of each word are staggered. That keeps custom instructions apart from each
 * other, from the load of the row, and from the use of their results. */
ALWAYS_INLINE void append_bit(uint32_t product[], const uint32_t words[], unsigned count,
                              uint32_t row)
{
    uint32_t bits[STATE_WORDS];
    UNROLL(16)
    for (unsigned i = 0; i < count + 3; i++) {
        if (i < count)
            product[i] <<= 1;
        if (i >= 1 && i < count + 1)
            bits[i - 1] = ALT_CI_PARITY_0(3, words[i - 1], row); /* 3 selects 16-bit chunks */
        if (i >= 3)
            product[i - 3] |= bits[i - 3];
    }
}

#include "fantomas/common/round_by_row_template.h"

#endif
