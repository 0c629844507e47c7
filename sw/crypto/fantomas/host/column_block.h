/* One block with the shortest chain of dependent instructions, by GFNI. Part of one_block.h.
 *
 * The state is held by columns: each byte is the input of one S-box, so S is a few look-ups in
 * registers. A byte has words 0 to 3 in its low nibble, then words 5 to 7, and word 4 on top, where
 * a shuffle tests it. GFNI's affine instruction takes the state as its matrix: once to turn columns
 * into words, and again to apply L and turn them back. */
#ifndef FANTOMAS_HOST_COLUMN_BLOCK_H
#define FANTOMAS_HOST_COLUMN_BLOCK_H

#include "affine_lbox.h"

#define TOP_BIT 0x80
#define THREE_BIT_SHIFT 4
#define THREE_BIT_PART (7 << THREE_BIT_SHIFT)

/* Where the parts of S_STEP_LIST begin, after the first 5-bit box and S_MIXING_STEP. */
enum { THREE_BIT_STEP = 11, SECOND_MIXING_STEP = 14 };

#ifdef TERNARY
#define xor_three(a, b, c) TERNARY(a, b, c, P ^ Q ^ R)
#else
/* The first operand is the last to be ready. */
ALWAYS_INLINE vector xor_three(vector late, vector b, vector c)
{
    b ^= c;
    __asm__("" : "+x"(b));
    return late ^ b;
}
#endif

/* Steps `first` to `end` - 1 on each byte. It only makes tables, which the compiler works out. */
ALWAYS_INLINE vector after_steps(vector columns, unsigned first, unsigned end, bool inverse)
{
    static const uint8_t places[STATE_WORDS] = {0, 1, 2, 3, 7, 4, 5, 6};
    vector x[STATE_WORDS], result = {0};
    EACH(i, STATE_WORDS)
        x[i] = columns >> places[i] & 1;
    UNROLL(S_STEPS)
    for (unsigned turn = 0; turn < end - first; turn++) {
        switch (inverse ? end - 1 - turn : first + turn) {
            S_STEP_LIST(ADD_WORD, ADD_PRODUCT)
        }
    }
    EACH(i, STATE_WORDS)
        result |= x[i] << places[i];
    return result;
}

#define AS_IT_IS(n) n
#define NIBBLES ((vector){EACH_BIT(AS_IT_IS), EACH_BIT(AS_IT_IS)})

/* Those steps on words 0 to 4, plus `added`. x86's shuffle ignores bits 4 to 6 of an index, and
 * gives zero if its top bit is set, so each half of the table answers for its own entries. */
ALWAYS_INLINE vector five_bit_steps(vector columns, vector added, unsigned first, unsigned end,
                                    bool inverse)
{
    const vector clear = shuffle(after_steps(NIBBLES, first, end, inverse), columns);
    const vector set =
        shuffle(after_steps(NIBBLES | TOP_BIT, first, end, inverse), columns ^ TOP_BIT);
    return xor_three(set, clear, added);
}

/* Words 5 to 7, in the places of words 0 to 2. */
ALWAYS_INLINE vector three_bits(vector columns)
{
    return (vector)((vector16)columns >> THREE_BIT_SHIFT) & 7;
}

ALWAYS_INLINE vector three_bit_steps(vector bits, unsigned first, unsigned end, bool inverse)
{
    return shuffle(after_steps((NIBBLES & 7) << THREE_BIT_SHIFT, first, end, inverse), bits);
}

ALWAYS_INLINE vector s_on_columns(vector x)
{
    const vector bits = three_bits(x), mixed = five_bit_steps(x, bits, 0, S_MIXING_STEP, false);
    const vector boxed = three_bit_steps(bits, THREE_BIT_STEP, SECOND_MIXING_STEP, false);
    return five_bit_steps(mixed, boxed, SECOND_MIXING_STEP, S_STEPS, false);
}

/* Also adds `key`. */
ALWAYS_INLINE vector inverse_s_on_columns(vector x, vector key)
{
    const vector mixed = five_bit_steps(x, x & THREE_BIT_PART, SECOND_MIXING_STEP, S_STEPS, true);
    const vector boxed =
        three_bit_steps(three_bits(mixed), S_MIXING_STEP, SECOND_MIXING_STEP, true);
    return five_bit_steps(mixed ^ boxed, (boxed & THREE_BIT_PART) ^ key, 0, S_MIXING_STEP, true);
}

ALWAYS_INLINE vector as_matrices(vector x, uint64_t for_low, uint64_t for_high)
{
    const vector64 operands = {for_low, for_high, for_low, for_high};
    return (vector)_mm256_gf2p8affine_epi64_epi8((__m256i)operands, (__m256i)x, 0);
}

/* Exchanges bytes and bits in each 64 bits, both in reverse order. It undoes itself. */
ALWAYS_INLINE vector flipped(vector x)
{
    return as_matrices(x, 0x0102040810204080, 0x0102040810204080);
}

ALWAYS_INLINE vector to_columns(vector block)
{
    static const uint8_t order[] = {8, 14, 12, 10, 6, 4, 2, 0, 9, 15, 13, 11, 7, 5, 3, 1};
    return flipped(shuffle(block, load_lane(order)));
}

ALWAYS_INLINE vector from_columns(vector x)
{
    static const uint8_t order[] = {7, 15, 6, 14, 5, 13, 4, 12, 0, 8, 3, 11, 2, 10, 1, 9};
    return shuffle(flipped(x), load_lane(order));
}

/* Also adds `key`. */
ALWAYS_INLINE vector l_on_columns(vector x, vector key, bool inverse)
{
    const vector words = flipped(x);
    const vector across =
        as_matrices(words, byte_matrix(inverse, 1, 0), byte_matrix(inverse, 0, 1));
    const vector within =
        as_matrices(words, byte_matrix(inverse, 0, 0), byte_matrix(inverse, 1, 1));
    return xor_three((vector)_mm256_shuffle_epi32((__m256i)across, 0x4e), within, key);
}

ALWAYS_INLINE vector round_key(vector key, unsigned round)
{
    return to_columns(key ^ load_lane(constant_blocks[round]));
}

NEVER_INLINE vector encrypt_block(const context *ctx, vector block)
{
    const vector key = load_lane(ctx->key);
    vector x = to_columns(block) ^ round_key(key ^ load_lane(plaintext_flips), 0);
    for (unsigned round = 1; round <= ROUNDS; round++)
        x = l_on_columns(s_on_columns(x), round_key(key, round), false);
    return from_columns(x) ^ load_lane(ciphertext_flips);
}

NEVER_INLINE vector decrypt_block(const context *ctx, vector block)
{
    const vector key = load_lane(ctx->key);
    vector x = to_columns(block ^ key ^ load_lane(ciphertext_flips));
    for (unsigned round = ROUNDS; round-- > 0;)
        x = inverse_s_on_columns(l_on_columns(x, (vector){0}, true), round_key(key, round));
    return from_columns(x) ^ load_lane(plaintext_flips);
}

#endif
