/* ISW masking on a group of byte slices. Each share is a group of its own, with its share of the
 * key in its tables. Every block gets new masks, and so does every bit of every product. The gates
 * are those of masked_s_layer.h, and single blocks go to masked_shuffle.h. */
#ifndef FANTOMAS_HOST_MASKED_GROUPS_H
#define FANTOMAS_HOST_MASKED_GROUPS_H

#include "group_l_layer.h"
#include "masked_shuffle.h"
#include "vector_masking.h"

/* Fewer blocks than this take less time one by one than in a padded group. */
#define FEWEST_IN_GROUP 4

typedef struct {
    group share[SHARES];
    vector key[SHARES]; /* a block in every lane */
    vector_rng source;
} shared_group;

/* The constant and S, on the words' low bytes or their high ones. */
ALWAYS_INLINE void masked_s_on_half(shared_group *g, unsigned round, unsigned half, bool inverse)
{
    const vector constant = load_vector(constant_slices[round][half]);
    vector x[STATE_WORDS][SHARES], masks[S_PRODUCTS * MASKS_IN_PRODUCT + (SHARES == 1)];
    const vector *unused = masks;
    draw_masks(masks, S_PRODUCTS * MASKS_IN_PRODUCT, &g->source);
    KEEP_IN_MEMORY(&masks);
    EACH(i, STATE_WORDS)
        FOR_EACH_SHARE(s)
            x[i][s] = g->share[s].state[2 * i + half];
    if (!inverse)
        x[0][0] ^= constant;
    EACH_S_TURN(turn) {
        const s_gate *gate = s_gate_at(turn, inverse);
        if (gate->kind == GATE_XOR) {
            FOR_EACH_SHARE(s)
                x[gate->target][s] = ordered_vector_xor(x[gate->target][s], x[gate->left][s]);
        } else {
            multiply_vectors(x[gate->target], x[gate->left], x[gate->right], gate->kind == GATE_OR,
                             unused);
            unused += MASKS_IN_PRODUCT;
        }
    }
    if (inverse)
        x[0][0] ^= constant;
    EACH(i, STATE_WORDS)
        FOR_EACH_SHARE(s)
            g->share[s].state[2 * i + half] = x[i][s];
}

ALWAYS_INLINE void masked_l_on_group(shared_group *g, bool inverse)
{
    UNROLL(1)
    for (group *one = g->share; one != g->share + SHARES; one++) {
        vector x[STATE_WORDS];
        load_half(x, one, 1);
        keyed_l_layer(x, one, inverse);
        store_half(one, 0, x);
    }
}

ALWAYS_INLINE void add_key_shares(shared_group *g)
{
    FOR_EACH_SHARE(s)
        EACH(n, BLOCK_BYTES)
            g->share[s].state[n] ^= byte_of(g->key[s], n);
}

ALWAYS_INLINE void shared_rounds(shared_group *g, bool inverse)
{
    if (!inverse)
        add_key_shares(g);
    for (unsigned turn = 0; turn < ROUNDS; turn++) {
        if (inverse)
            masked_l_on_group(g, true);
        UNROLL(1)
        for (unsigned half = 0; half < 2; half++)
            masked_s_on_half(g, inverse ? ROUNDS - 1 - turn : turn, half, inverse);
        if (!inverse)
            masked_l_on_group(g, false);
    }
    if (inverse)
        add_key_shares(g);
}

/* Nothing in these two sees an unshared value. */
NEVER_INLINE void encrypt_shared_group(shared_group *g)
{
    shared_rounds(g, false);
}

NEVER_INLINE void decrypt_shared_group(shared_group *g)
{
    shared_rounds(g, true);
}

ALWAYS_INLINE void add_share_to_first(shared_group *g, int s)
{
    EACH(n, BLOCK_BYTES)
        g->share[0].state[n] = ordered_vector_xor(g->share[0].state[n], g->share[s].state[n]);
}

NEVER_INLINE void crypt_shared_group(shared_group *g, pending *work)
{
    const bool inverse = is_inverse(work);
    const vector of_plaintext = load_lane(plaintext_flips);
    const vector of_ciphertext = load_lane(ciphertext_flips);
    slice_group(g->share[0].state, work, 0, inverse ? of_ciphertext : of_plaintext);
    FOR_SHARES_FROM(s, 1) {
        draw_masks(g->share[s].state, BLOCK_BYTES, &g->source);
        add_share_to_first(g, s);
    }
    (inverse ? decrypt_shared_group : encrypt_shared_group)(g);
    FOR_SHARES_FROM(s, 1)
        add_share_to_first(g, s);
    finish_group(work, g->share[0].state, inverse ? of_plaintext : of_ciphertext);
}

NEVER_INLINE void in_groups(const context *ctx, pending *work)
{
    shared_group g;
    start_masks(&g.source, ctx->rng);
    for (int s = 0; s < SHARES; s++) {
        uint16_t words[STATE_WORDS];
        EACH(i, STATE_WORDS)
            words[i] = (uint16_t)WORD_OF(ctx->key.share[s], i);
        g.key[s] = load_lane(words);
        set_keyed_tables(&g.share[s], g.key[s], is_inverse(work));
    }
    while (work->blocks >= GROUP_BLOCKS)
        crypt_shared_group(&g, work);
    if (blocks_with_tail(work) >= FEWEST_IN_GROUP) {
        uint8_t buffer[GROUP_BYTES];
        pending whole = padded(work, buffer, GROUP_BLOCKS);
        crypt_shared_group(&g, &whole);
        finish_padded(work, buffer);
    }
}

ALWAYS_INLINE vector masked_block(const context *ctx, vector x, bool inverse)
{
    _Alignas(LANE_BYTES) uint8_t block[BLOCK_BYTES];
    store_lane(block, x);
    masked_blocks((context *)ctx, block, block, 1, inverse);
    return load_lane(block);
}

NEVER_INLINE vector encrypt_block(const context *ctx, vector x)
{
    return masked_block(ctx, x, false);
}

NEVER_INLINE vector decrypt_block(const context *ctx, vector x)
{
    return masked_block(ctx, x, true);
}

#endif
