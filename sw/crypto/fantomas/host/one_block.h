/* One block in one vector. The S-layer takes its words apart, and L does all eight at once.
 * With GFNI, column_block.h has a faster way. */
#ifndef FANTOMAS_HOST_ONE_BLOCK_H
#define FANTOMAS_HOST_ONE_BLOCK_H

#include "cipher.h"
#include "plain_key.h"
#include "shuffle_lbox.h"

#define CONSTANT_BLOCK(r) {ROUND_CONSTANT(r)}

/* Entry r belongs to round r + 1, and none follows the last. */
static const _Alignas(LANE_BYTES) uint16_t constant_blocks[ROUNDS + 1][STATE_WORDS] = {
    EACH_ROUND(CONSTANT_BLOCK)};

#ifdef GFNI_BLOCK
#include "column_block.h"
#else
/* Each word goes to the bottom of a vector of its own, with rubbish above it. */
ALWAYS_INLINE vector substitute_block(vector block, bool inverse)
{
    static const uint8_t upper_half[LANE_BYTES] = {8, 9, 10, 11, 12, 13, 14, 15};
    const vector64 halves[2] = {(vector64)block, (vector64)shuffle(block, load_lane(upper_half))};
    vector x[STATE_WORDS];
    EACH(i, STATE_WORDS)
        x[i] = (vector)(halves[i / 4] >> i % 4 * 16);
    substitute(x, inverse);
    EACH(i, 4)
        x[i] = zip_words(x[i], x[i + 4], false);
    EACH(i, 2)
        x[i] = zip_words(x[i], x[i + 2], false);
    return zip_words(x[0], x[1], false);
}

NEVER_INLINE vector encrypt_block(const context *ctx, vector x)
{
    const vector key = load_lane(ctx->key);
    x ^= key ^ load_lane(plaintext_flips) ^ load_lane(constant_blocks[0]);
    for (unsigned round = 1; round <= ROUNDS; round++)
        x = lbox_words(substitute_block(x, false), false) ^ key ^ load_lane(constant_blocks[round]);
    return x ^ load_lane(ciphertext_flips);
}

NEVER_INLINE vector decrypt_block(const context *ctx, vector x)
{
    const vector key = load_lane(ctx->key);
    x ^= key ^ load_lane(ciphertext_flips);
    for (unsigned round = ROUNDS; round-- > 0;)
        x = substitute_block(lbox_words(x, true), true) ^ (key ^ load_lane(constant_blocks[round]));
    return x ^ load_lane(plaintext_flips);
}
#endif

static void setup(context *ctx, const uint8_t *key, const uint8_t *tweak, cipher_rng *rng)
{
    (void)tweak;
    (void)rng;
    store_lane(ctx->key, load_lane(key) ^ load_lane(plaintext_flips) ^ load_lane(ciphertext_flips));
}

#endif
