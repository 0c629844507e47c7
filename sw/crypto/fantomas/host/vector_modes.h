/* What modes.h asks of an implementation, over the vector kernels that were included before:
 * `setup`, encrypt_block, decrypt_block, and any of those that widest_first names. The lengths
 * alone choose among them. */
#ifndef FANTOMAS_HOST_VECTOR_MODES_H
#define FANTOMAS_HOST_VECTOR_MODES_H

#include "cipher.h"
#include "pending.h"

#define ANY_ALIGNMENT
#define OWN_CTR
#define OWN_CTR_TAIL
#define OWN_CBC_ENCRYPT
#define OWN_CBC_DECRYPT

static void block_by_block(const context *ctx, pending *work)
{
    for (; work->blocks > 0; advance(work, 1)) {
        const vector in = load_lane(work->in), chain = load_lane(work->chain);
        vector out;
        if (work->operation == CTR) {
            out = in ^ encrypt_block(ctx, chain);
            count_up(work, 1);
        } else if (work->operation == CBC_DECRYPT) {
            out = chain ^ decrypt_block(ctx, in);
            store_lane(work->chain, in);
        } else {
            out = (is_inverse(work) ? decrypt_block : encrypt_block)(ctx, in);
        }
        store_lane(work->out, out);
    }
    if (work->tail) {
        uint8_t keystream[BLOCK_BYTES];
        store_lane(keystream, encrypt_block(ctx, load_lane(work->chain)));
        for (unsigned i = 0; i < work->tail; i++)
            work->out[i] = work->in[i] ^ keystream[i];
    }
}

/* ECB has no `iv`. */
NEVER_INLINE void widest_first(const context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                               unsigned tail, const uint8_t *iv, operation operation)
{
    pending work = {.out = out, .in = in, .blocks = blocks, .tail = tail, .operation = operation};
    if (iv)
        store_lane(work.chain, load_lane(iv));
#ifdef PLANE_BLOCKS
    if (work.blocks >= PLANE_BLOCKS)
        in_planes(ctx, &work);
#endif
#ifdef FEWEST_IN_AVX512_GROUP
    if (blocks_with_tail(&work) >= FEWEST_IN_AVX512_GROUP)
        fantomas_avx512_groups(ctx, &work);
#endif
#ifdef FEWEST_IN_GROUP
    if (blocks_with_tail(&work) >= FEWEST_IN_GROUP)
        in_groups(ctx, &work);
#endif
#ifdef HALF_GROUP_BLOCKS
    in_half_groups(ctx, &work);
#endif
    block_by_block(ctx, &work);
}

static void encrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    widest_first(ctx, out, in, blocks, 0, NULL, ECB_ENCRYPT);
}

static void decrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    widest_first(ctx, out, in, blocks, 0, NULL, ECB_DECRYPT);
}

static void ctr_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                       const uint8_t *iv)
{
    widest_first(ctx, out, in, blocks, 0, iv, CTR);
}

static void ctr_with_tail(context *ctx, uint8_t *out, const uint8_t *in, size_t bytes,
                          const uint8_t *iv)
{
    widest_first(ctx, out, in, bytes / BLOCK_BYTES, bytes % BLOCK_BYTES, iv, CTR);
}

static void cbc_decrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                               const uint8_t *iv)
{
    widest_first(ctx, out, in, blocks, 0, iv, CBC_DECRYPT);
}

static void cbc_encrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                               const uint8_t *iv)
{
    vector chain = load_lane(iv);
    for (size_t at = 0; at < blocks * BLOCK_BYTES; at += BLOCK_BYTES) {
        chain = encrypt_block(ctx, chain ^ load_lane(in + at));
        store_lane(out + at, chain);
    }
}

#include "modes.h"

#endif
