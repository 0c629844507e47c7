/* ISW masking with no extra hardware: each share is bitsliced over thirty-two blocks. What is too
 * short for that, and CBC encryption, go a block at a time. Constant time. */
#define IMPL_NAME fantomas_masked
#define BATCH_BLOCKS 32
#define OWN_CTR
#define OWN_CBC_ENCRYPT

#include "masked_packed.h"
#include "masked_rounds.h"

#include "fantomas/bitsliced/counter_planes.h"
#include "masked_blocks.h"
#include "modes/buffers.h"

#ifdef MANY_SHARES
#include "many_shares_planes.h"
#else
#include "masked_planes.h"
#endif

_Static_assert(BATCH_BLOCKS == PLANE_BLOCKS, "a batch fills the planes");

/* Below this many blocks, one at a time takes less time than a padded batch. */
#define FEWEST_IN_BATCH 9

static const uint32_t ciphertext_flips[PAIRS] = {CIPHERTEXT_FLIPS(0), CIPHERTEXT_FLIPS(1),
                                                 CIPHERTEXT_FLIPS(2), CIPHERTEXT_FLIPS(3)};

NEVER_INLINE void masked_encrypt(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    masked_blocks(ctx, out, in, blocks, false);
}

NEVER_INLINE void masked_decrypt(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    masked_blocks(ctx, out, in, blocks, true);
}

typedef struct {
    cipher_rng *rng;
    const uint8_t *iv;
    uint32_t counter; /* the low word of the next batch's first block */
    shared_batch state[BATCHES];
} workspace;

typedef void plane_rounds(shared_batch state[BATCHES], cipher_rng *rng);

ALWAYS_INLINE void run_shared(workspace *work, plane_rounds *rounds)
{
    share_planes(work->state, work->rng);
    rounds(work->state, work->rng);
    recombine_planes(work->state);
}

NEVER_INLINE void encrypt_batch(workspace *work, uint8_t *out, const uint8_t *in)
{
    blocks_to_planes(UNSHARED_PLANES(work->state), in, plaintext_whitening);
    run_shared(work, encrypt_shared_planes);
    planes_to_blocks(out, UNSHARED_PLANES(work->state), ciphertext_flips, ADD_NOTHING, in);
}

NEVER_INLINE void decrypt_batch(workspace *work, uint8_t *out, const uint8_t *in)
{
    blocks_to_planes(UNSHARED_PLANES(work->state), in, ciphertext_flips);
    run_shared(work, decrypt_shared_planes);
    planes_to_blocks(out, UNSHARED_PLANES(work->state), plaintext_whitening, ADD_NOTHING, in);
}

NEVER_INLINE void ctr_batch(workspace *work, uint8_t *out, const uint8_t *in)
{
    counter_planes(UNSHARED_PLANES(work->state), work->iv, work->counter, plaintext_whitening);
    work->counter += BATCH_BLOCKS;
    run_shared(work, encrypt_shared_planes);
    planes_to_blocks(out, UNSHARED_PLANES(work->state), ciphertext_flips, ADD_SAME_BLOCK, in);
}

typedef void batch_function(workspace *work, uint8_t *out, const uint8_t *in);

/* Returns how many blocks it took: all but fewer than FEWEST_IN_BATCH. ECB has no `iv`. */
NEVER_INLINE size_t in_batches(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                               const uint8_t *iv, batch_function *crypt)
{
    if (blocks < FEWEST_IN_BATCH)
        return 0;
#ifdef MASKS_ARE_AHEAD
    _Alignas(32) workspace work; /* so that every caller meets the misses that were predicted */
#else
    workspace work;
#endif
    work.rng = ctx->rng;
    work.iv = iv;
    work.counter = iv ? load_big_endian(iv, PAIRS - 1) : 0;
    set_shared_key_planes(work.state, &ctx->key);
    size_t left = blocks;
    for (; left >= BATCH_BLOCKS; left -= BATCH_BLOCKS, in += BATCH_BYTES, out += BATCH_BYTES)
        crypt(&work, out, in);
    if (left < FEWEST_IN_BATCH)
        return blocks - left;
    chunk_buffer padded;
    for (size_t i = 0; i < BATCH_BLOCKS; i++)
        copy_block(padded + i * BLOCK_BYTES, in + smaller(i, left - 1) * BLOCK_BYTES);
    crypt(&work, padded, padded);
    for (size_t i = 0; i < left; i++)
        copy_block(out + i * BLOCK_BYTES, padded + i * BLOCK_BYTES);
    return blocks;
}

static void encrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    const size_t done = in_batches(ctx, out, in, blocks, NULL, encrypt_batch);
    if (done < blocks)
        masked_encrypt(ctx, out + done * BLOCK_BYTES, in + done * BLOCK_BYTES, blocks - done);
}

static void decrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    const size_t done = in_batches(ctx, out, in, blocks, NULL, decrypt_batch);
    if (done < blocks)
        masked_decrypt(ctx, out + done * BLOCK_BYTES, in + done * BLOCK_BYTES, blocks - done);
}

static void ctr_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                       const uint8_t *iv)
{
    const uint32_t low = load_big_endian(iv, PAIRS - 1);
    for (size_t i = in_batches(ctx, out, in, blocks, iv, ctr_batch); i < blocks; i++) {
        block_buffer keystream;
        copy_block(keystream, iv);
        store_word(keystream, PAIRS - 1, reverse_bytes(low + (uint32_t)i));
        masked_encrypt(ctx, keystream, keystream, 1);
        xor_block(out + i * BLOCK_BYTES, in + i * BLOCK_BYTES, keystream);
    }
}

/* Apart from encrypt_blocks, so that a program with only CBC encryption links no batch code. */
static void cbc_encrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                               const uint8_t *chain)
{
    for (; blocks > 0; blocks--, chain = out, in += BLOCK_BYTES, out += BLOCK_BYTES) {
        xor_block(out, in, chain);
        masked_encrypt(ctx, out, out, 1);
    }
}

#include "modes.h"
