/* The twelve rounds, over the encrypt_round and decrypt_round of an lbox_*.h header. */
#ifndef FANTOMAS_ROUNDS_TEMPLATE_H
#define FANTOMAS_ROUNDS_TEMPLATE_H

#include "matrix.h"
#include "s_layer.h"

#define ROUNDS 12

#ifndef ROUNDS_UNROLLED
#define ROUNDS_UNROLLED 1
#endif
_Static_assert(ROUNDS % ROUNDS_UNROLLED == 0, "ROUNDS_UNROLLED must divide ROUNDS");

/* An L-box with a form of its own for the state defines IN_LAYOUT(word), which is linear and leaves
 * the word itself in the low half, and lay_out(x), which applies that to each word's low half. */
#ifndef IN_LAYOUT
#define IN_LAYOUT(word) ((word) | (uint32_t)(word) << 16)
#define lay_out(x) ((void)(x))
#endif
#define COLUMN_IN_LAYOUT(j) IN_LAYOUT(COLUMN(j))

/* It may also bring its own way to XOR the key into the state. */
#ifndef ADD_KEY
#define ADD_KEY xor_state
#endif

/* 1 loads each round constant a round before its use, which costs a register and saves a stall. */
#ifndef CONSTANTS_AHEAD
#define CONSTANTS_AHEAD 0
#endif

/* Entry r is L(r), the constant of round r when rounds are counted from 1. */
static const uint32_t round_constants[] LINE_ALIGNED = {SPAN4(COLUMN_IN_LAYOUT, 0, 3, 2, 1, 0)};

#ifdef FULL_STATE_CONSTANTS
#include "fantomas/star/constants.h"
#define ADD_CONSTANT(x, round, constant) ((void)(constant), add_star_constants(x, round))
#else
#define ADD_CONSTANT(x, round, constant) ((x)[0] ^= (constant))
#endif

/* The key in both halves, with the complements that s_layer.h asks of it. */
ALWAYS_INLINE void expand_key(uint32_t key[STATE_WORDS], const uint8_t *bytes)
{
    UNROLL(8)
    for (unsigned i = 0; i < STATE_WORDS; i++) {
        uint32_t word = bytes[2 * i] | (uint32_t)bytes[2 * i + 1] << 8;
        key[i] = IN_LAYOUT(word);
    }
    complement(key, S_INPUT_COMPLEMENTS ^ S_OUTPUT_COMPLEMENTS);
}

ALWAYS_INLINE void encrypt_state(uint32_t x[STATE_WORDS], const uint32_t key[STATE_WORDS],
                                 unsigned lanes)
{
    lay_out(x);
    complement(x, S_OUTPUT_COMPLEMENTS);
    ADD_KEY(x, key);
    uint32_t ahead = round_constants[1];
    for (unsigned first = 1; first <= ROUNDS; first += ROUNDS_UNROLLED) {
        UNROLL(ROUNDS)
        for (unsigned i = 0; i < ROUNDS_UNROLLED; i++) {
            ADD_CONSTANT(x, first + i, CONSTANTS_AHEAD ? ahead : round_constants[first + i]);
            ahead = round_constants[first + i + 1];
            encrypt_round(x, key, lanes);
        }
    }
    complement(x, S_INPUT_COMPLEMENTS);
}

ALWAYS_INLINE void decrypt_state(uint32_t x[STATE_WORDS], const uint32_t key[STATE_WORDS],
                                 unsigned lanes)
{
    lay_out(x);
    complement(x, S_INPUT_COMPLEMENTS);
    for (unsigned last = ROUNDS; last > 0; last -= ROUNDS_UNROLLED) {
        UNROLL(ROUNDS)
        for (unsigned i = 0; i < ROUNDS_UNROLLED; i++) {
            const uint32_t ahead = CONSTANTS_AHEAD ? round_constants[last - i] : 0;
            decrypt_round(x, key, lanes);
            ADD_CONSTANT(x, last - i, CONSTANTS_AHEAD ? ahead : round_constants[last - i]);
        }
    }
    ADD_KEY(x, key);
    complement(x, S_OUTPUT_COMPLEMENTS);
}

#endif
