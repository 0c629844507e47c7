/* Ascon-AEAD128. See ../ascon.h. */
#include "../sponge.h"
#include "api.h"
#include "crypto_declassify.h"

#define RATE_LANES 2
#define RATE (RATE_LANES * LANE_BYTES)
#define BLOCK_ROUNDS FEWEST_ROUNDS
#define IV ((lane){{0x808c0001u, 0x00001000u}})

typedef struct {
    ascon_state state;
    lane key[2];
    _Alignas(WORD_BYTES) uint8_t block[RATE];
} context;

ALWAYS_INLINE void absorb_data(context *ctx, const uint8_t *ad, size_t ad_bytes)
{
    for (size_t done = 0; ad_bytes && done <= ad_bytes; done += RATE) {
        absorb(&ctx->state, RATE_LANES, ad + done, ad_bytes - done < RATE ? ad_bytes - done : RATE);
        permute(&ctx->state, BLOCK_ROUNDS);
    }
}

ALWAYS_INLINE void aligned_block(ascon_state *state, uint8_t *out, const uint8_t *in,
                                 bool decrypting)
{
    const lane input[RATE_LANES] = {load_words(in), load_words(in + LANE_BYTES)};
    lane output[RATE_LANES];
    UNROLL(RATE_LANES)
    for (unsigned i = 0; i < RATE_LANES; i++) {
        const lane taken = lane_from_words(input[i]);
        output[i] = lane_xor(state->x[i], taken);
        state->x[i] = decrypting ? taken : output[i];
    }
    store_words(out, lane_to_words(output[0]));
    store_words(out + LANE_BYTES, lane_to_words(output[1]));
}

#ifndef ASCON_ZBKB
NEVER_INLINE void add_key(context *ctx, unsigned first_lane)
{
    lane *x = &ctx->state.x[first_lane];
    x[0] = lane_xor(x[0], ctx->key[0]);
    x[1] = lane_xor(x[1], ctx->key[1]);
}

NEVER_INLINE void begin(context *ctx, const uint8_t *key, const uint8_t *nonce, const uint8_t *ad,
                        size_t ad_bytes)
{
    const lane iv = lane_from_words(IV);
    ctx->key[0] = load_lane(key);
    ctx->key[1] = load_lane(key + LANE_BYTES);
    initialize(&ctx->state, iv, ctx->key[0], ctx->key[1], load_lane(nonce),
               load_lane(nonce + LANE_BYTES));
    add_key(ctx, 3);
    absorb_data(ctx, ad, ad_bytes);
#ifdef WHOLE_LANES /* a load would stall on a narrower store */
    ctx->state.x[4].whole ^= (uint64_t)LAST_BIT << 32;
#else
    ctx->state.x[4].word[1] ^= LAST_BIT;
#endif
}

ALWAYS_INLINE void aligned_blocks(ascon_state *stored, uint8_t *out, const uint8_t *in,
                                  const uint8_t *end, bool decrypting)
{
    ascon_state state = *stored;
    do {
        aligned_block(&state, out, in, decrypting);
        permute_in_line(&state, BLOCK_ROUNDS);
        out += RATE;
        in += RATE;
    } while (in != end);
    *stored = state;
}
#endif

/* One block at any address, or the last one, of `count` bytes. */
NEVER_INLINE void any_block(context *ctx, uint8_t *out, const uint8_t *in, size_t count,
                            bool decrypting)
{
    for (unsigned i = 0; i * LANE_BYTES < count; i++)
        store_lane(ctx->block + i * LANE_BYTES, ctx->state.x[i]);
    for (size_t i = 0; i < count; i++) {
        const uint8_t input = in[i], output = input ^ ctx->block[i];
        out[i] = output;
        ctx->block[i] = decrypting ? output : input;
    }
    absorb(&ctx->state, RATE_LANES, ctx->block, count);
}

#ifdef ASCON_ZBKB
#include "in_registers.h"
#else
/* Leaves the tag, inverted, in lanes 3 and 4. */
ALWAYS_INLINE void run_message(context *ctx, uint8_t *out, const uint8_t *in, size_t bytes,
                               bool decrypting)
{
    const size_t whole = bytes - bytes % RATE;
    if (whole && are_aligned(out, in)) {
        aligned_blocks(&ctx->state, out, in, in + whole, decrypting);
    } else {
        for (size_t done = 0; done < whole; done += RATE) {
            any_block(ctx, out + done, in + done, RATE, decrypting);
            permute(&ctx->state, BLOCK_ROUNDS);
        }
    }
    any_block(ctx, out + whole, in + whole, bytes - whole, decrypting);
    add_key(ctx, 2);
    permute(&ctx->state, ROUNDS);
    add_key(ctx, 3);
}

#define run_call(ctx, out, in, bytes, key, nonce, ad, ad_bytes, decrypting) \
    (begin(ctx, key, nonce, ad, ad_bytes), run_message(ctx, out, in, bytes, decrypting))
#endif

int EXPORTED(aead128, crypto_aead_encrypt)(unsigned char *c, unsigned long long *clen,
                                           const unsigned char *m, unsigned long long mlen,
                                           const unsigned char *ad, unsigned long long adlen,
                                           const unsigned char *nsec, const unsigned char *npub,
                                           const unsigned char *k)
{
    context ctx;
    (void)nsec;
    run_call(&ctx, c, m, (size_t)mlen, k, npub, ad, (size_t)adlen, false);
    store_lane(c + mlen, lane_not(ctx.state.x[3]));
    store_lane(c + mlen + LANE_BYTES, lane_not(ctx.state.x[4]));
    erase(&ctx, sizeof ctx);
    *clen = mlen + CRYPTO_ABYTES;
    return 0;
}

int EXPORTED(aead128, crypto_aead_decrypt)(unsigned char *m, unsigned long long *mlen,
                                           unsigned char *nsec, const unsigned char *c,
                                           unsigned long long clen, const unsigned char *ad,
                                           unsigned long long adlen, const unsigned char *npub,
                                           const unsigned char *k)
{
    context ctx;
    (void)nsec;
    *mlen = 0;
    if (clen < CRYPTO_ABYTES)
        return -1;
    const size_t bytes = (size_t)clen - CRYPTO_ABYTES;
    run_call(&ctx, m, c, bytes, k, npub, ad, (size_t)adlen, true);
    const lane first = lane_xor(ctx.state.x[3], load_lane(c + bytes));
    const lane second = lane_xor(ctx.state.x[4], load_lane(c + bytes + LANE_BYTES));
    erase(&ctx, sizeof ctx);

    /* Only this one bit becomes public, and not where the tags differ. */
    const uint32_t difference = ~(first.word[0] & first.word[1] & second.word[0] & second.word[1]);
    uint32_t forged = (difference | -difference) >> 31;
    OPAQUE(forged);
    crypto_declassify(&forged, sizeof forged);
    if (forged) {
        for (size_t i = 0; i < bytes; i++)
            m[i] = 0;
        return -1;
    }
    *mlen = bytes;
    return 0;
}
