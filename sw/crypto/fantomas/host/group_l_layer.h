/* One group of byte slices, or one share of it, and its L-layer by shuffles. */
#ifndef FANTOMAS_HOST_GROUP_L_LAYER_H
#define FANTOMAS_HOST_GROUP_L_LAYER_H

#include "byte_slices.h"
#include "shuffle_lbox.h"

/* The key costs no instruction in the rounds: every byte of the state has a copy of its own of the
 * first nibble's table, with its byte of the key added to each entry. */
typedef struct {
    vector keyed_tables[BLOCK_BYTES];
    vector state[BLOCK_BYTES];
} group;

/* Eight slices fill the registers: the words' low bytes, or their high ones. The others wait in
 * memory, and this stops the compiler from loading them early only to spill them. */
#define KEEP_IN_MEMORY(g) __asm__("" : "+m"(*(g)))

ALWAYS_INLINE void load_half(vector x[STATE_WORDS], const group *g, unsigned half)
{
    EACH(i, STATE_WORDS)
        x[i] = g->state[2 * i + half];
}

ALWAYS_INLINE void store_half(group *g, unsigned half, const vector x[STATE_WORDS])
{
    EACH(i, STATE_WORDS)
        g->state[2 * i + half] = x[i];
    KEEP_IN_MEMORY(g);
}

ALWAYS_INLINE void set_keyed_tables(group *g, vector key, bool inverse)
{
    if (inverse) /* so that it can be added after L */
        key = lbox_words(key, true);
    EACH(n, BLOCK_BYTES)
        g->keyed_tables[n] = nibble_table(inverse, n % 2, 0) ^ byte_of(key, n);
}

/* L and the key. Takes the high bytes in `x`, and leaves the low ones there. */
ALWAYS_INLINE void keyed_l_layer(vector x[STATE_WORDS], group *g, bool inverse)
{
    const uint8_t(*tables)[4][LANE_BYTES] = nibble_tables[inverse];
    EACH(i, STATE_WORDS) {
        vector sums[2];
        EACH(n, 4) {
            const vector byte = n < 2 ? g->state[2 * i] : x[i];
            const vector nibbles = n % 2 ? high_nibbles(byte) : low_nibbles(byte);
            EACH(half, 2) {
                sums[half] = n ? sums[half] ^ shuffle(load_lane(tables[half][n]), nibbles)
                               : shuffle(g->keyed_tables[2 * i + half], nibbles);
            }
        }
        x[i] = sums[0];
        g->state[2 * i + 1] = sums[1];
    }
    KEEP_IN_MEMORY(g);
}

#endif
