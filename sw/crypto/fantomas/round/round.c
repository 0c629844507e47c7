/* The round instruction, one block at a time. Constant time. */
#define IMPL_NAME fantomas_round
#define BLOCK_BYTES 16
#define OWN_CTR
#define OWN_CBC_ENCRYPT
#define OWN_CBC_DECRYPT

#include "cipher.h"
#include "round_unit.h"

typedef struct {
    uint32_t key[QUARTERS]; /* as a state */
} context;

static void setup(context *ctx, const uint8_t *key, const uint8_t *tweak, cipher_rng *rng)
{
    (void)tweak;
    (void)rng;
    uint32_t x[QUARTERS];
    EACH_QUARTER(i)
        x[i] = load_little_endian(key, i);
    transpose(x);
    EACH_QUARTER(i)
        ctx->key[i] = x[i];
}

ALWAYS_INLINE void load_keys(const context *ctx, uint32_t key[QUARTERS],
                             uint32_t whitening[QUARTERS])
{
    EACH_QUARTER(i)
        key[i] = ctx->key[i];
    whitening_key(whitening, key);
}

ALWAYS_INLINE void load_block(uint32_t x[QUARTERS], const uint8_t *block)
{
    EACH_QUARTER(i)
        x[i] = load_word(block, i);
}

ALWAYS_INLINE void store_block(uint8_t *block, const uint32_t x[QUARTERS])
{
    EACH_QUARTER(i)
        store_word(block, i, x[i]);
}

ALWAYS_INLINE void add_block(uint32_t x[QUARTERS], const uint32_t block[QUARTERS])
{
    EACH_QUARTER(i)
        x[i] ^= block[i];
}

/* These two take and give memory order. */
ALWAYS_INLINE void encrypt(uint32_t x[QUARTERS], const uint32_t key[QUARTERS],
                           const uint32_t whitening[QUARTERS])
{
    transpose(x);
    add_key(x, whitening);
    ON_COLUMNS(S_BOXES, x);
    finish_encrypting(x, key);
    transpose(x);
}

ALWAYS_INLINE void decrypt(uint32_t x[QUARTERS], const uint32_t key[QUARTERS],
                           const uint32_t whitening[QUARTERS])
{
    transpose(x);
    decrypt_to_whitened(x, key);
    add_key(x, whitening);
    transpose(x);
}

ALWAYS_INLINE void ecb_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                              bool decrypting)
{
    const uint8_t *end = in + blocks * BLOCK_BYTES;
    uint32_t key[QUARTERS], whitening[QUARTERS], x[QUARTERS];
    load_keys(ctx, key, whitening);
    do {
        load_block(x, in);
        in += BLOCK_BYTES;
        out += BLOCK_BYTES;
        if (decrypting)
            decrypt(x, key, whitening);
        else
            encrypt(x, key, whitening);
        store_block(out - BLOCK_BYTES, x);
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

static void cbc_encrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                               const uint8_t *iv)
{
    const uint8_t *end = in + blocks * BLOCK_BYTES;
    uint32_t key[QUARTERS], whitening[QUARTERS], x[QUARTERS], plaintext[QUARTERS];
    load_keys(ctx, key, whitening);
    load_block(x, iv);
    do {
        load_block(plaintext, in);
        add_block(x, plaintext);
        encrypt(x, key, whitening);
        store_block(out, x);
        in += BLOCK_BYTES;
        out += BLOCK_BYTES;
    } while (in != end);
}

static void cbc_decrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                               const uint8_t *iv)
{
    const uint8_t *end = in + blocks * BLOCK_BYTES;
    uint32_t key[QUARTERS], whitening[QUARTERS], x[QUARTERS], chain[QUARTERS];
    load_keys(ctx, key, whitening);
    load_block(chain, iv);
    do {
        load_block(x, in);
        decrypt(x, key, whitening);
        add_block(x, chain);
        load_block(chain, in);
        store_block(out, x);
        in += BLOCK_BYTES;
        out += BLOCK_BYTES;
    } while (in != end);
}

/* The counter's last byte is the top byte of a state's last register, so for up to 256 blocks one
 * addition steps it, and the first round's S-boxes on the low bytes are the same. */
static void ctr_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                       const uint8_t *iv)
{
    uint32_t key[QUARTERS], whitening[QUARTERS], first[QUARTERS], x[QUARTERS], data[QUARTERS];
    load_keys(ctx, key, whitening);
    uint32_t low = load_big_endian(iv, QUARTERS - 1);
    do {
        const size_t before_carry = 256 - (low & 0xff);
        const size_t run = blocks < before_carry ? blocks : before_carry;
        const uint8_t *end = in + run * BLOCK_BYTES;
        load_block(first, iv);
        first[QUARTERS - 1] = reverse_bytes(low);
        transpose(first);
        uint32_t counter = first[HIGH_47];
        add_key(first, whitening);
        const uint32_t high_03 = first[HIGH_03];
        ON_COLUMNS(S_BOXES, first);
        do {
            const uint32_t high_47 = counter ^ key[HIGH_47];
            counter += 1u << 24;
            x[LOW_03] = first[LOW_03];
            x[LOW_47] = first[LOW_47];
            x[HIGH_03] = ALT_CI_ROUND_0(S_BOXES, high_03, high_47);
            x[HIGH_47] = ALT_CI_ROUND_0(S_BOXES + SECOND, high_03, high_47);
            finish_encrypting(x, key);
            transpose(x);
            load_block(data, in);
            in += BLOCK_BYTES;
            add_block(x, data);
            store_block(out, x);
            out += BLOCK_BYTES;
        } while (in != end);
        low += run;
        blocks -= run;
    } while (blocks > 0);
}

#include "modes.h"
