/* Thirty-two blocks at once, a bit of each in every register. What is too short to fill enough of
 * a batch goes to the diagonal kernels, and so does CBC encryption. Constant time. */
#ifndef IMPL_NAME
#define IMPL_NAME fantomas_bitsliced
#endif
#define BATCH_BLOCKS 32
#define OWN_CTR
#define OWN_CBC_DECRYPT

/* Functions are linked in source order, so that the batches' code lies together, after the diagonal
 * kernels, and shares few lines of the instruction cache with itself. */
#include "diagonal.h"

#include "bitsliced_rounds.h"
#include "counter_planes.h"

_Static_assert(BATCH_BLOCKS == PLANE_BLOCKS, "a batch fills the planes");

/* Below this many blocks, the diagonal kernels take less time than a padded batch. */
#define FEWEST_IN_BATCH 17
_Static_assert(FEWEST_IN_BATCH <= SHORT_BLOCKS + 1, "what no batch takes must be short");

NEVER_INLINE void encrypt_planes(batch *state)
{
    for (unsigned round = 1; round <= ROUNDS; round++) {
        s_pass(state, false);
        add_next_number(state->planes, round);
        l_pass(state->planes, false);
    }
}

NEVER_INLINE void decrypt_planes(batch *state)
{
    for (unsigned round = ROUNDS; round > 0; round--) {
        l_pass(state->planes, true);
        add_next_number(state->planes, round);
        s_pass(state, true);
    }
}

typedef struct {
    uint32_t ciphertext_whitening[PAIRS];
    block_buffer iv; /* of the next batch */
    batch state;
} workspace;

NEVER_INLINE void encrypt_batch(workspace *work, uint8_t *out, const uint8_t *in)
{
    blocks_to_planes(work->state.planes, in, plaintext_whitening);
    encrypt_planes(&work->state);
    planes_to_blocks(out, work->state.planes, work->ciphertext_whitening, ADD_NOTHING, in);
}

NEVER_INLINE void decrypt_batch(workspace *work, uint8_t *out, const uint8_t *in)
{
    blocks_to_planes(work->state.planes, in, work->ciphertext_whitening);
    decrypt_planes(&work->state);
    planes_to_blocks(out, work->state.planes, plaintext_whitening, ADD_NOTHING, in);
}

NEVER_INLINE void cbc_decrypt_batch(workspace *work, uint8_t *out, const uint8_t *in)
{
    /* planes_to_blocks gives every eighth block its own ciphertext in place of the previous one. */
    block_buffer corrections[4];
    for (unsigned i = 0; i < 4; i++) {
        const uint8_t *own = EVERY_EIGHTH(in, i);
        add_blocks(corrections[i], own, i == 0 ? work->iv : own - BLOCK_BYTES);
    }
    copy_block(work->iv, in + BATCH_BYTES - BLOCK_BYTES);
    blocks_to_planes(work->state.planes, in, work->ciphertext_whitening);
    decrypt_planes(&work->state);
    planes_to_blocks(out, work->state.planes, plaintext_whitening, ADD_PREVIOUS_BLOCK, in);
    for (unsigned i = 0; i < 4; i++)
        add_blocks(EVERY_EIGHTH(out, i), EVERY_EIGHTH(out, i), corrections[i]);
}

NEVER_INLINE void ctr_batch(workspace *work, uint8_t *out, const uint8_t *in)
{
    const uint32_t low = reverse_bytes(load_word(work->iv, PAIRS - 1));
    store_word(work->iv, PAIRS - 1, reverse_bytes(low + BATCH_BLOCKS));
    counter_planes(work->state.planes, work->iv, low, plaintext_whitening);
    encrypt_planes(&work->state);
    planes_to_blocks(out, work->state.planes, work->ciphertext_whitening, ADD_SAME_BLOCK, in);
}

typedef void batch_function(workspace *work, uint8_t *out, const uint8_t *in);

NEVER_INLINE void padded_batch(workspace *work, uint8_t *out, const uint8_t *in, size_t blocks,
                               batch_function *crypt)
{
    chunk_buffer padded;
    copy_blocks(padded, BATCH_BLOCKS, in, blocks);
    crypt(work, padded, padded);
    copy_blocks(out, blocks, padded, blocks);
}

