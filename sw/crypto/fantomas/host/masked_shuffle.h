/* ISW masking, two blocks at once, with L by shuffles on each share. Include a vector layer first.
 * No vector holds words of two shares. */
#ifndef FANTOMAS_HOST_MASKED_SHUFFLE_H
#define FANTOMAS_HOST_MASKED_SHUFFLE_H

#include "shuffle_lbox.h"

/* masked_halves.h also has an L-layer that goes a word at a time, over these. It goes unused. */
uint32_t lbox(uint32_t word, uint32_t key, unsigned lanes);
uint32_t lbox_inverse(uint32_t word, uint32_t key, unsigned lanes);

#include "fantomas/masked/masked_halves.h"

#define FOUR_WORDS(word, first) \
    ((vector)(vector32){word(first), word(first + 1), word(first + 2), word(first + 3)})

ALWAYS_INLINE void l_layer(uint32_t x[STATE_WORDS], const block_share key, uint32_t *scratch,
                           unsigned lanes, bool inverse)
{
#define OF_STATE(i) x[i]
#define OF_KEY(i) WORD_OF(key, (i))
    (void)scratch;
    (void)lanes;
    UNROLL(2)
    for (unsigned first = 0; first < STATE_WORDS; first += 4) {
        const vector words = FOUR_WORDS(OF_STATE, first), added = FOUR_WORDS(OF_KEY, first);
        const vector32 result = (vector32)(inverse ? lbox_words(words ^ added, true)
                                                   : lbox_words(words, false) ^ added);
        EACH_PAIR(i)
            x[first + i] = result[i];
    }
}

#include "fantomas/masked/masked_rounds.h"

#include "fantomas/masked/masked_blocks.h"

#endif
