/* Four blocks, flipped about their diagonals before and after each L-layer.
 *
 * Byte b of all sixteen registers belongs to block b. Register 8h + i holds byte h of word i; once
 * transposed, register j holds bit j of all eight words, as the XOR network needs it. */
#ifndef FANTOMAS_DIAGONAL_X4_H
#define FANTOMAS_DIAGONAL_X4_H

#include "fantomas/common/block_key.h"
#include "lbox_planes.h"
#include "transpose.h"

#define QUAD_BLOCKS 4
#define QUAD_BYTES (QUAD_BLOCKS * BLOCK_BYTES)

#define IN_EVERY_BYTE(byte) ((byte) * 0x01010101u)
#define QUAD_CONSTANT(r) \
    IN_EVERY_BYTE(ROUND_CONSTANT(r) & 0xff), IN_EVERY_BYTE(ROUND_CONSTANT(r) >> 8)

static const uint32_t quad_constants[2 * ROUNDS] = {EACH_ROUND(QUAD_CONSTANT)};

/* The register for byte `byte` of a block's 32-bit word `pair`. */
#define QUAD_REGISTER(pair, byte) ((byte) % 2 * STATE_WORDS + 2 * (pair) + (byte) / 2)
#define EACH_OF_FOUR(i) UNROLL(4) for (unsigned i = 0; i < 4; i++)
#define EACH_HALF(half) UNROLL(2) for (unsigned half = 0; half < 2; half++)

typedef struct {
    uint32_t registers[COLUMNS];
} quad_key;

NEVER_INLINE void spread_key(quad_key *spread, const uint32_t key[PAIRS])
{
    EACH_PAIR(pair) {
        uint32_t copies[4];
        EACH_OF_FOUR(i)
            copies[i] = key[pair];
        transpose_bytes(copies);
        EACH_OF_FOUR(i)
            spread->registers[QUAD_REGISTER(pair, i)] = copies[i];
    }
}

ALWAYS_INLINE void load_quad(uint32_t x[COLUMNS], const uint8_t *in)
{
    EACH_PAIR(pair) {
        uint32_t words[4];
        EACH_OF_FOUR(block)
            words[block] = load_word(in + block * BLOCK_BYTES, pair);
        transpose_bytes(words);
        EACH_OF_FOUR(byte)
            x[QUAD_REGISTER(pair, byte)] = words[byte];
    }
}

ALWAYS_INLINE void store_quad(uint8_t *out, const uint32_t x[COLUMNS])
{
    EACH_PAIR(pair) {
        uint32_t words[4];
        EACH_OF_FOUR(byte)
            words[byte] = x[QUAD_REGISTER(pair, byte)];
        transpose_bytes(words);
        EACH_OF_FOUR(block)
            store_word(out + block * BLOCK_BYTES, pair, words[block]);
    }
}

ALWAYS_INLINE void add_half_key(uint32_t x[STATE_WORDS], const uint32_t key[STATE_WORDS])
{
    EACH_HALF(part) {
        uint32_t loaded[4];
        EACH_OF_FOUR(i)
            loaded[i] = load_here(&key[4 * part + i]);
        EACH_OF_FOUR(i)
            x[4 * part + i] ^= loaded[i];
    }
}

ALWAYS_INLINE void before_l_layer(uint32_t x[STATE_WORDS], const uint32_t key[STATE_WORDS],
                                  const uint32_t *constant)
{
    const uint32_t loaded = load_here(constant);
    add_half_key(x, key);
    x[0] ^= loaded;
    s_layer(x);
    transpose_in_bytes(x);
}

ALWAYS_INLINE void after_inverse_l_layer(uint32_t x[STATE_WORDS], const uint32_t key[STATE_WORDS],
                                         const uint32_t *constant)
{
    transpose_in_bytes(x);
    const uint32_t loaded = load_here(constant);
    s_backward(x, S_STEPS);
    x[0] ^= loaded;
    add_half_key(x, key);
}

#define HALF(array, half) (&(array)[STATE_WORDS * (half)])

/* `out` may equal `in`. */
NEVER_INLINE void encrypt_quad(const quad_key *key, uint8_t *out, const uint8_t *in)
{
    uint32_t x[COLUMNS];
    load_quad(x, in);
    EACH_HALF(half)
        complement(HALF(x, half), S_OUTPUT_COMPLEMENTS);
    for (const uint32_t *next = quad_constants; next != &quad_constants[2 * ROUNDS]; next += 2) {
        before_l_layer(HALF(x, 0), HALF(key->registers, 0), &next[0]);
        before_l_layer(HALF(x, 1), HALF(key->registers, 1), &next[1]);
        lbox_planes(x, x, false);
        EACH_HALF(half)
            transpose_in_bytes(HALF(x, half));
    }
    EACH_HALF(half) {
        add_half_key(HALF(x, half), HALF(key->registers, half));
        complement(HALF(x, half), S_INPUT_COMPLEMENTS);
    }
    store_quad(out, x);
}

NEVER_INLINE void decrypt_quad(const quad_key *key, uint8_t *out, const uint8_t *in)
{
    uint32_t x[COLUMNS];
    load_quad(x, in);
    EACH_HALF(half) {
        complement(HALF(x, half), S_INPUT_COMPLEMENTS);
        add_half_key(HALF(x, half), HALF(key->registers, half));
    }
    for (const uint32_t *next = &quad_constants[2 * ROUNDS]; next != quad_constants;) {
        next -= 2;
        EACH_HALF(half)
            transpose_in_bytes(HALF(x, half));
        lbox_planes(x, x, true);
        after_inverse_l_layer(HALF(x, 0), HALF(key->registers, 0), &next[0]);
        after_inverse_l_layer(HALF(x, 1), HALF(key->registers, 1), &next[1]);
    }
    EACH_HALF(half)
        complement(HALF(x, half), S_OUTPUT_COMPLEMENTS);
    store_quad(out, x);
}

#endif
