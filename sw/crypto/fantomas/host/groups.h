/* The rounds on one group of byte slices, with L by shuffles. */
#ifndef FANTOMAS_HOST_GROUPS_H
#define FANTOMAS_HOST_GROUPS_H

#include "group_l_layer.h"
#include "plain_key.h"

/* Fewer blocks than this take less time in half a group, or one by one, than in a padded group. */
#define FEWEST_IN_GROUP (VECTOR_LANES == 1 ? 3 : 17)

/* Takes the low bytes in `x`, and leaves the high ones there. */
ALWAYS_INLINE void s_on_both_halves(vector x[STATE_WORDS], group *g, unsigned round, bool inverse)
{
    constant_and_s(x, round, 0, inverse);
    store_half(g, 0, x);
    load_half(x, g, 1);
    constant_and_s(x, round, 1, inverse);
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
    set_keyed_tables(&g, load_lane(ctx->key), is_inverse(work));
    while (work->blocks >= GROUP_BLOCKS)
        crypt_group(ctx, &g, work);
    if (blocks_with_tail(work) >= FEWEST_IN_GROUP)
        padded_group(ctx, &g, work);
}

#endif
