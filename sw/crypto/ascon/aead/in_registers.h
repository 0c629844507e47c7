/* A whole call around one unrolled copy of the last eight rounds, so that the state stays in
 * registers and the code fits 4 KiB of cache. Associated data, a last partial block and unaligned
 * blocks take the general code. Part of aead.c. */

#define IS_ALIGNED(bytes) __builtin_expect(are_aligned(bytes, bytes), 1)
#define load_lane(bytes) (IS_ALIGNED(bytes) ? lane_from_words(load_words(bytes)) : load_lane(bytes))
#define store_lane(bytes, x) \
    (IS_ALIGNED(bytes) ? store_words(bytes, lane_to_words(x)) : store_lane(bytes, x))

NEVER_INLINE void absorb_data_apart(context *ctx, const uint8_t *ad, size_t ad_bytes)
{
    absorb_data(ctx, ad, ad_bytes);
}

NEVER_INLINE void any_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t bytes,
                             bool decrypting)
{
    for (; bytes >= RATE; bytes -= RATE, out += RATE, in += RATE) {
        any_block(ctx, out, in, RATE, decrypting);
        permute(&ctx->state, BLOCK_ROUNDS);
    }
    any_block(ctx, out, in, bytes, decrypting);
}

ALWAYS_INLINE void add_key_to(lane x[2], const context *ctx)
{
    x[0] = lane_xor(x[0], ctx->key[0]);
    x[1] = lane_xor(x[1], ctx->key[1]);
}

/* Leaves the tag, inverted, in lanes 3 and 4. */
ALWAYS_INLINE void run_call(context *ctx, uint8_t *out, const uint8_t *in, size_t bytes,
                            const uint8_t *key, const uint8_t *nonce, const uint8_t *ad,
                            size_t ad_bytes, bool decrypting)
{
    enum { INITIALIZING, STREAMING, FINALIZING } phase = INITIALIZING;
    const uint8_t *end = in;
    ctx->key[0] = load_lane(key);
    ctx->key[1] = load_lane(key + LANE_BYTES);
    const lane first = load_lane(nonce), second = load_lane(nonce + LANE_BYTES);
    ascon_state state = {{lane_from_words(IV), ctx->key[0], lane_not(ctx->key[1]), lane_not(first),
                          lane_not(second)}};
    for (;;) {
        UNROLL(1)
        for (unsigned round = 0; round < ROUNDS - BLOCK_ROUNDS; round++)
            run_round(&state, round);
        goto last_rounds;
        do {
        next_block:
            aligned_block(&state, out, in, decrypting);
            out += RATE;
            in += RATE;
        last_rounds:
            permute_in_line(&state, BLOCK_ROUNDS);
        } while (__builtin_expect(in != end, 1));
        OPAQUE(phase); /* or GCC would copy the rounds for each */
        if (phase != STREAMING)
            add_key_to(&state.x[3], ctx);
        if (phase == FINALIZING)
            break;
        if (phase == INITIALIZING) {
            if (__builtin_expect(ad_bytes != 0, 0)) {
                ctx->state = state;
                absorb_data_apart(ctx, ad, ad_bytes);
                state = ctx->state;
            }
            state.x[4].word[1] ^= LAST_BIT;
            if (bytes >= RATE && are_aligned(out, in)) {
                end += bytes - bytes % RATE;
                bytes %= RATE;
                phase = STREAMING;
                goto next_block;
            }
        }
        if (__builtin_expect(bytes != 0, 0)) {
            ctx->state = state;
            any_blocks(ctx, out, in, bytes, decrypting);
            state = ctx->state;
        } else {
            state.x[0].word[0] ^= PADDING;
        }
        add_key_to(&state.x[2], ctx);
        phase = FINALIZING;
    }
    ctx->state.x[3] = state.x[3];
    ctx->state.x[4] = state.x[4];
}
