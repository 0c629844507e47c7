/* PRESENT on eight blocks at once, in constant time. A vector holds one of the rows of rows.h, 16
 * bits from each block. Include a vector layer with one lane first. */
#include "cipher.h"
#include "present/key_schedule.h"
#include "vector_s_layer.h"

#undef BATCH_BLOCKS
#define BATCH_BLOCKS 8

typedef struct {
    uint32_t keys[ROUND_KEYS][ROWS];
} context;

static void setup(context *ctx, const uint8_t *key, const uint8_t *tweak, cipher_rng *rng)
{
    (void)tweak;
    (void)rng;
    expand_key(ctx->keys, key);
}

ALWAYS_INLINE void add_key(vector x[ROWS], const context *ctx, unsigned round)
{
    EACH_ROW(row)
        x[row] = (vector)((vector32)x[row] ^ ctx->keys[round][row]);
}

/* P0 for `digit` 0, and P1 for 1. */
ALWAYS_INLINE void swap_top_digit(vector x[ROWS], unsigned digit)
{
    static const uint16_t masks[4] = {0x5555, 0x3333, 0x0f0f, 0x00ff};
    const unsigned bit = 2 * digit;
    swap_vector_bits(&x[1], &x[0], 1u << bit, masks[bit]);
    swap_vector_bits(&x[3], &x[2], 1u << bit, masks[bit]);
    swap_vector_bits(&x[2], &x[0], 2u << bit, masks[bit + 1]);
    swap_vector_bits(&x[3], &x[1], 2u << bit, masks[bit + 1]);
}

/* Even rounds use P0 and odd ones P1. The last needs both, and adds the last key. */
ALWAYS_INLINE void encrypt_rows(const context *ctx, vector x[ROWS])
{
    for (unsigned round = 0;; round += 2) {
        add_key(x, ctx, round);
        if (round == ROUNDS - 1)
            swap_top_digit(x, 1);
        swap_top_digit(x, 0);
        s_layer(x);
        add_key(x, ctx, round + 1);
        if (round == ROUNDS - 1)
            return;
        swap_top_digit(x, 1);
        s_layer(x);
    }
}

ALWAYS_INLINE void decrypt_rows(const context *ctx, vector x[ROWS])
{
    for (unsigned round = ROUNDS - 1;; round -= 2) {
        add_key(x, ctx, round + 1);
        inverse_s_layer(x);
        swap_top_digit(x, 0);
        if (round == ROUNDS - 1)
            swap_top_digit(x, 1);
        add_key(x, ctx, round);
        if (round == 0)
            return;
        inverse_s_layer(x);
        swap_top_digit(x, 1);
    }
}

/* Turns four pairs of big-endian blocks into rows, the highest first; and back. */
ALWAYS_INLINE void transpose(vector x[ROWS])
{
    static const uint8_t by_row[] = {1, 0, 9, 8, 3, 2, 11, 10, 5, 4, 13, 12, 7, 6, 15, 14};
    vector zipped[ROWS];
    EACH_ROW(i)
        x[i] = shuffle(x[i], load_lane(by_row));
    EACH_ROW(i)
        zipped[i] = zip_words(x[i / 2], x[i / 2 + 2], i % 2);
    EACH_ROW(i)
        x[i] = zip_words(zipped[i / 2], zipped[i / 2 + 2], i % 2);
}

ALWAYS_INLINE void crypt_blocks(const context *ctx, uint8_t *out, const uint8_t *in, size_t blocks,
                                bool inverse)
{
    for (size_t done = 0; done < blocks; done += BATCH_BLOCKS) {
        const size_t last = blocks - done - 1, at = done * BLOCK_BYTES;
        vector pairs[ROWS], x[ROWS];
        /* The last block also fills any places after its own. */
#define PLACE(block) (at + ((block) < last ? (block) : last) * BLOCK_BYTES)
        EACH_ROW(i) {
            uint64_t first, second;
            __builtin_memcpy(&first, in + PLACE(2 * i), BLOCK_BYTES);
            __builtin_memcpy(&second, in + PLACE(2 * i + 1), BLOCK_BYTES);
            pairs[i] = (vector)(vector64){first, second};
        }
        transpose(pairs);
        EACH_ROW(row)
            x[row] = pairs[ROWS - 1 - row];
        if (inverse)
            decrypt_rows(ctx, x);
        else
            encrypt_rows(ctx, x);
        EACH_ROW(row)
            pairs[ROWS - 1 - row] = x[row];
        transpose(pairs);
        EACH_ROW(i) {
            const uint64_t first = ((vector64)pairs[i])[0], second = ((vector64)pairs[i])[1];
            __builtin_memcpy(out + PLACE(2 * i), &first, BLOCK_BYTES);
            __builtin_memcpy(out + PLACE(2 * i + 1), &second, BLOCK_BYTES);
        }
#undef PLACE
    }
}

NEVER_INLINE void encrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    crypt_blocks(ctx, out, in, blocks, false);
}

NEVER_INLINE void decrypt_blocks(context *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    crypt_blocks(ctx, out, in, blocks, true);
}

#include "modes.h"
