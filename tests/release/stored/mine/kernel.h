/* The kernel, written once. The file that includes it supplies IMPL_NAME and multiply(). */
#include "cipher.h"
#include "primitives.h"

#define BLOCK_BYTES 8
#define ROUNDS 4
#define FORWARD_ONLY /* there is no decrypt_blocks */
#define ECB_ONLY     /* without this, modes.h adds CBC and CTR */

typedef struct {
    uint32_t round_keys[ROUNDS];
} context;

static void setup(context *ctx, const uint8_t *key, const uint8_t *tweak, cipher_rng *rng)
{
    (void)tweak;
    (void)rng;
    for (size_t round = 0; round < ROUNDS; round++)
        ctx->round_keys[round] = load_little_endian(key, round);
}

static void encrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    for (; blocks > 0; blocks--, in += BLOCK_BYTES, out += BLOCK_BYTES) {
        uint32_t left = load_word(in, 0), right = load_word(in, 1);
        UNROLL(ROUNDS)
        for (size_t round = 0; round < ROUNDS; round++) {
            uint32_t rotated = right << 8 | right >> 24;
            uint32_t mixed = left ^ multiply(right ^ ctx->round_keys[round], rotated);
            left = right;
            right = mixed;
        }
        store_word(out, 0, left);
        store_word(out, 1, right);
    }
}

#include "modes.h"
