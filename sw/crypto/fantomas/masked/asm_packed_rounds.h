/* The rounds of masked_rounds.h for two shares and one packed block. The S-layer is assembly. The
 * linear steps are plain C, in calls that see one share and leave nothing of it in a register. */
#ifndef FANTOMAS_ASM_PACKED_ROUNDS_H
#define FANTOMAS_ASM_PACKED_ROUNDS_H

#include "masked_packed.h"
#include "asm_s_layer.h"

ALWAYS_INLINE void s_layer_in_memory(shared_block *state, bool inverse)
{
    registers all, *const r = &all;
    claim_registers(r);
    asm_load_block(r, state);
    asm_s_layer(r, inverse);
    asm_store_block(state, r);
    release_registers(r);
}

ALWAYS_INLINE void warm_up_s_layer(void (*layer)(shared_block *))
{
    if (!NEEDS_ICACHE_WARM_UP)
        return;
    shared_block zeros;
    clear_block(&zeros);
    OPAQUE(layer);
    layer(&zeros);
}

/* The constant goes in with the key. Each share brings its own `columns`: in one buffer, a share
 * would overwrite the other. */
ALWAYS_INLINE void linear_layer(block_share words, const block_share key, uint32_t constant,
                                uint32_t columns[PAIRS], key_use use)
{
    uint32_t x[STATE_WORDS];
    EACH_WORD(i)
        x[i] = WORD_OF(words, i);
    if (use == KEY_THEN_INVERSE_L)
        x[0] ^= constant;
    if (use == KEY_ALONE)
        add_key_words(x, key);
    else
        l_layer_through(columns, x, key, use == KEY_THEN_INVERSE_L);
    if (use != KEY_THEN_INVERSE_L)
        x[0] ^= constant;
    EACH_WORD(i)
        WORD_OF(words, i) = x[i];
    END_OF_SHARE();
}

typedef void linear_step(block_share, const block_share, uint32_t, uint32_t[PAIRS]);

#define LINEAR_STEP(name, use)                                                           \
    NEVER_INLINE void name(block_share words, const block_share key, uint32_t constant, \
                           uint32_t columns[PAIRS])                                      \
    {                                                                                    \
        linear_layer(words, key, constant, columns, use);                                \
    }

ALWAYS_INLINE void on_both_shares(linear_step *step, shared_block *state, const context *ctx,
                                  uint32_t constant)
{
    uint32_t columns[SHARES][PAIRS];
    SHARE_BY_SHARE(s)
        step(state->share[s], ctx->key.share[s], s == 0 ? constant : 0, columns[s]);
}

/* Each direction's functions lie together, to fit the instruction cache. */
NEVER_INLINE void forward_s_layer(shared_block *state)
{
    s_layer_in_memory(state, false);
}

LINEAR_STEP(l_then_key, L_THEN_KEY)
LINEAR_STEP(key_alone, KEY_ALONE)

NEVER_INLINE void encrypt_shared(const context *ctx, shared_block *state, unsigned lanes)
{
    (void)lanes;
    warm_up_s_layer(forward_s_layer);
    open_window();
    on_both_shares(key_alone, state, ctx, masked_constants[1]);
    for (unsigned round = 1; round <= ROUNDS; round++) {
        forward_s_layer(state);
        on_both_shares(l_then_key, state, ctx, masked_constants[round + 1]);
        MASKED_ROUND_END();
    }
    MASKED_WINDOW_CLOSE();
}

NEVER_INLINE void inverse_s_layer(shared_block *state)
{
    s_layer_in_memory(state, true);
}

LINEAR_STEP(key_then_inverse_l, KEY_THEN_INVERSE_L)

NEVER_INLINE void decrypt_shared(const context *ctx, shared_block *state, unsigned lanes)
{
    (void)lanes;
    warm_up_s_layer(inverse_s_layer);
    open_window();
    for (unsigned round = ROUNDS; round > 0; round--) {
        on_both_shares(key_then_inverse_l, state, ctx, masked_constants[round + 1]);
        inverse_s_layer(state);
        MASKED_ROUND_END();
    }
    on_both_shares(key_alone, state, ctx, masked_constants[1]);
    MASKED_WINDOW_CLOSE();
}

#endif
