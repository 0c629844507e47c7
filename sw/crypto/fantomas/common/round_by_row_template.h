/* A round, for L-boxes that find one output bit at a time, as the parity of a masked word.
 * The including header defines
 *
 *   append_bit(product, words, count, row)   for each of `count` words, doubles its product and
 *                                            adds the parity of each half of word & row
 *   ROWS_UNROLLED                            how many rows to unroll, within the instruction cache
 *   WORDS_AT_ONCE                            optional: 4, if all eight would not fit the registers
 *
 * Each row of the matrix is fetched once and applied to that many words. */
#ifndef FANTOMAS_ROUND_BY_ROW_TEMPLATE_H
#define FANTOMAS_ROUND_BY_ROW_TEMPLATE_H

#include "matrix.h"
#include "s_layer.h"

#define MATRIX_ROWS 16

static const uint32_t forward_rows[MATRIX_ROWS] LINE_ALIGNED = {EACH_BIT(ROW_IN_BOTH_LANES)};
static const uint32_t inverse_rows[MATRIX_ROWS] LINE_ALIGNED = {EACH_BIT(COLUMN_IN_BOTH_LANES)};

_Static_assert((MATRIX_ROWS - 1) % ROWS_UNROLLED == 0, "ROWS_UNROLLED must divide 15");

/* Multiplies both halves of `count` words by the matrix, highest output bit first. */
ALWAYS_INLINE void multiply(uint32_t words[], unsigned count, const uint32_t rows[MATRIX_ROWS])
{
    uint32_t product[STATE_WORDS];
    OPAQUE(rows); /* a load is one instruction; building the constant is two */
    UNROLL(8)
    for (unsigned i = 0; i < count; i++)
        product[i] = 0;
    append_bit(product, words, count, rows[MATRIX_ROWS - 1]);
    for (unsigned left = MATRIX_ROWS - 1; left > 0; left -= ROWS_UNROLLED) {
        UNROLL(MATRIX_ROWS)
        for (unsigned i = 1; i <= ROWS_UNROLLED; i++)
            append_bit(product, words, count, rows[left - i]);
    }
    UNROLL(8)
    for (unsigned i = 0; i < count; i++)
        words[i] = product[i];
}

/* L(x) ^ key or Linv(x ^ key). A lone block is packed into four words, to use both halves. */
ALWAYS_INLINE void keyed_l_layer(uint32_t x[STATE_WORDS], const uint32_t key[STATE_WORDS],
                                 unsigned lanes, bool inverse)
{
    const unsigned count = lanes * STATE_WORDS / 2;
    uint32_t words[STATE_WORDS];
    UNROLL(8)
    for (unsigned i = 0; i < count; i++) {
        words[i] = lanes == 2 ? x[i] : get_pair(x, i, 0);
        if (inverse)
            words[i] ^= lanes == 2 ? key[i] : get_pair(key, i, 0);
    }
    const uint32_t *rows = inverse ? inverse_rows : forward_rows;
#ifdef WORDS_AT_ONCE
    multiply(words, WORDS_AT_ONCE, rows);
    if (count > WORDS_AT_ONCE)
        multiply(words + WORDS_AT_ONCE, WORDS_AT_ONCE, rows);
#else
    multiply(words, count, rows);
#endif
    UNROLL(8)
    for (unsigned i = 0; i < count; i++) {
        if (!inverse)
            words[i] ^= lanes == 2 ? key[i] : get_pair(key, i, 0);
        if (lanes == 2)
            x[i] = words[i];
        else
            set_pair(x, i, words[i], 0, 1);
    }
}

ALWAYS_INLINE void encrypt_round(uint32_t x[STATE_WORDS], const uint32_t key[STATE_WORDS],
                                 unsigned lanes)
{
    s_forward(x, S_STEPS);
    keyed_l_layer(x, key, lanes, false);
}

ALWAYS_INLINE void decrypt_round(uint32_t x[STATE_WORDS], const uint32_t key[STATE_WORDS],
                                 unsigned lanes)
{
    keyed_l_layer(x, key, lanes, true);
    s_backward(x, S_STEPS);
}

#endif
