/* One round of a tweakable "cipher", a byte at a time, so that each S-box leaks in its own cycles. */
#include "cipher.h"

#define IMPL_NAME bytewise_lookup
#define BLOCK_BYTES 4
#define FORWARD_ONLY
#define ECB_ONLY

typedef struct {
    uint8_t key[BLOCK_BYTES];
} context;

static const uint8_t sbox[16] = {6, 4, 12, 5, 0, 7, 2, 14, 1, 15, 3, 13, 8, 10, 9, 11};

static void setup(context *ctx, const uint8_t *key, const uint8_t *tweak, cipher_rng *rng)
{
    (void)rng;
    for (size_t i = 0; i < BLOCK_BYTES; i++)
        ctx->key[i] = key[i] ^ tweak[i];
}

static void encrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    for (size_t i = 0; i < blocks * BLOCK_BYTES; i++) {
        const uint8_t byte = in[i] ^ ctx->key[i % BLOCK_BYTES];
        out[i] = (uint8_t)(sbox[byte >> 4] | sbox[byte & 15] << 4);
    }
}

#include "modes.h"
