/* One block, flipped about its diagonal by Zbkb's `zip` and `pack`, which take no masks and no
 * memory. Between rounds the state is the block's four words. */
#ifndef FANTOMAS_ZIPPED_X1_H
#define FANTOMAS_ZIPPED_X1_H

#include "fantomas/common/block_key.h"
#include "lbox_planes.h"
#include "zbkb.h"

/* The last zero ends encryption's loop, which saves a register. */
static const uint32_t round_constants[] = {0, EACH_ROUND(ROUND_CONSTANT), 0};

ALWAYS_INLINE void paired_s_layer(uint32_t p[PAIRS], bool inverse)
{
    uint32_t x[STATE_WORDS];
    EACH_PAIR(i) {
        x[2 * i] = p[i];
        x[2 * i + 1] = rotate(p[i], 16);
    }
    if (inverse)
        s_backward(x, S_STEPS);
    else
        s_layer(x);
    EACH_PAIR(i)
        p[i] = pack(x[2 * i], x[2 * i + 1]);
}

ALWAYS_INLINE void zip_all(uint32_t p[PAIRS], bool back)
{
    EACH_PAIR(i)
        p[i] = back ? unzip(p[i]) : zip(p[i]);
}

ALWAYS_INLINE void trade_between(uint32_t p[PAIRS], unsigned apart)
{
    trade_halves(&p[0], &p[apart]);
    trade_halves(&p[3 - apart], &p[3]);
}

/* Each `zip` moves one bit of the word's number to the bottom of a bit's place, and each trade
 * fetches the next from the register's number. Then each byte is one column. It is its own mirror. */
ALWAYS_INLINE void flip(uint32_t p[PAIRS], bool back)
{
    zip_all(p, back);
    trade_between(p, back ? 2 : 1);
    zip_all(p, back);
    trade_between(p, back ? 1 : 2);
    zip_all(p, back);
}

#define FIRST_COLUMN(pair) ((pair) % 2 * 8 + (pair) / 2 * 4)

ALWAYS_INLINE void paired_l_layer(uint32_t p[PAIRS], bool inverse)
{
    uint32_t columns[COLUMNS];
    flip(p, false);
    EACH_PAIR(i)
        EACH_PAIR(byte)
            columns[FIRST_COLUMN(i) + byte] = rotate(p[i], 8 * byte);
    lbox_planes(columns, columns, inverse);
    EACH_PAIR(i) {
        const uint32_t *bytes = &columns[FIRST_COLUMN(i)];
        p[i] = pack(packh(bytes[0], bytes[1]), packh(bytes[2], bytes[3]));
    }
    flip(p, true);
}

/* `out` may equal `in`. */
NEVER_INLINE void encrypt_one(const uint32_t stored_key[PAIRS], uint8_t *out, const uint8_t *in)
{
    uint32_t p[PAIRS], key[PAIRS], constant = round_constants[1];
    EACH_PAIR(i)
        p[i] = load_word(in, i);
    EACH_PAIR(i)
        key[i] = load_here(&stored_key[i]);
    EACH_PAIR(i)
        p[i] ^= PLAINTEXT_FLIPS(i) ^ key[i];
    for (const uint32_t *next = &round_constants[2]; constant != 0; next++) {
        p[0] ^= constant;
        paired_s_layer(p, false);
        paired_l_layer(p, false);
        constant = load_here(next);
        EACH_PAIR(i)
            p[i] ^= key[i];
    }
    EACH_PAIR(i)
        store_word(out, i, p[i] ^ CIPHERTEXT_FLIPS(i));
}

NEVER_INLINE void decrypt_one(const uint32_t stored_key[PAIRS], uint8_t *out, const uint8_t *in)
{
    uint32_t p[PAIRS], key[PAIRS];
    EACH_PAIR(i)
        p[i] = load_word(in, i);
    EACH_PAIR(i)
        key[i] = load_here(&stored_key[i]);
    EACH_PAIR(i)
        p[i] ^= CIPHERTEXT_FLIPS(i) ^ key[i];
    for (const uint32_t *next = &round_constants[ROUNDS]; next != round_constants; next--) {
        paired_l_layer(p, true);
        const uint32_t constant = load_here(next);
        paired_s_layer(p, true);
        p[0] ^= constant;
        EACH_PAIR(i)
            p[i] ^= key[i];
    }
    EACH_PAIR(i)
        store_word(out, i, p[i] ^ PLAINTEXT_FLIPS(i));
}

#endif
