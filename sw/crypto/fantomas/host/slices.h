/* The S-layer of s_layer.h on a wider type, `slice`, which the including file defines. */
#ifndef FANTOMAS_HOST_SLICES_H
#define FANTOMAS_HOST_SLICES_H

#include "fantomas/common/block_key.h"

#define EACH(i, count) UNROLL(16) for (unsigned i = 0; i < (count); i++)

#ifdef TERNARY
#include "ternary_s_layer.h"
#endif

ALWAYS_INLINE void substitute(slice x[STATE_WORDS], bool inverse)
{
#ifdef TERNARY
    if (!inverse) {
        substitute_by_ternary_logic(x);
        return;
    }
#endif
    UNROLL(S_STEPS)
    for (unsigned turn = 0; turn < S_STEPS; turn++) {
        switch (inverse ? S_STEPS - 1 - turn : turn) {
            S_STEP_LIST(ADD_WORD, ADD_PRODUCT)
        }
    }
}

/* The complements of block_key.h, as blocks. */
#define FLIPS(f) {f(0), f(1), f(2), f(3)}
static const uint32_t plaintext_flips[PAIRS] = FLIPS(PLAINTEXT_FLIPS);
static const uint32_t ciphertext_flips[PAIRS] = FLIPS(CIPHERTEXT_FLIPS);

#endif
