/* Thirty-two blocks as 128 bit planes: bit b of plane n is bit n of block b. So the sixteen planes
 * from 16i are word i, and every sixteenth plane from j is the input of S-box j.
 *
 * Both conversions add `whitening`, four words, to every block. */
#ifndef FANTOMAS_PLANES_H
#define FANTOMAS_PLANES_H

#include "transpose.h"

#define PLANES 128
#define PLANE_BLOCKS 32
#define PLANE_BLOCK_BYTES (PLANES / 8)

#define EACH_ROW(i, rows) UNROLL(8) for (unsigned i = 0; i < (rows); i++)

/* One half of either conversion. Afterwards, byte b of planes[8n + j] is byte n of block 8b + j. */
NEVER_INLINE void transpose_plane_groups(uint32_t planes[PLANES])
{
    for (uint32_t *group = planes; group != planes + PLANES; group += 8) {
        uint32_t x[8];
        EACH_ROW(i, 8)
            x[i] = group[i];
        transpose_in_bytes(x);
        EACH_ROW(i, 8)
            group[i] = x[i];
    }
}

#define EVERY_EIGHTH(blocks, i) ((blocks) + (i) * 8 * PLANE_BLOCK_BYTES)

/* The conversions take this many words of a block in one loop: more would be less overhead, but
 * more code for the instruction cache. OPAQUE stops GCC from giving each address a register. */
#define WORDS_TOGETHER 2

ALWAYS_INLINE void blocks_to_planes(uint32_t planes[PLANES], const uint8_t *in,
                                    const uint32_t whitening[4])
{
    for (unsigned first = 0; first < 4; first += WORDS_TOGETHER) {
        uint32_t added[WORDS_TOGETHER], *row = planes + 32 * first;
        const uint8_t *from = in + first * WORD_BYTES;
        EACH_ROW(word, WORDS_TOGETHER)
            added[word] = whitening[first + word];
        for (const uint32_t *end = row + 8; row != end; row++, from += PLANE_BLOCK_BYTES) {
            OPAQUE(row);
            OPAQUE(from);
            EACH_ROW(word, WORDS_TOGETHER) {
                uint32_t x[4];
                EACH_ROW(i, 4)
                    x[i] = load_word(EVERY_EIGHTH(from, i), word);
                EACH_ROW(i, 4)
                    x[i] ^= added[word];
                transpose_bytes(x);
                EACH_ROW(i, 4)
                    row[32 * word + 8 * i] = x[i];
            }
        }
    }
    transpose_plane_groups(planes);
}

/* What else is added to block b: nothing; block b of `in`; or block b - 1 of `in`, but block b if
 * b is a multiple of 8, whose predecessor an `out` equal to `in` has lost by then. */
typedef enum { ADD_NOTHING, ADD_SAME_BLOCK, ADD_PREVIOUS_BLOCK } addend;

/* Destroys the planes. `adding` is a compile-time constant. */
ALWAYS_INLINE void planes_to_blocks(uint8_t *out, uint32_t planes[PLANES],
                                    const uint32_t whitening[4], addend adding, const uint8_t *in)
{
    transpose_plane_groups(planes);
    for (unsigned first = 0; first < 4; first += WORDS_TOGETHER) {
        const uint32_t *const last = planes + 32 * first, *row = last + 8;
        const uint8_t *from = EVERY_EIGHTH(in, 1) + first * WORD_BYTES;
        uint8_t *to = EVERY_EIGHTH(out, 1) + first * WORD_BYTES;
        uint32_t added[WORDS_TOGETHER];
        EACH_ROW(word, WORDS_TOGETHER)
            added[word] = whitening[first + word];
        if (adding == ADD_PREVIOUS_BLOCK)
            from -= PLANE_BLOCK_BYTES;
        do {
            row--;
            to -= PLANE_BLOCK_BYTES;
            if (adding != ADD_PREVIOUS_BLOCK || row != last)
                from -= PLANE_BLOCK_BYTES;
            OPAQUE(row);
            OPAQUE(from);
            OPAQUE(to);
            EACH_ROW(word, WORDS_TOGETHER) {
                uint32_t x[4], other[4];
                EACH_ROW(i, 4)
                    x[i] = row[32 * word + 8 * i];
                EACH_ROW(i, 4)
                    other[i] = adding ? load_word(EVERY_EIGHTH(from, i), word) : 0;
                transpose_bytes(x);
                EACH_ROW(i, 4)
                    x[i] ^= added[word];
                EACH_ROW(i, 4)
                    store_word(EVERY_EIGHTH(to, i), word, x[i] ^ other[i]);
            }
        } while (row != last);
    }
}

#endif
