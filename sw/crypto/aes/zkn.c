/* AES-128 (FIPS 197) on RISC-V's Zkne and Zknd. Constant time. */
#define IMPL_NAME aes128_zkn
#define BLOCK_BYTES 16
#define OWN_CTR
#define OWN_CBC_ENCRYPT
#define OWN_CBC_DECRYPT

#include "cipher.h"
#include "primitives.h"

#define ROUNDS 10
#define COLUMNS 4
#define EACH_COLUMN(i) UNROLL(COLUMNS) for (unsigned i = 0; i < COLUMNS; i++)

typedef uint32_t round_keys[ROUNDS + 1][COLUMNS];

typedef struct {
    round_keys forward;
    round_keys inverse; /* of the equivalent inverse cipher, in the order of their use */
    bool has_inverse;   /* the first decryption makes them */
} context;

#define AES32(name, sum, word, byte) \
    __asm__(name " %0, %1, %2, %3" : "=r"(sum) : "r"(sum), "r"(word), "i"(byte))
#define AES32_ROWS(name, sum, words) \
    do {                             \
        AES32(name, sum, words[0], 0); \
        AES32(name, sum, words[1], 1); \
        AES32(name, sum, words[2], 2); \
        AES32(name, sum, words[3], 3); \
    } while (0)

/* Adds to `sum` the column whose row i is in words[i], substituted and perhaps mixed. */
ALWAYS_INLINE uint32_t add_column(uint32_t sum, const uint32_t words[COLUMNS], bool inverse,
                                  bool mixes)
{
    if (inverse && mixes)
        AES32_ROWS("aes32dsmi", sum, words);
    else if (inverse)
        AES32_ROWS("aes32dsi", sum, words);
    else if (mixes)
        AES32_ROWS("aes32esmi", sum, words);
    else
        AES32_ROWS("aes32esi", sum, words);
    return sum;
}

ALWAYS_INLINE uint32_t add_word(uint32_t sum, uint32_t word, bool inverse, bool mixes)
{
    return add_column(sum, (const uint32_t[]){word, word, word, word}, inverse, mixes);
}

static void setup(context *ctx, const uint8_t *key, const uint8_t *tweak, cipher_rng *rng)
{
    static const uint8_t constants[ROUNDS] = {1, 2, 4, 8, 16, 32, 64, 128, 27, 54};
    (void)tweak;
    (void)rng;
    uint32_t words[COLUMNS];
    EACH_COLUMN(i)
        ctx->forward[0][i] = words[i] = load_little_endian(key, i);
    for (unsigned round = 0; round < ROUNDS; round++) {
        const uint32_t constant = constants[round], rotated = words[3] >> 8 | words[3] << 24;
        uint32_t added = add_word(constant, rotated, false, false);
        EACH_COLUMN(i)
            ctx->forward[round + 1][i] = added = words[i] ^= added;
    }
    ctx->has_inverse = false;
}

/* InvMixColumns is the S-box, and then the instruction that undoes it and mixes. */
NEVER_INLINE void make_inverse_keys(context *ctx)
{
    for (unsigned round = 0; round <= ROUNDS; round++) {
        uint32_t words[COLUMNS];
        EACH_COLUMN(i)
            words[i] = ctx->forward[ROUNDS - round][i];
        if (round > 0 && round < ROUNDS) {
            EACH_COLUMN(i)
                words[i] = add_word(0, add_word(0, words[i], false, false), true, true);
        }
        EACH_COLUMN(i)
            ctx->inverse[round][i] = words[i];
    }
    ctx->has_inverse = true;
}

ALWAYS_INLINE void load_block(uint32_t x[COLUMNS], const void *block)
{
    EACH_COLUMN(i)
        x[i] = ((const volatile aliased_word *)block)[i]; /* now, and not from a spilled copy */
}

ALWAYS_INLINE void add_block(uint32_t x[COLUMNS], const uint32_t other[COLUMNS])
{
    EACH_COLUMN(i)
        x[i] ^= other[i];
}

ALWAYS_INLINE void store_block(uint8_t *out, const uint32_t x[COLUMNS])
{
    EACH_COLUMN(i)
        store_word(out, i, x[i]);
}

ALWAYS_INLINE void run_rounds(uint32_t x[COLUMNS], const context *ctx, bool inverse)
{
    const uint32_t(*keys)[COLUMNS] = inverse ? ctx->inverse : ctx->forward;
    uint32_t next[COLUMNS];
    load_block(next, keys[0]);
    add_block(x, next);
    UNROLL(ROUNDS)
    for (unsigned round = 1; round <= ROUNDS; round++) {
        load_block(next, keys[round]);
        EACH_COLUMN(column) {
            uint32_t shifted[COLUMNS];
            EACH_COLUMN(row)
                shifted[row] = x[(inverse ? column - row : column + row) % COLUMNS];
            next[column] = add_column(next[column], shifted, inverse, round < ROUNDS);
        }
        EACH_COLUMN(i)
            x[i] = next[i];
    }
}

#define EACH_BLOCK(out, in, blocks) \
    for (const uint8_t *end = in + blocks * BLOCK_BYTES; in != end; in += BLOCK_BYTES, out += BLOCK_BYTES)

ALWAYS_INLINE void ecb_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                              bool inverse)
{
    EACH_BLOCK(out, in, blocks)
    {
        uint32_t x[COLUMNS];
        load_block(x, in);
        run_rounds(x, ctx, inverse);
        store_block(out, x);
    }
}

static void encrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    ecb_blocks(ctx, out, in, blocks, false);
}

static void decrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    if (!ctx->has_inverse)
        make_inverse_keys(ctx);
    ecb_blocks(ctx, out, in, blocks, true);
}

static void cbc_encrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                               const uint8_t *iv)
{
    uint32_t x[COLUMNS], plaintext[COLUMNS];
    load_block(x, iv);
    EACH_BLOCK(out, in, blocks)
    {
        load_block(plaintext, in);
        add_block(x, plaintext);
        run_rounds(x, ctx, false);
        store_block(out, x);
    }
}

static void cbc_decrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                               const uint8_t *iv)
{
    uint32_t x[COLUMNS], chain[COLUMNS];
    if (!ctx->has_inverse)
        make_inverse_keys(ctx);
    load_block(chain, iv);
    EACH_BLOCK(out, in, blocks)
    {
        load_block(x, in);
        run_rounds(x, ctx, true);
        add_block(x, chain);
        load_block(chain, in);
        store_block(out, x);
    }
}

static void ctr_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                       const uint8_t *iv)
{
    uint32_t counter[COLUMNS], data[COLUMNS], low = load_big_endian(iv, COLUMNS - 1);
    load_block(counter, iv);
    EACH_BLOCK(out, in, blocks)
    {
        uint32_t x[COLUMNS] = {counter[0], counter[1], counter[2], reverse_bytes(low++)};
        run_rounds(x, ctx, false);
        load_block(data, in);
        add_block(x, data);
        store_block(out, x);
    }
}

#include "modes.h"
