/* The forward S-layer in 34 operations, two fewer than its reversible steps take.
 *
 * Words 5 to 7 are added to words 0 to 2 and then receive them, which cancels their old values. */
#ifndef FANTOMAS_S_SHORTCUT_H
#define FANTOMAS_S_SHORTCUT_H

#include "s_layer.h"

#define S_MIXING_STEP 8

/* The same as s_forward(x, S_CLOSING_STEP). */
ALWAYS_INLINE void s_opening(uint32_t x[STATE_WORDS])
{
    s_forward(x, S_MIXING_STEP);
    const uint32_t second = x[7] | x[5];
    const uint32_t products[3] = {x[6] & x[7], second, x[5] & (x[6] ^ second)};
    UNROLL(3)
    for (unsigned i = 0; i < 3; i++) {
        const uint32_t low = x[i];
        x[i] ^= x[5 + i];
        x[5 + i] = low ^ products[i];
    }
}

ALWAYS_INLINE void s_layer(uint32_t x[STATE_WORDS])
{
    s_opening(x);
    UNROLL(8)
    for (unsigned step = S_CLOSING_STEP; step < S_STEPS; step++)
        s_step(x, step);
}

#endif
