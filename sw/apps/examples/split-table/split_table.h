/* Fantomas with a bypassed table whose two halves lie GAP_BYTES apart. The top bit of each secret
 * index picks the half, so the gap alone decides what the time on SDRAM gives away. */
#ifndef SPLIT_TABLE_H
#define SPLIT_TABLE_H

#define LANES 1

#include "fantomas/common/matrix.h"
#include "hal.h"
#include "primitives.h"

#define SDRAM_ROW_BYTES 2048

typedef union {
    uint16_t entries[2][2][128]; /* by direction, by byte of the word, and by its low seven bits */
    uint8_t gap[GAP_BYTES];
} half;

#define BOTH_BYTES(f, top)                          \
    {{SPAN7(f, (top) * f(7), 6, 5, 4, 3, 2, 1, 0)}, \
     {SPAN7(f, (top) * f(15), 14, 13, 12, 11, 10, 9, 8)}}
#define HALF(top) {{BOTH_BYTES(COLUMN, top), BOTH_BYTES(ROW, top)}}

static const half halves[2] __attribute__((aligned(SDRAM_ROW_BYTES))) = {HALF(0), HALF(1)};

ALWAYS_INLINE uint32_t entry(uint32_t word, unsigned byte, bool inverse)
{
    const volatile half *table = hal_uncached(halves);
    const uint32_t index = word >> 8 * byte;
    return table[index >> 7 & 1].entries[inverse][byte][index & 0x7f];
}

ALWAYS_INLINE uint32_t lbox(uint32_t word, uint32_t key, unsigned lanes)
{
    (void)lanes;
    return entry(word, 0, false) ^ entry(word, 1, false) ^ key;
}

ALWAYS_INLINE uint32_t lbox_inverse(uint32_t word, uint32_t key, unsigned lanes)
{
    (void)lanes;
    return entry(word ^ key, 0, true) ^ entry(word ^ key, 1, true);
}

ALWAYS_INLINE void prepare_lbox(bool inverse)
{
    (void)inverse;
}

#include "fantomas/common/round_by_word_template.h"

#include "fantomas/common/kernel_template.h"
#include "modes.h"

#endif
