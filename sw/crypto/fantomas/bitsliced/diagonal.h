/* Any number of blocks, by whichever of the two diagonal kernels is faster for that number. */
#ifndef FANTOMAS_DIAGONAL_H
#define FANTOMAS_DIAGONAL_H

#include "cipher.h"
#include "diagonal_x4.h"

/* Second, so that it is linked near the code that calls it. */
#ifdef FANTOMAS_ZBKB
#include "zipped_x1.h"
#else
#include "diagonal_x1.h"
#endif

#include "modes/buffers.h"

/* Four blocks together take longer than two apart, but not as long as three. */
#define FEWEST_IN_QUAD 3

typedef struct {
    uint32_t key[PAIRS];
    uint32_t packed_key[PAIRS];
} context;

static void setup(context *ctx, const uint8_t *key, const uint8_t *tweak, cipher_rng *rng)
{
    (void)tweak;
    (void)rng;
    uint32_t words[PAIRS];
    load_block_key(words, key);
    EACH_PAIR(i)
        ctx->key[i] = words[i];
#ifndef FANTOMAS_ZBKB
    swap_nibbles(words);
#endif
    EACH_PAIR(i)
        ctx->packed_key[i] = words[i];
}

/* Fills a buffer of `room` blocks with `blocks` blocks, repeating the last. */
NEVER_INLINE void copy_blocks(uint8_t *out, size_t room, const uint8_t *in, size_t blocks)
{
    for (size_t i = 0; i < room; i++, out += BLOCK_BYTES) {
        uint32_t words[PAIRS];
        EACH_PAIR(pair)
            words[pair] = load_word(in, pair);
        EACH_PAIR(pair)
            store_word(out, pair, words[pair]);
        if (i + 1 < blocks)
            in += BLOCK_BYTES;
    }
}

ALWAYS_INLINE void diagonal_ecb(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                                bool decrypting)
{
    if (blocks >= FEWEST_IN_QUAD) {
        quad_key key;
        spread_key(&key, ctx->key);
        for (; blocks >= QUAD_BLOCKS; blocks -= QUAD_BLOCKS, in += QUAD_BYTES, out += QUAD_BYTES)
            (decrypting ? decrypt_quad : encrypt_quad)(&key, out, in);
        if (blocks >= FEWEST_IN_QUAD) {
            block_buffer padded[QUAD_BLOCKS];
            uint8_t *quad = (uint8_t *)padded;
            copy_blocks(quad, QUAD_BLOCKS, in, blocks);
            (decrypting ? decrypt_quad : encrypt_quad)(&key, quad, quad);
            copy_blocks(out, blocks, quad, blocks);
            return;
        }
    }
    for (; blocks > 0; blocks--, in += BLOCK_BYTES, out += BLOCK_BYTES)
        (decrypting ? decrypt_one : encrypt_one)(ctx->packed_key, out, in);
}

NEVER_INLINE void diagonal_encrypt(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    diagonal_ecb(ctx, out, in, blocks, false);
}

NEVER_INLINE void diagonal_decrypt(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    diagonal_ecb(ctx, out, in, blocks, true);
}

/* Unlike xor_block, it loads everything first, so that nothing waits for a load. */
ALWAYS_INLINE void add_blocks(uint8_t *out, const uint8_t *left, const uint8_t *right)
{
    uint32_t first[PAIRS], second[PAIRS];
    EACH_PAIR(i)
        first[i] = load_word(left, i);
    EACH_PAIR(i)
        second[i] = load_word(right, i);
    EACH_PAIR(i)
        store_word(out, i, first[i] ^ second[i]);
}

#define OWN_CBC_ENCRYPT
static void cbc_encrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                               const uint8_t *chain)
{
    for (; blocks > 0; blocks--, chain = out, in += BLOCK_BYTES, out += BLOCK_BYTES) {
        add_blocks(out, in, chain);
        encrypt_one(ctx->packed_key, out, out);
    }
}

/* The two functions below take from one block to this many. */
#define SHORT_BLOCKS 16

/* Last block first, so that in place each ciphertext block is used before it is replaced. */
NEVER_INLINE void short_cbc_decrypt(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                                    const uint8_t *chain)
{
    uint8_t decrypted[SHORT_BLOCKS * BLOCK_BYTES] __attribute__((aligned(WORD_BYTES)));
    diagonal_decrypt(ctx, decrypted, in, blocks);
    for (size_t at = blocks * BLOCK_BYTES; at > 0;) {
        at -= BLOCK_BYTES;
        add_blocks(out + at, decrypted + at, at > 0 ? in + at - BLOCK_BYTES : chain);
    }
}

/* The counter starts `skipped` blocks after `iv`. */
NEVER_INLINE void short_ctr(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                            const uint8_t *iv, size_t skipped)
{
    uint8_t keystream[SHORT_BLOCKS * BLOCK_BYTES] __attribute__((aligned(WORD_BYTES)));
    uint32_t low = load_big_endian(iv, PAIRS - 1) + (uint32_t)skipped;
    size_t size = 0;
    do {
        copy_block(keystream + size, iv);
        store_word(keystream + size, PAIRS - 1, reverse_bytes(low++));
    } while ((size += BLOCK_BYTES) < blocks * BLOCK_BYTES);
    diagonal_encrypt(ctx, keystream, keystream, blocks);
    for (size_t at = 0; at < size; at += BLOCK_BYTES)
        add_blocks(out + at, in + at, keystream + at);
}

#endif
