/* CTR, with the whole block as one big-endian counter. Part of modes.h. */
#ifndef CRYPTO_MODES_CTR_H
#define CRYPTO_MODES_CTR_H

#include "buffers.h"

#define LOW_COUNTER_WORD (BLOCK_WORDS - 1)

#ifndef OWN_CTR
static void ctr_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                       const uint8_t *iv)
{
    chunk_buffer keystream;
    uint32_t low = load_big_endian(iv, LOW_COUNTER_WORD);
    while (blocks > 0) {
        size_t count = smaller(blocks, CHUNK_BLOCKS);
        size_t size = count * BLOCK_BYTES;
        for (size_t at = 0; at < size; at += BLOCK_BYTES) {
            copy_block(keystream + at, iv);
            store_word(keystream + at, LOW_COUNTER_WORD, reverse_bytes(low++));
        }
        encrypt_blocks(ctx, keystream, keystream, count);
        for (size_t at = 0; at < size; at += BLOCK_BYTES)
            xor_block(out + at, in + at, keystream + at);
        in += size;
        out += size;
        blocks -= count;
    }
}
#endif

/* bytes / size for a constant size, without the libgcc call of a CPU that has no divider. */
#define WHOLE_PIECES(bytes, size) \
    (((size) & ((size) - 1)) == 0 ? (bytes) / (size) : count_pieces(bytes, size))

ALWAYS_INLINE size_t count_pieces(size_t bytes, size_t size)
{
    size_t pieces = 0;
    for (; bytes >= size; pieces++) {
        bytes -= size;
        OPAQUE(bytes);
    }
    return pieces;
}

/* Whether `blocks` (at least one) can be counted within the low 32 bits. */
ALWAYS_INLINE bool fits_low_word(const uint8_t *counter, size_t blocks)
{
    return blocks - 1 <= UINT32_MAX - load_big_endian(counter, LOW_COUNTER_WORD);
}

ALWAYS_INLINE void advance_counter(uint8_t *counter, size_t blocks)
{
    for (size_t i = BLOCK_BYTES; i > 0 && blocks > 0; i--) {
        blocks += counter[i - 1];
        counter[i - 1] = (uint8_t)blocks;
        blocks >>= 8;
    }
}

/* Aligned whole batches go straight to the inner loop, and the rest through the stack. */
NEVER_INLINE void ctr_general(context *ctx, uint8_t *out, const uint8_t *in, size_t bytes,
                              const uint8_t *iv)
{
    block_buffer counter;
    chunk_buffer chunk;
    copy_bytes(counter, iv, BLOCK_BYTES);
    while (bytes > 0) {
        bool direct = all_aligned(out, in, NULL) && bytes >= BATCH_BYTES;
        size_t blocks = direct ? WHOLE_PIECES(bytes, BATCH_BYTES) * (BATCH_BLOCKS)
                               : WHOLE_PIECES(smaller(bytes, CHUNK_BYTES) - 1, BLOCK_BYTES) + 1;
        if (!fits_low_word(counter, blocks))
            blocks = 0u - load_big_endian(counter, LOW_COUNTER_WORD);
        size_t size = smaller(bytes, blocks * BLOCK_BYTES);
        if (direct) {
            ctr_blocks(ctx, out, in, blocks, counter);
        } else {
            for (size_t i = 0; i < blocks * BLOCK_BYTES; i++)
                chunk[i] = i < size ? in[i] : 0;
            ctr_blocks(ctx, chunk, chunk, blocks, counter);
            copy_bytes(out, chunk, size);
        }
        advance_counter(counter, blocks);
        in += size;
        out += size;
        bytes -= size;
    }
}

void EXPORTED(ctr)(cipher_ctx *ctx, uint8_t *out, const uint8_t *in, size_t bytes,
                   const uint8_t *iv)
{
    size_t blocks = WHOLE_PIECES(bytes, BLOCK_BYTES);
    if (blocks > 0 && bytes == blocks * BLOCK_BYTES && all_aligned(out, in, iv) &&
        fits_low_word(iv, blocks))
        ctr_blocks((context *)ctx, out, in, blocks, iv);
#ifdef OWN_CTR_TAIL
    else if (bytes > blocks * BLOCK_BYTES && all_aligned(out, in, iv) &&
             fits_low_word(iv, blocks + 1))
        ctr_with_tail((context *)ctx, out, in, bytes, iv);
#endif
    else
        ctr_general((context *)ctx, out, in, bytes, iv);
}

#endif
