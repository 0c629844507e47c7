/* The wide half of avx512.c: 64 blocks as byte slices, which all stay in registers. */
#include "vector/avx512.h"

#include "affine_lbox.h"
#include "byte_slices.h"

#include "avx512_groups.h"

ALWAYS_INLINE vector by_matrix(vector x, bool inverse, unsigned to, unsigned from)
{
    const vector64 matrices = (vector64){0} + byte_matrix(inverse, to, from);
    return (vector)_mm512_gf2p8affine_epi64_epi8((__m512i)x, (__m512i)matrices, 0);
}

ALWAYS_INLINE void l_layer(vector x[BLOCK_BYTES], const vector key[BLOCK_BYTES], bool inverse)
{
    static const uint8_t order[STATE_WORDS] = {3, 4, 0, 2, 1, 5, 6, 7}; /* the fastest on Zen 4 */
    EACH(turn, STATE_WORDS) {
        const unsigned i = order[turn];
        const vector low = x[2 * i], high = x[2 * i + 1];
        const vector to_high = by_matrix(low, inverse, 1, 0);
        const vector to_low = by_matrix(high, inverse, 0, 1);
        x[2 * i] = TERNARY(by_matrix(low, inverse, 0, 0), to_low, key[2 * i], P ^ Q ^ R);
        x[2 * i + 1] = TERNARY(by_matrix(high, inverse, 1, 1), to_high, key[2 * i + 1], P ^ Q ^ R);
    }
}

ALWAYS_INLINE void s_on_slices(vector x[BLOCK_BYTES], unsigned round, bool inverse)
{
    EACH(half, 2) {
        vector words[STATE_WORDS];
        EACH(i, STATE_WORDS)
            words[i] = x[2 * i + half];
        constant_and_s(words, round, half, inverse);
        EACH(i, STATE_WORDS)
            x[2 * i + half] = words[i];
    }
}

ALWAYS_INLINE void crypt_groups(const context *ctx, pending *work, bool inverse)
{
    const vector of_plaintext = load_lane(ctx->key) ^ load_lane(plaintext_flips);
    const vector of_ciphertext = load_lane(ciphertext_flips), zeros[BLOCK_BYTES] = {{0}};
    vector key[BLOCK_BYTES];
    EACH(n, BLOCK_BYTES)
        key[n] = byte_of(load_lane(ctx->key), n);
    if (inverse) /* so that it can be added after L */
        l_layer(key, zeros, true);
    do {
        vector x[BLOCK_BYTES];
        slice_group(x, work, 0, inverse ? of_ciphertext : of_plaintext);
        for (unsigned turn = 0; turn < ROUNDS; turn++) {
            if (!inverse)
                s_on_slices(x, turn, false);
            l_layer(x, key, inverse);
            if (inverse)
                s_on_slices(x, ROUNDS - 1 - turn, true);
        }
        finish_group(work, x, inverse ? of_plaintext : of_ciphertext);
    } while (work->blocks >= GROUP_BLOCKS);
}

NEVER_INLINE void whole_groups(const context *ctx, pending *work)
{
    if (is_inverse(work))
        crypt_groups(ctx, work, true);
    else
        crypt_groups(ctx, work, false);
}

void fantomas_avx512_groups(const context *ctx, pending *work)
{
    if (work->blocks >= GROUP_BLOCKS)
        whole_groups(ctx, work);
    if (blocks_with_tail(work) >= FEWEST_IN_AVX512_GROUP) {
        _Alignas(VECTOR_BYTES) uint8_t buffer[GROUP_BLOCKS * BLOCK_BYTES];
        pending whole = padded(work, buffer, GROUP_BLOCKS);
        whole_groups(ctx, &whole);
        finish_padded(work, buffer);
    }
}
