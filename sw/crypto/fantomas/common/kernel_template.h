/* What modes.h asks of an implementation, for LANES blocks at once. Include an lbox_*.h first.
 *
 * The inner CBC and CTR loops are here too, so that the key stays in registers from block to
 * block and the keystream never passes through memory. */
#ifndef FANTOMAS_KERNEL_TEMPLATE_H
#define FANTOMAS_KERNEL_TEMPLATE_H

#include "cipher.h"
#include "rounds_template.h"

#if LANES != 1 && LANES != 2
#error "LANES must be 1 or 2"
#endif

#define BLOCK_BYTES 16
#define BATCH_BLOCKS LANES
#define OWN_CTR
#define OWN_CBC_ENCRYPT
#define OWN_CBC_DECRYPT

#define PAIRS (STATE_WORDS / 2)

typedef struct {
    uint32_t key[STATE_WORDS];
} context;

static void setup(context *ctx, const uint8_t *key, const uint8_t *tweak, cipher_rng *rng)
{
    (void)tweak;
    (void)rng;
    uint32_t expanded[STATE_WORDS];
    expand_key(expanded, key);
    copy_state(ctx->key, expanded);
}

ALWAYS_INLINE void store_lane(uint8_t *out, const uint32_t x[STATE_WORDS], unsigned lane)
{
    UNROLL(4)
    for (unsigned pair = 0; pair < PAIRS; pair++)
        store_word(out, pair, get_pair(x, pair, lane));
}

ALWAYS_INLINE void store_lane_xor(uint8_t *out, const uint32_t x[STATE_WORDS], unsigned lane,
                                  const uint8_t *block)
{
    UNROLL(4)
    for (unsigned pair = 0; pair < PAIRS; pair++) {
        uint32_t word = load_word(block, pair);
        store_word(out, pair, get_pair(x, pair, lane) ^ word);
    }
}

ALWAYS_INLINE void ecb_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                              bool decrypting)
{
    const uint8_t *end = in + blocks * BLOCK_BYTES;
    uint32_t key[STATE_WORDS], x[STATE_WORDS];
    copy_state(key, ctx->key);
    do {
        /* An odd last block fills both lanes, and is stored twice. */
        size_t second = LANES == 2 && in + BLOCK_BYTES != end ? BLOCK_BYTES : 0;
        load_state(x, in, in + second, LANES);
        if (decrypting)
            decrypt_state(x, key, LANES);
        else
            encrypt_state(x, key, LANES);
        store_lane(out, x, 0);
        if (LANES == 2)
            store_lane(out + second, x, 1);
        out += second + BLOCK_BYTES;
        in += second + BLOCK_BYTES;
    } while (in != end);
}

static void encrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    ecb_blocks(ctx, out, in, blocks, false);
}

static void decrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    ecb_blocks(ctx, out, in, blocks, true);
}

/* Each block waits for the one before, so a second lane would be wasted work. */
static void cbc_encrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                               const uint8_t *iv)
{
    const uint8_t *end = in + blocks * BLOCK_BYTES;
    uint32_t key[STATE_WORDS], x[STATE_WORDS], plaintext[STATE_WORDS];
    copy_state(key, ctx->key);
    load_state(x, iv, iv, 1);
    do {
        load_state(plaintext, in, in, 1);
        xor_state(x, plaintext);
        encrypt_state(x, key, 1);
        store_lane(out, x, 0);
        out += BLOCK_BYTES;
        in += BLOCK_BYTES;
    } while (in != end);
}

/* Last block first, so that in place each ciphertext block is used before it is replaced. */
static void cbc_decrypt_blocks(context *ctx, uint8_t *out, const uint8_t *first, size_t blocks,
                               const uint8_t *iv)
{
    const uint8_t *in = first + (blocks - 1) * BLOCK_BYTES;
    uint32_t key[STATE_WORDS], x[STATE_WORDS];
    copy_state(key, ctx->key);
    out += blocks * BLOCK_BYTES;
    for (;;) {
        load_state(x, in, LANES == 2 && in != first ? in - BLOCK_BYTES : in, LANES);
        decrypt_state(x, key, LANES);
        UNROLL(2)
        for (unsigned lane = 0; lane < LANES; lane++) {
            bool finished = in == first;
            in = finished ? iv : in - BLOCK_BYTES;
            out -= BLOCK_BYTES;
            store_lane_xor(out, x, lane, in);
            if (finished)
                return;
        }
    }
}

static void ctr_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                       const uint8_t *iv)
{
    const uint8_t *end = in + blocks * BLOCK_BYTES;
    uint32_t key[STATE_WORDS], x[STATE_WORDS], counter[STATE_WORDS];
    copy_state(key, ctx->key);
    load_state(counter, iv, iv, LANES);
    for (uint32_t low = load_big_endian(iv, PAIRS - 1);; low += LANES) {
        copy_state(x, counter);
        x[6] = swap_bytes_in_halves(LANES == 2 ? high_halves(low, low + 1) : low >> 16);
        x[7] = swap_bytes_in_halves(LANES == 2 ? low_halves(low, low + 1) : low);
        encrypt_state(x, key, LANES);
        UNROLL(2)
        for (unsigned lane = 0; lane < LANES; lane++) {
            store_lane_xor(out, x, lane, in);
            out += BLOCK_BYTES;
            in += BLOCK_BYTES;
            if (in == end)
                return;
        }
    }
}

#endif
