/* The rounds on one group of byte slices, with L by shuffles. */
#ifndef FANTOMAS_HOST_GROUPS_H
#define FANTOMAS_HOST_GROUPS_H

#include "byte_slices.h"
#include "shuffle_lbox.h"

/* Fewer blocks than this take less time in half a group, or one by one, than in a padded group. */
#define FEWEST_IN_GROUP (VECTOR_LANES == 1 ? 3 : 17)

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

/* Takes the low bytes in `x`, and leaves the high ones there. */
ALWAYS_INLINE void s_on_both_halves(vector x[STATE_WORDS], group *g, unsigned round, bool inverse)
{
    constant_and_s(x, round, 0, inverse);
    store_half(g, 0, x);
    load_half(x, g, 1);
    constant_and_s(x, round, 1, inverse);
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

NEVER_INLINE void encrypt_group(group *g)
{
    vector x[STATE_WORDS];
    load_half(x, g, 0);
    for (unsigned round = 0; round < ROUNDS; round++) {
        s_on_both_halves(x, g, round, false);
        keyed_l_layer(x, g, false);
    }
    store_half(g, 0, x);
}

NEVER_INLINE void decrypt_group(group *g)
{
    vector x[STATE_WORDS];
    load_half(x, g, 1);
    for (unsigned round = ROUNDS; round-- > 0;) {
        keyed_l_layer(x, g, true);
        s_on_both_halves(x, g, round, true);
    }
    store_half(g, 1, x);
}

ALWAYS_INLINE void crypt_group(const context *ctx, group *g, pending *work)
{
    const bool inverse = is_inverse(work);
    const vector of_plaintext = load_lane(ctx->key) ^ load_lane(plaintext_flips);
    const vector of_ciphertext = load_lane(ciphertext_flips);
    slice_group(g->state, work, 0, inverse ? of_ciphertext : of_plaintext);
    (inverse ? decrypt_group : encrypt_group)(g);
    finish_group(work, g->state, inverse ? of_plaintext : of_ciphertext);
}

NEVER_INLINE void padded_group(const context *ctx, group *g, pending *work)
{
    uint8_t buffer[GROUP_BYTES];
    pending whole = padded(work, buffer, GROUP_BLOCKS);
    crypt_group(ctx, g, &whole);
    finish_padded(work, buffer);
}

NEVER_INLINE void in_groups(const context *ctx, pending *work)
{
    group g;
    const bool inverse = is_inverse(work);
    const vector key = inverse ? lbox_words(load_lane(ctx->key), true) : load_lane(ctx->key);
    EACH(n, BLOCK_BYTES)
        g.keyed_tables[n] = nibble_table(inverse, n % 2, 0) ^ byte_of(key, n);
    while (work->blocks >= GROUP_BLOCKS)
        crypt_group(ctx, &g, work);
    if (blocks_with_tail(work) >= FEWEST_IN_GROUP)
        padded_group(ctx, &g, work);
}

#endif
