/* The rounds on bit planes, in two passes through memory each: one by S-box and one by word.
 *
 * The constant of round r is L(r), so r itself is added before the previous round's L, where it
 * touches only four planes. The first constant and the last key addition are left to the
 * conversions of planes.h. */
#ifndef FANTOMAS_BITSLICED_ROUNDS_H
#define FANTOMAS_BITSLICED_ROUNDS_H

#include "fantomas/common/block_key.h"
#include "lbox_planes.h"
#include "planes.h"

/* One pointer reaches both arrays. A key plane is all ones or all zeros, so a signed byte holds it,
 * which spares the data cache: byte b of key[8p + j] is bit j of byte b of the key's word p. */
typedef struct {
    uint32_t key[PLANES / 4];
    uint32_t planes[PLANES];
} batch;

ALWAYS_INLINE void set_key_planes(batch *state, const uint32_t key[PAIRS])
{
    for (unsigned pair = 0; pair < PAIRS; pair++) {
        const uint32_t word = key[pair];
        uint32_t bits[8], above[8];
        EACH_ROW(j, 8)
            bits[j] = word >> j;
        EACH_ROW(j, 8)
            bits[j] &= 0x01010101u;
        EACH_ROW(j, 8)
            above[j] = bits[j] << 8;
        EACH_ROW(j, 8)
            state->key[8 * pair + j] = above[j] - bits[j];
    }
}

/* `at` is &planes[j] with j below 8, and the S-box is number j + 8 * half. */
ALWAYS_INLINE const int8_t *key_byte(const uint32_t *at, unsigned half, unsigned word)
{
    const int8_t *key = (const int8_t *)at - offsetof(batch, planes);
    return &key[32 * (word / 2) + 2 * (word % 2) + half];
}

#define key_plane(at, half, word) ((uint32_t)*key_byte(at, half, word))

#define PLANE(word) at[COLUMNS * (word) + 8 * half]

/* Loads the key planes too, unless `key` already holds them. */
ALWAYS_INLINE void key_then_s_box(uint32_t *at, unsigned half, uint32_t key[STATE_WORDS], bool held)
{
    uint32_t x[STATE_WORDS];
    EACH_ROW(i, STATE_WORDS)
        x[i] = PLANE(i);
    if (!held)
        EACH_ROW(i, STATE_WORDS)
            key[i] = key_plane(at, half, i);
    xor_state(x, key);
    s_opening(x);
    EACH_ROW(i, STATE_WORDS) {
        const unsigned step = S_CLOSING_STEP + i;
        s_step(x, step);
        PLANE(s_finished_word(step)) = x[s_finished_word(step)];
    }
}

ALWAYS_INLINE void inverse_s_box_then_key(uint32_t *at, unsigned half)
{
    uint32_t x[STATE_WORDS], key[STATE_WORDS];
    EACH_ROW(i, STATE_WORDS)
        x[s_needed_word(i)] = PLANE(s_needed_word(i));
    EACH_ROW(i, STATE_WORDS)
        key[i] = key_plane(at, half, i);
    s_backward(x, S_STEPS);
    EACH_ROW(i, STATE_WORDS)
        PLANE(i) = x[i] ^ key[i];
}

#undef PLANE

ALWAYS_INLINE void s_pass(batch *state, bool inverse)
{
    uint32_t *const first = (uint32_t *)((uint8_t *)state + offsetof(batch, planes));
    for (uint32_t *at = first; at != first + 8; at++) {
        EACH_ROW(half, 2) {
            uint32_t key[STATE_WORDS];
            if (inverse)
                inverse_s_box_then_key(at, half);
            else
                key_then_s_box(at, half, key, false);
        }
    }
}

ALWAYS_INLINE void l_pass(uint32_t planes[PLANES], bool inverse)
{
    for (uint32_t *word = planes; word != planes + PLANES; word += COLUMNS)
        lbox_planes(word, word, inverse);
}

#define PLANES_OF(n) {-((n) & 1), -((n) >> 1 & 1), -((n) >> 2 & 1), -((n) >> 3 & 1)}

/* Entry r is the number of the round after round r. None follows the last. */
static const int8_t number_planes[ROUNDS + 1][4] = {EACH_ROUND(PLANES_OF), {0}};

ALWAYS_INLINE void add_next_number(uint32_t planes[PLANES], unsigned round)
{
    uint32_t x[4], bits[4];
    EACH_ROW(j, 4)
        x[j] = planes[j];
    EACH_ROW(j, 4)
        bits[j] = (uint32_t)number_planes[round][j];
    EACH_ROW(j, 4)
        planes[j] = x[j] ^ bits[j];
}

/* What the conversions add on the plaintext's side of the rounds, and on the ciphertext's. */
static const uint32_t plaintext_whitening[PAIRS] = {PLAINTEXT_FLIPS(0) ^ ROUND_CONSTANT(1),
                                                    PLAINTEXT_FLIPS(1), PLAINTEXT_FLIPS(2),
                                                    PLAINTEXT_FLIPS(3)};

ALWAYS_INLINE void set_ciphertext_whitening(uint32_t whitening[PAIRS], const uint32_t key[PAIRS])
{
    EACH_PAIR(i)
        whitening[i] = key[i] ^ CIPHERTEXT_FLIPS(i);
}

#endif
