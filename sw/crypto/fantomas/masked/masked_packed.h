/* The masked kernels' layout for one block with no tables and no unit: each word lies in the low
 * nibbles of its register, a shift away from the packed form that its L-layer takes. */
#ifndef FANTOMAS_MASKED_PACKED_H
#define FANTOMAS_MASKED_PACKED_H

#include "masked_shares.h"
#include "fantomas/bitsliced/packed_block.h"

#define LANES 1
#define IN_LAYOUT IN_LOW_NIBBLES

/* The high nibbles are cleared: bits of other words there would enter the products under masks
 * that are not independent. */
ALWAYS_INLINE void unpack_words(uint32_t x[STATE_WORDS], const uint32_t p[PAIRS])
{
    EACH_PAIR(i)
        x[2 * i + 1] = p[i] >> 4;
    EACH_PAIR(i)
        x[2 * i] = p[i] & LOW_NIBBLES;
    EACH_PAIR(i)
        x[2 * i + 1] &= LOW_NIBBLES;
}

ALWAYS_INLINE void pack_words(uint32_t p[PAIRS], const uint32_t x[STATE_WORDS])
{
    EACH_PAIR(i)
        p[i] = x[2 * i + 1] << 4;
    EACH_PAIR(i)
        p[i] ^= (p[i] ^ x[2 * i]) & LOW_NIBBLES;
}

ALWAYS_INLINE void load_words(uint32_t x[STATE_WORDS], const uint8_t *first, const uint8_t *second)
{
    (void)second;
    uint32_t p[PAIRS];
    EACH_PAIR(i)
        p[i] = load_word(first, i);
    swap_nibbles(p);
    unpack_words(x, p);
}

ALWAYS_INLINE void store_words(uint8_t *out, const uint32_t x[STATE_WORDS], unsigned lane)
{
    (void)lane;
    uint32_t p[PAIRS];
    pack_words(p, x);
    swap_nibbles(p);
    EACH_PAIR(i)
        store_word(out, i, p[i]);
}

ALWAYS_INLINE void add_key_words(uint32_t x[STATE_WORDS], const block_share key)
{
    UNROLL(2)
    for (unsigned first = 0; first < STATE_WORDS; first += PAIRS) {
        uint32_t loaded[PAIRS];
        EACH_PAIR(i)
            loaded[i] = load_here(&WORD_OF(key, first + i));
        EACH_PAIR(i)
            x[first + i] ^= loaded[i];
    }
}

ALWAYS_INLINE void l_layer(uint32_t x[STATE_WORDS], const block_share key, uint32_t columns[PAIRS],
                           unsigned lanes, bool inverse)
{
    (void)lanes;
    uint32_t p[PAIRS];
    if (inverse)
        add_key_words(x, key);
    pack_words(p, x);
    start_l_layer(columns, p, inverse);
    finish_l_layer(p, columns);
    unpack_words(x, p);
    if (!inverse)
        add_key_words(x, key);
}

#endif
