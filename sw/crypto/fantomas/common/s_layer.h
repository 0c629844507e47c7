/* The S-layer, as steps that each undo themselves: taken backwards, they are its inverse.
 *
 * The specification's five NOTs are gone. Some words are held complemented instead, and an AND of
 * two such words becomes an OR. L maps all ones to all ones, so complements pass through it, and
 * the round key turns those of one round's output into those of the next round's input. */
#ifndef FANTOMAS_S_LAYER_H
#define FANTOMAS_S_LAYER_H

#include "lanes.h"

#define S_STEPS 25

/* The words that are complemented before the first step, and after the last. */
#define S_INPUT_COMPLEMENTS (1u << 5 | 1u << 6)
#define S_OUTPUT_COMPLEMENTS (1u << 0 | 1u << 2 | 1u << 4 | 1u << 6)

ALWAYS_INLINE void complement(uint32_t x[STATE_WORDS], unsigned words)
{
    UNROLL(8)
    for (unsigned i = 0; i < STATE_WORDS; i++)
        x[i] = words >> i & 1 ? ~x[i] : x[i];
}

/* Step n is WORD(n, t, a), which is x[t] ^= x[a], or PRODUCT(n, t, a, op, b), which is
 * x[t] ^= x[a] op x[b]. */
// clang-format off
#define S_STEP_LIST(WORD, PRODUCT)                                    \
    /* The 5-bit box. */                                              \
    PRODUCT(0, 2, 0, &, 1)                                            \
    WORD(1, 1, 2)                                                     \
    PRODUCT(2, 3, 0, &, 4)                                            \
    WORD(3, 2, 3)                                                     \
    PRODUCT(4, 0, 1, &, 3)                                            \
    WORD(5, 4, 1)                                                     \
    PRODUCT(6, 1, 2, &, 4)                                            \
    WORD(7, 1, 0)                                                     \
    /* The 3-bit box, between two mixings of the halves. */           \
    WORD(8, 0, 5)                                                     \
    WORD(9, 1, 6)                                                     \
    WORD(10, 2, 7)                                                    \
    PRODUCT(11, 5, 6, &, 7)                                           \
    PRODUCT(12, 6, 7, |, 5)                                           \
    PRODUCT(13, 7, 5, &, 6)                                           \
    WORD(14, 5, 0)                                                    \
    WORD(15, 6, 1)                                                    \
    WORD(16, 7, 2)                                                    \
    /* The 5-bit box again, with words 0, 1, 3 and 4 complemented. */ \
    PRODUCT(17, 2, 0, |, 1)                                           \
    WORD(18, 1, 2)                                                    \
    PRODUCT(19, 3, 0, |, 4)                                           \
    WORD(20, 2, 3)                                                    \
    PRODUCT(21, 0, 1, &, 3)                                           \
    WORD(22, 4, 1)                                                    \
    PRODUCT(23, 1, 2, |, 4)                                           \
    WORD(24, 1, 0)
// clang-format on

#define ADD_WORD(n, t, a) case n: x[t] ^= x[a]; break;
#define ADD_PRODUCT(n, t, a, op, b) case n: x[t] ^= x[a] op x[b]; break;

ALWAYS_INLINE void s_step(uint32_t x[STATE_WORDS], unsigned step)
{
    switch (step) {
        S_STEP_LIST(ADD_WORD, ADD_PRODUCT)
    }
}

/* Takes steps 0 to steps - 1. */
ALWAYS_INLINE void s_forward(uint32_t x[STATE_WORDS], unsigned steps)
{
    UNROLL(S_STEPS)
    for (unsigned step = 0; step < steps; step++)
        s_step(x, step);
}

ALWAYS_INLINE void s_backward(uint32_t x[STATE_WORDS], unsigned steps)
{
    UNROLL(S_STEPS)
    for (unsigned step = steps; step > 0; step--)
        s_step(x, step - 1);
}

/* Each of the last eight steps leaves one more word at its final value: this one. */
#define S_CLOSING_STEP (S_STEPS - STATE_WORDS)

ALWAYS_INLINE unsigned s_finished_word(unsigned step)
{
    static const uint8_t order[STATE_WORDS] = {5, 6, 7, 3, 2, 0, 4, 1};
    return order[step - S_CLOSING_STEP];
}

/* The order in which the inverse first reads the words. */
ALWAYS_INLINE unsigned s_needed_word(unsigned turn)
{
    static const uint8_t order[STATE_WORDS] = {1, 0, 2, 4, 3, 7, 6, 5};
    return order[turn];
}

#endif
