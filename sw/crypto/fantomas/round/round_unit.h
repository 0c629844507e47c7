/* Fantomas' rounds in the `round` unit: 8 custom instructions and 5 XORs each.
 *
 * A state is four registers: the low bytes of words 0 to 3, their high bytes, and the same of
 * words 4 to 7. A custom instruction's result comes late on VexRiscv, so the statements are in an
 * order in which none reads the result of the one before it. */
#ifndef FANTOMAS_ROUND_UNIT_H
#define FANTOMAS_ROUND_UNIT_H

#include "fantomas/common/matrix.h"
#include "hal.h"
#include "primitives.h"

#define ROUNDS 12

enum { TRANSPOSE = 0, S_BOXES = 4, L_BOXES = 8, SECOND = 1, INVERSE = 2 };
enum { LOW_03, HIGH_03, LOW_47, HIGH_47, QUARTERS };

#define EACH_QUARTER(i) UNROLL(4) for (unsigned i = 0; i < QUARTERS; i++)

/* Round 1's constant is L(1). The others are added before the L-layer, where they are r itself. */
#define FIRST_CONSTANT COLUMN(0)

/* Operation n on the pairs (a, b) and (c, d) of x, in place, finishing a, c, b and then d. */
#define ON_PAIRS(n, x, a, b, c, d)                                            \
    do {                                                                      \
        const uint32_t a_ = (x)[a], b_ = (x)[b], c_ = (x)[c], d_ = (x)[d];    \
        (x)[a] = ALT_CI_ROUND_0(n, a_, b_);                                   \
        (x)[c] = ALT_CI_ROUND_0(n, c_, d_);                                   \
        (x)[b] = ALT_CI_ROUND_0((n) + SECOND, a_, b_);                        \
        (x)[d] = ALT_CI_ROUND_0((n) + SECOND, c_, d_);                        \
    } while (0)
#define ON_WORDS(n, x) ON_PAIRS(n, x, LOW_03, HIGH_03, LOW_47, HIGH_47)
#define ON_COLUMNS(n, x) ON_PAIRS(n, x, LOW_03, LOW_47, HIGH_03, HIGH_47)

/* Between a block in memory order and a state, either way. */
ALWAYS_INLINE void transpose(uint32_t x[QUARTERS])
{
    ON_WORDS(TRANSPOSE, x);
}

ALWAYS_INLINE void add_key(uint32_t x[QUARTERS], const uint32_t key[QUARTERS])
{
    x[LOW_03] ^= key[LOW_03];
    x[LOW_47] ^= key[LOW_47];
    x[HIGH_03] ^= key[HIGH_03];
    x[HIGH_47] ^= key[HIGH_47];
}

/* The key with round 1's constant, which is added to the plaintext. */
ALWAYS_INLINE void whitening_key(uint32_t whitening[QUARTERS], const uint32_t key[QUARTERS])
{
    EACH_QUARTER(i)
        whitening[i] = key[i];
    whitening[LOW_03] ^= FIRST_CONSTANT & 0xff;
    whitening[HIGH_03] ^= FIRST_CONSTANT >> 8;
}

/* All that follows the first round's S-layer. */
ALWAYS_INLINE void finish_encrypting(uint32_t x[QUARTERS], const uint32_t key[QUARTERS])
{
    UNROLL(ROUNDS)
    for (unsigned r = 1; r <= ROUNDS; r++) {
        if (r > 1)
            ON_COLUMNS(S_BOXES, x);
        if (r < ROUNDS)
            x[LOW_03] ^= r + 1;
        ON_WORDS(L_BOXES, x);
        add_key(x, key);
    }
}

ALWAYS_INLINE void decrypt_to_whitened(uint32_t x[QUARTERS], const uint32_t key[QUARTERS])
{
    UNROLL(ROUNDS)
    for (unsigned r = ROUNDS; r >= 1; r--) {
        add_key(x, key);
        ON_WORDS(L_BOXES + INVERSE, x);
        if (r < ROUNDS)
            x[LOW_03] ^= r + 1;
        ON_COLUMNS(S_BOXES + INVERSE, x);
    }
}

#endif
