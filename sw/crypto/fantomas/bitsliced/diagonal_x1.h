/* One block, flipped about its diagonal before and after each L-layer. Between rounds the
 * state is packed. */
#ifndef FANTOMAS_DIAGONAL_X1_H
#define FANTOMAS_DIAGONAL_X1_H

#include "packed_block.h"

#define PACKED_CONSTANT(r) IN_LOW_NIBBLES(ROUND_CONSTANT(r))

/* The last zero ends encryption's loop, which saves a register. */
static const uint32_t packed_constants[] = {0, EACH_ROUND(PACKED_CONSTANT), 0};

ALWAYS_INLINE void packed_s_layer(uint32_t p[PAIRS], bool inverse)
{
    uint32_t x[STATE_WORDS];
    EACH_PAIR(i) {
        x[2 * i] = p[i];
        x[2 * i + 1] = p[i] >> 4;
    }
    if (inverse)
        s_backward(x, S_STEPS);
    else
        s_layer(x);
    EACH_PAIR(i)
        x[2 * i + 1] <<= 4;
    EACH_PAIR(i)
        p[i] = x[2 * i + 1] ^ ((x[2 * i + 1] ^ x[2 * i]) & LOW_NIBBLES);
}

/* `key` is packed. `out` may equal `in`. */
NEVER_INLINE void encrypt_one(const uint32_t key[PAIRS], uint8_t *out, const uint8_t *in)
{
    uint32_t columns[PAIRS], p[PAIRS], round_key[PAIRS];
    EACH_PAIR(i)
        p[i] = load_word(in, i);
    EACH_PAIR(i)
        p[i] ^= PLAINTEXT_FLIPS(i);
    swap_nibbles(p);
    load_round_key(round_key, key);
    uint32_t constant = packed_constants[1];
    EACH_PAIR(i)
        p[i] ^= round_key[i];
    for (const uint32_t *next = &packed_constants[2]; constant != 0; next++) {
        p[0] ^= constant;
        packed_s_layer(p, false);
        start_l_layer(columns, p, false);
        load_round_key(round_key, key);
        constant = load_here(next);
        finish_l_layer(p, columns);
        EACH_PAIR(i)
            p[i] ^= round_key[i];
    }
    swap_nibbles(p);
    EACH_PAIR(i)
        store_word(out, i, p[i] ^ CIPHERTEXT_FLIPS(i));
}

NEVER_INLINE void decrypt_one(const uint32_t key[PAIRS], uint8_t *out, const uint8_t *in)
{
    uint32_t columns[PAIRS], p[PAIRS], round_key[PAIRS];
    EACH_PAIR(i)
        p[i] = load_word(in, i);
    EACH_PAIR(i)
        p[i] ^= CIPHERTEXT_FLIPS(i);
    swap_nibbles(p);
    load_round_key(round_key, key);
    EACH_PAIR(i)
        p[i] ^= round_key[i];
    for (const uint32_t *next = &packed_constants[ROUNDS]; next != packed_constants; next--) {
        start_l_layer(columns, p, true);
        load_round_key(round_key, key);
        const uint32_t constant = load_here(next);
        finish_l_layer(p, columns);
        packed_s_layer(p, true);
        p[0] ^= constant;
        EACH_PAIR(i)
            p[i] ^= round_key[i];
    }
    swap_nibbles(p);
    EACH_PAIR(i)
        store_word(out, i, p[i] ^ PLAINTEXT_FLIPS(i));
}

#endif
