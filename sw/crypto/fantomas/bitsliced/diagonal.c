/* The state is flipped about its diagonal for each L-layer, up to four blocks at once.
 * Constant time. */
#define IMPL_NAME fantomas_diagonal
#define BATCH_BLOCKS 4
#define OWN_CTR
#define OWN_CBC_DECRYPT

#include "diagonal.h"

static void encrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    diagonal_encrypt(ctx, out, in, blocks);
}

static void decrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    diagonal_decrypt(ctx, out, in, blocks);
}

/* Last piece first, so that in place each finds the ciphertext block before it intact. */
static void cbc_decrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                               const uint8_t *iv)
{
    while (blocks > 0) {
        const size_t first = (blocks - 1) / SHORT_BLOCKS * SHORT_BLOCKS, at = first * BLOCK_BYTES;
        short_cbc_decrypt(ctx, out + at, in + at, blocks - first, at ? in + at - BLOCK_BYTES : iv);
        blocks = first;
    }
}

static void ctr_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                       const uint8_t *iv)
{
    for (size_t done = 0; done < blocks; done += SHORT_BLOCKS) {
        const size_t at = done * BLOCK_BYTES;
        short_ctr(ctx, out + at, in + at, smaller(blocks - done, SHORT_BLOCKS), iv, done);
    }
}

#include "modes.h"
