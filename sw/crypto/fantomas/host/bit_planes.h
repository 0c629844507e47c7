/* Eight groups at once, with one bit of every block in each of 128 vectors. L is then the network
 * of 50 XORs, where shuffles take 160 operations for as many words. */
#ifndef FANTOMAS_HOST_BIT_PLANES_H
#define FANTOMAS_HOST_BIT_PLANES_H

#include "byte_slices.h"
#include "fantomas/bitsliced/lbox_planes.h"
#include "plain_key.h"

#define PLANE_BLOCKS (8 * GROUP_BLOCKS)

/* Entry [j][n] is bit j of byte n; or, outside the rounds, byte n of group j. */
typedef vector planes[8][BLOCK_BYTES];

typedef struct {
    planes state, key;
} plane_batch;

/* Turns eight groups into planes, and back, from byte `first` on. */
NEVER_INLINE void transpose_bits(planes state, unsigned first)
{
    static const uint16_t masks[3] = {0x5555, 0x3333, 0x0f0f};
    for (unsigned n = first; n < BLOCK_BYTES; n++) {
        vector x[8];
        EACH(j, 8)
            x[j] = state[j][n];
        EACH(stage, 3)
            EACH(j, 8) {
                if (j >> stage & 1)
                    swap_vector_bits(&x[j], &x[j ^ 1u << stage], 1u << stage, masks[stage]);
            }
        EACH(j, 8)
            state[j][n] = x[j];
    }
}

ALWAYS_INLINE vector plane_of(vector bytes, unsigned j)
{
    return (vector)((bytes & (uint8_t)(1u << j)) == (uint8_t)(1u << j));
}

/* A shortcut to the planes of the first `count` bytes, if every block has them from `block`. */
NEVER_INLINE void spread_bits(planes state, vector block, unsigned count)
{
    for (unsigned n = 0; n < count; n++) {
        const vector bytes = byte_of(block, n);
        EACH(j, 8)
            state[j][n] = plane_of(bytes, j);
    }
}

/* The key and then S, or the inverse of S and then the key. */
ALWAYS_INLINE void s_pass(plane_batch *batch, bool inverse)
{
    for (unsigned j = 0; j < 8; j++) {
        EACH(half, 2) {
            vector x[STATE_WORDS], *state = batch->state[j] + half, *key = batch->key[j] + half;
            EACH(i, STATE_WORDS)
                x[i] = inverse ? state[2 * i] : state[2 * i] ^ key[2 * i];
            substitute(x, inverse);
            EACH(i, STATE_WORDS)
                state[2 * i] = inverse ? x[i] ^ key[2 * i] : x[i];
        }
    }
}

#define COLUMN_PLANE(j) state[(j) % 8][n + (j) / 8]
#define READ_VECTOR(signal, number) const vector signal = COLUMN_PLANE(INPUT_PLANE(number));
#define XOR_VECTORS(signal, left, right) const vector signal = left ^ right;
#define WRITE_VECTOR(number, signal) COLUMN_PLANE(OUTPUT_PLANE(number)) = signal;

ALWAYS_INLINE void l_pass(planes state, bool inverse)
{
    for (unsigned n = 0; n < BLOCK_BYTES; n += 2) {
        LBOX_NETWORK(READ_VECTOR, XOR_VECTORS, WRITE_VECTOR)
    }
}

/* The constant of round r is L(r), so r itself is added before the previous round's L. */
ALWAYS_INLINE void add_next_number(planes state, unsigned round)
{
    const vector number = every_byte(round < ROUNDS ? (uint8_t)(round + 1) : 0);
    EACH(j, 4)
        state[j][0] ^= plane_of(number, j);
}

NEVER_INLINE void encrypt_planes(plane_batch *batch)
{
    for (unsigned round = 1; round <= ROUNDS; round++) {
        s_pass(batch, false);
        add_next_number(batch->state, round);
        l_pass(batch->state, false);
    }
}

NEVER_INLINE void decrypt_planes(plane_batch *batch)
{
    for (unsigned round = ROUNDS; round > 0; round--) {
        l_pass(batch->state, true);
        add_next_number(batch->state, round);
        s_pass(batch, true);
    }
}

NEVER_INLINE void in_planes(const context *ctx, pending *work)
{
    static const uint16_t first_constant[STATE_WORDS] = {ROUND_CONSTANT(1)};
    const bool inverse = is_inverse(work);
    const vector key = load_lane(ctx->key);
    const vector of_plaintext = load_lane(plaintext_flips) ^ load_lane(first_constant);
    const vector of_ciphertext = load_lane(ciphertext_flips) ^ key;
    const unsigned alike = work->operation == CTR ? BLOCK_BYTES - WORD_BYTES : 0;
    plane_batch batch;
    spread_bits(batch.key, key, BLOCK_BYTES);
    while (work->blocks >= PLANE_BLOCKS) {
        for (unsigned j = 0; j < 8; j++)
            slice_group(batch.state[j], work, j, inverse ? of_ciphertext : of_plaintext);
        spread_bits(batch.state, load_lane(work->chain) ^ of_plaintext, alike);
        transpose_bits(batch.state, alike);
        (inverse ? decrypt_planes : encrypt_planes)(&batch);
        transpose_bits(batch.state, 0);
        for (unsigned j = 0; j < 8; j++)
            finish_group(work, batch.state[j], inverse ? of_plaintext : of_ciphertext);
    }
}

#endif