/* ECB has no `iv`. */
NEVER_INLINE void in_batches(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                             const uint8_t *iv, batch_function *crypt)
{
    workspace work;
    set_key_planes(&work.state, ctx->key);
    set_ciphertext_whitening(work.ciphertext_whitening, ctx->key);
    if (iv)
        copy_block(work.iv, iv);
    for (; blocks >= BATCH_BLOCKS; blocks -= BATCH_BLOCKS, in += BATCH_BYTES, out += BATCH_BYTES)
        crypt(&work, out, in);
    if (blocks > 0)
        padded_batch(&work, out, in, blocks, crypt);
}

/* The rest, fewer than FEWEST_IN_BATCH, go to the diagonal kernels. */
ALWAYS_INLINE size_t blocks_in_batches(size_t blocks)
{
    const size_t rest = blocks % BATCH_BLOCKS;
    return rest < FEWEST_IN_BATCH ? blocks - rest : blocks;
}

ALWAYS_INLINE void ecb_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                              bool decrypting)
{
    const size_t batched = blocks_in_batches(blocks), at = batched * BLOCK_BYTES;
    if (batched > 0)
        in_batches(ctx, out, in, batched, NULL, decrypting ? decrypt_batch : encrypt_batch);
    if (batched < blocks)
        (decrypting ? diagonal_decrypt : diagonal_encrypt)(ctx, out + at, in + at,
                                                           blocks - batched);
}

static void encrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    ecb_blocks(ctx, out, in, blocks, false);
}

static void decrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    ecb_blocks(ctx, out, in, blocks, true);
}

static void cbc_decrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                               const uint8_t *iv)
{
    const size_t batched = blocks_in_batches(blocks), at = batched * BLOCK_BYTES;
    if (batched < blocks)
        short_cbc_decrypt(ctx, out + at, in + at, blocks - batched,
                          at ? in + at - BLOCK_BYTES : iv);
    if (batched > 0)
        in_batches(ctx, out, in, batched, iv, cbc_decrypt_batch);
}

#define PAIR_BLOCKS (2 * BATCH_BLOCKS)

NEVER_INLINE void long_ctr(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                           const uint8_t *iv);

NEVER_INLINE void unpaired_ctr(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                               const uint8_t *iv)
{
    const size_t batched = blocks_in_batches(blocks), at = batched * BLOCK_BYTES;
    if (batched < blocks)
        short_ctr(ctx, out + at, in + at, blocks - batched, iv, batched);
    if (batched > 0)
        in_batches(ctx, out, in, batched, iv, ctr_batch);
}

ALWAYS_INLINE void ctr_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                              const uint8_t *iv)
{
    (blocks < PAIR_BLOCKS ? unpaired_ctr : long_ctr)(ctx, out, in, blocks, iv);
}

#include "modes.h"

/* Last, since it is as large as the instruction cache and would part the code of short messages. */
#include "ctr_pair.h"

NEVER_INLINE void ctr_in_parts(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                               const uint8_t *iv)
{
    block_buffer counter;
    copy_block(counter, iv);
    uint32_t low = load_big_endian(iv, PAIRS - 1);
    while (blocks > 0) {
        const size_t part = smaller(blocks, PAIR_BLOCKS);
        if (part == PAIR_BLOCKS && part <= blocks_before_carry(low)) {
            ctr_pair(ctx->key, out, in, low, iv);
        } else {
            store_word(counter, PAIRS - 1, reverse_bytes(low));
            unpaired_ctr(ctx, out, in, part, counter);
        }
        low += (uint32_t)part;
        blocks -= part;
        in += part * BLOCK_BYTES;
        out += part * BLOCK_BYTES;
    }
}

NEVER_INLINE void long_ctr(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                           const uint8_t *iv)
{
    const uint32_t low = load_big_endian(iv, PAIRS - 1);
    if (blocks == PAIR_BLOCKS && blocks <= blocks_before_carry(low))
        ctr_pair(ctx->key, out, in, low, iv);
    else
        ctr_in_parts(ctx, out, in, blocks, iv);
}
