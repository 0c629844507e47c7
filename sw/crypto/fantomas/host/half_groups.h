/* Sixteen blocks in eight 256-bit vectors, for short messages: vector i holds word i of every
 * block, with its low and its high bytes apart. The state never leaves the registers.
 * With AFFINE_LBOX defined, L is two GFNI instructions; without, it is four shuffles. */
#ifndef FANTOMAS_HOST_HALF_GROUPS_H
#define FANTOMAS_HOST_HALF_GROUPS_H

#include "one_block.h"

#define HALF_GROUP_BLOCKS 16
#define FEWEST_IN_HALF_GROUP 2 /* one block is faster by itself */

#ifdef AFFINE_LBOX
#include "affine_lbox.h"

/* Each 64 bits get a matrix of their own, so the bytes stay where the zips leave them. */
#define arranged(x) (x)
#define key_for_l(key, inverse) (key)

ALWAYS_INLINE vector by_matrices(vector x, bool inverse, unsigned across)
{
    const uint64_t low = byte_matrix(inverse, across, 0), high = byte_matrix(inverse, !across, 1);
    const vector64 matrices = {low, high, low, high};
    return (vector)_mm256_gf2p8affine_epi64_epi8((__m256i)x, (__m256i)matrices, 0);
}

ALWAYS_INLINE vector l_and_key(vector x, vector key, bool inverse)
{
    const __m256i across = _mm256_shuffle_epi32((__m256i)by_matrices(x, inverse, 1), 0x4e);
    return TERNARY(by_matrices(x, inverse, 0), (vector)across, key, P ^ Q ^ R);
}
#else
/* Each lane gets a table of its own, so the low bytes go to one lane. This also undoes itself. */
#define arranged(x) ((vector)_mm256_permute4x64_epi64((__m256i)(x), 0xd8))

ALWAYS_INLINE vector tables_of(bool inverse, unsigned across, unsigned nibble)
{
    const uint8_t(*tables)[4][LANE_BYTES] = nibble_tables[inverse];
    return load_lanes(tables[across][nibble], tables[!across][2 + nibble]);
}

/* The key costs no instruction, once it is added to each entry of a table. */
#define key_for_l(key, inverse) ((key) ^ tables_of(inverse, 0, 0))

ALWAYS_INLINE vector l_and_key(vector x, vector keyed_table, bool inverse)
{
    const vector low = low_nibbles(x), high = high_nibbles(x);
    const __m256i across =
        (__m256i)(shuffle(tables_of(inverse, 1, 0), low) ^ shuffle(tables_of(inverse, 1, 1), high));
    return shuffle(keyed_table, low) ^ shuffle(tables_of(inverse, 0, 1), high) ^
           (vector)_mm256_permute2x128_si256(across, across, 1);
}
#endif

#define HIGH_BYTES arranged(((vector)(vector64){0, UINT64_MAX, 0, UINT64_MAX}))

/* Word i of a block that is in every lane, as if all sixteen blocks were that one. */
ALWAYS_INLINE vector word_of(vector block, unsigned i)
{
    return shuffle(block, (uint8_t)(2 * i) - HIGH_BYTES);
}

/* Each pass rotates the seven bits that number a vector and a byte in its lane. Three passes turn
 * blocks into words, and four more turn them back. */
ALWAYS_INLINE void zip_passes(vector x[STATE_WORDS], unsigned passes)
{
    EACH(pass, passes) {
        vector zipped[STATE_WORDS];
        EACH(i, STATE_WORDS)
            zipped[i] = zip_bytes(x[i / 2], x[i / 2 + 4], i % 2);
        EACH(i, STATE_WORDS)
            x[i] = zipped[i];
    }
}

/* Above its lowest byte the counter has at most two values. */
ALWAYS_INLINE void counter_words(vector x[STATE_WORDS], pending *work, vector whitening)
{
    const uint64_t even = 0x0e0c0a0806040200, odd = 0x0f0d0b0907050301;
    const uint32_t low = low_counter(work);
    const vector change = (vector)((vector32){0} + __builtin_bswap32(low ^ (low + 256)));
    const vector first = every_byte((uint8_t)low), block = load_lane(work->chain) ^ whitening;
    const vector last_bytes = first + arranged(((vector)(vector64){even, even, odd, odd}));
    EACH(i, STATE_WORDS)
        x[i] = word_of(block, i);
    EACH(i, 2)
        x[6 + i] ^= (vector)(last_bytes < first) & word_of(change, i);
    x[7] ^= (first ^ last_bytes) & HIGH_BYTES;
    count_up(work, HALF_GROUP_BLOCKS);
}

ALWAYS_INLINE void crypt_half_group(const context *ctx, pending *work, bool inverse)
{
    const vector key = inverse ? lbox_words(load_lane(ctx->key), true) : load_lane(ctx->key);
    const vector of_plaintext = load_lane(ctx->key) ^ load_lane(plaintext_flips) ^
                                (inverse ? (vector){0} : load_lane(constant_blocks[0]));
    const vector of_ciphertext = load_lane(ciphertext_flips);
    vector x[STATE_WORDS], keys[STATE_WORDS];
    EACH(i, STATE_WORDS)
        keys[i] = key_for_l(word_of(key, i), inverse);
    if (work->operation == CTR) {
        counter_words(x, work, of_plaintext);
    } else {
        EACH(i, STATE_WORDS)
            x[i] = load_vector(work->in + i * VECTOR_BYTES);
        EACH(i, STATE_WORDS)
            x[i] ^= inverse ? of_ciphertext : of_plaintext;
        zip_passes(x, 3);
        EACH(i, STATE_WORDS)
            x[i] = arranged(x[i]);
    }
    if (inverse) {
        for (unsigned round = ROUNDS; round-- > 0;) {
            EACH(i, STATE_WORDS)
                x[i] = l_and_key(x[i], keys[i], true);
            substitute(x, true);
            x[0] ^= word_of(load_lane(constant_blocks[round]), 0);
        }
    } else {
        for (unsigned round = 1; round <= ROUNDS; round++) {
            /* With the key, the constant does not lengthen the chain of dependent instructions. */
            const vector first_key = keys[0] ^ word_of(load_lane(constant_blocks[round]), 0);
            substitute(x, false);
            EACH(i, STATE_WORDS)
                x[i] = l_and_key(x[i], i ? keys[i] : first_key, false);
        }
    }
    EACH(i, STATE_WORDS)
        x[i] = arranged(x[i]);
    zip_passes(x, 4);
    finish_blocks(work, x, STATE_WORDS, inverse ? of_plaintext : of_ciphertext);
}

NEVER_INLINE void half_group(const context *ctx, pending *work)
{
    if (is_inverse(work))
        crypt_half_group(ctx, work, true);
    else
        crypt_half_group(ctx, work, false);
}

ALWAYS_INLINE void in_half_groups(const context *ctx, pending *work)
{
    while (work->blocks >= HALF_GROUP_BLOCKS)
        half_group(ctx, work);
    if (blocks_with_tail(work) >= FEWEST_IN_HALF_GROUP) {
        uint8_t buffer[HALF_GROUP_BLOCKS * BLOCK_BYTES];
        pending whole = padded(work, buffer, HALF_GROUP_BLOCKS);
        half_group(ctx, &whole);
        finish_padded(work, buffer);
    }
}

#endif
