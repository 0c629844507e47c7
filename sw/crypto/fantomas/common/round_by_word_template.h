/* A round, for L-boxes that take one word at a time. The including header defines
 *
 *   lbox(word, key, lanes)           L(word) ^ key
 *   lbox_inverse(word, key, lanes)   Linv(word ^ key)
 *   prepare_lbox(inverse)            what must happen once in each round, before those
 *
 * L-boxes alternate with S-layer steps, which fill the cycles that a load or a custom instruction
 * would otherwise stall for. */
#ifndef FANTOMAS_ROUND_BY_WORD_TEMPLATE_H
#define FANTOMAS_ROUND_BY_WORD_TEMPLATE_H

#include "s_layer.h"

ALWAYS_INLINE void encrypt_round(uint32_t x[STATE_WORDS], const uint32_t key[STATE_WORDS],
                                 unsigned lanes)
{
    uint32_t s[STATE_WORDS];
    copy_state(s, x);
    s_forward(s, S_CLOSING_STEP);
    prepare_lbox(false);
    UNROLL(8)
    for (unsigned step = S_CLOSING_STEP; step < S_STEPS; step++) {
        unsigned i = s_finished_word(step);
        s_step(s, step);
        x[i] = lbox(s[i], key[i], lanes);
    }
}

ALWAYS_INLINE void decrypt_round(uint32_t x[STATE_WORDS], const uint32_t key[STATE_WORDS],
                                 unsigned lanes)
{
    prepare_lbox(true);
    UNROLL(8)
    for (unsigned turn = 0; turn < STATE_WORDS; turn++) {
        unsigned i = s_needed_word(turn);
        x[i] = lbox_inverse(x[i], key[i], lanes);
        if (turn >= 2)
            s_step(x, S_STEPS + 1 - turn);
    }
    s_backward(x, S_STEPS + 2 - STATE_WORDS);
}

#endif
