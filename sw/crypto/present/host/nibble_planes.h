/* PRESENT on 32 blocks at once, in constant time. Include vector/avx2.h first.
 *
 * Write a bit's position as three base-4 digits. The lowest, its place in a nibble, picks one of
 * four vectors. The middle and then the top digit pick a byte in the lane, which holds that bit of
 * eight blocks. The permutation rotates the digits, and so do two passes of zips: it takes eight
 * instructions, where the rows of eight_blocks.h take 24. Two sets of four vectors go side by side,
 * so that neither waits for itself. */
#include "cipher.h"
#include "present/key_schedule.h"
#include "vector_s_layer.h"

#define SETS 2
#define VECTORS (SETS * ROWS)
#define VECTOR_BLOCKS (VECTOR_BYTES / BLOCK_BYTES)
#undef BATCH_BLOCKS
#define BATCH_BLOCKS (VECTORS * VECTOR_BLOCKS)
#define OWN_CTR

#define EACH(i, count) UNROLL(8) for (unsigned i = 0; i < (count); i++)

typedef struct {
    uint64_t keys[ROUND_KEYS];
} context;

/* Too large for the context, and quick to make. */
typedef vector key_planes[ROUND_KEYS][ROWS];

typedef enum { ENCRYPT, DECRYPT, CTR } operation;

static void setup(context *ctx, const uint8_t *key, const uint8_t *tweak, cipher_rng *rng)
{
    (void)tweak;
    (void)rng;
    key_register k = load_key(key);
    for (unsigned round = 0; round < ROUND_KEYS; round++) {
        ctx->keys[round] = k.top;
        k = next_key(k, round + 1);
    }
}

ALWAYS_INLINE void spread_keys(key_planes planes, const context *ctx)
{
    static const uint8_t bytes[] = {0, 2, 4, 6, 0, 2, 4, 6, 1, 3, 5, 7, 1, 3, 5, 7};
    static const uint8_t nibbles[] = {1, 1, 1, 1, 16, 16, 16, 16, 1, 1, 1, 1, 16, 16, 16, 16};
    for (unsigned round = 0; round < ROUND_KEYS; round++) {
        const vector key = shuffle((vector)((vector64){0} + ctx->keys[round]), load_lane(bytes));
        EACH_ROW(row) {
            const vector bit = (vector)((vector16)load_lane(nibbles) << row);
            planes[round][row] = (vector)((key & bit) == bit);
        }
    }
}

/* The three bits that number a vector change places with those that number a bit in its byte. */
ALWAYS_INLINE void transpose_bits(vector x[VECTORS])
{
    static const uint16_t masks[3] = {0x5555, 0x3333, 0x0f0f};
    UNROLL(3)
    for (unsigned stage = 0; stage < 3; stage++)
        EACH(i, VECTORS) {
            if (i >> stage & 1)
                swap_vector_bits(&x[i], &x[i ^ 1u << stage], 1u << stage, masks[stage]);
        }
}

/* The two sets change places with the halves of each lane. */
ALWAYS_INLINE void transpose_halves(vector x[VECTORS])
{
    EACH_ROW(row) {
        const vector first = x[row], second = x[ROWS + row];
        x[row] = zip_halves(first, second, false);
        x[ROWS + row] = zip_halves(first, second, true);
    }
}

ALWAYS_INLINE void blocks_to_planes(vector x[VECTORS])
{
    static const uint8_t order[] = {7, 5, 3, 1, 15, 13, 11, 9, 6, 4, 2, 0, 14, 12, 10, 8};
    transpose_bits(x);
    transpose_halves(x);
    EACH(i, VECTORS)
        x[i] = shuffle(x[i], load_lane(order));
}

ALWAYS_INLINE void planes_to_blocks(vector x[VECTORS])
{
    static const uint8_t order[] = {11, 3, 10, 2, 9, 1, 8, 0, 15, 7, 14, 6, 13, 5, 12, 4};
    EACH(i, VECTORS)
        x[i] = shuffle(x[i], load_lane(order));
    transpose_halves(x);
    transpose_bits(x);
}

ALWAYS_INLINE void permute(vector x[ROWS])
{
    vector zipped[ROWS];
    EACH_ROW(i)
        zipped[i] = zip_bytes(x[i / 2], x[i / 2 + 2], i % 2);
    EACH_ROW(i)
        x[i] = zip_bytes(zipped[i / 2], zipped[i / 2 + 2], i % 2);
}

ALWAYS_INLINE void add_key(vector x[VECTORS], const vector key[ROWS])
{
    EACH(i, VECTORS)
        x[i] ^= key[i % ROWS];
}

ALWAYS_INLINE void crypt_planes(vector x[VECTORS], key_planes keys, bool inverse)
{
    add_key(x, keys[inverse ? ROUNDS : 0]);
    for (unsigned turn = 1; turn <= ROUNDS; turn++) {
        EACH(set, SETS) {
            if (inverse) { /* three permutations change nothing */
                permute(x + set * ROWS);
                permute(x + set * ROWS);
                inverse_s_layer(x + set * ROWS);
            } else {
                s_layer(x + set * ROWS);
                permute(x + set * ROWS);
            }
        }
        add_key(x, keys[inverse ? ROUNDS - turn : turn]);
    }
}

ALWAYS_INLINE vector counter_blocks(uint64_t first)
{
    static const uint8_t big_endian[] = {7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8};
    return shuffle((vector)((vector64){0, 1, 2, 3} + first), load_lane(big_endian));
}

ALWAYS_INLINE void crypt_batch(key_planes keys, uint8_t *out, const uint8_t *in, uint64_t counter,
                               operation wanted)
{
    vector x[VECTORS];
    EACH(i, VECTORS)
        x[i] = wanted == CTR ? counter_blocks(counter + i * VECTOR_BLOCKS)
                             : load_vector(in + i * VECTOR_BYTES);
    blocks_to_planes(x);
    crypt_planes(x, keys, wanted == DECRYPT);
    planes_to_blocks(x);
    EACH(i, VECTORS) {
        if (wanted == CTR)
            x[i] ^= load_vector(in + i * VECTOR_BYTES);
        store_vector(out + i * VECTOR_BYTES, x[i]);
    }
}

/* A last batch that is not full is padded in a buffer. */
ALWAYS_INLINE void crypt_blocks(const context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                                uint64_t counter, operation wanted)
{
    key_planes keys;
    uint8_t padded[BATCH_BLOCKS * BLOCK_BYTES];
    spread_keys(keys, ctx);
    for (size_t done = 0; done < blocks; done += BATCH_BLOCKS) {
        const size_t at = done * BLOCK_BYTES, left = (blocks - done) * BLOCK_BYTES;
        const bool full = left >= sizeof padded;
        if (!full) {
            EACH(i, VECTORS)
                store_vector(padded + i * VECTOR_BYTES, (vector){0});
            __builtin_memcpy(padded, in + at, left);
        }
        crypt_batch(keys, full ? out + at : padded, full ? in + at : padded, counter + done,
                    wanted);
        if (!full)
            __builtin_memcpy(out + at, padded, left);
    }
}

NEVER_INLINE void encrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    crypt_blocks(ctx, out, in, blocks, 0, ENCRYPT);
}

NEVER_INLINE void decrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    crypt_blocks(ctx, out, in, blocks, 0, DECRYPT);
}

NEVER_INLINE void ctr_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                             const uint8_t *iv)
{
    const uint64_t counter = (uint64_t)load_big_endian(iv, 0) << 32 | load_big_endian(iv, 1);
    crypt_blocks(ctx, out, in, blocks, counter, CTR);
}

#include "modes.h"
