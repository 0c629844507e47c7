/* The masked kernels' layout for an L-box that takes a word at a time: two blocks, in the halves
 * of each word. Include an lbox_*.h first. */
#ifndef FANTOMAS_MASKED_HALVES_H
#define FANTOMAS_MASKED_HALVES_H

#include "fantomas/common/block_key.h"
#include "masked_shares.h"

#define LANES 2
#define BATCH_BLOCKS 16 /* enough to hide the cost of a call */
#define IN_LAYOUT IN_BOTH_LANES

#define load_words(x, first, second) load_state(x, first, second, LANES)

ALWAYS_INLINE void store_words(uint8_t *out, const uint32_t x[STATE_WORDS], unsigned lane)
{
    EACH_PAIR(i)
        store_word(out, i, get_pair(x, i, lane));
}

ALWAYS_INLINE void lbox_on_words(uint32_t x[STATE_WORDS], const block_share key, unsigned lanes,
                                 bool inverse)
{
    EACH_WORD(i) {
        const uint32_t added = load_here(&WORD_OF(key, i));
        x[i] = inverse ? lbox_inverse(x[i], added, lanes) : lbox(x[i], added, lanes);
    }
}

#endif
