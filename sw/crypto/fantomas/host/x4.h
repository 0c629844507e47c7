/* Four blocks in eight 64-bit registers, a block to each 16-bit lane. The including file defines
 *
 *   l_layer(x, lanes, inverse)   L on the first `lanes` lanes, 1 or 4; the others may hold rubbish
 *   BATCH_BLOCKS                 4; or 1, if more lanes would gain it nothing */
#ifndef FANTOMAS_HOST_X4_H
#define FANTOMAS_HOST_X4_H

#include "cipher.h"

typedef uint64_t slice;
#include "slices.h"

#define IN_FOUR_LANES(word) ((word) * 0x0001000100010001ull)
#define CONSTANT_IN_FOUR_LANES(r) IN_FOUR_LANES(ROUND_CONSTANT(r))

static const slice round_constants[ROUNDS] = {EACH_ROUND(CONSTANT_IN_FOUR_LANES)};

typedef struct {
    slice key[STATE_WORDS];
} context;

ALWAYS_INLINE void l_layer(slice x[STATE_WORDS], unsigned lanes, bool inverse);

ALWAYS_INLINE slice word_of(const uint32_t block[PAIRS], unsigned i)
{
    return IN_FOUR_LANES((uint16_t)(block[i / 2] >> i % 2 * 16));
}

static void setup(context *ctx, const uint8_t *key, const uint8_t *tweak, cipher_rng *rng)
{
    (void)tweak;
    (void)rng;
    uint32_t block[PAIRS];
    load_block_key(block, key);
    EACH(i, STATE_WORDS)
        ctx->key[i] = word_of(block, i);
}

/* Lane j of row i changes places with lane i of row j. */
ALWAYS_INLINE void transpose_lanes(slice rows[4])
{
    EACH(stage, 2)
        EACH(pair, 2) {
            const unsigned first = stage ? pair : 2 * pair, second = first + 1 + stage;
            const slice mask = stage ? 0x00000000ffffffffull : 0x0000ffff0000ffffull;
            const slice change = (rows[first] >> (16 << stage) ^ rows[second]) & mask;
            rows[second] ^= change;
            rows[first] ^= change << (16 << stage);
        }
}

ALWAYS_INLINE void crypt_lanes(const context *ctx, uint8_t *out, const uint8_t *in, unsigned lanes,
                               bool inverse)
{
    slice x[STATE_WORDS] = {0};
    EACH(half, 2) {
        EACH(lane, lanes)
            __builtin_memcpy(&x[4 * half + lane], in + 16 * lane + 8 * half, 8);
        transpose_lanes(x + 4 * half);
    }
    if (inverse) {
        EACH(i, STATE_WORDS)
            x[i] ^= word_of(ciphertext_flips, i) ^ ctx->key[i];
        UNROLL(1) /* or GCC hands down the count of a loop within that runs once */
        for (unsigned round = ROUNDS; round-- > 0;) {
            l_layer(x, lanes, true);
            substitute(x, true);
            x[0] ^= round_constants[round];
            EACH(i, STATE_WORDS)
                x[i] ^= ctx->key[i];
        }
    } else {
        EACH(i, STATE_WORDS)
            x[i] ^= word_of(plaintext_flips, i) ^ ctx->key[i];
        UNROLL(1)
        for (unsigned round = 0; round < ROUNDS; round++) {
            x[0] ^= round_constants[round];
            substitute(x, false);
            l_layer(x, lanes, false);
            EACH(i, STATE_WORDS)
                x[i] ^= ctx->key[i];
        }
    }
    EACH(i, STATE_WORDS)
        x[i] ^= word_of(inverse ? plaintext_flips : ciphertext_flips, i);
    EACH(half, 2) {
        transpose_lanes(x + 4 * half);
        EACH(lane, lanes)
            __builtin_memcpy(out + 16 * lane + 8 * half, &x[4 * half + lane], 8);
    }
}

ALWAYS_INLINE void crypt_blocks(const context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                                bool inverse)
{
    size_t done = 0;
    for (; BATCH_BLOCKS == 4 && blocks - done >= 4; done += 4)
        crypt_lanes(ctx, out + done * BLOCK_BYTES, in + done * BLOCK_BYTES, 4, inverse);
    for (; done < blocks; done++)
        crypt_lanes(ctx, out + done * BLOCK_BYTES, in + done * BLOCK_BYTES, 1, inverse);
}

NEVER_INLINE void encrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    crypt_blocks(ctx, out, in, blocks, false);
}

NEVER_INLINE void decrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    crypt_blocks(ctx, out, in, blocks, true);
}

#endif
